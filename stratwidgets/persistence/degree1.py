"""The barcode in degree 1, from one pass over each set's edges in order of length."""

from typing import Any, NamedTuple

import numpy as np

from stratwidgets._numba.compile import helper, inlined, lean_kernel, unsigned
from stratwidgets._numba.lanes import LANES
from stratwidgets._numba.norms import Power
from stratwidgets._types import Floats, Ints, Words
from stratwidgets.persistence import cocycles1
from stratwidgets.persistence.cocycles1 import matrix_words as matrix_words
from stratwidgets.persistence.edges import (
    SPARE,
    Wanted,
    choose_between,
    edges_from_distances,
    edges_from_points,
    empty_columns,
    enclosing_radius,
    ends,
    finish_sorting,
    last_edge,
    latest_birth,
    length,
    sort_into_buckets,
)
from stratwidgets.persistence.supports import Supports, clear_marks, mark, supports_for

OUT_OF_ROOM = -1


class Workspace(NamedTuple):
    """Arrays that the pass reuses from one set to the next."""

    columns: Floats
    longest: Words  # Each vertex's longest edge.
    edges: Words
    chosen_edges: Words
    sorted_edges: Words
    bucket_ends: Any
    components: Any  # For each vertex, one vertex of its component.
    bits: Words  # The graph and the cocycles.
    live: Words  # Offsets into `bits`: the live classes, oldest first, then the free ones.
    births: Floats
    supports: Supports | None

    @classmethod
    def allocate(cls, n_points: int, n_columns: int, n_classes: int, degree: int) -> "Workspace":
        n_edges = (n_points + SPARE) ** 2 // 2
        size = matrix_words(n_points) + LANES  # Or equal rows would crowd one set of the cache.
        return cls(
            columns=empty_columns(n_columns, n_points),
            longest=np.zeros(n_points + SPARE, dtype=np.uint64),
            edges=np.empty(n_edges, dtype=np.uint64),
            chosen_edges=np.empty(n_edges, dtype=np.uint64),
            sorted_edges=np.empty(n_edges, dtype=np.uint64),
            bucket_ends=np.empty(n_edges, dtype=np.uint32),
            components=np.empty(n_points + 63, dtype=np.uint16),
            bits=np.empty((n_classes + 1) * size, dtype=np.uint64),
            live=np.arange(size, (n_classes + 1) * size, size, dtype=np.uint64),
            births=np.empty(n_classes),
            supports=supports_for(n_points, n_classes, size) if degree == 1 else None,
        )


@lean_kernel
def degree1_bars(
    data: Floats,
    precomputed: bool,
    power: Power,
    wanted: Wanted,
    starts: Ints,
    members: Ints,
    work: Workspace,
    bars: Floats,
    counts: Ints,
) -> int:
    """Write the sets' bars in a row. Return how many sets were done before room ran out."""
    n_bars = 0
    for i in range(len(starts) - 1):
        rows = members[starts[i] : starts[i + 1]]
        if len(rows) >= 4:
            radius = start_set(data, precomputed, power, rows, work)
            count = _reduce(len(rows), latest_birth(wanted, radius), radius, work, bars[n_bars:])
            if count == OUT_OF_ROOM:
                return i
            counts[i] = count
            n_bars += count
    return len(starts) - 1


@helper
def start_set(data: Floats, precomputed: bool, power: Power, rows: Ints, work: Workspace) -> float:
    """Measure the edges and empty the complex. Return the length by which every class is dead."""
    n_points = len(rows)
    if precomputed:
        edges_from_distances(data, rows, work.edges)
    else:
        edges_from_points(data, rows, work.columns, work.edges, power)
    size = unsigned(n_points * ((n_points + 63) // 64))
    cocycles1.clear(work.bits, unsigned(0), size)
    for i in range(n_points):
        work.components[i] = i
    clear_marks(work.supports, n_points)
    return enclosing_radius(work.edges, n_points, work.longest)


@helper
def bucket_edges(work: Workspace, n_points: int, after: Any, last: Any) -> tuple[int, int]:
    """Put the edges between two words into buckets. Return their number, and the fullest's size."""
    edges = work.edges[: n_points * (n_points - 1) // 2]
    chosen = work.chosen_edges[: choose_between(edges, after, last, work.chosen_edges)]
    return len(chosen), sort_into_buckets(chosen, after, last, work.sorted_edges, work.bucket_ends)


@inlined
def _reduce(n_points: int, latest: float, radius: float, work: Workspace, bars: Floats) -> int:
    """No class is wanted that is born after `latest`, and none outlives `radius`."""
    bits, live, births = work.bits, work.live, work.births
    words = unsigned((n_points + 63) // 64)
    size = unsigned(n_points) * words
    n_live = n_bars = 0
    after = unsigned(0)
    for last in (last_edge(latest), last_edge(radius)):
        n_edges, fullest = bucket_edges(work, n_points, after, last)
        # The pass tends to end early, so edges are sorted one stretch of buckets at a time.
        stretch, start = 8 * n_points, 0
        for bucket in range(0, n_edges, stretch):
            stop = int(work.bucket_ends[min(bucket + stretch, n_edges) - 1])
            edges = work.sorted_edges[start:stop]
            finish_sorting(edges, fullest)
            i: Any = np.int64(0)  # For a literal, numba would compile `extend` once more.
            while True:
                i = cocycles1.extend(bits, live[:n_live], work.supports, words, edges, i)
                if i == len(edges):
                    break
                u, v = ends(edges[i])
                if cocycles1.has_triangle(bits, words, u, v):
                    # The edge stays where it is, to be tried again without the class.
                    dying = cocycles1.kill_youngest(
                        bits, live[:n_live], work.supports, n_points, u, v
                    )
                    if n_bars == len(bars):
                        return OUT_OF_ROOM
                    n_bars = add_bar(bars, n_bars, births[dying], length(edges[i]))
                    n_live = retire(live, births, dying, n_live)
                    if after and not any_wanted(births, n_live, latest):
                        return n_bars
                else:
                    if n_live == len(live):
                        return OUT_OF_ROOM
                    n_live = add_bare_edge(work, n_live, words, size, edges[i])
                    i += 1
            start = stop
            if n_live == 0 and not _any_birth(bits, words, work.sorted_edges[stop:n_edges]):
                return n_bars
        if not any_wanted(births, n_live, latest):
            break
        after = last
    return n_bars


@inlined
def any_wanted(births: Floats, n_live: int, latest: float) -> bool:
    return n_live > 0 and births[0] <= latest


@inlined
def add_bare_edge(work: Workspace, n_live: int, words: Any, size: Any, edge: Any) -> int:
    """An edge with no triangle joins two components, or bears a class. Return how many live."""
    u, v = ends(edge)
    cocycles1.set_edge(work.bits, unsigned(0), words, u, v, 1)
    components = work.components
    old, new = components[u], components[v]
    if old != new:
        # On small sets this beats a union-find forest, whose branches are erratic.
        for i in range(unsigned(64) * words):
            # A choice between `old` and `new` would compile to a masked store, which stalls loads.
            components[i] = min(components[i] ^ old, np.uint16(1)) * (components[i] ^ new) ^ new
        return n_live
    cocycles1.clear(work.bits, work.live[n_live], size)
    cocycles1.set_edge(work.bits, work.live[n_live], words, u, v, 1)
    work.births[n_live] = length(edge)
    mark(work.supports, work.live[n_live], u, v)
    return n_live + 1


@inlined
def add_bar(bars: Floats, n_bars: int, birth: float, death: float) -> int:
    """Keep a bar if it has any length, and return the number of bars."""
    bars[n_bars, 0], bars[n_bars, 1] = birth, death
    return n_bars + (death > birth)


@inlined
def retire(live: Words, births: Floats, position: int, n_live: int) -> int:
    """Move one class's matrix behind those of the others, and return how many those are."""
    freed = live[position]
    for i in range(position, n_live - 1):
        live[i], births[i] = live[i + 1], births[i + 1]
    live[n_live - 1] = freed
    return n_live - 1


@inlined
def _any_birth(bits: Words, words: Any, edges: Words) -> bool:
    """Whether one of the edges still to come has no triangle waiting for it."""
    for i in range(len(edges) - 1, -1, -1):
        u, v = ends(edges[i])
        if not cocycles1.has_triangle(bits, words, u, v):
            return True
    return False
