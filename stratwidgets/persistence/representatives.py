"""What one small set's barcode stands for: its Rips complex, its loops and their cocycles."""

from typing import Any, NamedTuple

import numpy as np
from scipy.cluster.hierarchy import DisjointSet
from scipy.sparse import csc_array, csr_array
from scipy.sparse.csgraph import connected_components, dijkstra

from stratwidgets._types import Bools, Floats, Ints, Words
from stratwidgets.inputs import as_count, as_length
from stratwidgets.parallel import checkpoint
from stratwidgets.persistence import cocycles1
from stratwidgets.persistence.degree1 import matrix_words
from stratwidgets.persistence.edges import MAX_POINTS, edges_from_distances, length
from stratwidgets.persistence.supports import mark, supports_for

# Bars keep nine digits. At a bar's birth, as printed, its edge must be in the complex.
_ROUNDING = 2e-9
_MAX_COCYCLE_BYTES = 1 << 28
_MAX_COVER_EDGES = 1 << 18


class Representative(NamedTuple):
    """One bar in degree 1, with two sets of edges that have an odd number in common.

    Attributes
    ----------
    cycle : ndarray of shape (k, 2)
        A loop that exists at `birth`, and is first a boundary at `death`. Where no single
        loop does that, it is a few loops.
    cocycle : ndarray of shape (k, 2)
        Edges of which every triangle that appears before `death` has none or two.
    """

    birth: float
    death: float
    cycle: Ints
    cocycle: Ints


class RipsComplex(NamedTuple):
    """All edges, shortest first; some or all of the triangles; and how many there are in all."""

    edges: Ints
    triangles: Ints
    n_triangles: int


class _Class(NamedTuple):
    birth: float
    death: float
    first_edge: int  # Edges are known by their place in the filtration.
    support: Ints


def representatives(distances: Floats, limit: int | None = None) -> list[Representative]:
    """The `limit` longest bars in degree 1, in the order of `barcode`, over Z/2."""
    distances = _checked(distances)
    limit = None if limit is None else as_count("limit", limit, least=0)
    n_points = len(distances)
    ends = np.column_stack(np.tril_indices(n_points, -1))
    words = np.empty(len(ends), dtype=np.uint64)
    edges_from_distances(distances, np.arange(n_points), words)
    order = np.argsort(words)
    words, ends = words[order], ends[order]
    places = np.zeros((n_points, n_points), dtype=np.int64)
    places[ends[:, 0], ends[:, 1]] = np.arange(len(ends))
    classes = sorted(_classes(words, ends, places), key=lambda c: c.birth - c.death)[:limit]
    if not classes:
        return []
    loops = _Loops(classes, ends, distances, places + places.T)
    return [
        Representative(c.birth, c.death, loops.cycle(i), ends[c.support])
        for i, c in enumerate(classes)
    ]


def rips_complex(distances: Floats, radius: float, max_triangles: int = 5000) -> RipsComplex:
    """The Vietoris-Rips complex with edges up to `radius` long.

    Of more than `max_triangles` triangles, that many are given, spread evenly over the complex.
    """
    distances = _checked(distances)
    later = np.triu(_linked(distances, radius), 1)
    edges = np.argwhere(later)
    # An edge uv, with u < v, owns the triangles uvw with v < w.
    weights = later.astype(np.float32)
    owned = (weights @ weights.T)[later].astype(np.int64)
    total = int(owned.sum())
    count = min(total, as_count("max_triangles", max_triangles, least=0))
    picked = np.sort(np.random.default_rng(0).choice(total, count, replace=False))
    owners = np.searchsorted(np.cumsum(owned), picked, side="right")
    ranks = picked - (np.cumsum(owned) - owned)[owners]
    triangles = np.column_stack([edges[owners], ranks])
    for block in np.array_split(triangles, 1 + count // 1024):
        common = np.flatnonzero(later[block[:, 0]] & later[block[:, 1]])
        firsts = np.searchsorted(common, np.arange(len(block)) * len(later))
        block[:, 2] = common[firsts + block[:, 2]] % max(len(later), 1)
    return RipsComplex(edges[np.argsort(distances[later])], triangles, total)


def components(distances: Floats, radius: float) -> Ints:
    """Each point's component of the complex at `radius`, numbered in order of their first rows."""
    linked = csr_array(_linked(_checked(distances), radius))
    return np.asarray(connected_components(linked, directed=False)[1], dtype=np.int64)


def _checked(distances: Any) -> Floats:
    distances = np.ascontiguousarray(distances, dtype=np.float64)
    if distances.ndim != 2 or len(distances) != distances.shape[1]:
        raise ValueError(f"Expected a square matrix of distances; got shape {distances.shape}.")
    if len(distances) > MAX_POINTS:
        raise ValueError(f"A set of {len(distances):,} points is past the limit of {MAX_POINTS:,}.")
    if not 0 <= distances.min(initial=0) <= distances.max(initial=0) < 1e150:
        raise ValueError("Distances must be finite, and none negative.")
    return distances


def _linked(distances: Floats, radius: float) -> Bools:
    return distances <= as_length("radius", radius, allow_zero=True) * (1 + _ROUNDING)


def _classes(words: Words, ends: Ints, places: Ints) -> list[_Class]:
    """The barcode's own pass, stepped from outside so that each cocycle is kept as it dies."""
    n_points = len(places)
    size = matrix_words(n_points)
    row_words = np.uint64(size // max(n_points, 1))
    n_slots = min(_MAX_COCYCLE_BYTES // (8 * size + 1), len(words) + 1)
    bits = np.zeros((n_slots, size), dtype=np.uint64)  # Untouched pages take no memory.
    flat, graph = bits.ravel(), np.uint64(0)
    supports = supports_for(n_points, n_slots, size)
    free, live, first_edges = list(range(n_slots - 1, 0, -1)), list[int](), list[int]()
    forest, classes, i = DisjointSet(range(n_points)), list[_Class](), 0
    while True:
        checkpoint()
        offsets = np.array(live, dtype=np.uint64) * np.uint64(size)
        i = cocycles1.extend(flat, offsets, supports, row_words, words, i)
        if i == len(words):
            return classes
        u, v = ends[i].astype(np.uint64)
        if cocycles1.has_triangle(flat, row_words, u, v):
            dying = cocycles1.kill_youngest(flat, offsets, supports, n_points, u, v)
            slot, first = live.pop(dying), first_edges.pop(dying)
            birth, death = length(words[first]), length(words[i])
            if death > birth:
                support = np.sort(places[_lower_bits(bits[slot].reshape(n_points, -1))])
                while length(words[support[-1]]) == death:  # Edges that tie with the fatal one.
                    support = support[:-1]
                classes.append(_Class(birth, death, first, support))
            bits[slot] = 0
            free.append(slot)
            continue
        if not forest.merge(int(u), int(v)):
            if not free:
                raise ValueError(f"These points have over {len(live):,} loops at once: too many.")
            live.append(free.pop())
            first_edges.append(i)
            cocycles1.set_edge(flat, np.uint64(live[-1] * size), row_words, u, v, 1)
            mark(supports, np.uint64(live[-1] * size), u, v)
        cocycles1.set_edge(flat, graph, row_words, u, v, 1)
        i += 1


def _lower_bits(matrix: Words) -> tuple[Ints, Ints]:
    """The rows and columns of the set bits below a bit matrix's diagonal."""
    rows, words = np.nonzero(matrix)
    which, bit = np.nonzero(matrix[rows, words, None] >> np.arange(64, dtype=np.uint64) & 1)
    rows, columns = rows[which], 64 * words[which] + bit
    return rows[columns < rows], columns[columns < rows]


class _Loops:
    """Finds short cycles.

    A loop through a class's first edge crosses its cocycle once, so it is no boundary before
    that class dies. It is one then exactly if it crosses the cocycle of every class that lives
    longer an even number of times.
    """

    def __init__(self, classes: list[_Class], ends: Ints, distances: Floats, places: Ints) -> None:
        self.ends, self.distances, self.places = ends, distances, places
        self.first_edges = np.array([c.first_edge for c in classes])
        self.deaths = np.array([c.death for c in classes])
        self.supports = [c.support for c in classes]
        starts = np.cumsum([0, *map(len, self.supports)])
        members = (np.ones(starts[-1], dtype=np.int32), np.concatenate(self.supports), starts)
        self.crossings = csc_array(csr_array(members, shape=(len(classes), len(ends))))

    def cycle(self, i: int) -> Ints:
        checkpoint()
        edge, heeded = self.first_edges[i], list[int]()
        walk = self._shortest(edge, heeded)
        while (crossed := self._crossed(walk, i)) and 2 * edge << len(heeded) <= _MAX_COVER_EDGES:
            heeded.append(crossed[0])
            if not len(better := self._shortest(edge, heeded)):
                break  # The loop that it must cancel lies in another component.
            walk = better
        # Adding the youngest offender's own loop mends it, and troubles only older classes.
        while crossed:
            walk = np.vstack([walk, self._shortest(self.first_edges[crossed].max(), [])])
            crossed = self._crossed(walk, i)
        _, firsts, counts = np.unique(
            self.places[walk[:, 0], walk[:, 1]], return_index=True, return_counts=True
        )
        return walk[np.sort(firsts[counts % 2 == 1])]

    def _crossed(self, walk: Ints, i: int) -> list[int]:
        """The classes that outlive class i, and that this walk crosses an odd number of times."""
        starts, classes = self.crossings.indptr, self.crossings.indices
        met = [classes[starts[e] : starts[e + 1]] for e in self.places[walk[:, 0], walk[:, 1]]]
        odd = np.bincount(np.concatenate(met), minlength=len(self.deaths)) % 2 == 1
        return np.flatnonzero(odd & (self.deaths > self.deaths[i])).tolist()

    def _shortest(self, edge: int, heeded: list[int]) -> Ints:
        """The shortest closed walk of `edge` and earlier edges that crosses these classes evenly.

        It is a path in a covering graph, with a sheet for each choice of odd and even.
        Where there is none, it is empty.
        """
        n_points, sheets = len(self.places), np.arange(1 << len(heeded))[:, None]
        flips = np.zeros(edge + 1, dtype=np.int64)
        for bit, other in enumerate(heeded):
            flips[self.supports[other][self.supports[other] <= edge]] |= 1 << bit
        u, v = self.ends[:edge].T
        nodes = (sheets * n_points + u).ravel(), ((sheets ^ flips[:edge]) * n_points + v).ravel()
        lengths = np.tile(self.distances[u, v], len(sheets))
        cover = csr_array((lengths, nodes), shape=(len(sheets) * n_points,) * 2)
        start, end = self.ends[edge]
        previous = dijkstra(cover, directed=False, indices=start, return_predecessors=True)[1]
        path = [flips[edge] * n_points + end]
        if previous[path[0]] < 0:
            return self.ends[:0]
        while path[-1] != start:
            path.append(previous[path[-1]])
        vertices = np.array(path) % n_points
        return np.column_stack([vertices, np.roll(vertices, -1)])
