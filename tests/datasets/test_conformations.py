import numpy as np
import pytest
from scipy.spatial import KDTree
from scipy.spatial.distance import pdist

from stratwidgets import datasets


@pytest.fixture(scope="module")
def sample():
    return datasets.cyclooctane(spacing=0.2, n_starts=6000)


def test_rings_have_the_bonds_and_angles_of_cyclooctane(sample):
    for points in (sample.points, datasets.load_cyclooctane()):
        atoms = points.reshape(-1, 8, 3)
        bonds = np.roll(atoms, 1, axis=1) - atoms
        cosines = -(bonds * np.roll(bonds, 1, axis=1)).sum(axis=2) / 1.52**2
        np.testing.assert_allclose(np.linalg.norm(bonds, axis=2), 1.52, atol=1e-5)
        np.testing.assert_allclose(np.degrees(np.arccos(cosines)), 115, atol=1e-3)
        np.testing.assert_allclose(atoms.mean(axis=1), 0, atol=1e-6)


def test_the_spacing_is_kept(sample):
    assert 0.2 < pdist(sample.points).min() < 0.21


def test_the_singular_set_is_where_the_constraints_lose_rank(sample):
    atoms = sample.points.reshape(-1, 8, 3)
    rigidity = np.zeros((len(atoms), 16, 8, 3))
    for row in range(16):
        i, j = row % 8, (row % 8 + 1 + row // 8) % 8
        rigidity[:, row, i] = atoms[:, i] - atoms[:, j]
        rigidity[:, row, j] = atoms[:, j] - atoms[:, i]
    least = np.linalg.svd(rigidity.reshape(-1, 16, 24), compute_uv=False)[:, -1]
    near, far = sample.singular_distance < 0.1, sample.singular_distance > 0.5
    assert min(near.sum(), far.sum()) > 10
    assert least[near].max() < least[far].min()


def test_it_is_seeded():
    first, again, other = (datasets.cyclooctane(n_starts=200, seed=s).points for s in (1, 1, 2))
    np.testing.assert_array_equal(first, again)
    assert not np.allclose(first[0], other[0])


def test_a_small_run_lies_on_the_shipped_sample(sample):
    assert np.quantile(KDTree(datasets.load_cyclooctane()).query(sample.points)[0], 0.99) < 0.15


@pytest.mark.parametrize("options", [{"spacing": 0}, {"n_starts": 5}])
def test_bad_parameters(options):
    with pytest.raises(ValueError, match=next(iter(options))):
        datasets.cyclooctane(**options)
