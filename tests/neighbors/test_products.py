"""The search by matrix products must give the tree's answer, whatever float32 makes of a cloud."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.spatial.distance import cdist

import stratwidgets as sw
from stratwidgets.geometry import flatness
from stratwidgets.neighbors.nearest import nearest
from stratwidgets.neighbors.products import Products, fewest_for_products
from stratwidgets.neighbors.tree import build_tree
from tests.persistence.truth import SETS


@settings(max_examples=150)
@given(
    st.sampled_from(list(SETS)),
    st.integers(0, 2**32),
    st.integers(10, 700),
    st.sampled_from([9, 11]),
    st.floats(0, 1),
    st.sampled_from([1e-100, 1, 1e100]),
    st.sampled_from([0, 1e3, 1e7, 1e30]),
)
def test_products_find_what_the_tree_finds(kind, seed, n, d, share, unit, far):
    rng = np.random.default_rng(seed)
    points = np.ascontiguousarray(SETS[kind](rng, n, d), dtype=float)
    points[: rng.choice([1, len(points) // 2])] += far
    points *= unit
    k, rows = max(round(share**3 * len(points)), 1), np.arange(len(points))
    found, expected = (
        Products(points, rows).nearest(rows, k),
        nearest(build_tree(points, None), rows, k),
    )
    np.testing.assert_array_equal(found[1], expected[1])
    np.testing.assert_allclose(found[0], expected[0], rtol=1e-9)


def test_neighbours_among_some_rows():
    points = np.random.default_rng(0).normal(size=(600, 200))
    targets = np.arange(5, 600, 7)
    lengths, places = Products(points, targets).nearest(np.arange(600), 1)
    distances = cdist(points, points[targets])
    np.testing.assert_array_equal(places[:, 0], distances.argmin(axis=1))
    np.testing.assert_allclose(lengths[:, 0], distances.min(axis=1), rtol=1e-9)


def test_products_are_used_only_where_the_tree_fails():
    noise = np.random.default_rng(0).normal(size=(3000, 100))
    sphere = sw.datasets.sphere(3000, ambient_dim=100).points
    assert fewest_for_products(build_tree(noise, None)) == 2
    assert fewest_for_products(build_tree(sphere, None)) > 100


@pytest.mark.slow
def test_wide_noise_is_measured_in_full_only_if_something_in_it_is_flat(monkeypatch):
    covers, make_cover = [], flatness.make_cover
    monkeypatch.setattr(
        flatness, "make_cover", lambda *x, **y: covers.append(1) or make_cover(*x, **y)
    )
    rng = np.random.default_rng(0)
    noise = rng.normal(size=(2000, 100))
    assert (sw.local_dimension(noise) == 12).all()
    assert not covers
    disc = sw.datasets.disc(200, ambient_dim=100).points
    assert np.mean(sw.local_dimension(np.vstack([disc + 0.7 * noise[0], noise]))[:200] == 2) > 0.9
