"""Samples of a cloud that are the same on every run."""

import numpy as np

from stratwidgets._types import Floats, Ints
from stratwidgets.neighbors import Search


def shuffled(rows: Ints) -> Ints:
    """The first k of these are a random sample, for any k."""
    return np.random.default_rng(0).permutation(rows)


def shuffled_rows(search: Search) -> Ints:
    """All rows in a random order, which does not depend on the cloud's units, pose or row order."""
    remoteness = search.remoteness()
    remoteness -= remoteness.min()
    # Rounding errors must break no tie.
    ranks = np.round(remoteness / (remoteness.mean() or 1.0), 10)
    # A stable sort takes five times as long as a quick one and a second for the ties.
    order = np.argsort(ranks)
    groups = np.append(0, np.cumsum(np.diff(ranks[order]) > 0))
    return shuffled(np.sort(groups * len(order) + order) % len(order))


def random_keys(order: Ints) -> Floats:
    """Each row's place in a shuffled order, from 0 to 1: those below p are a sample."""
    keys = np.empty(len(order))
    keys[order] = np.arange(len(order)) / len(order)
    return keys


def random_rows(n_rows: int, most: int) -> Ints:
    """Ascending rows of a cloud in any order. Even steps could fall in step with a grid."""
    return np.sort(np.random.default_rng(0).choice(n_rows, min(most, n_rows), replace=False))


def spaced_rows(n_rows: int, most: int) -> Ints:
    """Rows at even steps, which spread evenly over a cloud that is sorted by place."""
    return np.linspace(0, n_rows - 1, min(n_rows, most)).astype(np.int64)
