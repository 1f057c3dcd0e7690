"""Points that coincide, which would use up each other's neighbours."""

import numpy as np

from stratwidgets._types import Floats, Ints
from stratwidgets.neighbors import Search


def distinct_rows(points: Floats) -> tuple[Ints, Ints]:
    """The first row of each distinct point, and every row's position among those.

    They come in order of height along an oblique direction, whatever order the rows had.
    """
    height = np.zeros(len(points))
    for axis, column in enumerate(points.T):
        height += np.cos(axis + 0.5) * (column - np.median(column))
    order = np.argsort(height)
    first = np.ones(len(points), dtype=bool)
    tied = np.flatnonzero(np.diff(height[order]) == 0)
    first[tied + 1] = (points[order[tied]] != points[order[tied + 1]]).any(axis=1)
    positions = np.empty_like(order)
    positions[order] = np.cumsum(first) - 1
    return np.minimum.reduceat(order, np.flatnonzero(first)), positions


def without_repeats(search: Search) -> tuple[Search, Ints]:
    """The distinct points, and each row's place among them."""
    places = search.places()
    # Most clouds' points differ in two coordinates already.
    if np.diff(np.sort(places[:, 0] + np.cos(1) * places[:, -1])).all():
        return search, np.arange(len(search))
    rows, positions = distinct_rows(places)
    if len(rows) == len(search):
        return search, np.arange(len(search))
    return search.subset(rows), positions
