"""The multiscale score as a scikit-learn estimator."""

from typing import Any, ClassVar

import numpy as np
from sklearn.base import clone

from stratwidgets._types import Ints
from stratwidgets.anomalies.base import DIM, Detector, Evidence, Inspection, Parameter
from stratwidgets.anomalies.labels import Label, doubt_about
from stratwidgets.anomalies.multiscale.annuli import SPHERE
from stratwidgets.anomalies.multiscale.judging import Judgement, judge_cloud
from stratwidgets.anomalies.multiscale.scales import BALL_SHARES
from stratwidgets.anomalies.parameters import given_dim
from stratwidgets.anomalies.selection.calibration import MAX_RIPS_DIM, calibration
from stratwidgets.inputs import as_count
from stratwidgets.neighbors import Metric, Search
from stratwidgets.public import public

_REASONS = {
    Label.ISOLATED: "It lies apart from every piece, or in the clutter around them",
    Label.BOUNDARY: "A score of {score:.2f}, not above 1, and no long first bar{dim}",
    Label.MANIFOLD: "A score of {score:.2f}, not above 1{dim}",
    Label.INTERSECTION: "A score of {score:.2f}, above 1{dim}",
}


@public
class MultiscaleDetector(Detector):
    """Score and label each point in its own dimension, at the scale that its surroundings need.

    Repeated rows, wide noise and outliers are set aside first. The evidence is local cohomology
    within the point's own piece up to three dimensions, and tangent spaces from three up.

    Parameters
    ----------
    dim : int, optional
        One dimension for all the pieces. If left out, each point gets its own.
    n_neighbors : int, optional
        The annuli are cut from balls that hold 0.42, 0.6 and 0.85 times this many points.
        If left out, each point gets its own number, and larger balls are looked at too.
    metric, metric_params, n_jobs, progress
        As for `GeometricAnomalyDetector`.

    Attributes
    ----------
    labels_ : ndarray of shape (n,)
        Each point's `Label`.
    scores_ : ndarray of shape (n,)
        Higher is more singular, and above 1 is an intersection. Scores have no unit.
    pvalues_ : ndarray of shape (n,)
        The chance of so high a score on a smooth piece.
    evidence_ : dict of ndarray of shape (n,)
        Each kind of evidence that was used, on the scale of the scores; NaN where it was not.
    dims_, radii_ : ndarray of shape (n,)
        Each point's dimension, and about the radius of the ball that it was judged in.
    dim_, n_neighbors_
        As given, or else the commonest dimension and the median number.
    points_ : ndarray of shape (n, d)

    Examples
    --------
    >>> torus = sw.datasets.pinched_torus()
    >>> detector = sw.MultiscaleDetector().fit(torus)
    >>> print(torus.singular_distance[detector.scores_.argmax()] < 0.2)
    True
    """

    TITLE = "Multiscale"
    PARAMETERS: ClassVar = {
        "n_neighbors": Parameter(int, "the points in a neighbourhood"),
        "dim": DIM,
    }

    def __init__(
        self,
        *,
        dim: int | None = None,
        n_neighbors: int | None = None,
        metric: Metric = "euclidean",
        metric_params: dict[str, Any] | None = None,
        n_jobs: int | None = None,
        progress: bool = True,
    ) -> None:
        self.dim = dim
        self.n_neighbors = n_neighbors
        self.metric = metric
        self.metric_params = metric_params
        self.n_jobs = n_jobs
        self.progress = progress

    def _fit(self, search: Search) -> None:
        dim, count = given_dim(self.dim, search), self.n_neighbors
        count = None if count is None else min(as_count("n_neighbors", count, least=4), len(search))
        found = judge_cloud(search, dim, count, self.n_jobs)
        self.labels_, self.scores_, self.evidence_ = found.labels, found.scores, found.evidence
        self.pvalues_, self.dims_, self._counts = _p_values(found), found.dims, found.counts
        self.dim_ = int(np.bincount(found.dims).argmax())
        # The balls' sizes are those of the middle one, which holds a share of `n_neighbors`.
        shares = np.where(found.dims > MAX_RIPS_DIM, 1, BALL_SHARES[1])
        self.radii_ = found.radii / search.from_norm(shares ** (1 / found.dims))
        self.n_neighbors_ = count or round(np.median(found.counts / shares))
        self.doubt_ = doubt_about(self.labels_) or ""

    def sample_labels(self, search: Search, rows: Ints) -> tuple[Ints, bool] | None:
        alone = clone(self).set_params(progress=False).fit_quietly(search.subset(rows))
        return None if alone.doubt_ else (alone.labels_, False)

    def _own_columns(self) -> dict[str, Any]:
        return {"score": self.scores_, "pvalue": self.pvalues_, "dim": self.dims_}

    def _explain(self, row: int) -> Inspection:
        label, score = Label(self.labels_[row]), Evidence("score", float(self.scores_[row]), 1.0)
        kinds = {name: float(values[row]) for name, values in self.evidence_.items()}
        found = [Evidence(name, value, 1.0) for name, value in kinds.items() if value == value]
        reason = _REASONS[label].format(score=score.value, dim=f", in dimension {self.dims_[row]}")
        causes = [kind.name for kind in found if kind.counts and kind.name != SPHERE]
        if label == Label.INTERSECTION and causes:
            reason += f", from the {causes[0]}"
        ball = self._search.annulus(row, 0.0, self.radii_[row])
        if len(ball) < self._counts[row] / 2:  # The radius is that on the signal axes.
            ball = self._search.nearest(np.array([row]), round(self._counts[row]))[1]
        verdict = f"{reason}: {label.name.lower()}"
        return Inspection(row, label, verdict, np.union1d(ball, row), (*found, score))

    def __setstate__(self, state: dict[str, Any]) -> None:
        if "scores_" in state and "dims_" not in state:  # Format 1.
            size = len(state["scores_"])
            state["dims_"], state["_counts"] = np.full(size, state["dim_"]), np.zeros(size)
            state["evidence_"], state["pvalues_"] = {}, np.full(size, np.nan)
        super().__setstate__(state)


def _p_values(found: Judgement) -> Any:
    values, scores = np.ones(len(found.dims)), found.scores
    for dim in np.unique(found.dims):
        values[found.dims == dim] = calibration(dim).p_values(scores[found.dims == dim])
    return values
