"""Local PCA: the principal variances and axes of many small sets of points."""

from collections.abc import Iterator

import numpy as np

from stratwidgets._types import Bools, Floats, Ints
from stratwidgets.neighbors import Search, in_blocks
from stratwidgets.ragged import Ragged

_SAMPLE_PER_AXIS = 2
_ROUNDING = 1e-9


def variance_shares(search: Search, sets: Ragged, count: int) -> Floats:
    """The share of each set's variance along each of its first `count` principal axes."""
    shares = np.zeros((sets.n_parts, count))
    for block, scatter in _scatters(search, sets):
        leading = _variances(scatter)[:, :count]
        shares[block, : leading.shape[1]] = leading
    return shares


def is_thick(search: Search, sets: Ragged, dim: int, share: float) -> Bools:
    """Which sets have over this share of their variance beyond `dim` axes.

    Two bounds settle most sets, and take no eigenvalues.
    """
    thick = np.zeros(sets.n_parts, dtype=bool)
    for block, scatter in _scatters(search, sets):
        # By Cauchy and Schwarz, the squares of all variances bound the sum of the leading ones.
        least = 1 - np.sqrt(dim * np.einsum("kij,kij->k", scatter, scatter))
        most = _beyond_pivots(scatter, dim)
        unclear = (least <= share + _ROUNDING) & (most >= share - _ROUNDING)
        unclear |= not search.under_euclidean_norm().is_euclidean  # They hold for true variances.
        most[unclear] = 1 - _variances(scatter[unclear])[:, :dim].sum(axis=1)
        thick[block] = most > share
    return thick


def _scatters(search: Search, sets: Ragged) -> Iterator[tuple[Ints, Floats]]:
    """Blocks of the sets that vary at all, and their scatter matrices over their traces."""
    search, sizes = search.under_euclidean_norm(), sets.sizes  # No other gives clean spectra.
    # Sets of about one size are padded to it, and then take one call of LAPACK together.
    batch_of = np.ceil(3 * np.log(np.maximum(sizes, 1)))
    for batch in np.unique(batch_of[sizes > 1]):
        alike = np.flatnonzero(batch_of == batch)
        for block in in_blocks(alike, sizes[alike].max() * frame_size(search, sizes[alike].max())):
            scatter = search.scatter_matrices(sets.take(block))
            traces = np.einsum("kii->k", scatter)
            yield block[traces > 0], scatter[traces > 0] / traces[traces > 0, None, None]


def _variances(scatter: Floats) -> Floats:
    """As shares, from the largest down. A metric can give negative ones, which count as 0."""
    variances = np.maximum(np.linalg.eigvalsh(scatter)[:, ::-1], 0.0)
    return np.asarray(variances / variances.sum(axis=1, keepdims=True))


def _beyond_pivots(scatter: Floats, dim: int) -> Floats:
    """The variance that `dim` steps of pivoted Cholesky leave. The best axes leave no more."""
    each, left = np.arange(len(scatter)), np.einsum("kii->ki", scatter).copy()
    factors: list[Floats] = []
    for _ in range(dim):
        pivots = left.argmax(axis=1)
        column = scatter[each, pivots] - sum(x * x[each, pivots, None] for x in factors)
        factors.append(column / np.sqrt(np.maximum(left[each, pivots, None], _ROUNDING)))
        left -= factors[-1] ** 2
    return np.asarray(left.sum(axis=1))


def has_room(search: Search, dim: int) -> bool:
    """Whether the cloud has the coordinates for `may_be_flat` to rule out a set."""
    return bool(_SAMPLE_PER_AXIS * dim < search.ambient_dim < np.inf)


def may_be_flat(search: Search, sets: Ragged, dim: int) -> Bools:
    """Which sets can have nearly all their variance along `dim` axes, to judge by a few points.

    The participation ratio (Σλ)² / Σλ² of such a set is at most about `dim`, and that of a sample
    is lower still. It takes no eigenvalues, and noise in many axes gives one less than the size.
    """
    size, is_possible = _SAMPLE_PER_AXIS * dim, np.ones(sets.n_parts, dtype=bool)
    if not has_room(search, dim):
        return is_possible
    for block in in_blocks(np.flatnonzero(sets.sizes >= size), size * int(search.ambient_dim)):
        places = sets.starts[block, None] + np.arange(size) * sets.sizes[block, None] // size
        grams = search.gram_matrices(Ragged.from_parts(sets.values[places]))
        traces = np.trace(grams, axis1=1, axis2=2)[:, None, None]
        is_possible[block] = np.sum((grams / (traces + 1e-300)) ** 2, axis=(1, 2)) * dim > 1
    return is_possible


def frame_size(search: Search, n_points: float) -> int:
    """How many numbers local PCA holds for each point of a set of this size."""
    search = search.under_euclidean_norm()
    return int(search.ambient_dim if search.is_euclidean else n_points)


def line_fits(search: Search, sets: Ragged) -> tuple[Floats, Floats]:
    """Each point's place along its set's first principal axis, and squared distance from it."""
    grams = search.gram_matrices(sets)
    values, vectors = np.linalg.eigh(grams)
    along = vectors[..., -1] * np.sqrt(values[:, -1:])
    return along, np.maximum(np.diagonal(grams, axis1=1, axis2=2) - along**2, 0)
