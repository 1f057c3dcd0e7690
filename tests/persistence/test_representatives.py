from itertools import combinations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from ripser import ripser
from scipy.spatial.distance import cdist

import stratwidgets as sw
from stratwidgets.neighbors import make_search
from stratwidgets.persistence import barcode
from stratwidgets.persistence import representatives as module
from stratwidgets.persistence.representatives import components, representatives, rips_complex

ROUNDING = 2e-9


def triangles_up_to(distances, radius):
    near = distances <= radius
    return [
        (u, v, w)
        for u, v, w in combinations(range(len(distances)), 3)
        if near[u, v] and near[u, w] and near[v, w]
    ]


def chain(edges):
    """A set of edges over Z/2, as the bits of one integer."""
    bits = 0
    for u, v in edges:
        bits ^= 1 << int(max(u, v) * (max(u, v) - 1) // 2 + min(u, v))
    return bits


def remainder(bits, basis):
    while bits and bits.bit_length() in basis:
        bits ^= basis[bits.bit_length()]
    return bits


def span(chains):
    basis = {}
    for bits in chains:
        if bits := remainder(bits, basis):
            basis[bits.bit_length()] = bits
    return basis


def boundaries(distances, radius):
    return [chain(combinations(triangle, 2)) for triangle in triangles_up_to(distances, radius)]


def prove(distances, limit=None):
    """Check every claim by Gaussian elimination on the whole complex."""
    found = representatives(distances, limit)
    bars = barcode(distances, 1, precomputed=True)[:limit]
    assert [(r.birth, r.death) for r in found] == [tuple(bar) for bar in bars]
    for r in found:
        cycle, cocycle = chain(r.cycle), chain(r.cocycle)
        assert (cycle.bit_count(), cocycle.bit_count()) == (len(r.cycle), len(r.cocycle))
        assert not (np.bincount(r.cycle.ravel()) % 2).any()
        assert distances[tuple(r.cycle.T)].max() == pytest.approx(r.birth, rel=ROUNDING)
        assert distances[tuple(r.cocycle.T)].min() == pytest.approx(r.birth, rel=ROUNDING)
        assert distances[tuple(r.cocycle.T)].max() < r.death
        before = boundaries(distances, r.death * (1 - 1e-14))
        assert remainder(cycle, span(before)) != 0
        assert remainder(cycle, span(boundaries(distances, r.death * (1 + ROUNDING)))) == 0
        assert all((cocycle & triangle).bit_count() % 2 == 0 for triangle in before)
        assert (cycle & cocycle).bit_count() % 2 == 1
    assert len(span(chain(r.cycle) for r in found)) == len(found)
    return found


def cloud(kind, n, seed):
    rng = np.random.default_rng(seed)
    if kind == "grid":
        return rng.integers(0, 4, (n, 3)).astype(float)
    points = rng.normal(size=(n, 12 if kind == "noise" else 3))
    points /= np.linalg.norm(points, axis=1, keepdims=True)
    return points[rng.integers(0, max(n, 1), n)] if kind == "copies" else points


@given(st.sampled_from(["sphere", "noise", "grid", "copies"]), st.integers(0, 26), st.integers(0))
def test_representatives_are_proved_over_z2(kind, n, seed):
    points = cloud(kind, n, seed)
    prove(cdist(points, points))


@pytest.mark.parametrize("n", [64, 65])
def test_both_sides_of_a_word(n):
    points = cloud("sphere", n, n)
    assert len(prove(cdist(points, points))) > 8


@pytest.mark.parametrize("seed", range(6))
def test_cycles_are_right_where_the_covering_graph_is_too_large(seed, monkeypatch):
    monkeypatch.setattr(module, "_MAX_COVER_EDGES", 0)
    points = cloud("noise", 30, seed)
    assert prove(cdist(points, points))


@pytest.mark.parametrize("limit", [0, 1, 4, 1000])
def test_a_limit_keeps_the_longest(limit):
    points = cloud("noise", 25, 1)
    distances = cdist(points, points)
    everything = representatives(distances)
    for some, every in zip(prove(distances, limit), everything[:limit], strict=True):
        np.testing.assert_array_equal(some.cycle, every.cycle)


def test_the_loop_of_a_polygon_is_the_polygon_in_order():
    turns = np.arange(40) * np.pi / 20
    points = np.column_stack([np.cos(turns), np.sin(turns)])
    (loop,) = representatives(cdist(points, points))
    assert chain(loop.cycle) == chain((i, (i + 1) % 40) for i in range(40))
    np.testing.assert_array_equal(loop.cycle[1:, 0], loop.cycle[:-1, 1])


def test_two_rings_that_merge_into_a_tube_are_one_cycle():
    turns = np.arange(16) * np.pi / 8
    ring = np.column_stack([np.cos(turns), np.sin(turns), np.zeros(16)])
    points = np.vstack([ring, 1.1 * ring + [0, 0, 0.7]])
    assert [len(r.cycle) for r in prove(cdist(points, points))[:2]] == [16, 32]


def test_a_crossing_has_three_short_simple_loops():
    points = sw.datasets.crossing_planes(4000).points
    search = make_search(points)
    centre = int(np.linalg.norm(points, axis=1).argmin())
    distances = search.distances(search.annulus(centre, 0.3, 0.45))
    loops = representatives(distances, 3)
    bars = ripser(distances, distance_matrix=True)["dgms"][1]
    longest = bars[np.argsort(bars[:, 0] - bars[:, 1])[:3]]
    np.testing.assert_allclose([(r.birth, r.death) for r in loops], longest, rtol=1e-6)
    for loop in loops:
        assert set(np.bincount(loop.cycle.ravel())) == {0, 2}
        assert distances[tuple(loop.cycle.T)].sum() < 2 * np.pi * 0.45


@given(st.sampled_from(["sphere", "grid"]), st.integers(0, 16), st.floats(0.01, 3), st.integers(0))
def test_the_complex_is_every_short_edge_and_triangle(kind, n, radius, seed):
    points = cloud(kind, n, seed)
    distances = cdist(points, points)
    reach = radius * (1 + ROUNDING)
    expected = triangles_up_to(distances, reach)
    rips = rips_complex(distances, radius)
    assert sorted(map(tuple, rips.triangles)) == expected
    assert sorted(map(tuple, rips.edges)) == [
        pair for pair in combinations(range(n), 2) if distances[pair] <= reach
    ]
    assert (np.diff(distances[tuple(rips.edges.T)]) >= 0).all()
    capped = rips_complex(distances, radius, max_triangles=7)
    assert capped.n_triangles == rips.n_triangles == len(expected)
    assert len(set(map(tuple, capped.triangles)) & set(expected)) == min(7, len(expected))


def test_a_loop_is_in_the_complex_at_its_printed_birth():
    points = cloud("sphere", 60, 0)
    distances = cdist(points, points)
    for loop in representatives(distances):
        edges = chain(rips_complex(distances, loop.birth).edges)
        assert chain(loop.cycle) & ~edges == 0


def test_components_merge_as_the_bars_of_degree_0_end():
    points = np.array([[0.0], [10], [1], [10], [13]])
    distances = cdist(points, points)
    assert components(distances, 0).tolist() == [0, 1, 2, 1, 3]
    assert components(distances, 1).tolist() == [0, 1, 0, 1, 2]
    assert components(distances, 9).tolist() == [0] * 5
    assert components(np.empty((0, 0)), 1).tolist() == []


@pytest.mark.parametrize(
    ("distances", "message"),
    [
        (np.zeros((3, 2)), "square"),
        (np.full((4, 4), np.nan), "finite"),
        (-np.ones((4, 4)), "negative"),
        (np.zeros((2049, 2049)), "limit of 2,048"),
    ],
)
def test_bad_distances_are_refused(distances, message):
    with pytest.raises(ValueError, match=message):
        representatives(distances)


def test_more_loops_than_fit_in_memory_are_refused(monkeypatch):
    monkeypatch.setattr(module, "_MAX_COCYCLE_BYTES", 1000)
    points = cloud("noise", 30, 0)
    with pytest.raises(ValueError, match="loops at once"):
        representatives(cdist(points, points))


def test_a_large_thick_set_has_ripsers_bars():
    points = np.random.default_rng(0).normal(size=(300, 6))
    distances = cdist(points, points)
    found = [(bar.birth, bar.death) for bar in representatives(distances, 20)]
    bars = ripser(distances, distance_matrix=True)["dgms"][1]
    np.testing.assert_allclose(found, bars[np.argsort(bars[:, 0] - bars[:, 1])[:20]], rtol=1e-6)
