"""Which sizes of ball to judge each point in: the least that resolve it, and then larger ones."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from stratwidgets._types import Bools, Floats, Ints
from stratwidgets.anomalies.multiscale.annuli import Annuli, Bars
from stratwidgets.anomalies.selection.calibration import Calibration
from stratwidgets.geometry.cover import fill_dips
from stratwidgets.geometry.groups import components, sums
from stratwidgets.geometry.neighbor_graph import nearest_points, neighbor_radii
from stratwidgets.geometry.spectra import variance_shares
from stratwidgets.neighbors import in_blocks
from stratwidgets.ragged import Ragged

#: A point's bars are the mean over three sizes of ball: these shares of `n_neighbors`.
BALL_SHARES = 0.6 * np.sqrt(2) ** np.array([-1, 0, 1])
_STEP = np.sqrt(2)
_SURROUNDINGS, _ONE_BALL = 60, 20  # Numbers of centres.
_ABOVE_NOISE = 3.3  # The least ball's spread along an axis, over that of the noise.
_PASSING = 0.1  # Another piece passes through a ball if it has this share of the points.
# Singular sets are thin. They hold at most a third of the points, and a ball that looks for them
# has at most a quarter of the cloud's radius, and an eighth of its points along each axis.
_MOST_FLAGGED, _WIDEST, _ACROSS = 1 / 3, 1 / 4, 8
# Past this share of the cloud's radius, a ball can hold a whole ring of a sparse tube.
_LOCAL = 0.6


class Resolved(NamedTuple):
    """One entry a point."""

    bars: Bars
    counts: Floats  # The points in the middle one of its balls.
    sphere: Floats  # The length of the first bar around it.


def ladder(first: float, last: float) -> Iterator[int]:
    while first <= last + 0.5:
        yield round(first)
        first *= _STEP


def given_scale(annuli: Annuli, n_neighbors: int) -> Resolved:
    rows, counts = np.arange(len(annuli.search)), np.maximum(np.round(BALL_SHARES * n_neighbors), 2)
    measured = (annuli.measure(rows, int(count)) for count in counts)
    bars = Bars(*np.mean([cover.spread(bars) for cover, bars in measured], axis=0).T)
    return Resolved(bars, np.full(len(rows), counts[1]), bars.first)


def least_scale(annuli: Annuli, noise: Floats, flat: Calibration, total: int) -> Resolved:
    """Each point's bars, from the first size of ball at which its surroundings show a sphere as
    clearly as a random sample of a flat piece does. Failing that, from the size that comes closest.
    """
    size, window = len(annuli.search), len(BALL_SHARES)
    # The largest ball then holds a quarter of the cloud's `total`, and at most half of the piece.
    latest = max(min(total / 8, size / 4), 3)
    in_noise, done, best_worth = noise > 0, np.zeros(size, dtype=bool), np.full(size, -1.0)
    totals, taken, best = (
        np.zeros((size, len(Bars._fields) + 1)),
        np.zeros(size),
        np.full(size, -1.0),
    )
    for count in ladder(min(_first_count(annuli, flat), latest), 2 * latest + 1):
        in_noise &= count * _STEP <= latest
        if in_noise.any():
            cover = annuli.cover(np.flatnonzero(in_noise), count, per_ball=4)
            radii = cover.spread(neighbor_radii(annuli.search, cover.centres, [count])[0])
            in_noise &= radii < _ABOVE_NOISE * noise
        searching = ~done & ~in_noise & (count <= latest + 0.5)
        if not len(rows := np.flatnonzero(searching | ((taken > 0) & (taken < window)))):
            continue
        cover, bars = annuli.measure(rows, count)
        near = nearest_points(
            annuli.search.subset(cover.centres), _SURROUNDINGS, None, annuli.n_jobs
        )[1]
        # Beside a rim or a crossing, over half of the centres cannot show a plain sphere.
        spheres = np.maximum(bars[near[:, : _ONE_BALL // 2], 0].mean(axis=1), best[cover.centres])
        around = np.quantile(spheres[near], 0.75, axis=1)
        spread = cover.spread(np.column_stack([bars, np.full(len(bars), np.log(count)), around]))
        # A ball is worth less the more of the cloud it holds.
        worth = spread[:, -1] * (1 - count / (latest + 1))
        better = searching & (worth > best_worth)
        totals[better], taken[better] = 0, 0
        best[better], best_worth[better] = spread[better, -1], worth[better]
        done |= searching & (spread[:, -1] >= flat.sphere)
        rows = rows[taken[rows] < window]
        totals[rows] += spread[rows, :-1]
        taken[rows] += 1
    *means, log_counts = totals.T / taken
    return Resolved(Bars(*means), np.exp(log_counts), best)


def only_local(found: Resolved, extent: float) -> Resolved:
    """Without the second bars of balls so wide that they can reach round the cloud itself."""
    is_local = found.bars.radius < _LOCAL * extent
    return found._replace(bars=found.bars._replace(second=found.bars.second * is_local))


def _first_count(annuli: Annuli, flat: Calibration) -> float:
    """An even sample shows its spheres in smaller balls than a random one. A few centres tell."""
    centres = np.flatnonzero(annuli.keys * len(annuli.keys) < 5 * _ONE_BALL)
    for count in ladder(flat.count / _STEP**3, flat.count / _STEP if annuli.dim > 1 else 0):
        if np.median(annuli.bars(centres, count)[:, 0]) > flat.sphere:
            return count
    return flat.count / (_STEP if annuli.dim > 1 else 1)


def larger_scales(annuli: Annuli, found: Resolved, flat: Calibration, extent: float) -> Floats:
    """The scores that ever larger balls give, beside what the next smaller ones have flagged.

    So a denser sample has as wide a band as a sparser one, while a narrow neck that small balls
    have cleared is never taken for a pinch.
    """
    size, flagged = len(annuli.search), found.bars.score(flat) > 1
    larger, last = np.zeros(size), np.zeros(size, dtype=bool)
    # Curves that touch part so slowly that small balls see only one strand, or two that pass.
    passing = (found.bars.others > _PASSING) & (annuli.dim == 1)
    # At a crossing, a ball holds two pieces' share of the points.
    for count in ladder(found.counts.min() * _STEP, 2 * size / _ACROSS**annuli.dim):
        seeds = last | (flagged & (np.round(np.log(count / found.counts) / np.log(_STEP)) == 1))
        seeds |= passing & (found.counts < count)
        if not seeds.any():
            continue
        rows = beside(annuli, seeds, 2 * count)
        cover, measured = annuli.measure(rows, count)
        bars, scores = Bars(*measured.T), np.zeros(size)
        # Capped at 2, the mean exceeds 1 where most centres do.
        scores[rows] = cover.spread(
            np.minimum(bars.score(flat), 2) * (bars.radius < _WIDEST * extent)
        )[rows]
        last = scores > 1
        if np.mean(flagged | last | (larger > 1)) > _MOST_FLAGGED:
            break
        larger = np.maximum(larger, scores)
    return larger


def closed(annuli: Annuli, scores: Floats, has_sphere: Bools, count: float) -> Floats:
    """The scores in narrow dips once those are filled, and at a rim once they are carried to it.

    Sheets that touch, or cross at a small angle, look like one sheet at the very place, and show
    as two only around it. Where a crossing runs into a rim, its annulus has no loops at all.
    """
    cover = annuli.cover(np.arange(len(scores)), count)
    centres, values = annuli.search.subset(cover.centres), np.minimum(scores[cover.centres], 2)
    near = nearest_points(centres, _ONE_BALL)[1]
    # Two sheets that look like one are as dense as the band around them. One sheet is half so.
    volumes = neighbor_radii(annuli.search, cover.centres, [round(count)])[0] ** annuli.dim
    weights = (values > 1)[near] + 1e-9
    in_band = np.average(volumes[near], axis=1, weights=weights)
    filled = np.where(volumes < np.sqrt(2) * in_band, fill_dips(centres, values, _ONE_BALL), values)
    filled = np.maximum(
        filled, _enclosed(filled, volumes, near, has_sphere[cover.centres], annuli.dim)
    )
    # A rim halves a ball's density, and a rim with no crossing halves it again.
    is_dense = volumes < 2 * np.sqrt(2) * in_band
    # A crossing or a pinch bends small balls there as much as in the band. A plain rim does not.
    bends = np.zeros(len(values))
    if (at_band := (values > 1)[near].any(axis=1)).any():
        bends[at_band] = _bends(annuli, cover.centres[at_band], round(count / 2))
    is_bent = bends > np.average(bends[near], axis=1, weights=weights) / 2
    carried = np.where(is_dense & is_bent, values[near].max(axis=1), values)
    raised = np.where(has_sphere[cover.centres], filled, carried)
    is_raised = (raised > 1) & (values <= 1)
    values = np.where(is_raised, raised, values)
    # A dip can also lie between the centres, if most of those around it are flagged.
    is_within = cover.spread(1.0 * (values > 1)) > 3 / 4
    return np.asarray(cover.spread(values) * (is_within | (cover.spread(1.0 * is_raised) > 0)))


def _bends(annuli: Annuli, centres: Ints, count: int) -> Floats:
    """Each ball's variance beyond `dim` axes, over that along the last of them."""
    balls = Ragged.from_parts(nearest_points(annuli.search, count, centres)[1])
    shares = variance_shares(annuli.search, balls, annuli.dim)
    return np.asarray((1 - shares.sum(axis=1)) / np.maximum(shares[:, -1], 1e-12))


def _enclosed(values: Floats, volumes: Floats, near: Ints, has_sphere: Bools, dim: int) -> Floats:
    """The mean of the flagged centres around each wider dip, if that is about as dense as they
    are, and denser than what lies beside them elsewhere. Otherwise 0."""
    flagged, near = values > 1, near[:, : _ONE_BALL // 3]
    rows, ranks = np.nonzero(~flagged[:, None] & ~flagged[near])
    dips = components(np.column_stack([rows, near[rows, ranks]]), len(values))
    rows, ranks = np.nonzero(~flagged[:, None] & flagged[near])
    if not len(rows):
        return np.zeros(len(values))
    sizes, edge = np.bincount(dips), near[rows, ranks]
    totals = np.maximum(np.bincount(dips[rows], minlength=len(sizes)), 1)
    around, scores = (sums(dips[rows], x[edge], len(sizes)) / totals for x in (volumes, values))
    most = np.minimum(around * 2**0.25, np.median(volumes[rows]))
    is_local = (sizes < len(values) / _ACROSS**dim) & (sums(dips, ~has_sphere) == 0)
    is_filled = (is_local | (sizes < flagged.sum() / 2)) & (sums(dips, volumes) / sizes < most)
    return np.asarray((scores * is_filled)[dips])


def beside(annuli: Annuli, seeds: Bools, count: int) -> Ints:
    """The seeds, and the rows among the `count` nearest to a sample of them."""
    reached, count = seeds.copy(), min(count, len(seeds))
    sample = np.flatnonzero(seeds & (annuli.keys * count < 2 * _ONE_BALL))
    for block in in_blocks(sample[annuli.search.visiting_order(sample)], count):
        reached[annuli.search.nearest(block, count)[1]] = True
    return np.flatnonzero(reached)
