import pickle
import re

import numpy as np
import pytest
from scipy import sparse
from scipy.spatial.distance import cdist
from sklearn.metrics.pairwise import cosine_similarity
from sklearn.neighbors import kneighbors_graph, radius_neighbors_graph

import stratwidgets as sw
from stratwidgets.neighbors import make_search
from stratwidgets.projection import project

pytestmark = [pytest.mark.slow, pytest.mark.filterwarnings("ignore::stratwidgets.ScaleWarning")]
X = np.vstack([sw.datasets.crossing_planes(700).points, [[9, 9, 9]]])
RADII = {"outer_radius": 0.45, "dim": 2}


def labels(data, metric="precomputed", **options):
    return sw.GeometricAnomalyDetector(**RADII | options, metric=metric).fit_predict(data)


def within(reach, points=X):
    return radius_neighbors_graph(points, reach, mode="distance")


@pytest.mark.parametrize(
    "form", [sparse.csr_matrix, sparse.coo_array, sparse.triu, sparse.lil_array]
)
def test_sparse_distances_give_the_labels_of_the_coordinates(form):
    expected = labels(X, "euclidean")
    assert set(expected) == {-1, 0, 1, 2}
    np.testing.assert_array_equal(labels(form(within(0.9))), expected)


@pytest.mark.parametrize("reach", [0.02, 0.2, 0.44, 0.6, 0.85])
def test_a_graph_that_falls_short_says_how_far_it_must_reach(reach):
    with pytest.raises(ValueError, match="does not reach far enough") as caught:
        labels(within(reach))
    advised = float(re.search(r"up to ([\d.]+) apart", str(caught.value))[1])
    np.testing.assert_array_equal(labels(within(advised)), labels(X, "euclidean"))


def test_a_graph_too_short_to_choose_dim_advises_giving_it():
    points = sw.datasets.crossing_planes(1500).points
    with pytest.raises(ValueError, match="outer_radius and dim both given"):
        labels(within(0.62, points), outer_radius=0.3, dim=None)
    expected = labels(points, "euclidean", outer_radius=0.3)
    np.testing.assert_array_equal(labels(within(0.62, points), outer_radius=0.3), expected)


@pytest.mark.parametrize("k", [3, 15, 60, 200, 450])
def test_a_graph_of_nearest_neighbours_is_right_or_refused(k):
    graph = kneighbors_graph(X[:-1], k, mode="distance")
    if k < 450:
        with pytest.raises(ValueError, match="does not reach far enough"):
            labels(graph)
    else:
        np.testing.assert_array_equal(labels(graph), labels(X[:-1], "euclidean"))


def test_stored_zeros_join_repeated_points():
    points = np.vstack([X, X[:50]])
    np.testing.assert_array_equal(labels(within(0.9, points)), labels(points, "euclidean"))


def test_local_pca_inspection_pickles_and_views_take_sparse_distances():
    graph = within(0.9)
    pca = sw.LocalPCADetector(0.45, dim=2, metric="precomputed").fit(graph)
    np.testing.assert_allclose(
        pca.scores_, sw.LocalPCADetector(0.45, dim=2).fit(X).scores_, atol=1e-9
    )
    detector = sw.GeometricAnomalyDetector(**RADII, metric="precomputed").fit(graph)
    found = pickle.loads(pickle.dumps(detector)).inspect(5).bars
    np.testing.assert_allclose(found, sw.GeometricAnomalyDetector(**RADII).fit(X).inspect(5).bars)
    view = project(make_search(graph, "precomputed")).coordinates[:-1]
    assert np.corrcoef(cdist(view, view).ravel(), cdist(X[:-1], X[:-1]).ravel())[0, 1] > 0.8


def test_choosing_radii_from_short_rows_says_what_to_give():
    with pytest.raises(ValueError, match="with outer_radius and dim given"):
        sw.GeometricAnomalyDetector(metric="precomputed").fit(within(0.9))


@pytest.mark.parametrize(
    ("entries", "cause"),
    [([[0, -1], [-1, 0]], "Negative"), ([[1, 2], [2, 1]], "diagonal"), ([[0, 1], [2, 0]], "symm")],
)
def test_a_sparse_matrix_is_checked_as_a_dense_one_is(entries, cause):
    with pytest.raises(ValueError, match=cause):
        labels(sparse.csr_array(entries))


def test_rounding_errors_below_zero_pass():
    distances = 1 - cosine_similarity(sw.datasets.sphere(600, ambient_dim=20).points)
    assert distances.min() < 0
    assert (
        labels(distances, outer_radius=0.3) == labels(distances.clip(0), outer_radius=0.3)
    ).all()


def test_sparse_features_are_points():
    wide = sparse.hstack([sparse.csr_array(X), sparse.csr_array((len(X), 40))])
    np.testing.assert_array_equal(labels(wide, "euclidean"), labels(X, "euclidean"))
    with pytest.raises(ValueError, match="TruncatedSVD"):
        labels(sparse.eye_array(30_000), "euclidean")


@pytest.mark.parametrize(
    ("function", "params", "name", "own"),
    [
        (lambda a, b, p=2: np.sum(np.abs(a - b) ** p) ** (1 / p), {"p": 1}, "cityblock", 0.6),
        (lambda a, b: np.sum((a - b) ** 2), None, "sqeuclidean", 3.0),
    ],
)
def test_a_function_finds_the_neighbours_that_it_measures(function, params, name, own):
    points = 3 * X[:120, :2]
    search, expected = make_search(points, function, params), cdist(points, points, name)
    for row in range(0, 120, 4):
        assert list(search.annulus(row, 0, own)) == list(np.flatnonzero(expected[row] <= own))
