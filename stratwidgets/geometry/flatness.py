"""In which dimension, and from which size of ball on, a cloud is flat around each point.

Noise fills all directions of a small ball, and curvature those of a large one. In between, nearly
all the variance lies along as many axes as the cloud has dimensions.
"""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np

from stratwidgets._types import Bools, Floats, Ints
from stratwidgets.geometry.balls import Balls, find_balls, map_balls
from stratwidgets.geometry.cover import make_cover
from stratwidgets.geometry.groups import components, sums
from stratwidgets.geometry.neighbor_graph import nearest_points
from stratwidgets.geometry.outliers import RATIO, Neighbors
from stratwidgets.geometry.sampling import random_keys
from stratwidgets.geometry.spectra import has_room, may_be_flat, variance_shares
from stratwidgets.geometry.tangents import fit_tangents
from stratwidgets.neighbors import Search
from stratwidgets.ragged import Ragged

MAX_DIM = 12
# The variance beyond a flat ball's axes, over that along the last of them. It must be below the
# 1 - 64 / 9π² = 0.28 of a half disc, or the rim of a surface would pass for a curve.
_FLAT = 0.2
FIRST_COUNT = 32
_MOST_MEMBERS = 160
_CENTRES_PER_BALL = 6
# A centre's surroundings are this many balls. The band along a crossing, whose balls span more
# dimensions than its pieces have, fills little over half of them; a piece fills nearly all.
_SURROUNDINGS, _INTERIOR = 4, 0.75
_SAMPLE_SIZE = 40


class Flatness(NamedTuple):
    """One entry a point."""

    dims: Ints
    found: Bools  # Whether the cloud is flat or fills its space. If not, `dims` is an estimate.
    fills: Bools
    noise: Floats  # The radius of a ball that varies as much across the cloud as along an axis.
    spacing: Floats  # That of its piece; 0 where the point's own ball is not flat.
    densest: Floats  # The least spacing in the surroundings that gave it its dimension.


class _Level(NamedTuple):
    """What the balls of one size show, for each point."""

    wide: Ints  # The dimension of a wide flat region at or beside it, or 0.
    patchy: Ints  # That of a third of the balls around it, or 0.
    noise: Floats
    spacing: Floats
    densest: Floats


def find_flatness(
    search: Search, order: Ints, neighbors: Neighbors, n_jobs: int | None = None
) -> Flatness:
    """Double the balls until each point lies in a flat region.

    `order` is `shuffled_rows`.
    """
    size, rank = len(search), _rank(search, order)
    (dims, patchy), (spacing, densest) = np.zeros((2, size), dtype=np.int64), np.zeros((2, size))
    count, noise = max(min(FIRST_COUNT, size // 4), min(size, 8)), np.full(size, np.inf)
    measure = partial(_measure_balls, search, rank, neighbors.spacings, n_jobs)
    last = size / 6
    while rank > 1 and not spacing.all():
        level = _level(search, order, measure, count, dims * (spacing > 0), noise, n_jobs)
        densest = np.where((dims == 0) & ((patchy == 0) | (level.wide > 0)), level.densest, densest)
        # A dimension that was borrowed from the surroundings gives way to the point's own.
        taken = (dims == 0) | ((spacing == 0) & (level.spacing > 0) & (level.wide <= dims))
        dims[taken], spacing[taken] = level.wide[taken], level.spacing[taken]
        patchy, noise = np.where(patchy > 0, patchy, level.patchy), np.minimum(noise, level.noise)
        last = min(last, _SURROUNDINGS * count) if dims.all() else last
        if (count := 2 * count) > last:
            break
    # Among many crossings no flat region is wide, but a third of the balls are still flat.
    dims = np.where(dims > 0, dims, patchy)
    flat, fills = dims > 0, np.zeros(size, dtype=bool)
    if len(rest := order[~flat[order]]):
        fills[rest] = _fills_space(search, rest[:_SAMPLE_SIZE], rank)
        dims[rest] = rank if fills.any() else _likeliest_dims(neighbors, rest)
    for dim in np.unique(dims[(dims > 3) & (flat | fills)]):
        rows = order[dims[order] == dim]
        if _are_crossing(search, rows[:_SAMPLE_SIZE], dim - 1):
            dims[rows], flat[rows], fills[rows] = dim - 1, True, False
    known = np.isfinite(noise) & flat
    noise = np.where(known, noise, np.median(noise[known]) if known.any() else 0) * flat
    return Flatness(
        np.minimum(dims, MAX_DIM),
        flat | fills,
        fills,
        noise,
        spacing,
        np.where(flat, densest, np.inf),
    )


def _level(
    search: Search,
    order: Ints,
    measure: Callable[[Ints, int, Bools], Floats],
    count: int,
    known: Ints,
    noise: Floats,
    n_jobs: int | None,
) -> _Level:
    """`known` and `noise` are the dimensions and the noise that smaller balls have shown."""
    if _is_nowhere_flat(search, order, count):
        none = np.zeros(len(search), dtype=np.int64)
        return _Level(none, none, none + np.inf, none + 0.0, none + np.inf)
    cover = make_cover(search, order, max(count / _CENTRES_PER_BALL, 1), n_jobs=n_jobs)
    centres, kept = cover.centres, random_keys(order) * count < _MOST_MEMBERS
    dims, widths, spacings = measure(centres, count, kept).T
    near = nearest_points(search.subset(centres), _SURROUNDINGS * _CENTRES_PER_BALL, None, n_jobs)[
        1
    ]
    agrees = (known[centres] == 0) | (known[centres] == dims)
    wide, is_own = _wide_regions(dims.astype(np.int64) * agrees, near, known[centres])
    # In clutter, a ball is flat now and then. On a sparse piece, so are those around it.
    around = near[:, : 2 * _CENTRES_PER_BALL]
    is_own &= np.mean(is_own[around] & (RATIO * spacings[around] > spacings[:, None]), axis=1) > 0.5
    share = cover.spread(1.0 * is_own)
    patchy = cover.vote(_tercile(np.where(dims > 0, dims, np.inf)[near]))
    return _Level(
        cover.vote(wide),
        np.where(np.isinf(patchy), 0, patchy).astype(np.int64),
        # Crossings and curvature only add to a ball's width, so the least is the noise.
        cover.spread(_tercile(np.minimum(widths, noise[centres])[near])),
        cover.spread(spacings * is_own) * (share > 0.5) / np.maximum(share, 0.5),
        cover.spread(spacings[near].min(axis=1)),
    )


def _is_nowhere_flat(search: Search, order: Ints, count: int) -> bool:
    """Whether a wide cloud's balls are all far from flat, to judge by two probes for each.

    They miss a wide region, which fills three balls, once in 400 times.
    """
    if not has_room(search, MAX_DIM):
        return False
    probes = order[: max(2 * len(order) // count, _SAMPLE_SIZE)]
    balls = Ragged.from_parts(nearest_points(search, count, probes)[1])
    return not may_be_flat(search, balls, MAX_DIM).any()


def _measure_balls(
    search: Search,
    rank: int,
    spacings: Floats,
    n_jobs: int | None,
    centres: Ints,
    count: int,
    kept: Bools,
) -> Floats:
    work = partial(_measure, rank, count)
    return map_balls(work, search, centres, count, kept, marks=spacings, n_jobs=n_jobs)


def _measure(rank: int, count: int, balls: Balls) -> Floats:
    """`_flat_dims` of each ball, or else of its centre's own piece, where one other passes by;
    and the lower quartile of the ball's spacings."""
    most = min(rank - 1, count // 4)
    found = _flat_dims(most, balls)
    # In the least balls, one scan line of a surface would pass for a piece.
    if count > FIRST_COUNT and (unclear := found[:, 0] == 0).any():
        whole = balls.take(unclear)
        own = whole.own_pieces()
        is_large = own.present.sum(axis=1) > whole.present.sum(axis=1) / 2
        found[np.flatnonzero(unclear)[is_large]] = _flat_dims(most, own.take(is_large))
    sample = balls.marks[:, : count : 1 + count // _MOST_MEMBERS]
    return np.column_stack([found, np.quantile(sample, 0.25, axis=1)])


def _flat_dims(most: int, balls: Balls) -> Floats:
    """Each ball's least flat dimension up to `most` and its noise, or else 0 and infinity."""
    sets, shares = balls.sets(), np.zeros((len(balls.rows), min(most, MAX_DIM)))
    narrow = np.flatnonzero(may_be_flat(balls.search, sets, MAX_DIM))
    shares[narrow] = variance_shares(balls.search, sets.take(narrow), shares.shape[1])
    beyond = np.maximum(1 - 1e-9 - shares.cumsum(axis=1), 0) / np.maximum(shares, 1e-12)
    is_flat = (beyond < _FLAT) & (shares > 1e-9)
    first = is_flat.argmax(axis=1)
    widths = balls.radii * np.sqrt(beyond[np.arange(len(first)), first])
    return np.where(is_flat.any(axis=1)[:, None], np.column_stack([first + 1, widths]), [0, np.inf])


def _tercile(values: Floats) -> Floats:
    return np.partition(values, values.shape[1] // 3)[:, values.shape[1] // 3]


def _wide_regions(values: Ints, near: Ints, known: Ints) -> tuple[Ints, Bools]:
    """Each centre's value, or in a thin band of one value that of a wide region nearby, or 0.
    And whether it is the centre's own."""
    alike = values[near] == values[:, None]
    rows, ranks = np.nonzero(alike[:, : 1 + _CENTRES_PER_BALL])
    regions = components(np.column_stack([rows, near[rows, ranks]]), len(values))
    is_wide = (sums(regions, alike.mean(axis=1)) >= _INTERIOR * np.bincount(regions))[regions]
    nearest = near[np.arange(len(near)), is_wide[near].argmax(axis=1)]
    lent = values[nearest] * is_wide[nearest]
    # No crossing mimics a thinner piece, so one of those need only fill a ball or two.
    within = sums(regions, alike[:, : 2 * _CENTRES_PER_BALL].mean(axis=1))
    is_thinner = (within >= _INTERIOR * np.bincount(regions))[regions] & (values > 0)
    is_thinner &= values < np.maximum(lent, known[near].max(axis=1))
    return np.where(is_thinner, values, lent), (is_wide | is_thinner) & (values > 0)


def _rank(search: Search, order: Ints) -> int:
    """The number of directions in which the whole cloud extends, and at least 1."""
    sample = search.coordinates(order[: 2000 if search.is_euclidean else 200])
    variances = np.linalg.eigvalsh(sample.T @ sample)
    return max(int(np.sum(variances > 1e-9 * variances.sum())), 1)


def _fills_space(search: Search, centres: Ints, rank: int) -> bool:
    """Whether the least of the cloud's directions is no minor one in a typical ball."""
    if rank > MAX_DIM:
        return False
    balls = Ragged.from_parts(nearest_points(search, 16 * rank, centres)[1])
    shares = variance_shares(search, balls, rank)
    return bool(np.median(shares[:, -1]) * rank > _FLAT)


def _likeliest_dims(neighbors: Neighbors, rows: Ints) -> Ints:
    """Levina and Bickel's estimate (2004), whose inverse is averaged over each point's ball."""
    lengths, near = neighbors
    if lengths.shape[1] < 3:
        return np.ones(len(rows), dtype=np.int64)
    lengths = np.sort(lengths)[:, 1:]
    inverses = np.log(lengths[:, -1:] / np.maximum(lengths[:, :-1], 1e-300)).mean(axis=1)
    return np.maximum(np.round(1 / np.maximum(inverses[near[rows]].mean(axis=1), 1 / MAX_DIM)), 1)


def _are_crossing(search: Search, centres: Ints, dim: int) -> bool:
    """Whether most of these balls hold two pieces of this dimension, as most do in a high one."""
    count = tangent_count(dim)
    if count > len(search) / 2:
        return False
    misfits = fit_tangents(find_balls(search, centres, count), dim, count).two
    # A unit ball has the variance 1 / (dim + 2) along an axis. Two pieces that are fitted to a
    # solid one leave about a fifth of that.
    return bool(np.median(misfits) * (dim + 2) < _FLAT / 4)


def tangent_count(dim: int) -> int:
    return 20 * (dim + 2)
