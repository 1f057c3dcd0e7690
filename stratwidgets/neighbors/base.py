"""What every neighbour search offers. The defaults need nothing but distances."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from stratwidgets._types import Floats, Ints
from stratwidgets.parallel import checkpoint
from stratwidgets.ragged import Ragged

#: Two lengths count as equal when they differ by less than this share of the outer radius.
#: Distances on a grid tie with the radii, and rounding must not decide on which side they fall.
TOLERANCE = 1e-6
#: About 20 ms of barcodes.
CHUNK_PAIRS = 1 << 21
_BLOCK_ENTRIES = 1 << 19
_CACHED = 1 << 15  # Entries that fit in a processor's cache.
_LEAF_SIZE = 128


class Neighborhoods(NamedTuple):
    """Some rows, and a set of rows around each."""

    centres: Ints
    sets: Ragged


def in_blocks(rows: Ints, entries_each: int) -> Iterator[Ints]:
    """The rows in blocks of bounded memory, with a chance to cancel before each."""
    step = 1 + _BLOCK_ENTRIES // entries_each
    for start in range(0, len(rows), step):
        checkpoint()
        yield rows[start : start + step]


class Search(ABC):
    """Exact neighbourhoods within one cloud of checked points."""

    #: One row a point. With precomputed distances, their square matrix.
    points: Any
    is_precomputed = False
    #: The number of Euclidean coordinates; infinite under any other metric.
    ambient_dim: float = np.inf
    #: About what one set costs, however small it is.
    seconds_per_set = 2e-4
    #: The p of the norm under which `barcode_inputs` gives coordinates; None for the Euclidean.
    power: float | None = None
    #: Distances are the lengths of `as_norm` to this power.
    exponent = 1

    def __len__(self) -> int:
        return int(self.points.shape[0])

    @property
    def is_euclidean(self) -> bool:
        return self.ambient_dim < np.inf

    @property
    def is_spatial(self) -> bool:
        """Whether the points can be drawn as they are."""
        return self.ambient_dim <= 3

    @property
    def order(self) -> Ints:
        """All rows, in an order that keeps near points together."""
        return self._order

    def visiting_order(self, centres: Ints) -> Ints:
        """Positions among the centres, in the order in which they are quickest to search from."""
        return np.arange(len(centres))

    def annuli(
        self,
        centres: Ints,
        inner: float | Floats,
        outer: float | Floats,
        max_pairs: float = CHUNK_PAIRS,
    ) -> Iterator[Neighborhoods]:
        """The rows at a distance from `inner` to `outer` of each centre, a chunk at a time.

        The radii are numbers, or one for each centre. An inner radius of 0 gives the ball,
        centre included. A chunk ends once its sets hold `max_pairs` pairs of points in all.
        """
        margin = TOLERANCE * np.full(len(centres), outer, dtype=float)
        low, high = np.maximum(inner - margin, 0.0), outer + margin
        return self._between(np.array(centres, dtype=np.int64), low, high, float(max_pairs))

    def annulus(self, centre: int, inner: float, outer: float) -> Ints:
        """The rows of one annulus, in ascending order."""
        return np.sort(next(self.annuli(np.array([centre]), inner, outer)).sets.values)

    def annulus_sizes(self, centres: Ints, inner: float, outer: float) -> Ints:
        order, sizes = self.visiting_order(centres), np.empty(len(centres), dtype=np.int64)
        chunks = self.annuli(centres[order], inner, outer)
        sizes[order] = np.concatenate([sets.sizes for _, sets in chunks])
        return sizes

    def within_reach(self, centres: Ints, radius: float) -> Ints:
        """Ascending rows that include every point within `radius` of one of the centres."""
        reached = np.zeros(len(self), dtype=bool)
        reached[centres] = True
        for _, balls in self.annuli(centres, 0.0, radius, np.inf):
            reached[balls.values] = True
        return np.flatnonzero(reached)

    @abstractmethod
    def nearest(self, centres: Ints, k: int) -> tuple[Floats, Ints]:
        """Distances to, and rows of, each centre's `k` nearest points, itself included."""

    def known_nearest(self, centres: Ints, k: int) -> tuple[Floats, Ints]:
        """For a neighbour graph: `nearest`, as far as distances are known."""
        return self.nearest(centres, k)

    @abstractmethod
    def distances(self, rows: Ints, others: Ints | None = None) -> Floats:
        """The matrix of distances from a few rows to some others, or among themselves."""

    def nearest_among(self, rows: Ints, targets: Ints) -> tuple[Floats, Ints]:
        """Each row's distance from the nearest of the targets, and that one's place among them."""
        lengths, places = np.empty(len(rows)), np.empty(len(rows), dtype=np.int64)
        for block in in_blocks(np.arange(len(rows)), len(targets)):
            distances = self.distances(rows[block], targets)
            lengths[block], places[block] = distances.min(axis=1), distances.argmin(axis=1)
        return lengths, places

    @abstractmethod
    def barcode_inputs(self, sets: Ragged) -> Iterator[tuple[Floats, Ragged, bool]]:
        """For each run of the sets: data, the sets as rows of it, and whether it is distances.

        Lengths in the data are those of `as_norm`.
        """

    def gram_matrices(self, sets: Ragged) -> Floats:
        """The inner products of each set's centred points, padded with zeros to one size."""
        grams = np.zeros((sets.n_parts, *[sets.sizes.max()] * 2))
        for gram, rows in zip(grams, sets.parts(), strict=True):
            gram[: len(rows), : len(rows)] = _double_centred(self.distances(rows))
        return grams

    def scatter_matrices(self, sets: Ragged) -> Floats:
        """The smallest matrices at hand that have the eigenvalues of `gram_matrices`."""
        return self.gram_matrices(sets)

    def coordinates(self, rows: Ints) -> Floats:
        """Centred Euclidean coordinates of a few rows, true to their distances if any can be."""
        values, vectors = np.linalg.eigh(_double_centred(self.distances(rows)))
        return np.asarray((vectors * np.sqrt(np.maximum(values, 0)))[:, ::-1])

    def farthest_first(self, centre: int, rows: Ints, size: int) -> tuple[Ints, float]:
        """Choose rows, each farthest from those before, and say how far the others lie from them.

        The first is the farthest from the centre.
        """
        chosen = np.full(size, rows[self.distances(np.array([centre]), rows).argmax()])
        gaps = np.full(len(rows), np.inf)
        for i in range(size):
            np.minimum(gaps, self.distances(chosen[[i]], rows)[0], out=gaps)
            chosen[i + 1 :] = rows[gaps.argmax()]
        return chosen, float(gaps.max())

    def remoteness(self) -> Floats:
        """A number for each point that grows with its distance from the cloud's mean."""
        mean, step = self.points.mean(axis=0), 1 + _CACHED // self.points.shape[1]
        blocks = (self.points[start : start + step] - mean for start in range(0, len(self), step))
        return np.concatenate([np.einsum("ij,ij->i", block, block) for block in blocks])

    def places(self) -> Floats:
        """A row for each point, such that points coincide where their rows are equal."""
        return np.asarray(self.points)

    def under_euclidean_norm(self) -> "Search":
        """The Euclidean search in the coordinates of `as_norm` if it has any, or else this one."""
        return self

    def as_norm(self) -> "Search":
        """The search under the norm with which this metric grows, if any; otherwise this one."""
        return self

    def from_norm(self, lengths: Any) -> Any:
        return lengths**self.exponent

    def to_norm(self, distances: Any) -> Any:
        return distances ** (1 / self.exponent)

    @abstractmethod
    def subset(self, rows: Ints) -> "Search":
        """The search within these rows alone, numbered from 0."""

    @abstractmethod
    def _between(
        self, centres: Ints, low: Floats, high: Floats, max_pairs: float
    ) -> Iterator[Neighborhoods]:
        """`annuli`, with the tolerance already in the bounds."""

    @cached_property
    def _order(self) -> Ints:
        return self._by_place(np.arange(len(self)))

    def _by_place(self, rows: Ints) -> Ints:
        """Halve the rows again and again, by which of two remote ones they are nearer to."""
        if len(rows) <= _LEAF_SIZE:
            return rows
        first = self.distances(rows[[self.distances(rows[:1], rows).argmax()]], rows)[0]
        second = self.distances(rows[[first.argmax()]], rows)[0]
        halves = np.array_split(rows[np.argsort(first - second, kind="stable")], 2)
        return np.concatenate([self._by_place(half) for half in halves])


def in_chunks(centres: Ints, sets: Ragged, max_pairs: float) -> Iterator[Neighborhoods]:
    chunk_of = np.cumsum(sets.sizes**2 / 2) // max_pairs
    for chunk in np.split(np.arange(len(centres)), np.flatnonzero(np.diff(chunk_of)) + 1):
        yield Neighborhoods(centres[chunk], sets.take(chunk))


def _double_centred(distances: Floats) -> Floats:
    squared = distances**2
    squared -= squared.mean(axis=0)
    return np.asarray(-0.5 * (squared - squared.mean(axis=1, keepdims=True)))
