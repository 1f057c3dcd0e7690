import numpy as np
import pytest
from scipy.spatial import KDTree

import stratwidgets as sw


@pytest.fixture(scope="module")
def sample():
    return sw.datasets.henneberg()


def test_the_sample_is_even(sample):
    gaps = KDTree(sample.points).query(sample.points, k=2)[0][:, 1]
    assert 0.38 < gaps.min() < gaps.max() < 2 * 0.38


def test_it_is_the_surface_of_the_paper(sample, henneberg):
    assert KDTree(sample.points).query(henneberg)[0].max() < 2 * 0.38
    # The published sample has a few holes.
    assert np.quantile(KDTree(henneberg).query(sample.points)[0], 0.99) < 2 * 0.38


def test_the_ground_truth_agrees_with_the_detector(sample):
    labels = sw.GeometricAnomalyDetector(inner_radius=1.5, outer_radius=2, dim=2).fit_predict(
        sample
    )
    crossing, rim = sample.singular_distance, sample.boundary_distance
    assert crossing[labels == sw.Label.INTERSECTION].max() < 2
    assert np.mean(labels[(crossing < 0.3) & (rim > 2)] == sw.Label.INTERSECTION) > 0.9
    assert np.mean(labels[(crossing > 2) & (rim < 0.3)] == sw.Label.BOUNDARY) > 0.9
    assert np.mean(labels[(crossing > 2) & (rim > 2)] == sw.Label.MANIFOLD) > 0.9


def test_it_is_seeded():
    first, again, other = (sw.datasets.henneberg(spacing=2, seed=s).points for s in (1, 1, 2))
    np.testing.assert_array_equal(first, again)
    assert not np.allclose(first[0], other[0])


def test_a_spacing_too_fine_for_memory_is_refused():
    with pytest.raises(ValueError, match="at least"):
        sw.datasets.henneberg(spacing=1e-3)
