"""Measure at a sample of centres what varies slowly over a cloud, and carry it to all points."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from stratwidgets._types import Floats, Ints
from stratwidgets.geometry.neighbor_graph import nearest_points
from stratwidgets.neighbors import Search, in_blocks


class Cover(NamedTuple):
    """A sample of centres, at which to measure something that varies slowly over the cloud."""

    centres: Ints
    weights: csr_array  # (n, centres). Each row sums to 1.

    def spread(self, values: Floats) -> Floats:
        """For every point, a weighted mean of the values at the centres near it."""
        return np.asarray(self.weights @ values)

    def vote(self, values: NDArray[Any]) -> NDArray[Any]:
        """For every point, the commonest of the values at the centres near it."""
        found = np.unique(values)
        return np.asarray(found[self.spread(1.0 * (values[:, None] == found)).argmax(axis=1)])


def make_cover(search: Search, shuffled: Ints, stride: float, overlap: int = 6) -> Cover:
    """Take one point in `stride` as a centre, and more where that leaves a point with none.

    About `overlap` centres are near each point.
    """
    count = min(int(overlap * stride), len(search))
    centres = np.empty(0, dtype=np.int64)
    rows, columns, weights = [], [], []
    bare = shuffled
    while len(bare):
        added = bare[: 1 + int(len(bare) / stride)]
        order = search.visiting_order(added)
        columns.append(len(centres) + order)
        centres = np.append(centres, added)
        covered = np.zeros(len(search), dtype=bool)
        for block in in_blocks(added[order], count):
            distances, near = search.nearest(block, count)
            near[:, 0] = block  # Among many equal points, a centre need not find itself.
            reach = np.where(distances[:, -1:] > 0, distances[:, -1:], 1.0)
            weights.append(1.05 - (distances / reach) ** 2)
            rows.append(near)
            covered[near] = True
        bare = bare[~covered[bare]]
    row, weight = np.concatenate(rows).ravel(), np.concatenate(weights).ravel()
    weight /= np.bincount(row, weight)[row]
    column = np.repeat(np.concatenate(columns), count)
    return Cover(centres, csr_array((weight, (row, column)), shape=(len(search), len(centres))))


def fill_dips(search: Search, values: NDArray[Any], count: int) -> NDArray[Any]:
    """Raise each dip in which no ball of `count` points fits to the values around it."""
    near = nearest_points(search, count)[1]
    # Nearness is not mutual, so without this a peak could sink.
    return np.asarray(np.maximum(values, values[near].max(axis=1)[near].min(axis=1)))
