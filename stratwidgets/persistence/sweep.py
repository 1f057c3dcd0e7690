"""The barcodes in degrees 0 and 1, from one pass over each set's edges in order of length."""

from typing import Any, NamedTuple

import numpy as np

from stratwidgets._compile import inlined, lean_kernel, unsigned
from stratwidgets._types import Floats, Ints, Words
from stratwidgets.persistence import cocycles
from stratwidgets.persistence.edges import (
    BLOCK,
    edges_from_distances,
    edges_from_points,
    ends,
    finish_sorting,
    length,
    sort_into_buckets,
)

_OUT_OF_ROOM = -1


class Workspace(NamedTuple):
    """Arrays that the sweep reuses from one set to the next."""

    edges: Words
    sorted_edges: Words
    bucket_ends: Any
    parents: Words  # The union-find forest of the components.
    bits: Words  # The graph and the cocycles.
    live: Words  # Offsets into `bits`: the live classes, oldest first, then the free ones.
    births: Floats

    @classmethod
    def allocate(cls, n_points: int, n_classes: int) -> "Workspace":
        n_edges = n_points * (n_points - 1) // 2 + BLOCK
        return cls(
            edges=np.empty(n_edges, dtype=np.uint64),
            sorted_edges=np.empty(n_edges, dtype=np.uint64),
            bucket_ends=np.empty(n_edges, dtype=np.uint32),
            parents=np.empty(n_points, dtype=np.uint64),
            bits=np.empty((n_classes + 1) * matrix_words(n_points), dtype=np.uint64),
            live=np.empty(n_classes, dtype=np.uint64),
            births=np.empty(n_classes),
        )


def matrix_words(n_points: int) -> int:
    """The size of one bit matrix."""
    return n_points * ((n_points + 63) // 64)


@lean_kernel
def sweep_sets(
    data: Floats,
    precomputed: bool,
    starts: Ints,
    members: Ints,
    degree: int,
    work: Workspace,
    bars: Floats,
    counts: Ints,
) -> int:
    """Write the sets' bars in a row. Return how many sets were done before room ran out."""
    n_bars = 0
    for i in range(len(starts) - 1):
        rows = members[starts[i] : starts[i + 1]]
        if precomputed:
            edges_from_distances(data, rows, work.edges)
        else:
            edges_from_points(data, rows, work.edges)
        counts[i] = _sweep(len(rows), degree, work, bars[n_bars:])
        if counts[i] == _OUT_OF_ROOM:
            return i
        n_bars += counts[i]
    return len(starts) - 1


@lean_kernel
def _sweep(n_points: int, degree: int, work: Workspace, bars: Floats) -> int:
    if n_points < 2 + 2 * degree:
        return 0
    n_edges = n_points * (n_points - 1) // 2
    fullest = sort_into_buckets(work.edges[:n_edges], work.sorted_edges, work.bucket_ends)
    bits, live, births = work.bits, work.live, work.births
    words = unsigned((n_points + 63) // 64)
    size = n_points * ((n_points + 63) // 64)
    _clear(bits, unsigned(0), size)
    for i in range(n_points):
        work.parents[i] = i
    n_components, n_live, n_used, n_bars = n_points, 0, 0, 0

    # The sweep tends to end early, so edges are sorted one stretch of buckets at a time.
    stretch = 8 * n_points
    start = 0
    for bucket in range(0, n_edges, stretch):
        stop = int(work.bucket_ends[min(bucket + stretch, n_edges) - 1])
        edges = work.sorted_edges[start:stop]
        finish_sorting(edges, fullest)
        i = 0
        while True:
            if degree == 1:
                i = cocycles.extend(bits, live[:n_live], words, edges, i)
            if i == len(edges):
                break
            u, v = ends(edges[i])
            birth = death = 0.0
            if degree == 1 and cocycles.has_triangle(bits, words, u, v):
                # The edge stays where it is, to be tried again without the class.
                dying = cocycles.kill_youngest(bits, live[:n_live], words, size, u, v)
                birth, death = births[dying], length(edges[i])
                n_live -= 1
                _retire(live, births, dying, n_live)
            else:
                if _join(work.parents, u, v):
                    n_components -= 1
                    death = length(edges[i]) if degree == 0 else 0.0
                elif degree == 1:
                    if n_live == len(live):
                        return _OUT_OF_ROOM
                    if n_live == n_used:
                        n_used += 1
                        live[n_live] = n_used * size
                    _clear(bits, live[n_live], size)
                    cocycles.set_edge(bits, live[n_live], words, u, v, 1)
                    births[n_live] = length(edges[i])
                    n_live += 1
                if degree == 1:
                    cocycles.set_edge(bits, unsigned(0), words, u, v, 1)
                i += 1
            if death > birth:
                if n_bars == len(bars):
                    return _OUT_OF_ROOM
                bars[n_bars, 0], bars[n_bars, 1] = birth, death
                n_bars += 1
        start = stop
        acyclic = n_components == 1 and n_live == 0
        if acyclic and (
            degree == 0 or not _any_birth(bits, words, work.sorted_edges[stop:n_edges])
        ):
            break
    return n_bars


@inlined
def _any_birth(bits: Words, words: Any, edges: Words) -> bool:
    """Whether one of the edges still to come has no triangle waiting for it."""
    for i in range(len(edges) - 1, -1, -1):
        u, v = ends(edges[i])
        if not cocycles.has_triangle(bits, words, u, v):
            return True
    return False


@inlined
def _clear(bits: Words, matrix: Any, size: int) -> None:
    for i in range(size):
        bits[matrix + unsigned(i)] = 0


@inlined
def _retire(live: Words, births: Floats, position: int, n_live: int) -> None:
    """Move one class's matrix behind those of the `n_live` others."""
    freed = live[position]
    for i in range(position, n_live):
        live[i], births[i] = live[i + 1], births[i + 1]
    live[n_live] = freed


@inlined
def _join(parents: Words, u: Any, v: Any) -> bool:
    """Join the components of u and v, and say whether they were two."""
    u, v = _root(parents, u), _root(parents, v)
    parents[u] = v
    return bool(u != v)


@inlined
def _root(parents: Words, vertex: Any) -> Any:
    while parents[vertex] != vertex:
        parents[vertex] = parents[parents[vertex]]
        vertex = parents[vertex]
    return vertex
