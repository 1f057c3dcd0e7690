"""Points that lie far more thinly, or more densely, than the points around them do."""

from typing import NamedTuple

import numpy as np
from scipy.sparse import block_array, diags_array
from scipy.sparse.csgraph import dijkstra

from stratwidgets._types import Bools, Floats, Ints
from stratwidgets.geometry.groups import components
from stratwidgets.geometry.neighbor_graph import adjacency, nearest_points
from stratwidgets.neighbors import Search

# On a random curve, the distance to the 12th neighbour is a Gamma(12) variable. It exceeds 2.5
# times its own lower quartile at 1 point in 500, and less often in more dimensions.
NEIGHBORS = 12
RATIO = 2.5


class Neighbors(NamedTuple):
    """Each point's nearest points, itself among them, in any order."""

    lengths: Floats
    rows: Ints

    @classmethod
    def of(cls, search: Search, n_jobs: int | None = 1) -> "Neighbors":
        return cls(*nearest_points(search, 1 + NEIGHBORS, None, n_jobs))

    @property
    def spacings(self) -> Floats:
        """Each point's distance from the last of them."""
        return np.asarray(self.lengths.max(axis=1))

    def outliers(self) -> Bools:
        """Which points' neighbours lie much closer together than they lie to the point."""
        spacings, quartile = self.spacings, (self.rows.shape[1] - 1) // 4
        return spacings > RATIO * np.partition(spacings[self.rows], quartile)[:, quartile]

    def parts(self, labels: Ints | Bools) -> Ints:
        """The connected parts of the neighbour graph, where it joins only equal labels."""
        rows, ranks = np.nonzero(labels[:, None] == labels[self.rows])
        return components(np.column_stack([rows, self.rows[rows, ranks]]), len(labels))

    def beyond_reach(self, usual: Floats) -> Bools:
        """Which points no piece reaches, in steps among points that are no outliers beside it.

        `usual` is the spacing of each point's piece, or 0 where that is not known.
        """
        spacings = self.spacings
        usual = usual * (spacings <= RATIO * usual)
        rest = np.flatnonzero(usual == 0)
        while True:
            offered = usual[self.rows[rest]].max(axis=1)
            if not (reached := spacings[rest] <= RATIO * offered).any():
                return np.asarray(usual == 0)
            usual[rest[reached]], rest = offered[reached], rest[~reached]

    def dilated(self, rows: Ints, usual: Floats, reach: float) -> Floats:
        """For each of these rows, the widest of their `usual` spacings that reaches it.

        Along the neighbour graph, a spacing holds for `reach` times itself, and then fades over as
        long a way again.
        """
        graph = adjacency(self.lengths / reach, self.rows, len(self.rows))[rows][:, rows]
        # Each row has a node of its own to start from: the nearer, the wider its spacing.
        top, size = 4 * usual.max(), len(rows)
        starts = diags_array(top - 2 * usual)
        graph = block_array([[graph.maximum(graph.T), None], [starts, 0 * starts]], format="csr")
        lengths, _, sources = dijkstra(
            graph, indices=np.arange(size, 2 * size), min_only=True, return_predecessors=True
        )
        return np.asarray(np.minimum(top - lengths[:size], usual[sources[:size] - size]))


def find_outliers(search: Search) -> Bools:
    return Neighbors.of(search).outliers()


def with_strays(search: Search, members: Bools, steps: int) -> Bools:
    """The members, and the other points within so many steps of them that are no outliers there."""
    neighbors = Neighbors.of(search)
    fitting = ~neighbors.outliers()
    for _ in range(steps):
        members = members | (members[neighbors.rows].any(axis=1) & fitting)
    return members
