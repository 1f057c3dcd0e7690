"""Measure at a sample of centres what varies slowly over a cloud, and carry it to all points."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csc_array

from stratwidgets._types import Floats, Ints
from stratwidgets.geometry.neighbor_graph import nearest_points
from stratwidgets.neighbors import Search


class Cover(NamedTuple):
    """A sample of centres, at which to measure something that varies slowly over the cloud."""

    centres: Ints
    weights: csc_array  # (n, centres). Each row sums to 1.

    def spread(self, values: Floats) -> Floats:
        """For every point, a weighted mean of the values at the centres near it."""
        return np.asarray(self.weights @ values)

    def vote(self, values: NDArray[Any]) -> NDArray[Any]:
        """For every point, the commonest of the values at the centres near it."""
        found = np.unique(values)
        return np.asarray(found[self.spread(1.0 * (values[:, None] == found)).argmax(axis=1)])


def make_cover(
    search: Search, shuffled: Ints, stride: float, overlap: int = 6, n_jobs: int | None = 1
) -> Cover:
    """Take one point in `stride` as a centre, and more where that leaves a point with none.

    About `overlap` centres are near each point.
    """
    count = min(int(overlap * stride), len(search))
    rows, weights = [], []
    bare = shuffled
    while len(bare):
        added = bare[: 1 + int(len(bare) / stride)]
        distances, near = nearest_points(search, count, added, n_jobs, whole=True)
        near[:, 0] = added  # Among many equal points, a centre need not find itself.
        distances /= np.where(distances[:, -1:] > 0, distances[:, -1:], 1.0)
        weights.append(1.05 - distances**2)
        rows.append(near)
        covered = np.zeros(len(search), dtype=bool)
        covered[near] = True
        bare = bare[~covered[bare]]
    near, weight = np.concatenate(rows), np.concatenate(weights).ravel()
    row, starts = near.ravel(), count * np.arange(len(near) + 1)
    weight /= np.bincount(row, weight)[row]
    return Cover(near[:, 0].copy(), csc_array((weight, row, starts), (len(search), len(near))))


def fill_dips(search: Search, values: NDArray[Any], count: int) -> NDArray[Any]:
    """Raise each dip in which no ball of `count` points fits to the values around it."""
    near = nearest_points(search, count)[1]
    # Nearness is not mutual, so without this a peak could sink.
    return np.asarray(np.maximum(values, values[near].max(axis=1)[near].min(axis=1)))
