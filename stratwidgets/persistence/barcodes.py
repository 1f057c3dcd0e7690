"""Barcodes of many small point sets: which engine computes them, and within which limits."""

from itertools import count
from math import comb
from typing import NamedTuple

import numpy as np
from scipy.spatial.distance import pdist, squareform

from stratwidgets._types import Floats, Ints
from stratwidgets.persistence.edges import MAX_POINTS
from stratwidgets.persistence.sweep import Workspace, matrix_words, sweep_sets

# ripser lists every simplex of the top degree: this many take about half a gigabyte.
_MAX_SIMPLICES = 11_000_000
_MAX_COCYCLE_BYTES = 1 << 28


class Barcodes(NamedTuple):
    """Set i has the bars `bars[starts[i]:starts[i + 1]]`, each a birth and a death."""

    starts: Ints
    bars: Floats

    def of(self, i: int) -> Floats:
        return self.bars[self.starts[i] : self.starts[i + 1]]


def max_set_size(degree: int) -> int:
    """The most points of which `barcodes` takes a barcode in this degree."""
    if degree <= 1:
        return MAX_POINTS
    return next(n for n in count(1) if comb(n + 1, min(degree + 1, (n + 1) // 2)) > _MAX_SIMPLICES)


def barcodes(
    data: Floats, starts: Ints, members: Ints, degree: int, *, precomputed: bool = False
) -> Barcodes:
    """The reduced Vietoris-Rips barcode over Z/2 of each set of rows, in one degree.

    Set i is `members[starts[i]:starts[i + 1]]`. `data` holds checked points, or with
    `precomputed` their square matrix of distances. Bars of length zero are left out.
    """
    sizes = np.diff(starts)
    largest = int(sizes.max(initial=0))
    if largest > max_set_size(degree):
        raise ValueError(
            f"A set of {largest:,} points is past the limit of {max_set_size(degree):,} "
            f"for a barcode in degree {degree}."
        )
    counts = np.zeros(len(sizes), dtype=np.int64)
    parts: list[Floats] = [np.empty((0, 2))]
    max_classes = _MAX_COCYCLE_BYTES // (8 * matrix_words(max(largest, 1)))
    n_classes = min(16 + largest // 4, max_classes)
    done = 0
    while done < len(sizes):
        if degree <= 1:
            bars = np.empty((len(members) + 8 * n_classes, 2))
            work = Workspace.allocate(largest, n_classes * degree)
            swept = sweep_sets(
                data, precomputed, starts[done:], members, degree, work, bars, counts[done:]
            )
            parts.append(bars[: counts[done : done + swept].sum()])
            done += swept
            if swept:
                continue
            if n_classes < max_classes:
                n_classes = min(4 * n_classes, max_classes)
                continue
        # High degrees, and noise with more live classes than fit in memory.
        rows = members[starts[done] : starts[done + 1]]
        distances = data[np.ix_(rows, rows)] if precomputed else squareform(pdist(data[rows]))
        parts.append(_ripser_bars(distances, degree))
        counts[done] = len(parts[-1])
        done += 1
    return Barcodes(np.concatenate([[0], np.cumsum(counts)]), np.concatenate(parts))


def barcode(data: Floats, degree: int, *, precomputed: bool = False) -> Floats:
    """The bars of one set of points, longest first."""
    starts, members = np.array([0, len(data)]), np.arange(len(data))
    bars = barcodes(data, starts, members, degree, precomputed=precomputed).bars
    return bars[np.argsort(bars[:, 0] - bars[:, 1], kind="stable")]


def _ripser_bars(distances: Floats, degree: int) -> Floats:
    from ripser import ripser

    # The smallest Rips complex with a class in degree k has 2k + 2 points.
    if len(distances) < 2 * degree + 2 or not distances.any():
        return np.empty((0, 2))
    # Only the order of the distances matters, and ripser's float32 holds their ranks exactly.
    values, ranks = np.unique(squareform(distances, checks=False), return_inverse=True)
    diagram = ripser(squareform(ranks + 1.0), distance_matrix=True, maxdim=degree)["dgms"][degree]
    return np.asarray(values[diagram.astype(np.int64) - 1])
