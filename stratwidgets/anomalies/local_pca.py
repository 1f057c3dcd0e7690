"""Local PCA, the method with which Stolz et al. compare theirs in Fig. 4."""

from functools import partial
from typing import Any, ClassVar

import numpy as np

from stratwidgets._types import Bools, Floats, Ints
from stratwidgets.anomalies.base import DIM, Detector, Evidence, Inspection, Parameter
from stratwidgets.anomalies.labels import Label, doubt_about
from stratwidgets.anomalies.parameters import given_dim
from stratwidgets.anomalies.selection.errors import COINCIDE, NoScaleError, no_scale
from stratwidgets.anomalies.selection.reference import (
    Reference,
    instead,
    typical_dimension,
    verified,
)
from stratwidgets.anomalies.selection.scale import choose_dim
from stratwidgets.geometry.neighbor_graph import neighbor_radii
from stratwidgets.geometry.repeats import without_repeats
from stratwidgets.geometry.sampling import shuffled_rows
from stratwidgets.geometry.spectra import is_thick, variance_shares
from stratwidgets.inputs import as_length
from stratwidgets.neighbors import Metric, Neighborhoods, Search, map_annuli
from stratwidgets.public import public

#: The paper's share of the variance beyond which a ball is not flat.
THRESHOLD = 0.05
_FEWEST_POINTS = 5
_COUNTS = np.array([12, 24, 48, 96, 192, 384, 768])
_SAMPLE_SIZE = 300


@public
class LocalPCADetector(Detector):
    """Flag the points whose ball is not flat: too much variance lies beyond `dim` axes.

    Parameters
    ----------
    radius : float, optional
        The balls' radius, in the data's units. If left out, the one at which fewest points are
        flagged: noise raises their number below it, and curvature above. If those
        still flag points falsely, `fit` raises `NoScaleError`.
    dim : int, optional
        The dimension of the pieces. Chosen if left out.
    threshold : float
        The share of the variance that may lie beyond the first `dim` principal axes.
    metric, metric_params, n_jobs, progress
        As for `GeometricAnomalyDetector`. A metric with no compiled search goes through
        classical scaling.

    Attributes
    ----------
    scores_ : ndarray of shape (n,)
        That share, in each point's ball; 0 where the ball holds fewer than 5 points.
    labels_ : ndarray of shape (n,)
        `Label.INTERSECTION` or `Label.MANIFOLD`. The method cannot see a boundary.
    radius_, dim_, threshold_
        As given, or as chosen.
    points_ : ndarray of shape (n, d)

    Examples
    --------
    >>> cross = sw.datasets.crossing_planes(400, dim=1)
    >>> flagged = sw.LocalPCADetector(radius=0.2, dim=1).fit_predict(cross) == 2
    >>> print(cross.singular_distance[flagged].max() < 0.2)
    True
    """

    TITLE = "Local PCA"
    PARAMETERS: ClassVar = {
        "radius": Parameter(float, "the radius of each ball", is_length=True),
        "threshold": Parameter(float, "the share of variance beyond dim that flags a point"),
        "dim": DIM,
    }

    def __init__(
        self,
        radius: float | None = None,
        *,
        dim: int | None = None,
        threshold: float = THRESHOLD,
        metric: Metric = "euclidean",
        metric_params: dict[str, Any] | None = None,
        n_jobs: int | None = None,
        progress: bool = True,
    ) -> None:
        self.radius = radius
        self.dim = dim
        self.threshold = threshold
        self.metric = metric
        self.metric_params = metric_params
        self.n_jobs = n_jobs
        self.progress = progress

    def sample_labels(self, search: Search, rows: Ints) -> tuple[Ints, bool]:
        search, places = without_repeats(search)
        return _labels(flagged(search, places[rows], *self._settings(search), self.n_jobs)), True

    def _fit(self, search: Search) -> None:
        search, places = without_repeats(search)
        radius, dim, threshold = self._settings(search)
        self.scores_ = _at(partial(_residuals, dim), search, None, radius, self.n_jobs)[places]
        self.labels_ = _labels(self.scores_ > threshold)
        self.radius_, self.dim_, self.threshold_ = radius, dim, threshold
        self.doubt_ = doubt_about(self.labels_) or ""

    def _settings(self, search: Search) -> tuple[float, int, float]:
        """The radius, dimension and threshold, checked or chosen, for distinct points."""
        threshold = as_length("threshold", self.threshold)
        if threshold >= 1:
            raise ValueError(f"threshold is a share, and must be below 1; got {threshold:g}.")
        dim = given_dim(self.dim, search)
        if self.radius is None:
            return *_checked_radius(search, dim, threshold, self.n_jobs), threshold
        radius = as_length("radius", self.radius)
        return radius, dim or choose_dim(search, n_jobs=self.n_jobs), threshold

    def _explain(self, row: int) -> Inspection:
        ball, label = self._search.annulus(row, 0.0, self.radius_), Label(self.labels_[row])
        axes = f"{self.dim_} {'axis' if self.dim_ == 1 else 'axes'}"
        found = Evidence(
            f"share of variance beyond {axes}", float(self.scores_[row]), self.threshold_
        )
        reason = (
            f"{found.value:.1%} of the variance lies beyond {axes}, "
            f"and up to {100 * found.threshold:.3g}% may"
            if len(ball) >= _FEWEST_POINTS
            else f"Fewer than {_FEWEST_POINTS} points in the ball, so nothing to flag"
        )
        return Inspection(row, label, f"{reason}: {label.name.lower()}", ball, (found,))

    def __setstate__(self, state: dict[str, Any]) -> None:
        format_1 = {"threshold_": state["threshold"]} if "scores_" in state else {}
        super().__setstate__(format_1 | state)


def flagged(
    search: Search, centres: Ints, radius: float, dim: int, threshold: float, n_jobs: int | None
) -> Bools:
    """Which of the centres' balls are not flat. This is quicker than their scores."""
    return _at(partial(_flags, dim, threshold), search, centres, radius, n_jobs)[centres] > 0


def _at(
    work: Any, search: Search, centres: Ints | None, radius: float, n_jobs: int | None
) -> Floats:
    """For each row, what `work` makes of its ball; 0 if it is no centre."""
    values = np.zeros(len(search))
    for rows, found in map_annuli(
        work, search, 0.0, radius, centres=centres, effort=0.05, n_jobs=n_jobs
    ):
        values[rows] = found
    return values


def flattest_radius(search: Search, dim: int, threshold: float, n_jobs: int | None) -> float:
    """The radius at which a sample has fewest flags, among those that fill most balls."""
    centres = shuffled_rows(search)[:_SAMPLE_SIZE]
    counts = dim * _COUNTS[: max(np.sum(dim * _COUNTS <= len(search) / 4), 1)]
    best, fewest = 0.0, np.inf
    for radius in np.median(neighbor_radii(search, centres, counts), axis=1):
        if radius > 0:
            share = float(flagged(search, centres, radius, dim, threshold, n_jobs).mean())
            if share < fewest:
                best, fewest = float(radius), share
            elif fewest < 0.5:
                break
    if best == 0:
        raise ValueError("No radius can be chosen: 1 sample or place holds most of the points.")
    return best


def _checked_radius(
    search: Search, dim: int | None, threshold: float, n_jobs: int | None
) -> tuple[float, int]:
    """The flattest radius and the dimension, if what they flag is truly singular."""
    order = shuffled_rows(search)
    dim, failure = (dim, None) if dim else typical_dimension(search, order, n_jobs)
    if failure or len(search) == 1:
        raise no_scale(verified(failure or COINCIDE, search, n_jobs), "radius")
    radius = flattest_radius(search, dim, threshold, n_jobs)
    count = np.median(search.annulus_sizes(order[:_SAMPLE_SIZE], 0.0, radius))
    reference = Reference(search, order, int(count), n_jobs)
    labels = _labels(flagged(search, reference.centres, radius, dim, threshold, n_jobs))
    try:
        if reference.confirms(labels, Label.INTERSECTION, radius):
            return radius, dim
        failure = (
            "at the flattest radius, noise, bends or outliers are still flagged. "
            f"{instead()} tells those from intersections."
        )
    except NoScaleError as error:  # There is no reference to go by.
        failure = error.cause
    raise no_scale(failure, "radius")


def _labels(flags: Bools) -> Ints:
    return np.where(flags, Label.INTERSECTION, Label.MANIFOLD)


def _flags(dim: int, threshold: float, search: Search, balls: Neighborhoods) -> Bools:
    return is_thick(search, balls.sets, dim, threshold) & (balls.sets.sizes >= _FEWEST_POINTS)


def _residuals(dim: int, search: Search, balls: Neighborhoods) -> Floats:
    kept = variance_shares(search, balls.sets, dim).sum(axis=1)
    return np.where(
        (balls.sets.sizes >= _FEWEST_POINTS) & (kept > 0), np.maximum(1 - kept, 0.0), 0.0
    )
