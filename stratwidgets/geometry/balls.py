"""Balls of a given number of points, thinned at random so that a large one costs little."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from stratwidgets._types import Bools, Floats, Ints
from stratwidgets.geometry.groups import inverse
from stratwidgets.geometry.pieces import own_pieces
from stratwidgets.neighbors import TOLERANCE, Search
from stratwidgets.parallel import run_tasks
from stratwidgets.ragged import Ragged

#: Points lie on different pieces if no steps of up to this share of a ball's radius join them.
GAP = 0.4
_TIES = 12  # On a grid, about so many more points can tie with the last one.
_TASK_MEMBERS = 30_000


class Balls(NamedTuple):
    """Each row is one centre's nearest points, from the centre outwards."""

    search: Search
    rows: Ints
    distances: Floats
    radii: Floats
    present: Bools  # Which of them belong to the ball.
    marks: Any  # A number for each of them, if `find_balls` was given any.

    def sets(self, inner_share: float = 0.0) -> Ragged:
        """The balls, or their annuli from this share of the radius outwards."""
        inside = self.present & (self.distances >= (inner_share - TOLERANCE) * self.radii[:, None])
        return Ragged.from_sizes(inside.sum(axis=1), self.rows[inside])

    def own_pieces(self, gap: float = GAP) -> "Balls":
        """Only the members that the centre reaches in steps of up to this share of the radius."""
        present = self.present.copy()
        present[self.present] = own_pieces(self.search, self.sets(), gap * self.radii)
        return self._replace(present=present)

    def take(self, chosen: Bools | Ints) -> "Balls":
        arrays: list[Any] = [values[chosen] for values in self[1:]]
        return Balls(self.search, *arrays)


def find_balls(
    search: Search, centres: Ints, count: int, kept: Bools | None = None, marks: Any = None
) -> Balls:
    """Each centre's ball of `count` points, with only those rows that are kept.

    `marks` has a number for each row of the cloud.
    """
    distances, rows = search.nearest(centres, min(count + _TIES, len(search)))
    radii = np.maximum(distances[:, min(count, len(search)) - 1], np.finfo(float).tiny)
    present = distances <= radii[:, None] * (1 + TOLERANCE)
    if kept is not None:
        present[:, 1:] &= kept[rows[:, 1:]]
    return Balls(
        search, rows, distances, radii, present, rows[:, :0] if marks is None else marks[rows]
    )


def map_balls(
    measure: Callable[[Balls], Floats],
    search: Search,
    centres: Ints,
    count: int,
    kept: Bools | None = None,
    *,
    marks: Any = None,
    effort: float = 1.0,
    n_jobs: int | None = None,
) -> Floats:
    """What `measure` makes of each of `find_balls`, a block of centres at a time.

    On a cluster the rows are numbered within a block, so `measure` may look up only `marks`.
    """
    step = 1 + int(_TASK_MEMBERS / (count * effort))
    order = search.visiting_order(centres)
    blocks = (centres[order[start : start + step]] for start in range(0, len(centres), step))
    tasks = [_Task(measure, partial(find_balls, search, x, count, kept, marks)) for x in blocks]
    return np.concatenate(run_tasks(tasks, n_jobs=n_jobs))[inverse(order)]


@dataclass
class _Task:
    measure: Callable[[Balls], Floats]
    find: Callable[[], Balls]

    def __call__(self) -> Floats:
        return self.measure(self.find())

    def __reduce__(self) -> tuple[Any, ...]:
        # Threads share the cloud. A task that travels takes only the points of its balls.
        balls = self.find()
        rows, local = np.unique(balls.rows, return_inverse=True)
        balls = balls._replace(search=balls.search.subset(rows), rows=local)
        return partial, (self.measure, balls)
