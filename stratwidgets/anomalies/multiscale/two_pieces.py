"""The score from three dimensions up, where a Rips complex needs balls too large to tell where."""

from functools import partial

import numpy as np

from stratwidgets._types import Floats
from stratwidgets.anomalies.multiscale.annuli import Annuli
from stratwidgets.geometry.balls import Balls, map_balls
from stratwidgets.geometry.groups import sums
from stratwidgets.geometry.tangents import fit_tangents

_BALLS_PER_POINT = 12
_NEAR = 0.25  # A piece passes near a point within this share of the radius.
_FLOOR = 1e-4  # Misfits below a hundredth of the radius are all alike.
# The least radius, over the noise. One piece then misfits a crossing ten times as much as two.
_ABOVE_NOISE = 8
_STEP, _FEWEST_BALLS = 4, 8  # Each sample is a quarter of the last, while it fills so many balls.


def two_piece_scores(
    annuli: Annuli, count: int, noise: float, threshold: float
) -> tuple[Floats, Floats]:
    """Each point's gain over `threshold`, and its least ball's radius.

    Ever thinner samples give ever larger balls. Once those are well above the noise, still larger
    ones count only beside what has been flagged.
    """
    search, rows = annuli.search, np.arange(len(annuli.search))
    gains, radii = two_piece_gains(annuli, count)
    reach, size = radii, len(rows)
    while (size := size // _STEP) >= _FEWEST_BALLS * count:
        is_clear, flagged = np.median(reach) > _ABOVE_NOISE * noise, rows[gains > threshold]
        if is_clear and not len(flagged):
            break
        sample = np.flatnonzero(annuli.keys * len(rows) < size)
        nearest = search.nearest_among(rows, sample)[1]
        larger, reach = (x[nearest] for x in two_piece_gains(annuli.subset(sample), count))
        if is_clear:
            larger *= search.nearest_among(rows, flagged)[0] < _NEAR * reach
        gains = np.maximum(gains, larger)
    return gains / threshold, radii


def two_piece_gains(annuli: Annuli, count: int) -> tuple[Floats, Floats]:
    """Means over the balls that hold each point: the gain from a second piece, and the radius.

    The gain is the logarithm of the ratio of two misfits, weighted by how near both pieces pass.
    """
    size, count = len(annuli.search), min(count, len(annuli.search))
    cover = annuli.cover(
        np.arange(size), count, per_ball=_BALLS_PER_POINT, overlap=_BALLS_PER_POINT
    )
    work = partial(_members, annuli.dim, count)
    found = map_balls(
        work,
        annuli.search,
        cover.centres,
        count,
        marks=np.arange(size),
        effort=4,
        n_jobs=annuli.n_jobs,
    ).reshape(-1, 3)
    rows = found[:, 0].astype(np.int64)
    score, radii = (
        sums(rows, v, size) / np.maximum(np.bincount(rows, minlength=size), 1) for v in found.T[1:]
    )
    return score, radii


def _members(dim: int, count: int, balls: Balls) -> Floats:
    one, two, apart, is_crease = fit_tangents(balls, dim, count)
    gain = (np.log((one + _FLOOR) / (two + _FLOOR)) * ~is_crease)[:, None]
    score = gain / (1 + (apart / _NEAR) ** 2)
    columns = np.broadcast_arrays(balls.marks[:, :count], score, balls.radii[:, None])
    return np.stack(columns, axis=-1)
