"""Barcodes from ripser, and awkward sets of points to take them of."""

import numpy as np
from ripser import ripser
from scipy.spatial.distance import cdist


def _ring(rng, n, d):
    points = rng.normal(size=(n, d))
    return points / np.linalg.norm(points, axis=1, keepdims=True) * rng.uniform(0.7, 1, (n, 1))


def _grid(rng, n, d):
    side = int(np.ceil((1.5 * n) ** (1 / d))) + 1
    return np.column_stack(np.unravel_index(rng.permutation(side**d)[:n], (side,) * d)) * 1.0


def _polygon(rng, n, d):
    angles = 2 * np.pi * np.arange(n) / max(n, 1)
    return np.column_stack([np.cos(angles), np.sin(angles)])


#: Each takes a generator, a number of points and an ambient dimension.
SETS = {
    "random": lambda rng, n, d: rng.random((n, d)),
    "ring": _ring,
    "grid": _grid,
    "polygon": _polygon,
    "duplicated": lambda rng, n, d: _ring(rng, n // 3 + 1, d)[rng.integers(n // 3 + 1, size=n)],
    "collinear": lambda rng, n, d: rng.random((n, 1)) * rng.normal(size=d),
    "identical": lambda rng, n, d: np.ones((n, d)),
    "clustered": lambda rng, n, d: (
        _ring(rng, 9, d)[rng.integers(9, size=n)] + 1e-3 * rng.normal(size=(n, d))
    ),
    "noise": lambda rng, n, d: rng.normal(size=(n, 40)),
}


def ripser_bars(distances, degree):
    """The finite bars. ripser sees only the distances' ranks, so its float32 loses nothing."""
    if len(distances) < 2:
        return np.empty((0, 2))
    values, ranks = np.unique(distances, return_inverse=True)
    ranks = ranks.reshape(distances.shape).astype(float)
    bars = ripser(ranks, distance_matrix=True, maxdim=degree)["dgms"][degree]
    return values[bars[np.isfinite(bars[:, 1])].astype(int)]


def assert_same_bars(found, expected, unit):
    """Equal up to rounding, which can split a tie into a bar of almost no length."""

    def canonical(bars):
        bars = bars[bars[:, 1] - bars[:, 0] > 1e-7 * unit]
        births, deaths = bars.T
        return np.sort([births, deaths, deaths - births, deaths + np.pi * births], axis=1)

    np.testing.assert_allclose(canonical(found), canonical(expected), rtol=0, atol=1e-8 * unit)


def printed_algorithm(distances, inner, outer, dim, threshold=None):
    """The paper's N_y for each point, with no shortcut."""
    threshold = outer - inner if threshold is None else threshold
    counts = []
    for row in distances:
        annulus = np.flatnonzero((inner <= row) & (row <= outer))
        bars = ripser_bars(distances[np.ix_(annulus, annulus)], dim - 1)
        counts.append(np.sum(bars[:, 1] - bars[:, 0] > threshold))
    return np.array(counts)


def distances_of(points):
    return cdist(points, points)
