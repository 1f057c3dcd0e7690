"""How many neighbours a point needs before its label stops depending on chance.

A true rim or crossing stays one as the annulus grows. A label that is due to a gap in the sample,
or to noise, becomes "manifold". The survey follows the share of such *unsettled* labels.
"""

from functools import partial
from typing import NamedTuple

import numpy as np

from stratwidgets._types import Floats, Ints
from stratwidgets.anomalies.bars import is_long, longest, set_barcodes, thin_sets
from stratwidgets.anomalies.selection.reference import instead
from stratwidgets.geometry.balls import Balls, map_balls
from stratwidgets.geometry.sampling import random_keys
from stratwidgets.neighbors import Neighborhoods, Search
from stratwidgets.options import option

_NOISY = 1.45  # Where a cloud needs over this many times its `chance_count`, noise is the cause.
_MOST_MEMBERS, _MOST_IN_DEGREE_2 = 170, 50  # Of a ball, and of an annulus.
_COUNTS = np.round(5 * 2 ** np.arange(0, 11.5, 0.5)).astype(int).tolist()
_SETTLED, _TOLERABLE = 0.05, 0.2  # Shares of unsettled labels.
_LEAST_MANIFOLD_SHARE = 0.25


class Survey(NamedTuple):
    """Numbers of points in a ball."""

    enough: int  # Most labels have settled.
    ample: int  # Nearly all have.
    failure: str | None  # Why no number works, in which case these are the least bad.


class Tuning(NamedTuple):
    """What suits the annuli of one dimension."""

    survey_ratio: float  # r / s in the survey,
    thinnest_ratio: float  # and the largest that is chosen.
    chance_count: int  # What is `enough` for a random sample of a flat piece, without noise.
    noise_margin: float  # How many points to add for each one that noise demands.
    most_neighbors: int  # The fullest ball that can be afforded around every point.


def tuning(dim: int) -> Tuning:
    curves, surfaces = Tuning(0.68, 0.68, 20, 1.0, 3000), Tuning(0.68, 0.79, 55, 2.4, 1800)
    return {1: curves, 2: surfaces}.get(dim, Tuning(0.8, 0.9, 85, 0.5, 900))


def survey(search: Search, shuffled: Ints, dim: int, n_jobs: int | None) -> Survey:
    """Grow the annuli of the first of the `shuffled_rows` until their labels settle."""
    counts = [count for count in _COUNTS if count <= len(search) / 2]
    unsettled: list[float] = []
    manifold_shares: list[float] = []
    failed, keys = None, random_keys(shuffled)
    for count in counts:
        centres = shuffled[: int(np.clip(2e5 / count, 150, 1500)) if dim <= 2 else 300]
        kept = keys * count < _MOST_MEMBERS * (1 if dim == 2 else 2)
        n_bars = map_balls(partial(_count_bars, dim), search, centres, count, kept, n_jobs=n_jobs)
        manifold = n_bars == 1
        manifold_shares.append(float(manifold.mean()))
        if failed is not None:
            telling = manifold.mean() >= _LEAST_MANIFOLD_SHARE
            unsettled.append(float(failed[: len(centres)][manifold].mean()) if telling else 1.0)
            if unsettled[-1] <= _SETTLED:
                break
        # Noise and gaps erase a sphere. Only the two ends of a curve's annulus fall to more pieces.
        failed = ~manifold if dim == 1 else n_bars == 0
    if min(unsettled, default=1.0) > _TOLERABLE:
        best = counts[int(np.argmax(manifold_shares))] if counts else len(search)
        failure = (
            f"with {option('dim', dim)}, at most {max(manifold_shares, default=0):.0%} of the "
            "points look like a manifold at any radius, and their labels never settle. They may be "
            f"too few for their shape, or too noisy, or of another dimension. Try {instead()}."
        )
        return Survey(best, best, failure)
    falling = np.minimum.accumulate(np.maximum(unsettled, 0.002))[: np.argmin(unsettled) + 1]
    enough = float(np.interp(-np.log(_SETTLED), -np.log(falling), counts[: len(falling)]))
    # An even sample settles early and at once. The gaps of a random one have a long tail.
    by_chance = tuning(dim).chance_count
    margin = 1.44 * by_chance * min(enough / by_chance, 1) ** 2
    # Noise has a tail too. And a crossing shows only in a fuller ball than a plain sphere does.
    margin += tuning(dim).noise_margin * max(enough - _NOISY * by_chance, 0)
    wanted = max(enough + margin, 0.85 * by_chance)
    # But a ball must remain a small part of the cloud.
    ample = max(min(wanted, len(search) / 15), 1.35 * enough)
    if ample <= tuning(dim).most_neighbors:
        return Survey(round(enough), round(ample), None)
    failure = (
        f"the noise is so much wider than the points' spacing that a ball needs {ample:,.0f} "
        f"of them. Take a random subsample, or use {instead()}, which does so itself."
    )
    return Survey(round(enough), round(ample), failure)


def _count_bars(dim: int, balls: Balls) -> Floats:
    ratio = tuning(dim).survey_ratio
    annuli = balls.sets(ratio)
    if dim > 2:
        around = Neighborhoods(balls.rows[:, 0], annuli)
        annuli = thin_sets(balls.search, around, _MOST_IN_DEGREE_2)[0]
    bars = set_barcodes(balls.search, annuli, dim - 1, (1 - ratio) * balls.radii.min())
    lengths = longest(bars, 2)
    return is_long(lengths / balls.radii[:, None], 1 - ratio).sum(axis=1)
