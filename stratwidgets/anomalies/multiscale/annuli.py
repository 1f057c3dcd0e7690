"""What the annulus of one ball shows, within its centre's own piece."""

from functools import partial
from typing import NamedTuple

import numpy as np
from scipy.ndimage import maximum_filter1d

from stratwidgets._types import Floats, Ints
from stratwidgets.anomalies.bars import longest, set_barcodes, thin_sets
from stratwidgets.anomalies.parameters import RADIUS_RATIO
from stratwidgets.anomalies.selection.calibration import Calibration
from stratwidgets.geometry.balls import GAP, Balls, map_balls
from stratwidgets.geometry.cover import Cover, make_cover
from stratwidgets.geometry.sampling import random_keys
from stratwidgets.neighbors import Neighborhoods, Search
from stratwidgets.ragged import Ragged

#: The one kind of evidence that speaks for a manifold. All others speak for an intersection.
SPHERE = "first bar"
_CONNECTED_COUNT = 10  # A random sample falls apart at a gap whose ball holds fewer points.
_CENTRES_PER_BALL = 20
_STRAY_SHARE = 1 / 80  # Of a ball. A branch beside two that are thrice as dense has 4 times that.
_MOST_MEMBERS = 180  # A fuller ball is thinned at random: more points add little but cost.
_MOST_IN_DEGREE_2 = 50  # There the cost is so steep that it pays to pick fewer, evenly spread.


class Bars(NamedTuple):
    """For each centre or point. Lengths are shares of the radius."""

    first: Floats  # The longest bar in degree dim - 1,
    second: Floats  # and the next.
    split: Floats  # By how much the annulus's widest gap exceeds its next, and the ball's.
    radius: Floats
    others: Floats  # The share of the ball's points that lie on other pieces.

    def evidence(self, flat: Calibration) -> dict[str, Floats]:
        """Each kind is 1 where it just suffices."""
        sphere = 2 * self.first / flat.sphere
        kinds = {SPHERE: sphere}
        if flat.second:
            kinds["second bar"] = self.second / flat.second
        if flat.split:
            # The annulus of a mere strip falls apart too, but holds no trace of a sphere.
            kinds["split annulus"] = np.minimum(self.split / flat.split, 4 * sphere)
        return kinds

    def score(self, flat: Calibration) -> Floats:
        return np.max([values for name, values in self.evidence(flat).items() if name != SPHERE], 0)


class Annuli(NamedTuple):
    """A cloud of one dimension, ready to be measured."""

    search: Search
    keys: Floats  # Its `random_keys`.
    dim: int
    n_jobs: int | None = None

    def subset(self, rows: Ints) -> "Annuli":
        keys = random_keys(np.argsort(self.keys[rows]))
        return self._replace(search=self.search.subset(rows), keys=keys)

    def cover(
        self, rows: Ints, count: float, per_ball: int = _CENTRES_PER_BALL, overlap: int = 6
    ) -> Cover:
        shuffled = rows[np.argsort(self.keys[rows])]
        return make_cover(self.search, shuffled, max(count / per_ball, 1), overlap, self.n_jobs)

    def measure(self, rows: Ints, count: int) -> tuple[Cover, Floats]:
        """A cover of these rows, and the `Bars` of its centres' balls as columns."""
        cover = self.cover(rows, count)
        return cover, self.bars(cover.centres, count)

    def bars(self, centres: Ints, count: int) -> Floats:
        most, effort = _MOST_MEMBERS * (1 if self.dim == 2 else 2), max(self.dim - 1, 1) ** 3
        work, kept = partial(_bars, self.dim, min(count, most)), self.keys * count < most
        return map_balls(work, self.search, centres, count, kept, effort=effort, n_jobs=self.n_jobs)


def inner_share(dim: int) -> float:
    """r / s, such that the annulus of a surface or a solid holds half of its ball."""
    return float(0.5 ** (1 / max(dim, 2)))


def _bars(dim: int, count: int, balls: Balls) -> Floats:
    own = balls.own_pieces(max(GAP, (_CONNECTED_COUNT / count) ** (1 / dim)))
    widest = _gaps(own, 0.0, count)[:, 0]
    # Pieces that only pass each other are about as far apart in the ball as in its annulus. So no
    # second bar counts below the ball's widest gap times two, or else its diagonal.
    if dim == 1:
        first, second = _gaps(own, inner_share(dim), count).T
        second, split = np.maximum(second - 2 * widest, 0), np.zeros_like(first)
    else:
        annuli = own.sets(inner_share(dim))
        if dim == 3:
            around = Neighborhoods(balls.rows[:, 0], annuli)
            annuli = thin_sets(balls.search, around, _MOST_IN_DEGREE_2)[0]
        barcodes = set_barcodes(balls.search, annuli, dim - 1)
        # A crossing shares its ball between two pieces, and so has wider gaps than a plain sphere.
        # Between scan lines those are wider still than the first bar's birth shows.
        first = _longest_beyond(barcodes, 2 * widest * (dim == 2))[:, 0]
        second = _longest_beyond(barcodes, widest * np.sqrt(2))[:, 1]
        split = _split(balls, own, widest, count)
    others = 1 - own.present.sum(axis=1) / balls.present.sum(axis=1)
    return np.column_stack([*np.divide([first, second, split], balls.radii), balls.radii, others])


def _split(balls: Balls, own: Balls, widest: Floats, count: int) -> Floats:
    """`Bars.split`, in the paper's annulus: its hole is the smaller, and so tells where."""
    if len(torn := np.flatnonzero((own.present != balls.present).any(axis=1))):
        widest = widest.copy()
        widest[torn] = _gaps(balls.take(torn), 0.0, count)[:, 0]
    gap, following = _gaps(balls, RADIUS_RATIO, count).T
    return np.asarray(np.maximum(gap - np.maximum(following, widest), 0))


def _longest_beyond(barcodes: Ragged, least: Floats) -> Floats:
    """Each barcode's two longest bars, if none is born before its `least`."""
    births, deaths = barcodes.values.T
    births = np.clip(np.repeat(least, barcodes.sizes), births, deaths)
    return longest(Ragged(barcodes.starts, np.column_stack([births, deaths])), 2)


def _gaps(balls: Balls, inner: float, count: int) -> Floats:
    """The two widest gaps of each annulus that have more than stray points on either side.

    The edges come in the order of Prim's algorithm, in which each cluster is one run. So an edge
    parts two clusters of m points if it is the longest for m - 1 places both ways.
    """
    tree = set_barcodes(balls.search, balls.sets(inner), 0)
    reach = int(count * _STRAY_SHARE)
    edges = np.full((tree.n_parts, tree.sizes.max() + 2), np.inf)
    edges[np.arange(edges.shape[1]) < tree.sizes[:, None]] = tree.values[:, 1]
    longest_near = maximum_filter1d(edges, 2 * reach + 1, mode="constant", cval=np.inf)
    return np.sort(np.where((edges == longest_near) & np.isfinite(edges), edges, 0))[:, :-3:-1]
