"""The edges of a Vietoris-Rips filtration, in order of length.

An edge is one 64-bit word: its squared length as a float64, with the lowest 22 bits replaced
by its two ends. Words then sort as lengths do, and a length keeps nine significant digits.
"""

from typing import Any

import numpy as np

from stratwidgets._compile import inlined, lean_kernel, unsigned
from stratwidgets._types import Floats, Ints, Words

_END_BITS = 11
#: The most points that one set can hold.
MAX_POINTS = 1 << _END_BITS
_END_MASK = np.uint64(MAX_POINTS - 1)
_LENGTH_MASK = ~np.uint64(MAX_POINTS**2 - 1)
#: Distances are computed this many at a time, so arrays need as much spare room.
BLOCK = 4


@inlined
def ends(edge: Any) -> tuple[Any, Any]:
    return (edge >> unsigned(_END_BITS)) & _END_MASK, edge & _END_MASK


@inlined
def length(edge: Any) -> float:
    return np.sqrt(np.uint64(edge & _LENGTH_MASK).view(np.float64))


@inlined
def _edge(squared_length: float, u: int, v: int) -> Any:
    return (np.float64(squared_length).view(np.uint64) & _LENGTH_MASK) | unsigned(
        u << _END_BITS | v
    )


@lean_kernel
def edges_from_points(points: Floats, members: Ints, edges: Words) -> None:
    """Write an edge for each pair of `points[members]`."""
    at = 0
    for u in range(1, len(members)):
        here = points[unsigned(members[u])]
        # A block may run past the end of its row, into places that the next row overwrites.
        for v in range(0, u, BLOCK):
            first = points[unsigned(members[unsigned(v)])]
            second = points[unsigned(members[unsigned(v + 1)])]
            third = points[unsigned(members[unsigned(min(v + 2, u))])]
            fourth = points[unsigned(members[unsigned(min(v + 3, u))])]
            a = b = c = d = 0.0
            for axis in range(points.shape[1]):
                a += (first[axis] - here[axis]) ** 2
                b += (second[axis] - here[axis]) ** 2
                c += (third[axis] - here[axis]) ** 2
                d += (fourth[axis] - here[axis]) ** 2
            edges[unsigned(at + v)] = _edge(a, u, v)
            edges[unsigned(at + v + 1)] = _edge(b, u, v + 1)
            edges[unsigned(at + v + 2)] = _edge(c, u, v + 2)
            edges[unsigned(at + v + 3)] = _edge(d, u, v + 3)
        at += u


@lean_kernel
def edges_from_distances(distances: Floats, members: Ints, edges: Words) -> None:
    """Write an edge for each pair of `members`, with its length from a square matrix."""
    at = 0
    for u in range(1, len(members)):
        for v in range(u):
            edges[at + v] = _edge(distances[members[u], members[v]] ** 2, u, v)
        at += u


@lean_kernel
def sort_into_buckets(edges: Words, out: Words, bucket_ends: Any) -> int:
    """Group the edges by length into as many buckets; return the size of the fullest one."""
    longest = unsigned(0)
    for i in range(len(edges)):
        longest = max(longest, edges[i])
        bucket_ends[i] = 0
    squared = edges.view(np.float64)
    scale = (len(edges) - 1) / max(np.uint64(longest).view(np.float64), 1e-300)
    for i in range(len(edges)):
        bucket_ends[unsigned(np.int64(squared[i] * scale))] += 1
    total = fullest = 0
    for i in range(len(edges)):
        size = bucket_ends[i]
        bucket_ends[i] = total
        total += size
        fullest = max(fullest, size)
    for i in range(len(edges)):
        bucket = unsigned(np.int64(squared[i] * scale))
        out[bucket_ends[bucket]] = edges[i]
        bucket_ends[bucket] += 1
    return fullest


@lean_kernel
def finish_sorting(edges: Words, fullest: int) -> None:
    """Sort a run of whole buckets."""
    # Shell's passes keep a crowded bucket, as tied or clustered points give, from taking
    # quadratic time.
    gap = fullest // 16
    while gap > 1:
        for i in range(gap, len(edges)):
            _insert(edges, i, edges[i], gap)
        gap = (gap * 3 // 7) | 1
    if len(edges) < 2:
        return
    # Most edges are at most two places off. Carrying the two longest along fixes those
    # without a branch.
    middle, top = min(edges[0], edges[1]), max(edges[0], edges[1])
    for i in range(len(edges) - 2):
        lower, top = min(top, edges[i + 2]), max(top, edges[i + 2])
        lowest, middle = min(middle, lower), max(middle, lower)
        _insert(edges, i, lowest, 1)
    edges[-2], edges[-1] = middle, top


@inlined
def _insert(edges: Words, at: int, edge: Any, gap: int) -> None:
    while at >= gap and edges[unsigned(at - gap)] > edge:
        edges[unsigned(at)] = edges[unsigned(at - gap)]
        at -= gap
    edges[unsigned(at)] = edge
