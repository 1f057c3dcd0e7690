"""Rows with equal labels. A row labelled -1 is in no group."""

import numpy as np
from scipy.sparse import coo_array

from stratwidgets._numba.compile import inlined, lean_kernel
from stratwidgets._types import Bools, Floats, Ints
from stratwidgets.ragged import Ragged


def group(labels: Ints, count: int) -> Ragged:
    """The rows with each label from 0 to `count - 1`."""
    members = np.argsort(labels, kind="stable")
    return Ragged(np.searchsorted(labels[members], np.arange(count + 1)), members)


def sums(labels: Ints, values: Floats | Ints | Bools, count: int = 0) -> Floats:
    """The sum of the values with each label, none of which may be -1."""
    return np.bincount(labels, values, count).astype(float, copy=False)


def means(points: Floats, labels: Ints) -> Floats:
    """The mean of the points with each label. The labels must be all those from 0 up."""
    totals = coo_array((np.ones(len(labels)), (labels, np.arange(len(labels))))) @ points
    return np.reshape(totals, (-1, points.shape[1])) / np.bincount(labels)[:, None]


def maxima(labels: Ints, values: Floats, count: int = 0) -> Floats:
    """The largest of the values with each label, which are not negative; 0 where there is none."""
    largest = np.zeros(max(labels.max(initial=-1) + 1, count))
    np.maximum.at(largest, labels[labels >= 0], values[labels >= 0])
    return largest


def components(pairs: Ints, count: int) -> Ints:
    """The connected component of each of `count` things, numbered in order of first appearance."""
    return _forest(pairs, count)[0]


def joining(pairs: Ints, count: int) -> Bools:
    """Which pairs join what the earlier ones leave apart. In order of cost: Kruskal's forest."""
    return _forest(pairs, count)[1]


def _forest(pairs: Ints, count: int) -> tuple[Ints, Bools]:
    parents, used = np.arange(count), np.zeros(len(pairs), dtype=bool)
    _unite(np.ascontiguousarray(pairs, np.int64), parents, used)
    return parents, used


@lean_kernel
def _unite(pairs: Ints, parents: Ints, used: Bools) -> None:
    for i in range(len(pairs)):
        a, b = _root(parents, pairs[i, 0]), _root(parents, pairs[i, 1])
        parents[max(a, b)], used[i] = min(a, b), a != b
    found = 0
    for item in range(len(parents)):  # A parent comes first, so it has its number by now.
        is_root = parents[item] == item
        parents[item] = found if is_root else parents[parents[item]]
        found += is_root


@inlined
def _root(parents: Ints, item: int) -> int:
    while parents[item] != item:
        parents[item] = parents[parents[item]]
        item = parents[item]
    return item


def inverse(order: Ints) -> Ints:
    """The permutation that undoes this one."""
    places = np.empty_like(order)
    places[order] = np.arange(len(order))
    return places
