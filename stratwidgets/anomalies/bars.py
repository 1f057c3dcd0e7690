"""The barcode of every point's annulus, and which of its bars are long."""

from functools import partial
from typing import NamedTuple

import numpy as np

from stratwidgets._types import Bools, Floats, Ints
from stratwidgets.neighbors import (
    TOLERANCE,
    MetricSearch,
    Neighborhoods,
    Search,
    TooManyNeighborsError,
    map_annuli,
)
from stratwidgets.persistence import Barcodes, barcode, barcodes, max_set_size

_RIPSER_EFFORT = 1000.0


class AnnulusBars(NamedTuple):
    """Enough of all the barcodes to apply any threshold."""

    sizes: Ints  # (n,): the points in each annulus
    owners: Ints  # (bars,): each bar's row. A row's bars stand together.
    lengths: Floats  # (bars,): each bar's length, as a share of that row's outer radius

    def count_longer(self, share: float) -> Ints:
        """For each row, the paper's N_y, where the threshold is this share of the outer radius."""
        return np.bincount(self.owners[is_long(self.lengths, share)], minlength=len(self.sizes))


def annulus_bars(
    search: Search,
    inner: float | Floats,
    outer: float | Floats,
    degree: int,
    *,
    centres: Ints | None = None,
    n_jobs: int | None = None,
    progress: bool = False,
) -> AnnulusBars:
    """The bars in one degree of each annulus. `map_annuli` describes the other arguments."""
    sizes = np.zeros(len(search), dtype=np.int64)
    owners, lengths = [np.empty(0, dtype=np.int32)], [np.empty(0, dtype=np.float32)]
    chunks = map_annuli(
        partial(_bar_lengths, degree),
        search,
        inner,
        outer,
        centres=centres,
        max_size=max_set_size(degree),
        effort=1.0 if degree <= 1 else _RIPSER_EFFORT,
        n_jobs=n_jobs,
        progress=progress,
    )
    radii = np.broadcast_to(outer, len(search))
    try:
        for rows, (chunk_sizes, counts, chunk_lengths) in chunks:
            sizes[rows] = chunk_sizes
            owners.append(np.repeat(rows.astype(np.int32), counts))
            lengths.append(relative_lengths(chunk_lengths, radii[owners[-1]]))
    except TooManyNeighborsError as error:
        raise too_large(error.size, degree) from None
    return AnnulusBars(sizes, np.concatenate(owners), np.concatenate(lengths))


def set_barcodes(search: Search, sets: Neighborhoods, degree: int) -> Barcodes:
    """The barcodes of one chunk of sets, in the search's metric."""
    if not isinstance(search, MetricSearch) or search.metric == "precomputed":
        precomputed = isinstance(search, MetricSearch)
        return barcodes(search.points, sets.starts, sets.members, degree, precomputed=precomputed)
    parts = [
        barcode(search.distances(sets.of(i)), degree, precomputed=True)
        for i in range(len(sets.centres))
    ]
    return Barcodes(np.cumsum([0, *map(len, parts)]), np.concatenate(parts))


def relative_lengths(lengths: Floats, outer: float | Floats) -> Floats:
    """Bar lengths as they are stored and compared."""
    return np.asarray(lengths / outer, dtype=np.float32)


def is_long(relative: Floats, share: float) -> Bools:
    """Which bars are longer than the threshold, by more than the tolerance."""
    return relative > np.float32(min(share, 1e30) + TOLERANCE)


def too_large(size: int, degree: int) -> ValueError:
    lower = " or dim" if degree > 1 else ""
    return ValueError(
        f"An annulus holds {size:,} points, and with dim={degree + 1} the limit that memory "
        f"sets is {max_set_size(degree):,}. Lower outer_radius{lower}, or subsample the cloud."
    )


def _bar_lengths(degree: int, search: Search, annuli: Neighborhoods) -> tuple[Ints, Ints, Floats]:
    starts, bars = set_barcodes(search, annuli, degree)
    return annuli.sizes, np.diff(starts), bars[:, 1] - bars[:, 0]
