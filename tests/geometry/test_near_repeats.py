"""Tight groups count as one point each, and nothing else does."""

import numpy as np
import pytest
from scipy.spatial import KDTree

import stratwidgets as sw
from stratwidgets.geometry.repeats import without_near_repeats
from stratwidgets.neighbors import make_search


def measured_again(points, times, jitter, seed=0):
    """Each place about so many times, with jitter as a share of the spacing; and its row."""
    rng, spacing = np.random.default_rng(seed), np.median(KDTree(points).query(points, [2])[0])
    rows = rng.integers(0, len(points), times * len(points))
    return points[rows] + rng.normal(0, jitter * spacing, points[rows].shape), rows


@pytest.mark.parametrize("metric", ["euclidean", "cityblock"])
@pytest.mark.parametrize(("times", "jitter"), [(3, 1e-6), (10, 0.02), (60, 0.01)])
@pytest.mark.parametrize("dim", [1, 2, 3])
def test_one_point_of_each_group_is_kept(dim, times, jitter, metric):
    X, rows = measured_again(sw.datasets.sphere(400, dim=dim).points, times, jitter)
    kept, places = without_near_repeats(make_search(X, metric))
    assert len(kept) == pytest.approx(len(np.unique(rows)), rel=0.25)
    spacing = np.median(KDTree(kept.points).query(kept.points, [2])[0])
    assert np.linalg.norm(kept.points[places] - X, axis=1).max() < spacing / 2


def test_the_kept_points_do_not_depend_on_the_order_of_rows():
    X = measured_again(sw.datasets.sphere(400).points, 10, 0.02)[0]
    one, other = (without_near_repeats(make_search(x))[0].points for x in (X, X[::-1]))
    np.testing.assert_array_equal(one, other)


def small_rings(rng):
    angles = rng.uniform(0, 2 * np.pi, (100, 60))
    rings = np.stack([np.cos(angles), np.sin(angles)], axis=-1)
    return (rings + 30 * np.mgrid[:10, :10].reshape(2, -1).T[:, None]).reshape(-1, 2)


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(
    "cloud",
    [
        lambda rng: rng.random((300, 1)),
        lambda rng: rng.random((20_000, 1)) ** 4,
        lambda rng: rng.normal(size=(12_000, 5)),
        lambda rng: np.mgrid[:400, :30].reshape(2, -1).T * [1, rng.uniform(5, 50)],
        lambda rng: rng.normal(size=(1000, 2)) + np.repeat(100 * rng.normal(size=(20, 2)), 50, 0),
        small_rings,
    ],
    ids=["curve", "uneven curve", "blob", "scan lines", "a few clusters", "small rings"],
)
def test_other_clouds_stay_whole(cloud, seed):
    search = make_search(cloud(np.random.default_rng(seed)))
    assert without_near_repeats(search)[0] is search


@pytest.mark.slow
def test_repeated_measurements_have_the_structure_of_their_places():
    sample = sw.datasets.intersecting_spheres(4000, seed=3)
    X, rows = measured_again(sample.points, 20, 0.02)
    found, gaps = sw.MultiscaleDetector().fit(X), sample.singular_distance[rows]
    assert found.dim_ == 2
    assert np.mean(found.labels_[gaps < 0.05] == sw.Label.INTERSECTION) > 0.95
    assert np.mean(found.labels_[gaps > 0.3] == sw.Label.MANIFOLD) > 0.99
    X = measured_again(sw.datasets.torus(3000, seed=3).points, 20, 0.02)[0]
    space = sw.SpaceReconstructor().fit(X)
    assert [manifold.name for manifold in space.manifolds_] == ["torus"]
    assert np.mean(space.labels_ == 0) > 0.99
