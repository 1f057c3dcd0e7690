"""A k-d tree, on a cloud's first principal axes where it has more than eight.

A projection never lengthens a Euclidean distance, so the tree finds every neighbour in any ambient
dimension. Each candidate is then measured in the given coordinates.
"""

from typing import Any, NamedTuple

import numpy as np

from stratwidgets._numba.compile import inlined, lean_kernel, unsigned
from stratwidgets._numba.lanes import LANES, load, maximum, minimum, repeat, store
from stratwidgets._numba.norms import Power
from stratwidgets._types import Bools, Floats, Ints

_LEAF_SIZE = 12


class Tree(NamedTuple):
    """A complete k-d tree. Node i has the children 2i + 1 and 2i + 2."""

    points: Floats  # (n, d), as given
    rows: Ints  # The row in each place.
    places: Ints  # The place of each row.
    opens_leaf: Bools  # Whether a leaf begins at each place, and one True.
    columns: Floats  # (axes, n + LANES): the projected point in each place, then NaN.
    spans: Ints  # (nodes, 2): each node holds the places from and to,
    boxes: Floats  # (nodes, 2 * LANES): within these lower and upper bounds.
    slack: float  # Bounds the rounding error of a projected distance,
    depth: float  # and the part of a distance that the projection drops.
    power: Power  # Of the norm.
    stretch: float  # Bounds a projected Euclidean length, over the norm.


def principal_axes(centred: Floats, count: int) -> Floats:
    """Up to `count` orthonormal columns along which the centred points vary most."""
    if len(centred) < centred.shape[1]:
        return np.linalg.svd(centred, full_matrices=False)[2][:count].T
    return np.linalg.eigh(centred.T @ centred)[1][:, ::-1][:, :count]


def build_tree(points: Floats, power: Power) -> Tree:
    n_points, n_axes = len(points), min(points.shape[1], LANES)
    projected = np.zeros((n_points, LANES))
    slack, depth, longest = 0.0, 0.0, 1.0
    if points.shape[1] == n_axes:
        projected[:, :n_axes] = points
    else:
        # Any orthonormal axes give right answers, so a sample is enough to choose good ones.
        sample = points[:: 1 + n_points // 256]
        middle = sample.mean(axis=0)
        axes = np.ascontiguousarray(principal_axes(sample - middle, LANES))
        longest = float(np.linalg.norm(axes, axis=1).max())
        step = 1 + (1 << 15) // points.shape[1]
        for start in range(0, n_points, step):
            block = points[start : start + step] - middle
            flat = projected[start : start + step, : axes.shape[1]] = block @ axes
            dropped = np.vecdot(block, block) * (1 + 1e-9) - np.vecdot(flat, flat)
            depth = max(depth, 2 * float(dropped.max()) ** 0.5)
        slack = 1e-14 * points.shape[1] * float(max(projected.max(), -projected.min()))
    n_nodes = (2 << (n_points // _LEAF_SIZE).bit_length()) - 1
    rows, places = np.arange(n_points), np.empty(n_points, dtype=np.int64)
    spans, boxes = np.empty((n_nodes, 2), dtype=np.int64), np.empty((n_nodes, 2 * LANES))
    _split_all(projected, rows, spans, boxes)
    places[rows] = np.arange(n_points)
    columns = np.empty((n_axes, n_points + LANES))
    columns[:, :n_points], columns[:, n_points:] = projected.T[:n_axes], np.nan
    opens_leaf = np.zeros(n_points + 1, dtype=bool)
    opens_leaf[spans[n_nodes // 2 :]] = True
    # The projection's norm is `longest` from p = 1, and 1 from p = 2. Riesz and Thorin give those
    # between, and Hölder those above.
    share = 1 - 2 / (power or 2)
    stretch = longest**-share if share < 0 else points.shape[1] ** (share / 2)
    bounds = slack, depth, power, float(stretch)
    return Tree(points, rows, places, opens_leaf, columns, spans, boxes, *bounds)


@lean_kernel
def _split_all(projected: Floats, rows: Ints, spans: Ints, boxes: Floats) -> None:
    """Reorder `projected` and `rows` alike, and fill in the nodes."""
    spans[0, 0], spans[0, 1] = 0, len(rows)
    for node in range(len(spans)):
        start, stop = spans[node, 0], spans[node, 1]
        lower, upper = repeat(np.inf), repeat(-np.inf)
        for place in range(start, stop):
            point = load(projected, place * LANES)
            lower, upper = minimum(lower, point), maximum(upper, point)
        store(boxes, 2 * node * LANES, lower)
        store(boxes, (2 * node + 1) * LANES, upper)
        if node < len(spans) // 2:
            widest, width = 0, 0.0
            for axis in range(LANES):
                if boxes[node, LANES + axis] - boxes[node, axis] > width:
                    widest, width = axis, boxes[node, LANES + axis] - boxes[node, axis]
            middle = _split(projected, rows, unsigned(widest), start, stop)
            spans[2 * node + 1, 0], spans[2 * node + 1, 1] = start, middle
            spans[2 * node + 2, 0], spans[2 * node + 2, 1] = middle, stop


@inlined
def _split(projected: Floats, rows: Ints, axis: Any, start: int, stop: int) -> int:
    """Put the lower points first, and return where the higher ones begin: near the middle."""
    middle, leeway = (start + stop) // 2, (stop - start) // 8
    while start < stop:
        mean = 0.0
        for place in range(start, stop):
            mean += projected[unsigned(place), axis]
        mean /= stop - start
        cut = start
        for place in range(start, stop):
            # Always swapping, and only sometimes advancing, spares an erratic branch.
            is_lower = projected[unsigned(place), axis] < mean
            point, row = load(projected, place * LANES), rows[unsigned(place)]
            store(projected, place * LANES, load(projected, cut * LANES))
            store(projected, cut * LANES, point)
            rows[unsigned(place)] = rows[unsigned(cut)]
            rows[unsigned(cut)] = row
            cut += is_lower
        if abs(cut - middle) <= leeway:
            return cut
        if cut in (start, stop):  # The points that are left tie.
            break
        start, stop = (cut, stop) if cut < middle else (start, cut)
    return middle
