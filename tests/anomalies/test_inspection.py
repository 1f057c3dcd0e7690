import numpy as np
import pytest

import stratwidgets as sw
from tests.persistence.truth import assert_same_bars, distances_of, ripser_bars


@pytest.fixture(scope="module")
def fitted():
    points = np.vstack([sw.datasets.crossing_planes(2000).points, [9, 9, 9]])
    return sw.GeometricAnomalyDetector(inner_radius=0.25, outer_radius=0.4, dim=2).fit(points)


def test_inspection_agrees_with_the_fit(fitted):
    for row in range(0, 2001, 8):
        point = fitted.inspect(row)
        assert (point.label, point.n_bars) == (fitted.labels_[row], fitted.n_bars_[row])
        assert len(point.annulus) == fitted.annulus_sizes_[row]


def test_the_neighbourhood_and_its_barcodes(fitted):
    point = fitted.inspect(17)
    away = np.linalg.norm(fitted.points_ - fitted.points_[17], axis=1)
    np.testing.assert_array_equal(point.annulus, np.flatnonzero((away >= 0.25) & (away <= 0.4)))
    np.testing.assert_array_equal(point.inner_ball, np.flatnonzero((away > 0) & (away < 0.25)))
    assert len(point.barcodes) == 2
    for degree, bars in enumerate(point.barcodes):
        assert_same_bars(bars, ripser_bars(distances_of(fitted.points_[point.annulus]), degree), 1)
        assert (np.diff(bars[:, 1] - bars[:, 0]) <= 0).all()


def test_verdicts(fitted):
    def verdict(n_bars):
        return fitted.inspect(np.argmax(fitted.n_bars_ == n_bars)).verdict

    assert verdict(0) == "No bar longer than 0.15: boundary"
    assert verdict(1) == "1 bar longer than 0.15: manifold"
    assert verdict(3) == "3 bars longer than 0.15: intersection"
    assert fitted.inspect(-1).verdict == "No point in the annulus: isolated"


def test_a_point_that_does_not_exist(fitted):
    with pytest.raises(IndexError, match="from 0 to 2000"):
        fitted.inspect(2001)
    with pytest.raises(TypeError, match="row number"):
        fitted.inspect(1.5)
