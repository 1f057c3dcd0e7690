import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse.csgraph import connected_components
from scipy.spatial.distance import cdist
from sklearn.decomposition import PCA

from stratwidgets import datasets
from stratwidgets.geometry.groups import group, maxima
from stratwidgets.geometry.neighbor_graph import nearest_points
from stratwidgets.geometry.outliers import find_outliers
from stratwidgets.geometry.pieces import own_pieces
from stratwidgets.geometry.repeats import distinct_rows, without_repeats
from stratwidgets.geometry.sampling import shuffled, shuffled_rows
from stratwidgets.geometry.signal import signal_search
from stratwidgets.geometry.spectra import is_thick, variance_shares
from stratwidgets.neighbors import make_search
from stratwidgets.ragged import Ragged


@given(st.lists(st.integers(-1, 5), min_size=1), st.lists(st.integers(0, 5)))
def test_groups_and_their_parts_equal_plain_lists(labels, wanted):
    labels = np.array(labels)
    taken = group(labels, 6).take(np.array(wanted, dtype=int))
    assert [list(part) for part in taken.parts()] == [list(*np.where(labels == i)) for i in wanted]
    last = [max(*np.where(labels == i), default=0) for i in range(6)]
    assert list(maxima(labels, np.arange(len(labels)), 6)) == last


@given(st.integers(0, 2**32), st.integers(1, 4))
def test_distinct_rows_are_the_first_of_each_point(seed, n_columns):
    points = np.random.default_rng(seed).integers(-2, 3, (60, n_columns)).astype(float)
    rows, positions = distinct_rows(points)
    assert sorted(rows) == sorted(np.unique(points, axis=0, return_index=True)[1])
    np.testing.assert_array_equal(points[rows][positions], points)


@pytest.mark.parametrize("n_columns", [3, 40])
@pytest.mark.parametrize("precomputed", [False, True])
def test_spectra_equal_scikit_learns(n_columns, precomputed):
    rng = np.random.default_rng(0)
    points = rng.normal(size=(100, n_columns))
    search = make_search(*((cdist(points, points), "precomputed") if precomputed else (points,)))
    sets = [rng.choice(100, size, replace=False) for size in (5, 20, 22, 60)]
    expected = [PCA(3).fit(points[rows]).explained_variance_ratio_ for rows in sets]
    np.testing.assert_allclose(variance_shares(search, Ragged.from_parts(sets), 3), expected)


@given(st.integers(0, 2**32), st.integers(1, 4), st.sampled_from(["euclidean", "canberra"]))
def test_bounds_on_thickness_agree_with_the_spectra(seed, dim, metric):
    rng = np.random.default_rng(seed)
    points = rng.normal(size=(60, 12)) * rng.random() ** np.arange(12)
    sets = Ragged.from_parts([rng.choice(60, size) for size in rng.integers(1, 30, 40)])
    search, share = make_search(points, metric), rng.uniform(0.01, 0.3)
    kept = variance_shares(search, sets, dim).sum(axis=1)
    np.testing.assert_array_equal(
        is_thick(search, sets, dim, share), (kept > 0) & (kept < 1 - share)
    )


@given(st.integers(0, 2**32), st.integers(1, 4), st.integers(1, 60))
def test_only_equal_rows_are_repeats(seed, n_columns, size):
    points = np.random.default_rng(seed).integers(-4, 5, (size, n_columns)).astype(float)
    search, places = without_repeats(make_search(points))
    assert len(search) == len(np.unique(points, axis=0))
    np.testing.assert_array_equal(search.points[places], points)


def test_points_that_are_equally_remote_are_shuffled_from_their_row_order():
    points = np.random.default_rng(0).integers(-9, 10, (3000, 2))
    points = np.vstack([points, -points])
    expected = shuffled(np.argsort((points**2).sum(axis=1), kind="stable"))
    np.testing.assert_array_equal(shuffled_rows(make_search(points)), expected)


@given(st.integers(0, 2**32), st.integers(1, 20), st.integers(1, 30), st.booleans())
def test_thinning_equals_plain_farthest_point_sampling(seed, n_columns, size, has_ties):
    rng = np.random.default_rng(seed)
    points = rng.integers(0, 4, (80, n_columns)) if has_ties else rng.normal(size=(80, n_columns))
    searches = make_search(points), make_search(cdist(points, points), "precomputed")
    (chosen, reach), expected = (x.farthest_first(0, np.arange(20, 80), size) for x in searches)
    assert (chosen.tolist(), reach) == (expected[0].tolist(), pytest.approx(expected[1]))


@pytest.mark.parametrize("n_columns", [2, 60])
def test_the_neighbour_graph_is_exact_by_tree_and_by_products(n_columns):
    points = np.random.default_rng(0).normal(size=(300, n_columns))
    rows = nearest_points(make_search(points), 7)[1]
    np.testing.assert_array_equal(np.sort(rows), np.sort(cdist(points, points).argsort()[:, :7]))


@given(st.integers(0, 2**32), st.floats(0.1, 0.6), st.booleans())
def test_own_pieces_equal_scipys_components(seed, gap, precomputed):
    points = np.random.default_rng(seed).random((40, 3))
    distances = cdist(points, points)
    search = make_search(*((distances, "precomputed") if precomputed else (points,)))
    balls = [np.arange(40), np.arange(39, 9, -1)]
    pieces = [connected_components(distances[np.ix_(b, b)] <= gap)[1] for b in balls]
    found = own_pieces(search, Ragged.from_parts(balls), np.full(2, gap))
    assert list(found) == [piece == ball[0] for ball in pieces for piece in ball]


def test_signal_axes_drop_noise_and_keep_curvature():
    noisy = datasets.torus(2000, ambient_dim=60, noise=0.02).points
    assert signal_search(make_search(noisy)).ambient_dim == 3
    t = np.linspace(0, 6, 2000)[:, None]
    curved = np.cos(t * np.arange(1, 13)) / np.arange(1, 13) ** 2
    assert signal_search(make_search(curved)).ambient_dim == 12


def test_signal_axes_keep_a_surface_that_needs_most_of_its_columns():
    u, v = np.random.default_rng(0).uniform(0, 2 * np.pi, (2, 3000))
    waves = [wave(angle) for angle in (u, v, u + v) for wave in (np.cos, np.sin)]
    torus = np.column_stack(waves) * [3, 1, 1, 1, 1, 1]
    assert signal_search(make_search(torus)).ambient_dim == 6


def test_outliers_are_the_points_off_a_sphere():
    rng = np.random.default_rng(0)
    points = np.vstack([datasets.sphere(3000).points, rng.uniform(1.2, 2, (5, 3))])
    assert list(np.flatnonzero(find_outliers(make_search(points)))) == list(range(3000, 3005))
