"""Barcodes of many small point sets: which engine computes them, and within which limits."""

import threading
from contextlib import nullcontext
from functools import cache
from itertools import count
from math import comb
from typing import NamedTuple

import numpy as np

from stratwidgets._numba.norms import Power
from stratwidgets._types import Floats, Ints
from stratwidgets.options import option
from stratwidgets.parallel import checkpoint
from stratwidgets.persistence.cocycles1 import matrix_words
from stratwidgets.persistence.cocycles2 import RELATIVE_SIZE, Classes
from stratwidgets.persistence.degree0 import spanning_lengths
from stratwidgets.persistence.degree1 import Workspace, degree1_bars
from stratwidgets.persistence.degree2 import degree2_bars
from stratwidgets.persistence.edges import MAX_POINTS, SPARE, Wanted, distance_matrix, empty_columns
from stratwidgets.persistence.links import Link
from stratwidgets.ragged import Ragged

_MAX_COCYCLE_BYTES = 1 << 28
_MAX_POINTS_IN_DEGREE_2 = 700
_LOOPS_PER_CLASS = 4
# ripser lists every simplex of the top degree: this many take about half a gigabyte.
_MAX_SIMPLICES = 11_000_000
_ONE_LARGE_RUN = threading.Lock()  # Or that would be half a gigabyte for each core.


class _Sets(NamedTuple):
    """What each kernel takes first."""

    data: Floats
    precomputed: bool
    power: Power
    wanted: Wanted
    starts: Ints
    members: Ints

    @property
    def n_columns(self) -> int:
        return 1 if self.precomputed else int(self.data.shape[1])


@cache
def max_set_size(degree: int) -> int:
    """The most points of which `barcodes` takes a barcode in this degree."""
    if degree <= 2:
        return MAX_POINTS if degree <= 1 else _MAX_POINTS_IN_DEGREE_2
    return next(n for n in count(1) if _simplices(n + 1, degree) > _MAX_SIMPLICES)


def barcodes(
    data: Floats,
    rows: Ragged,
    degree: int,
    *,
    precomputed: bool = False,
    power: Power = None,
    exponent: int = 1,
    longer_than: float = 0.0,
) -> Ragged:
    """The reduced Vietoris-Rips barcode over Z/2 of each set of rows, in one degree.

    `data` holds checked points, whose distances are the norm of this `power` raised to `exponent`.
    With `precomputed` it is their square matrix of distances. A bar is a birth and a death. Only
    those `longer_than` this length are found, and the higher it is the sooner a pass can end.
    """
    largest = int(rows.sizes.max(initial=0))
    if largest > max_set_size(degree):
        raise ValueError(
            f"A set of {largest:,} points is past the limit of {max_set_size(degree):,} "
            f"for a barcode in degree {degree}."
        )
    wanted = Wanted(float(longer_than), exponent * (2 / power if power and power < np.inf else 1.0))
    sets = _Sets(np.ascontiguousarray(data, dtype=np.float64), precomputed, power, wanted, *rows)
    sets = _sharing_distances(sets)
    starts, bars = _components(sets, largest) if degree == 0 else _holes(sets, degree, largest)
    bars **= wanted.exponent
    kept = np.flatnonzero(bars[:, 1] - bars[:, 0] > longer_than)
    return Ragged(np.searchsorted(kept, starts), bars[kept])


def _holes(sets: _Sets, degree: int, largest: int) -> Ragged:
    starts = sets.starts
    counts = np.zeros(len(starts), dtype=np.int64)
    parts: list[Floats] = [np.empty((0, 2))]
    max_room = _max_room(largest, degree)
    room = min(16 + largest // 2, max_room)
    done = 0
    while done + 1 < len(starts):
        checkpoint()
        rest = sets._replace(starts=starts[done:])
        n_sets, bars = _run_kernel(rest, degree, largest, room, counts[done + 1 :])
        if not n_sets:
            if room < max_room:
                room = min(4 * room, max_room)
                continue
            # High degrees, and noise with more live classes than fit in memory.
            n_sets, bars = 1, _ripser_bars(sets, done, degree)
            counts[done + 1] = len(bars)
        parts.append(bars)
        done += n_sets
    return Ragged(np.cumsum(counts), np.concatenate(parts))


def barcode(data: Floats, degree: int, *, precomputed: bool = False) -> Floats:
    """The bars of one set of points, longest first.

    >>> barcode(np.array([[0, 0], [1, 0], [1, 1], [0, 1]]), degree=1).round(2)
    array([[1.  , 1.41]])
    """
    rows = Ragged.from_parts([np.arange(len(data))])
    bars = barcodes(data, rows, degree, precomputed=precomputed).values
    return bars[np.argsort(bars[:, 0] - bars[:, 1], kind="stable")]


def _sharing_distances(sets: _Sets) -> _Sets:
    """The same sets on one matrix of distances, if they overlap enough for that to save work."""
    # Costs are in coordinates: looking a distance up takes about 50, and storing it 100.
    each = sets.n_columns * _term_cost(sets.power)
    saved = (np.diff(sets.starts) ** 2).sum() * (each - 50) - 1000 * len(sets.members)
    if saved <= 0:
        return sets
    rows, members = np.unique(sets.members, return_inverse=True)
    if len(rows) > MAX_POINTS or len(rows) ** 2 * (each + 100) > saved:
        return sets
    matrix = distance_matrix(sets.data, rows, sets.power)
    return _Sets(matrix, True, None, sets.wanted, sets.starts, members)


def _term_cost(power: Power) -> float:
    """The time of one coordinate under this norm, over that under the Euclidean one."""
    if power is None:
        return 1
    return 2 if power in (1, np.inf) else 2 * power if power % 1 == 0 else 20


def _components(sets: _Sets, largest: int) -> Ragged:
    columns, gaps = empty_columns(sets.n_columns, largest), np.empty(largest + SPARE)
    deaths = np.zeros(len(sets.members))
    spanning_lengths(*sets._replace(members=sets.members.copy()), columns, gaps, deaths)
    kept = np.flatnonzero(deaths > 0)
    bars = np.zeros((len(kept), 2))
    bars[:, 1] = deaths[kept]
    return Ragged(np.searchsorted(kept, sets.starts), bars)


def _max_room(n_points: int, degree: int) -> int:
    """For how many live loops there is memory, beside the classes of degree 2 that go with them."""
    if degree > 2:
        return 0
    matrices = 1 if degree == 1 else 1 + RELATIVE_SIZE // _LOOPS_PER_CLASS
    return _MAX_COCYCLE_BYTES // (8 * matrices * matrix_words(max(n_points, 1)))


def _run_kernel(
    sets: _Sets, degree: int, largest: int, room: int, counts: Ints
) -> tuple[int, Floats]:
    """Run a kernel until its room runs out. Return how many sets it did, and their bars."""
    if not room:
        return 0, np.empty((0, 2))
    bars = np.empty((len(sets.members) + 32 * room, 2))
    work = Workspace.allocate(largest, sets.n_columns, room, degree)
    if degree == 1:
        n_sets = degree1_bars(*sets, work, bars, counts)
    else:
        classes = Classes.allocate(max(largest, 1), 1 + room // _LOOPS_PER_CLASS)
        n_sets = degree2_bars(*sets, work, Link.allocate(largest), classes, bars, counts)
    return n_sets, bars[: counts[:n_sets].sum()]


def _simplices(n_points: int, degree: int) -> int:
    """The most simplices of one dimension that ripser holds."""
    return comb(n_points, min(degree + 1, n_points // 2))


def _ripser_bars(sets: _Sets, i: int, degree: int) -> Floats:
    from ripser import ripser
    from scipy.spatial.distance import squareform

    rows = sets.members[sets.starts[i] : sets.starts[i + 1]]
    # The smallest Rips complex with a class in degree k has 2k + 2 points.
    if len(rows) < 2 * degree + 2:
        return np.empty((0, 2))
    if _simplices(len(rows), degree) > _MAX_SIMPLICES:
        raise ValueError(
            f"An annulus of {len(rows):,} points has more holes at once than fit in memory, as "
            f"noise in many dimensions does. Lower {option('outer_radius')}, or set "
            "max_annulus_size=400 in Python."
        )
    if sets.precomputed:
        distances = squareform(sets.data[np.ix_(rows, rows)], checks=False)
    else:
        distances = squareform(distance_matrix(sets.data, rows, sets.power), checks=False)
    # Only the order of the distances matters, and ripser's float32 holds their ranks exactly.
    values, ranks = np.unique(distances, return_inverse=True)
    is_large = _simplices(len(rows), degree) > _MAX_SIMPLICES / 10
    with _ONE_LARGE_RUN if is_large else nullcontext():
        checkpoint()
        diagrams = ripser(squareform(ranks + 1.0), distance_matrix=True, maxdim=degree)["dgms"]
    return np.asarray(values[diagrams[degree].astype(np.int64) - 1])
