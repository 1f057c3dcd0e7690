"""The edges of a Vietoris-Rips filtration, in order of length.

An edge is one 64-bit word: its squared length as a float64, with the lowest 22 bits replaced
by its two ends. Words then sort as lengths do, and a length keeps nine significant digits.
Under another p-norm, the square root of a total stands in for the length.
"""

from typing import Any, NamedTuple

import numpy as np

from stratwidgets._numba.compile import helper, inlined, lean_kernel, unsigned
from stratwidgets._numba.lanes import (
    FIT_A_REGISTER,
    LANES,
    as_words,
    counting,
    greatest_word,
    load,
    load_some,
    maximum,
    repeat,
    store,
    store_transposed,
)
from stratwidgets._numba.norms import Power, add_term
from stratwidgets._types import Floats, Ints, Words

_END_BITS = 11
#: The most points that one set can hold.
MAX_POINTS = 1 << _END_BITS
_END_MASK = np.uint64(MAX_POINTS - 1)
_LENGTH_MASK = ~np.uint64(MAX_POINTS**2 - 1)
#: Lanes read and write past the end of a set, by up to this many points.
SPARE = 4 * LANES
# Each sum must wait for its own last term, so as many run at once as the registers hold.
_ROWS_AT_ONCE = 8 if FIT_A_REGISTER else 4


class Wanted(NamedTuple):
    """The bars longer than `length`, once births and deaths are raised to `exponent`."""

    length: float
    exponent: float


@inlined
def latest_birth(wanted: Wanted, death: float) -> float:
    if wanted.exponent == 1:
        return max(death - wanted.length, 0.0)
    return max(death**wanted.exponent - wanted.length, 0.0) ** (1 / wanted.exponent)


@inlined
def last_edge(length: float) -> Any:
    """A word that no edge of up to this length exceeds, rounding included."""
    return np.float64(length * length * (1 + 1e-12)).view(np.uint64) | ~_LENGTH_MASK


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


def distance_matrix(points: Floats, rows: Ints, power: Power) -> Floats:
    """The distances among up to MAX_POINTS rows, to the precision of an edge."""
    edges = np.empty((len(rows) + SPARE) ** 2 // 2, dtype=np.uint64)
    columns = empty_columns(points.shape[1], len(rows))
    edges_from_points(points, rows, columns, edges, power)
    matrix = np.zeros((len(rows), len(rows)))
    _spread(edges, matrix)
    return matrix


@lean_kernel
def _spread(edges: Words, matrix: Floats) -> None:
    for u in range(len(matrix)):
        for v in range(u):
            matrix[u, v] = matrix[v, u] = length(edges[unsigned((u * (u - 1) >> 1) + v)])


def empty_columns(n_axes: int, n_points: int) -> Floats:
    """Room for `gather`, which also writes past the last axis."""
    stride = (n_points + SPARE + LANES - 1) // LANES * LANES
    room = np.zeros((n_axes + LANES) * stride + LANES)
    # Lanes that lie within one line of the cache load and store twice as fast.
    first = -room.ctypes.data // room.itemsize % LANES
    return room[first : first + n_axes * stride].reshape(n_axes, stride)


@inlined
def gather(points: Floats, members: Ints, columns: Floats) -> None:
    """Copy the points into the first columns, where eight of them can be measured at once."""
    n_axes, last, stride = points.shape[1], len(members) - 1, columns.shape[1]
    for i in range(0, len(members), LANES):
        for axis in range(0, n_axes, LANES):
            left = n_axes - axis
            square = (
                load_some(points, members[unsigned(i)] * n_axes + axis, left),
                load_some(points, members[unsigned(min(i + 1, last))] * n_axes + axis, left),
                load_some(points, members[unsigned(min(i + 2, last))] * n_axes + axis, left),
                load_some(points, members[unsigned(min(i + 3, last))] * n_axes + axis, left),
                load_some(points, members[unsigned(min(i + 4, last))] * n_axes + axis, left),
                load_some(points, members[unsigned(min(i + 5, last))] * n_axes + axis, left),
                load_some(points, members[unsigned(min(i + 6, last))] * n_axes + axis, left),
                load_some(points, members[unsigned(min(i + 7, last))] * n_axes + axis, left),
            )
            store_transposed(columns, axis * stride + i, stride, square)


@lean_kernel
def edges_from_points(
    points: Floats, members: Ints, columns: Floats, edges: Words, power: Power
) -> None:
    """Write an edge for each pair of `points[members]`. The outputs need room for SPARE more."""
    gather(points, members, columns)
    stride = columns.shape[1]
    for u in range(1, len(members), _ROWS_AT_ONCE):
        # Lanes run past the end of a row into the start of the next, so that is written last.
        for v in range(u // LANES * LANES, -1, -LANES):
            a = b = c = d = e = f = g = h = repeat(0.0)
            for axis in range(len(columns)):
                others = load(columns, axis * stride + v)
                a = add_term(a, others - columns[axis, unsigned(u)], power)
                b = add_term(b, others - columns[axis, unsigned(u + 1)], power)
                c = add_term(c, others - columns[axis, unsigned(u + 2)], power)
                d = add_term(d, others - columns[axis, unsigned(u + 3)], power)
                if _ROWS_AT_ONCE > 4:
                    e = add_term(e, others - columns[axis, unsigned(u + 4)], power)
                    f = add_term(f, others - columns[axis, unsigned(u + 5)], power)
                    g = add_term(g, others - columns[axis, unsigned(u + 6)], power)
                    h = add_term(h, others - columns[axis, unsigned(u + 7)], power)
            _store_edges(edges, a, u, v)
            _store_edges(edges, b, u + 1, v)
            _store_edges(edges, c, u + 2, v)
            _store_edges(edges, d, u + 3, v)
            if _ROWS_AT_ONCE > 4:
                _store_edges(edges, e, u + 4, v)
                _store_edges(edges, f, u + 5, v)
                _store_edges(edges, g, u + 6, v)
                _store_edges(edges, h, u + 7, v)


@inlined
def tagged(squared: Any, first: int) -> Any:
    """Squared lengths as words, whose lowest bits count up from `first`."""
    return (as_words(squared) & _LENGTH_MASK) | (counting() + first)


@inlined
def _store_edges(edges: Words, squared: Any, u: int, v: int) -> None:
    store(edges, (u * (u - 1) >> 1) + v, tagged(squared, u << _END_BITS | v))


@lean_kernel
def edges_from_distances(distances: Floats, members: Ints, edges: Words) -> None:
    """Write an edge for each pair of `members`, with its length from a square matrix."""
    at = 0
    for u in range(1, len(members)):
        row = distances[members[u]]
        for v in range(u):
            edges[unsigned(at + v)] = _edge(row[unsigned(members[v])] ** 2, u, v)
        at += u


@helper
def enclosing_radius(edges: Words, n_points: int, longest: Words) -> float:
    """The least length at which one point has all its edges. The complex is a cone from then on."""
    for u in range(n_points):
        row, first = repeat(unsigned(0)), u * (u - 1) >> 1
        for v in range(0, u, LANES):
            some = load_some(edges, first + v, u - v)
            row = maximum(row, some)
            store(longest, v, maximum(load(longest, v), some))
        longest[u] = greatest_word(row)
    shortest = longest[0]
    for u in range(n_points):
        shortest = min(shortest, longest[u])
    return length(shortest)


@helper
def choose_between(edges: Words, after: Any, last: Any, out: Words) -> int:
    """Copy the edges from beyond one word up to another, and count them."""
    count = unsigned(0)
    for i in range(len(edges)):
        out[count] = edges[i]  # Always copying spares an erratic branch.
        count += unsigned(edges[i] - after - unsigned(1) < last - after)
    return int(np.int64(count))


@helper
def sort_into_buckets(edges: Words, after: Any, last: Any, out: Words, bucket_ends: Any) -> int:
    """Group such edges by length into as many buckets; return the size of the fullest one."""
    for i in range(0, len(edges), LANES):
        store(bucket_ends, i, repeat(np.uint32(0)))
    squared, least = edges.view(np.float64), np.uint64(after).view(np.float64)
    scale = (len(edges) - 1) / max(np.uint64(last).view(np.float64) - least, 1e-300)
    for i in range(len(edges)):
        bucket_ends[unsigned(np.int64((squared[i] - least) * scale))] += 1
    total = fullest = 0
    for i in range(len(edges)):
        size = bucket_ends[i]
        bucket_ends[i] = total
        total += size
        fullest = max(fullest, size)
    for i in range(len(edges)):
        bucket = unsigned(np.int64((squared[i] - least) * scale))
        out[bucket_ends[bucket]] = edges[i]
        bucket_ends[bucket] += 1
    return fullest


@helper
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
