"""The dimension of a cloud near each point, once repeats, wide noise and outliers are set aside."""

from typing import Any, NamedTuple

import numpy as np

from stratwidgets._types import Bools, Ints
from stratwidgets.geometry.flatness import Flatness, find_flatness
from stratwidgets.geometry.outliers import Neighbors
from stratwidgets.geometry.repeats import without_near_repeats, without_repeats
from stratwidgets.geometry.sampling import shuffled_rows
from stratwidgets.geometry.signal import signal_search
from stratwidgets.neighbors import Metric, Search, make_search
from stratwidgets.parallel import showing_progress


class CleanCloud(NamedTuple):
    search: Search  # The distinct points under `as_norm`, on their signal axes.
    places: Ints  # Each of the user's rows among them.
    neighbors: Neighbors
    outliers: Bools


def clean_cloud(search: Search, n_jobs: int | None = 1) -> CleanCloud:
    search, places = without_repeats(search.as_norm())
    search, groups = without_near_repeats(search)
    search, places = signal_search(search), groups[places]
    neighbors = Neighbors.of(search, n_jobs)
    return CleanCloud(search, places, neighbors, neighbors.outliers())


def cloud_flatness(cloud: CleanCloud, n_jobs: int | None = None) -> Flatness:
    """The flatness around each distinct point. An outlier has that of the nearest other point."""
    # All norms give the same dimension, and only the Euclidean one gives clean spectra.
    search, rows = cloud.search.under_euclidean_norm(), np.flatnonzero(~cloud.outliers)
    inliers = search.subset(rows) if cloud.outliers.any() else search
    nearest = np.cumsum(~cloud.outliers) - 1
    nearest[cloud.outliers] = search.nearest_among(np.flatnonzero(cloud.outliers), rows)[1]
    neighbors = Neighbors(cloud.neighbors.lengths[rows], nearest[cloud.neighbors.rows[rows]])
    flatness = find_flatness(inliers, shuffled_rows(inliers), neighbors, n_jobs)
    return Flatness(*(values[nearest] for values in flatness))


def local_dimension(
    X: Any,
    *,
    metric: Metric = "euclidean",
    metric_params: dict[str, Any] | None = None,
    n_jobs: int | None = None,
    progress: bool = True,
) -> Ints:
    """The dimension of the cloud near each point: 1 on a curve, 2 on a surface, and so on.

    It is read in the smallest balls that are flat. Where pieces cross it is their own dimension.
    Where no ball is flat, it is the likeliest one, given how fast balls fill up.

    Parameters
    ----------
    X : array, data frame or mesh of shape (n, d)
    metric, metric_params, n_jobs, progress
        As for `GeometricAnomalyDetector`.

    Returns
    -------
    ndarray of int, of shape (n,)
        At most 12, which stands for 12 or more; 0 if all the points coincide.

    Examples
    --------
    >>> np.unique(sw.local_dimension(sw.datasets.sphere(1000, ambient_dim=5)))
    array([2])
    """
    with showing_progress(progress):
        cloud = clean_cloud(make_search(X, metric, metric_params), n_jobs)
        return cloud_flatness(cloud, n_jobs).dims[cloud.places] * (len(cloud.search) > 1)
