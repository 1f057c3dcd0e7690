"""A k-d tree on a cloud's first principal axes, and the kernels that walk it.

A projection never lengthens a distance, so the tree finds every neighbour in any ambient
dimension. Each candidate is then measured in the given coordinates.
"""

from typing import NamedTuple

import numpy as np
from sklearn.neighbors import KDTree

from stratwidgets._compile import inlined, lean_kernel, lowest_bit, unsigned
from stratwidgets._types import Floats, Ints

_AXES = 4  # Projections are padded to this many axes, or to twice as many.
_MAX_AXES = 2 * _AXES
_LEAF_SIZE = 24
#: Room for the squared distances to one leaf's points.
SCRATCH_SIZE = 4 * _LEAF_SIZE
#: A chunk of neighbourhoods ends once it holds this many rows.
CHUNK_MEMBERS = 1 << 16


class Tree(NamedTuple):
    """A complete k-d tree on projected points. Node i has the children 2i + 1 and 2i + 2."""

    points: Floats  # (n, d), as given
    projected: Floats  # (n, axes), in the order of `points`
    columns: Floats  # (axes, n), in the order of `rows`
    rows: Ints  # Each node holds a slice of these rows,
    spans: Ints  # (nodes, 2), from and to,
    boxes: Floats  # (nodes, 2 * axes), within these lower and upper bounds.
    slack: float  # Bounds the rounding error of a projected distance.


def principal_axes(centred: Floats, count: int) -> Floats:
    """Up to `count` orthonormal columns along which the centred points vary most."""
    if len(centred) < centred.shape[1]:
        return np.linalg.svd(centred, full_matrices=False)[2][:count].T
    return np.linalg.eigh(centred.T @ centred)[1][:, ::-1][:, :count]


def build_tree(points: Floats) -> Tree:
    # Any orthonormal axes give right answers, so a sample is enough to choose good ones.
    sample = points[:: 1 + len(points) // 512]
    middle = sample.mean(axis=0)
    axes = principal_axes(sample - middle, _MAX_AXES)
    n_axes = axes.shape[1]
    projected = np.zeros((len(points), -(-n_axes // _AXES) * _AXES))
    step = 1 + (1 << 20) // points.shape[1]
    for start in range(0, len(points), step):
        projected[start : start + step, :n_axes] = (points[start : start + step] - middle) @ axes
    _, rows, nodes, bounds = KDTree(projected, _LEAF_SIZE).get_arrays()
    rows = np.array(rows, dtype=np.int64)
    return Tree(
        points=points,
        projected=projected,
        columns=np.ascontiguousarray(projected[rows].T),
        rows=rows,
        spans=np.column_stack([nodes["idx_start"], nodes["idx_end"]]).astype(np.int64),
        boxes=np.hstack(list(bounds)),
        slack=1e-14 * points.shape[1] * float(np.abs(bounds[:, 0]).max()),
    )


@lean_kernel
def collect(
    tree: Tree,
    centres: Ints,
    low: Floats,
    high: Floats,
    max_pairs: float,
    starts: Ints,
    members: Ints,
    scratch: Floats,
) -> int:
    """Fill `starts` and `members` with one chunk, and return its number of sets."""
    pairs = 0.0
    for i in range(len(starts) - 1):
        size = _annulus(tree, centres[i], low[i], high[i], members[starts[i] :], scratch)
        starts[i + 1] = starts[i] + size
        pairs += size * size / 2
        if pairs >= max_pairs or starts[i + 1] >= CHUNK_MEMBERS:
            return i + 1
    return len(starts) - 1


@lean_kernel
def thin(
    tree: Tree, spacing: float, kept: Ints, owners: Ints, members: Ints, scratch: Floats
) -> int:
    """Keep each row that no kept row covers yet, and return how many were kept."""
    count = 0
    for row in range(len(owners)):
        if owners[row] < 0:
            for i in range(_annulus(tree, row, 0.0, spacing, members, scratch)):
                if owners[members[i]] < 0:
                    owners[members[i]] = count
            kept[count] = row
            count += 1
    return count


@lean_kernel
def _annulus(tree: Tree, centre: int, low: float, high: float, out: Ints, scratch: Floats) -> int:
    """Write one annulus's rows to `out`, and return how many there are."""
    reach = (high + tree.slack) ** 2
    if tree.projected.shape[1] == _AXES:
        candidates = _candidates(tree, centre, reach, out, scratch, _AXES)
    else:
        candidates = _candidates(tree, centre, reach, out, scratch, _MAX_AXES)
    points = tree.points
    size = unsigned(0)
    for i in range(candidates):
        row = out[i]
        squared = 0.0
        for axis in range(points.shape[1]):
            squared += (points[unsigned(row), axis] - points[unsigned(centre), axis]) ** 2
        out[size] = row
        size += unsigned((low * low <= squared) & (squared <= high * high))
    return np.int64(size)  # type: ignore[return-value]


@inlined
def _candidates(
    tree: Tree, centre: int, reach: float, out: Ints, scratch: Floats, n_axes: int
) -> int:
    """Write the rows whose projection is within the squared distance `reach` of the centre's."""
    here = tree.projected[unsigned(centre)]
    first_leaf = len(tree.spans) // 2
    count = unsigned(0)
    node = 0
    while True:
        box = tree.boxes[unsigned(node)]
        gap = 0.0
        for axis in range(n_axes):
            gap += max(box[axis] - here[axis], here[axis] - box[n_axes + axis], 0.0) ** 2
        if gap <= reach:
            if node < first_leaf:
                node = 2 * node + 1
                continue
            start, stop = tree.spans[unsigned(node), 0], tree.spans[unsigned(node), 1]
            for i in range(stop - start):
                squared = 0.0
                for axis in range(n_axes):
                    squared += (tree.columns[axis, unsigned(start + i)] - here[axis]) ** 2
                scratch[i] = squared
            for i in range(stop - start):
                # Always writing, and only sometimes advancing, spares an erratic branch.
                out[count] = tree.rows[unsigned(start + i)]
                count += unsigned(scratch[i] <= reach)
        # Climb while this is a right child, then step to the sibling.
        node += 2
        node = (node >> lowest_bit(node)) - 1
        if node == 0:
            return np.int64(count)  # type: ignore[return-value]
