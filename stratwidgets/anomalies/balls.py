"""The longest bars of many annuli around the same centres, from one search for neighbours."""

from collections.abc import Callable
from functools import partial

import numpy as np

from stratwidgets._types import Floats, Ints
from stratwidgets.anomalies.bars import set_barcodes
from stratwidgets.neighbors import TOLERANCE, Neighborhoods, Search, thin_sets
from stratwidgets.parallel import checkpoint, run_tasks

#: A fuller annulus is thinned at random to about this many points: more add little but cost.
_MOST_MEMBERS = 90
#: Above degree 1 the cost is so steep that it pays to pick fewer points, evenly spread.
_SPREAD_MEMBERS = 50
_TASK_NEIGHBORS = 50_000


class Balls:
    """The nearest points of some centres, enough to fill any ball of up to `count` points."""

    def __init__(self, search: Search, centres: Ints, count: int, lots: Floats) -> None:
        self._search, self._centres = search, centres
        # A few more, for the points of a grid that tie with the last one.
        self._distances, self._rows = search.nearest(centres, min(count + 12, len(search)))
        self._lots = lots[self._rows]

    def radii(self, count: int) -> Floats:
        """The radius of each ball that holds `count` points."""
        return self._distances[:, min(count, len(self._search)) - 1]

    def longest_bars(self, count: int, ratio: float, degree: int) -> Floats:
        """The two longest bars from `ratio` times `radii(count)` out to it, as shares of it."""
        checkpoint()
        outer = self.radii(count)[:, None]
        inside = self._distances <= outer * (1 + TOLERANCE)
        inside &= self._distances >= outer * (ratio - TOLERANCE)
        most = _MOST_MEMBERS * max(degree, 1)
        inside &= self._lots * inside.sum(axis=1, keepdims=True) < most
        starts = np.append(0, np.cumsum(inside.sum(axis=1)))
        sets = Neighborhoods(self._centres, starts, self._rows[inside])
        if degree > 1:
            sets = thin_sets(self._search, sets, _SPREAD_MEMBERS)[0]
        starts, bars = set_barcodes(self._search, sets, degree)
        return longest(starts, bars[:, 1] - bars[:, 0], 2) / np.where(outer > 0, outer, 1.0)


def longest(starts: Ints, lengths: Floats, count: int) -> Floats:
    """Each set's `count` longest bars, longest first, and zeros where it has fewer."""
    sizes = np.diff(starts)
    table = np.zeros((len(sizes), max(sizes.max(initial=0), count)))
    table[np.arange(table.shape[1]) < sizes[:, None]] = lengths
    return np.sort(table)[:, : -count - 1 : -1]


def map_balls(
    measure: Callable[[Balls], Floats],
    search: Search,
    centres: Ints,
    count: int,
    *,
    lots: Floats,
    dim: int,
    n_jobs: int | None,
    progress: bool = False,
) -> Floats:
    """What `measure` makes of each centre's ball. Thinning keeps the rows with low `lots`."""
    step = 1 + _TASK_NEIGHBORS // (count * max(dim - 1, 1) ** 3)
    tasks = [
        partial(_measure, measure, search, centres[start : start + step], count, lots)
        for start in range(0, len(centres), step)
    ]
    return np.concatenate(run_tasks(tasks, n_jobs=n_jobs, progress=progress))


def _measure(
    measure: Callable[[Balls], Floats], search: Search, centres: Ints, count: int, lots: Floats
) -> Floats:
    return measure(Balls(search, centres, count, lots))
