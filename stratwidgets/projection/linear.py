"""Principal components of coordinates, and their counterpart for distances."""

import numpy as np
from scipy.linalg import eigh

from stratwidgets._types import Floats, Ints
from stratwidgets.neighbors import Search, principal_axes
from stratwidgets.parallel import checkpoint

_BLOCK_ENTRIES = 1 << 21
_N_PIVOTS = 48


def is_precomputed(search: Search) -> bool:
    return getattr(search, "metric", None) == "precomputed"


def sample_rows(n_rows: int, count: int) -> Ints:
    """Up to `count` ascending rows, always the same. A stride could fall in step with a grid."""
    return np.sort(np.random.default_rng(0).choice(n_rows, min(count, n_rows), replace=False))


def pca(points: Floats, n_axes: int) -> Floats:
    """Up to `n_axes` principal components. A large cloud's axes come from a sample of it."""
    step = max(_BLOCK_ENTRIES // points.shape[1], 500)
    sample = points[sample_rows(len(points), step)]
    middle = sample.mean(axis=0)
    axes = _oriented(principal_axes(sample - middle, n_axes))
    components = np.empty((len(points), axes.shape[1]))
    for start in range(0, len(points), step):
        checkpoint()
        components[start : start + step] = (points[start : start + step] - middle) @ axes
    return components


def classical_scaling(search: Search, rows: Ints, n_axes: int) -> Floats:
    """Up to `n_axes` coordinates for these rows, from their distances to a few of them."""
    pivots = rows[sample_rows(len(rows), _N_PIVOTS)]
    offset, weights = triangulation(search.distances(pivots) ** 2, n_axes)
    coordinates = np.empty((len(rows), weights.shape[1]))
    for start in range(0, len(rows), 2 * _N_PIVOTS):
        checkpoint()
        block = slice(start, start + 2 * _N_PIVOTS)
        distances = search.distances(np.concatenate([pivots, rows[block]]))
        coordinates[block] = (distances[len(pivots) :, : len(pivots)] ** 2 - offset) @ weights
    return coordinates


def triangulation(squared: Floats, n_axes: int) -> tuple[Floats, Floats]:
    """The offset and weights of landmark MDS (de Silva and Tenenbaum, 2004).

    `squared` holds the squared distances among the landmarks. A point with the squared
    distances `row` to them lies at `(row - offset) @ weights`.
    """
    offset = squared.mean(axis=0)
    gram = -0.5 * (squared - offset - offset[:, None] + offset.mean())
    values, vectors = eigh(gram, subset_by_index=(max(len(gram) - n_axes, 0), len(gram) - 1))
    # Dividing by an eigenvalue that is only rounding error would blow that error up.
    values = np.where(values > 1e-6 * values.max(initial=0), values, np.inf)
    return offset, _oriented(-0.5 * vectors / np.sqrt(values))[:, ::-1]


def _oriented(axes: Floats) -> Floats:
    """Fix each axis's sign, which differs from one linear algebra library to the next."""
    largest = axes[np.abs(axes).argmax(axis=0), np.arange(axes.shape[1])]
    return np.asarray(axes * np.where(largest < 0, -1, 1))
