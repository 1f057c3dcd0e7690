"""Link the nodes of a ridge, nearest first. Lengths are in units of ε."""

import heapq
import math

import numpy as np
from scipy.spatial import KDTree

from stratwidgets._types import Bools, Floats, Ints
from stratwidgets.graphs.ridge import Cells
from stratwidgets.graphs.wire import Wire
from stratwidgets.parallel import checkpoint

_LINK = 5.0
_GAP = 7.0  # A dead end is carried this far over empty space,
_BRIDGE = 12.0  # and this far over points,
_BRIDGE_SHARE = 0.4  # if they keep this share of the fainter end's density.
_STRETCH = 5.0  # A way round a corner of 23° is this many times the way across.

Neighbors = list[dict[int, float]]


def link(nodes: Floats, cells: Cells) -> Wire:
    """A wire through the nodes. It has a loop only where no short way round exists."""
    tree = KDTree(nodes)
    neighbors: Neighbors = [{} for _ in nodes]
    for a, b, length in _shortest_first(nodes, tree.query_pairs(_LINK, output_type="ndarray")):
        _join(neighbors, a, b, length)
    loose = np.flatnonzero([len(around) < 2 for around in neighbors])
    near = KDTree(nodes[loose]).sparse_distance_matrix(tree, _BRIDGE, 2, "ndarray")
    pairs = np.column_stack([loose[near["i"]], near["j"]])[near["v"] > _LINK]
    for a, b, length in _shortest_first(nodes, pairs[_passable(nodes[pairs], cells)]):
        if len(neighbors[a]) < 2:
            _join(neighbors, a, b, length)
    segments = [(a, b) for a, around in enumerate(neighbors) for b in around]
    return Wire(nodes, np.array(segments, dtype=np.int64).reshape(-1, 2)).tidied()


def _shortest_first(nodes: Floats, pairs: Ints) -> list[tuple[int, int, float]]:
    lengths = Wire(nodes, pairs).lengths
    order = np.lexsort([*pairs.T, lengths.astype(np.float32)])
    return list(zip(*pairs[order].T.tolist(), lengths[order].tolist(), strict=True))


def _passable(ends: Floats, cells: Cells) -> Bools:
    start, step = ends[:, 0], ends[:, 1] - ends[:, 0]
    density = np.array([cells.smooth(start + t * step)[0] for t in np.linspace(0, 1, 7)])
    covered = density.min(axis=0) >= _BRIDGE_SHARE * np.minimum(density[0], density[-1])
    return covered | (np.linalg.norm(step, axis=1) <= _GAP)


def _join(neighbors: Neighbors, a: int, b: int, length: float) -> None:
    """Link two nodes, unless Dijkstra's search finds a short way from one to the other."""
    checkpoint()
    limit = _STRETCH * length + _LINK
    queue, best = [(0.0, a)], {a: 0.0}
    while queue and neighbors[b]:
        so_far, node = heapq.heappop(queue)
        for other, step in neighbors[node].items():
            if so_far + step < min(limit, best.get(other, math.inf)):
                if other == b:
                    return
                best[other] = so_far + step
                heapq.heappush(queue, (so_far + step, other))
    neighbors[a][b] = neighbors[b][a] = length
