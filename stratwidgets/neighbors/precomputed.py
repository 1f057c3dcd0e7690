"""The search in a matrix of distances, dense or sparse."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from stratwidgets._types import Floats, Ints
from stratwidgets.neighbors.base import Neighborhoods, Search, in_blocks, in_chunks
from stratwidgets.neighbors.metric import MetricSearch
from stratwidgets.options import option
from stratwidgets.ragged import Ragged


class MatrixSearch(MetricSearch):
    is_precomputed = True

    def __init__(self, matrix: Floats) -> None:
        super().__init__(matrix, "precomputed", {})

    def distances(self, rows: Ints, others: Ints | None = None) -> Floats:
        return np.asarray(self.points[np.ix_(rows, rows if others is None else others)])

    def barcode_inputs(self, sets: Ragged) -> Iterator[tuple[Floats, Ragged, bool]]:
        yield self.points, sets, True

    def remoteness(self) -> Floats:
        return np.asarray(np.einsum("ij,ij->i", self.points, self.points))

    def places(self) -> Floats:
        return np.asarray(self.points.argmin(axis=1, keepdims=True), dtype=float)

    def subset(self, rows: Ints) -> "MatrixSearch":
        return MatrixSearch(self.distances(rows))


class SparseSearch(Search):
    """Distances of which only the short ones are stored.

    An absent pair is far apart. Views may go by that alone, but a barcode or a spectrum needs
    the distance itself, so a neighbourhood with an absent pair is refused.
    """

    is_precomputed = True

    def __init__(self, matrix: Any) -> None:
        """`matrix` is from `inputs.as_sparse_distances`."""
        self.points, self._far = matrix, 2 * matrix.data.max() or 1.0
        sizes = np.diff(matrix.indptr)
        order = np.lexsort([matrix.data, np.repeat(np.arange(len(self)), sizes)])
        self._rows = Ragged.from_sizes(sizes, matrix.indices[order].astype(np.int64))
        self._lengths = Ragged(self._rows.starts, matrix.data[order])

    def nearest(self, centres: Ints, k: int) -> tuple[Floats, Ints]:
        if (fewest := self._rows.sizes[centres].min()) < k:
            raise ValueError(
                f"This needs the distances among each point's {k:,} nearest, and a row of the "
                f"sparse matrix stores {fewest:,}. Store more, or use GeometricAnomalyDetector "
                f"with {option('outer_radius')} and {option('dim')} given."
            )
        return self.known_nearest(centres, k)

    def known_nearest(self, centres: Ints, k: int) -> tuple[Floats, Ints]:
        """A short row is filled up with its first entry, which is the point itself or a copy."""
        ranks = np.arange(k)
        at = self._rows.starts[centres, None] + ranks * (ranks < self._rows.sizes[centres, None])
        return self._lengths.values[at], self._rows.values[at]

    def distances(self, rows: Ints, others: Ints | None = None) -> Floats:
        stored = self.points[rows][:, rows if others is None else others].tocoo()
        distances = np.full(stored.shape, self._far)
        distances[stored.coords] = stored.data
        return distances

    def barcode_inputs(self, sets: Ragged) -> Iterator[tuple[Floats, Ragged, bool]]:
        for rows in sets.parts():
            yield self._known_distances(rows), Ragged.from_parts([np.arange(len(rows))]), True

    def gram_matrices(self, sets: Ragged) -> Floats:
        for rows in sets.parts():
            self._known_distances(rows)
        return super().gram_matrices(sets)

    def remoteness(self) -> Floats:
        return np.asarray(np.add.reduceat(self._lengths.values**2, self._lengths.starts[:-1]))

    def places(self) -> Floats:
        return self._rows.values[self._rows.starts[:-1], None].astype(float)

    def within_reach(self, centres: Ints, radius: float) -> Ints:
        return np.unique(self._rows.take(centres).values)  # Whole rows show how far they reach.

    def subset(self, rows: Ints) -> "SparseSearch":
        return SparseSearch(self.points[rows][:, rows])

    def _between(
        self, centres: Ints, low: Floats, high: Floats, max_pairs: float
    ) -> Iterator[Neighborhoods]:
        for block in in_blocks(np.arange(len(centres)), int(self._rows.sizes.max())):
            sets = []
            for centre, least, most in zip(centres[block], low[block], high[block], strict=True):
                rows, lengths = self._rows.of(centre), self._lengths.of(centre)
                inside = rows[(least <= lengths) & (lengths <= most)]
                # A row that ends within the ball was cut short, unless it is a cluster of its own.
                if not self._knows(rows if lengths[-1] <= most else inside) or most > self._far:
                    raise _too_sparse(f"up to {2 * most:.4g} apart, which is twice the radius")
                sets.append(inside)
            yield from in_chunks(centres[block], Ragged.from_parts(sets), max_pairs)

    def _knows(self, rows: Ints) -> bool:
        return bool(self.points[rows][:, rows].nnz == len(rows) ** 2)

    def _known_distances(self, rows: Ints) -> Floats:
        distances = self.distances(rows)
        if (absent := distances == self._far).any():
            # An absent pair is no further apart than the way through a third point.
            detours = (distances[absent.sum(axis=1).argmax()] + distances).min(axis=1)
            raise _too_sparse(
                f"in a neighbourhood, which takes about {detours.max():.3g} here",
                f" With {option('outer_radius')} and {option('dim')} both given, "
                "GeometricAnomalyDetector needs no more than twice that radius.",
            )
        return distances


def _too_sparse(reach: str, advice: str = "") -> ValueError:
    return ValueError(
        f"The sparse matrix does not reach far enough. It must store every pair of points {reach}, "
        "also the zeros between repeated points. Cosine and squared distances need twice that."
        + advice
    )
