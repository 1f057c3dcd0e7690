"""Points that coincide, or nearly, which would use up each other's neighbours."""

import numpy as np

from stratwidgets._types import Floats, Ints
from stratwidgets.geometry.groups import inverse
from stratwidgets.geometry.neighbor_graph import neighbor_radii
from stratwidgets.geometry.sampling import shuffled_rows
from stratwidgets.neighbors import EuclideanSearch, Search

# A group of over about a hundred points can be a shape of its own.
_RANKS = np.array([1, 2, 3, 4, 6, 8, 11, 16, 23, 32, 45, 64])
_FEWEST_GROUPS = 80  # The fewest points in which any method looks for a shape.
_PROBES = 400
# The median of so many nearest distances on a curve is off by 7%, and a ratio of two by less.
_MARGIN = 1.4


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


def without_near_repeats(search: Search) -> tuple[Search, Ints]:
    """One of each tight group, if most of these distinct points lie in such, and each row's place.

    Measuring a place again gives such a group, and so does resampling with jitter.
    """
    plain = search.under_euclidean_norm()
    if isinstance(plain, EuclideanSearch):
        order = shuffled_rows(plain)
        if spacing := _group_width(plain, order[:_PROBES]):
            kept, owners = plain.subset(order).net(spacing)
            return search.subset(order[kept]), owners[inverse(order)]
    return search, np.arange(len(search))


def _group_width(search: Search, probes: Ints) -> float:
    """A length that spans a typical tight group but no gap between two; 0 if there are no groups.

    On a manifold, twice the neighbours never lie much farther off than they do on a random curve,
    where the median distance to the k-th grows as k - 1/3. Past a group's last point, they do.
    """
    ranks = _RANKS[len(search) >= 2 * _RANKS * _FEWEST_GROUPS]
    if not len(ranks):
        return 0.0
    counts = 1 + np.concatenate([np.maximum(ranks // 4, 1), ranks, 2 * ranks])
    inner, near, far = np.median(neighbor_radii(search, probes, counts), axis=1).reshape(3, -1)
    near = np.maximum(near, np.finfo(float).eps * far)
    excess = far * (ranks - 1 / 3) / np.maximum(near * (2 * ranks - 1 / 3), np.finfo(float).tiny)
    # A small ring has 4 times the radius for 4 times the points, and jitter in a plane twice.
    excess[(ranks >= 8) & (near > 3 * inner)] = 0
    best = excess.argmax()
    return (
        float(near[best] * min(np.sqrt(far[best] / near[best]), 3))
        if excess[best] > _MARGIN
        else 0.0
    )
