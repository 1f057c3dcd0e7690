"""The kernels that find annuli in a `Tree`.

Centres that follow each other in a leaf share one walk. It lists blocks of eight places, and
each centre then measures those blocks.
"""

from typing import Any, NamedTuple

import numpy as np

from stratwidgets._numba.compile import helper, inlined, lean_kernel, lowest_bit, unsigned
from stratwidgets._numba.lanes import (
    LANES,
    bit_count,
    load,
    maximum,
    repeat,
    store,
    total,
)
from stratwidgets._numba.norms import Power, add_term, total_between, total_of
from stratwidgets._types import Floats, Ints
from stratwidgets.neighbors.tree import Tree

#: A chunk of neighbourhoods ends once it holds this many rows.
CHUNK_MEMBERS = 1 << 16
_CHUNK_MEASURES = 1 << 25  # Or once it has taken this much searching, so that it can be stopped.

# Row m lists the set bits of m first.
_SET_BITS = np.argsort(~np.arange(1 << LANES)[:, None] >> np.arange(LANES) & 1, kind="stable")


class Scratch(NamedTuple):
    blocks: Ints  # The first place of each block.
    box: Floats  # Lower and upper bounds of a group of centres.

    @classmethod
    def allocate(cls, tree: Tree) -> "Scratch":
        return cls(np.empty(len(tree.rows) // LANES + 1, np.int64), np.zeros(2 * LANES))


@lean_kernel
def collect(
    tree: Tree,
    centres: Ints,
    low: Floats,
    high: Floats,
    max_pairs: float,
    starts: Ints,
    members: Ints,
    scratch: Scratch,
) -> int:
    """Fill `starts` and `members` with one chunk, and return its number of sets."""
    n_sets = len(starts) - 1
    pairs, group_end, n_blocks, measured = 0.0, 0, 0, 0
    for i in range(n_sets):
        if i == group_end:
            place, inner, outer = tree.places[centres[i]], low[i], high[i]
            group_end += 1
            while group_end < n_sets and not tree.opens_leaf[place + group_end - i]:
                if tree.places[centres[group_end]] != place + group_end - i:
                    break
                inner, outer = min(inner, low[group_end]), max(outer, high[group_end])
                group_end += 1
            n_blocks = walk(tree, place, place + group_end - i, inner, outer, scratch)
        size = _annulus(tree, centres[i], low[i], high[i], n_blocks, members[starts[i] :], scratch)
        starts[i + 1] = starts[i] + size
        pairs += size * size / 2
        measured += n_blocks * tree.points.shape[1]
        if pairs >= max_pairs or starts[i + 1] >= CHUNK_MEMBERS or measured >= _CHUNK_MEASURES:
            return i + 1
    return n_sets


@lean_kernel
def thin(
    tree: Tree, spacing: float, kept: Ints, owners: Ints, members: Ints, scratch: Scratch
) -> int:
    """Keep each row that no kept row covers yet, and return how many were kept."""
    count = 0
    for row in range(len(owners)):
        if owners[row] < 0:
            n_blocks = walk(tree, tree.places[row], tree.places[row] + 1, 0.0, spacing, scratch)
            for i in range(_annulus(tree, row, 0.0, spacing, n_blocks, members, scratch)):
                if owners[members[i]] < 0:
                    owners[members[i]] = count
            kept[count] = row
            count += 1
    return count


@helper
def walk(tree: Tree, first: int, stop: int, low: float, high: float, scratch: Scratch) -> int:
    """List blocks that hold the annuli of the points in these places, and count them."""
    for axis in range(len(tree.columns)):
        least, most = np.inf, -np.inf
        for place in range(first, stop):
            value = tree.columns[axis, unsigned(place)]
            least, most = (value if value < least else least), (value if value > most else most)
        scratch.box[axis], scratch.box[LANES + axis] = least, most
    lower, upper = load(scratch.box, 0), load(scratch.box, LANES)
    reach = _reach(tree, high)
    hole = _hole(tree, low)
    n_blocks = covered = node = 0
    while True:
        begins, ends = load(tree.boxes, 2 * node * LANES), load(tree.boxes, (2 * node + 1) * LANES)
        nearest = maximum(maximum(begins - upper, lower - ends), repeat(0.0))
        farthest = maximum(upper - begins, ends - lower)
        if (total(nearest * nearest) <= reach) & (total(farthest * farthest) >= hole):
            if node < len(tree.spans) // 2:
                node = 2 * node + 1
                continue
            covered = max(covered, tree.spans[unsigned(node), 0])
            while covered < tree.spans[unsigned(node), 1]:
                scratch.blocks[unsigned(n_blocks)] = covered
                n_blocks += 1
                covered += LANES
        # Climb while this is a right child, then step to the sibling.
        node += 2
        node = (node >> lowest_bit(node)) - 1
        if node == 0:
            return n_blocks


@inlined
def _annulus(
    tree: Tree, centre: int, low: float, high: float, n_blocks: int, out: Ints, scratch: Scratch
) -> int:
    """Write one annulus's rows to `out`, which needs LANES to spare. Return how many there are."""
    count = candidates(tree, centre, low, high, n_blocks, out, scratch)
    if len(tree.columns) == tree.points.shape[1]:
        return count
    size, least, most = 0, total_of(low, tree.power), total_of(high, tree.power)
    for i in range(count):
        row = out[i]
        out[unsigned(size)] = row
        found = total_between(tree.points, row, centre, tree.power)
        size += (least <= found) & (found <= most)
    return size


@inlined
def candidates(
    tree: Tree, centre: int, low: float, high: float, n_blocks: int, out: Ints, scratch: Scratch
) -> int:
    """`_annulus`, with also the rows that the tree's projection cannot rule out."""
    columns, points = tree.columns, tree.points
    n_axes, stride = columns.shape
    is_projected = n_axes < points.shape[1]
    floor = repeat(_hole(tree, low) if is_projected else total_of(low, tree.power))
    ceiling = _reach(tree, high) if is_projected else total_of(high, tree.power)
    is_squared = is_projected or _is_euclidean(tree.power)
    here = unsigned(tree.places[unsigned(centre)])
    count: Any = 0
    for i in range(n_blocks):
        block = scratch.blocks[i]
        totals = repeat(0.0)
        for axis in range(n_axes):
            step = load(columns, axis * stride + block) - columns[axis, here]
            totals = totals + step * step if is_squared else add_term(totals, step, tree.power)
        inside = (floor <= totals) & (totals <= ceiling)
        store(out, count, load(_SET_BITS, inside * unsigned(LANES)) + block)
        count += np.int64(bit_count(inside))
    for i in range(count):
        out[i] = tree.rows[unsigned(out[i])]
    return int(count)


@inlined
def _reach(tree: Tree, radius: float) -> float:
    """The squared Euclidean radius of a ball that holds the projection of this one."""
    return (tree.stretch * radius * (1 + 1e-12) + tree.slack) ** 2


@inlined
def _hole(tree: Tree, radius: float) -> float:
    """The squared Euclidean radius of a projected ball whose points all lie within this one."""
    radius *= _is_euclidean(tree.power)
    return max(radius * (1 - 1e-12) - tree.slack, 0.0) ** 2 - tree.depth**2


@inlined
def _is_euclidean(power: Power) -> bool:
    return power is None
