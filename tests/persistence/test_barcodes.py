import sys

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from stratwidgets.persistence import barcode, barcodes, max_set_size
from stratwidgets.ragged import Ragged
from tests.persistence.truth import SETS, assert_same_bars, distances_of, ripser_bars

kinds, seeds = st.sampled_from(list(SETS)), st.integers(0, 2**32)


def check(points, degree):
    distances = distances_of(points)
    expected, unit = ripser_bars(distances, degree), distances.max(initial=0)
    assert_same_bars(barcode(points, degree), expected, unit)
    assert_same_bars(barcode(distances, degree, precomputed=True), expected, unit)


@settings(max_examples=400)
@given(kinds, seeds, st.integers(0, 40), st.integers(2, 5), st.integers(0, 2))
def test_small_sets_have_ripsers_bars(kind, seed, n, d, degree):
    check(SETS[kind](np.random.default_rng(seed), n, d), degree)


@settings(max_examples=400)
@given(kinds, seeds, st.integers(2, 70), st.integers(0, 2), st.floats(0, 0.6), st.integers(1, 2))
def test_a_pass_that_ends_early_finds_every_long_bar(kind, seed, n, degree, share, exponent):
    points = SETS[kind](np.random.default_rng(seed), n, 2 + seed % 3)
    distances = distances_of(points) ** exponent
    expected, unit = ripser_bars(distances, degree), distances.max(initial=0)
    least = (share**2 + np.pi / 1000) * unit  # No bar of a grid has just this length.
    rows = Ragged.from_parts([np.arange(len(points))])
    found = barcodes(points, rows, degree, exponent=exponent, longer_than=least).values
    assert_same_bars(found, expected[expected[:, 1] - expected[:, 0] > least], unit)


@settings(max_examples=60)
@given(kinds, seeds, st.integers(0, 22), st.integers(4, 6), st.integers(3, 4))
def test_high_degrees_have_ripsers_bars(kind, seed, n, d, degree):
    check(SETS[kind](np.random.default_rng(seed), n, d), degree)


@pytest.mark.slow
@pytest.mark.parametrize("kind", SETS)
@pytest.mark.parametrize("n", [63, 64, 65, 127, 128, 129, 192, 193, 256, 257])
def test_both_sides_of_each_word_size(kind, n):
    points = SETS[kind](np.random.default_rng(n), n, 2 + n % 2)
    for degree in (0, 1, 2) if n < 70 else (0, 1):
        check(points, degree)


@pytest.mark.parametrize(
    ("kind", "n", "degree"),
    [("ring", 129, 2), ("grid", 130, 2), ("ring", 321, 1), ("random", 512, 1), ("grid", 513, 1)],
)
def test_large_sets(kind, n, degree):
    check(SETS[kind](np.random.default_rng(n), n, degree + 1), degree)


@settings(max_examples=200)
@given(seeds, st.integers(0, 30), st.sampled_from([2, 5, 1000]), st.integers(0, 2))
def test_dissimilarities_need_no_triangle_inequality(seed, n, levels, degree):
    upper = np.triu(np.random.default_rng(seed).integers(levels, size=(n, n)), 1) * 1.0
    found = barcode(upper + upper.T, degree, precomputed=True)
    assert_same_bars(found, ripser_bars(upper + upper.T, degree), levels)


@pytest.mark.parametrize("degree", [0, 1, 2])
def test_a_set_leaves_nothing_behind_for_the_next(degree):
    rng = np.random.default_rng(0)
    points = rng.normal(size=(300, 12))
    sets = [rng.permutation(300)[:size] for size in (70, 0, 5, 90, 1, 33, 64, 0, 20)]
    found = barcodes(points, Ragged.from_parts(sets), degree)
    for i, rows in enumerate(sets):
        assert_same_bars(found.of(i), ripser_bars(distances_of(points[rows]), degree), 10)


@pytest.mark.parametrize("n_columns", [4, 12])
def test_thick_sets_with_hundreds_of_loops_at_once_follow_each_other(n_columns):
    rng = np.random.default_rng(n_columns)
    points = rng.normal(size=(600, n_columns))
    sets = [rng.permutation(600)[:size] for size in (400, 90, 257, 330, 256, 300)]
    found = barcodes(points, Ragged.from_parts(sets), 1)
    for i, rows in enumerate(sets):
        assert_same_bars(found.of(i), ripser_bars(distances_of(points[rows]), 1), 10)


@pytest.mark.parametrize("degree", [0, 1, 2, 3])
@pytest.mark.parametrize("unit", [1e-100, 1, 1e100])
def test_a_cross_polytope_is_a_sphere_in_any_unit(degree, unit):
    corners = np.vstack([np.eye(degree + 1), -np.eye(degree + 1)]) * unit
    expected = [[np.sqrt(2) if degree else 0, 2]]
    np.testing.assert_allclose(barcode(corners, degree) / unit, expected, rtol=1e-7)


@pytest.mark.parametrize("degree", [1, 2])
def test_more_classes_than_fit_in_memory(monkeypatch, degree):
    monkeypatch.setattr(sys.modules[barcodes.__module__], "_MAX_COCYCLE_BYTES", 4000)
    points = np.random.default_rng(0).normal(size=(80, 100))
    distances = distances_of(points)
    expected = ripser_bars(distances, degree)
    assert len(expected) > 10
    assert_same_bars(barcode(points, degree), expected, 10)


@pytest.mark.parametrize("degree", [1, 2, 5])
def test_a_set_past_the_limit_is_refused(degree):
    with pytest.raises(ValueError, match=f"limit of {max_set_size(degree):,}"):
        barcode(np.zeros((max_set_size(degree) + 1, 2)), degree)
