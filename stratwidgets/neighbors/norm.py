"""The compiled search, under a p-norm."""

import threading
from collections.abc import Iterator
from functools import cached_property
from typing import Any, Self

import numpy as np
from scipy.spatial import KDTree
from scipy.spatial.distance import cdist

from stratwidgets._numba.lanes import LANES
from stratwidgets._numba.norms import Power
from stratwidgets._types import Floats, Ints
from stratwidgets.neighbors.base import Neighborhoods, Search
from stratwidgets.neighbors.farthest import farthest_first
from stratwidgets.neighbors.nearest import nearest
from stratwidgets.neighbors.tree import Tree, build_tree
from stratwidgets.neighbors.walk import CHUNK_MEMBERS, Scratch, collect
from stratwidgets.ragged import Ragged


class NormSearch(Search):
    """Neighbourhoods of points that `inputs.as_points` has checked."""

    points: Floats
    seconds_per_set = 2e-6

    def __init__(self, points: Floats, power: Power = None) -> None:
        self.points, self.power = np.ascontiguousarray(points, dtype=np.float64), power
        self._built: Tree | None = None
        self._building = threading.Lock()

    @property
    def _tree(self) -> Tree:
        """Built on first use, so that an explorer can draw the cloud before any kernel runs."""
        with self._building:
            if self._built is None:
                self._built = build_tree(self.points, self.power)
        return self._built

    @property
    def order(self) -> Ints:
        return self._tree.rows

    def visiting_order(self, centres: Ints) -> Ints:
        return np.argsort(self._tree.places[centres])

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.points, self.power)  # A tree is quicker to build than to send.

    def nearest(self, centres: Ints, k: int) -> tuple[Floats, Ints]:
        return nearest(self._tree, np.array(centres, dtype=np.int64), int(k))

    def distances(self, rows: Ints, others: Ints | None = None) -> Floats:
        pair = self.points[rows], self.points[rows if others is None else others]
        return np.asarray(cdist(*pair, "minkowski", p=self.power or 2))

    def nearest_among(self, rows: Ints, targets: Ints) -> tuple[Floats, Ints]:
        if len(rows) < 100:  # Too few to pay for a tree.
            return super().nearest_among(rows, targets)
        tree = KDTree(self.points[targets], balanced_tree=False)
        return tree.query(self.points[rows], p=self.power or 2)

    def barcode_inputs(self, sets: Ragged) -> Iterator[tuple[Floats, Ragged, bool]]:
        yield self.points, sets, False

    def farthest_first(self, centre: int, rows: Ints, size: int) -> tuple[Ints, float]:
        return farthest_first(self.points, centre, rows, size, self.power)

    def under_euclidean_norm(self) -> Search:
        return self if self.power is None else self._euclidean

    def subset(self, rows: Ints) -> Self:
        return type(self)(self.points[rows], self.power)

    @cached_property
    def _euclidean(self) -> Search:
        from stratwidgets.neighbors.euclidean import EuclideanSearch

        return EuclideanSearch(self.points)

    def _between(
        self, centres: Ints, low: Floats, high: Floats, max_pairs: float
    ) -> Iterator[Neighborhoods]:
        members = np.empty(CHUNK_MEMBERS + len(self) + LANES, dtype=np.int64)
        scratch = Scratch.allocate(self._tree)
        while len(centres):
            starts = np.zeros(min(len(centres), CHUNK_MEMBERS // 8) + 1, dtype=np.int64)
            done = collect(self._tree, centres, low, high, max_pairs, starts, members, scratch)
            sets = Ragged(starts[: done + 1], members[: starts[done]].copy())
            yield Neighborhoods(centres[:done], sets)
            centres, low, high = centres[done:], low[done:], high[done:]
