"""Metrics that are a norm in other coordinates, or its square, and so have the compiled search."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from stratwidgets._types import Floats, Ints
from stratwidgets.neighbors.base import Neighborhoods, Search
from stratwidgets.neighbors.euclidean import EuclideanSearch
from stratwidgets.neighbors.norm import NormSearch
from stratwidgets.ragged import Ragged

_POWERS = {"chebyshev": np.inf, "infinity": np.inf, "cityblock": 1, "l1": 1, "manhattan": 1}
_POWERS |= {"euclidean": 2, "l2": 2, "nan_euclidean": 2}
# A total's exponent then stays within float64's, down to a 10¹²th of the cloud's extent.
_HIGHEST_POWER, _WIDEST_EXPONENT = 16, 100


class MappedSearch(Search):
    """Distances are those of the search `norm`, to the power `exponent`."""

    seconds_per_set = NormSearch.seconds_per_set

    def __init__(self, points: Floats, norm: NormSearch, exponent: int = 1) -> None:
        self.points, self._norm, self.exponent = points, norm, exponent
        self.power = norm.power

    def visiting_order(self, centres: Ints) -> Ints:
        return self._norm.visiting_order(centres)

    @property
    def order(self) -> Ints:
        return self._norm.order

    def as_norm(self) -> Search:
        return self._norm

    def nearest(self, centres: Ints, k: int) -> tuple[Floats, Ints]:
        lengths, rows = self._norm.nearest(centres, k)
        return self.from_norm(lengths), rows

    def distances(self, rows: Ints, others: Ints | None = None) -> Floats:
        return self.from_norm(self._norm.distances(rows, others))

    def nearest_among(self, rows: Ints, targets: Ints) -> tuple[Floats, Ints]:
        lengths, places = self._norm.nearest_among(rows, targets)
        return self.from_norm(lengths), places

    def barcode_inputs(self, sets: Ragged) -> Iterator[tuple[Floats, Ragged, bool]]:
        return self._norm.barcode_inputs(sets)

    def farthest_first(self, centre: int, rows: Ints, size: int) -> tuple[Ints, float]:
        chosen, reach = self._norm.farthest_first(centre, rows, size)
        return chosen, self.from_norm(reach)

    def remoteness(self) -> Floats:
        return self._norm.remoteness()

    def places(self) -> Floats:
        return self._norm.places()

    def under_euclidean_norm(self) -> Search:
        return self._norm.under_euclidean_norm()

    def subset(self, rows: Ints) -> "MappedSearch":
        return MappedSearch(self.points[rows], self._norm.subset(rows), self.exponent)

    def _between(
        self, centres: Ints, low: Floats, high: Floats, max_pairs: float
    ) -> Iterator[Neighborhoods]:
        return self._norm._between(centres, self.to_norm(low), self.to_norm(high), max_pairs)


def compiled_search(points: Floats, metric: str, params: dict[str, Any]) -> Search | None:
    """The compiled search under this metric, if there is one."""
    given = {name for name, value in params.items() if value is not None}
    if metric in _POWERS and given <= {"p"} and params.get("p", _POWERS[metric]) == _POWERS[metric]:
        return _norm_search(points, _POWERS[metric])
    if metric in ("minkowski", "p") and given <= {"p"}:
        return _norm_search(points, params.get("p", 2))
    if metric == "sqeuclidean" and not given:
        return MappedSearch(points, EuclideanSearch(points), 2)
    if metric in ("cosine", "correlation") and not given:
        rows = points - points.mean(axis=1, keepdims=True) if metric == "correlation" else points
        lengths = np.sqrt(2 * np.vecdot(rows, rows))[:, None]
        return MappedSearch(points, EuclideanSearch(rows / lengths), 2) if lengths.all() else None
    if metric in ("seuclidean", "mahalanobis") and given in ({"V"}, {"VI"}):
        whitened = _whitened(points - points.mean(axis=0), metric, params)
        return None if whitened is None else MappedSearch(points, EuclideanSearch(whitened))
    return None


def _norm_search(points: Floats, power: Any) -> Search | None:
    if power == 2:
        return EuclideanSearch(points)
    if not isinstance(power, int | float | np.number):
        return None
    exponent = abs(np.log10(np.ptp(points, axis=0).max() or 1.0))
    fits = 1 <= power <= _HIGHEST_POWER and power * exponent < _WIDEST_EXPONENT
    return NormSearch(points, float(power)) if fits or power == np.inf else None


def _whitened(centred: Floats, metric: str, params: dict[str, Any]) -> Floats | None:
    """Coordinates in which the metric is Euclidean, if its matrix is positive definite."""
    ((name, given),) = ((name, value) for name, value in params.items() if value is not None)
    matrix, width = np.asarray(given, dtype=float), centred.shape[1]
    if metric == "seuclidean":
        fits = name == "V" and matrix.shape == (width,) and (matrix > 0).all()
        return centred / np.sqrt(matrix) if fits else None
    if matrix.shape != (width, width) or not np.isfinite(matrix).all():
        return None
    try:
        inverse = np.linalg.inv(matrix) if name == "V" else matrix
        return np.asarray(centred @ np.linalg.cholesky((inverse + inverse.T) / 2))
    except np.linalg.LinAlgError:
        return None
