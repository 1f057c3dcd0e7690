"""A slow fit labels growing samples of the drawn points first, so that colours come early."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from stratwidgets._types import Ints
from stratwidgets.anomalies.bars import AnnulusBars
from stratwidgets.plotting.scene import MAX_DRAWN

# A shorter wait breaks no train of thought, and partial colours would only flicker.
_QUICK_SECONDS = 1.0
# At 10 ns a pair, a tenth of that. With less work, a slow batch was only waiting for its kernel.
_LEAST_PAIRS = 1e7
_LEAST_ROWS = 200  # A class of 1% of the points shows in seven of eight such samples.
_LEAST_SAMPLE = 4000  # Fewer points of a surface are often too sparse to be fitted alone.


class FirstLabels(NamedTuple):
    """Some rows, and their `label` and perhaps `n_bars`."""

    rows: Ints
    columns: dict[str, Ints]
    is_final: bool  # Whether the whole fit will give them the same.

    def note(self, n_points: int) -> str:
        counts = f"Partial: {len(self.rows):,} of {n_points:,} points"
        if self.is_final:
            return f"{counts} are labelled so far."
        return f"{counts}, fitted alone. Their labels may change."


class Batch(NamedTuple):
    """Some rows, the bars of those alone, and how long they took."""

    rows: Ints
    bars: AnnulusBars
    seconds: float

    @property
    def is_slow(self) -> bool:
        """Whether all rows, at this pace, would keep the user waiting."""
        share = len(self.rows) / len(self.bars.sizes)
        pairs = np.sum(self.bars.sizes[self.rows] ** 2) / 2
        return bool(self.seconds > share * _QUICK_SECONDS and pairs > share * _LEAST_PAIRS)


def batch_ends(n_points: int) -> list[int]:
    """How many rows have a label after each early batch.

    The second ends with the drawn sample, or a quarter of the work. The first is a sixteenth of it.
    """
    second = min(n_points // 4, MAX_DRAWN // 2)
    return sorted({max(second // 16, _LEAST_ROWS), second}) if second >= _LEAST_ROWS else []


def sample_size(n_points: int) -> int:
    """How many rows a method with no batches labels first: at most a tenth of its work, or none."""
    return max(n_points // 100, _LEAST_SAMPLE) if n_points >= 10 * _LEAST_SAMPLE else 0


def joined(parts: Sequence[AnnulusBars]) -> AnnulusBars:
    """The bars of batches that share no row."""
    sizes, owners, lengths, errors = zip(*parts, strict=True)
    return AnnulusBars(
        sum(sizes[1:], sizes[0]),
        np.concatenate(owners),
        np.concatenate(lengths),
        sum(errors[1:], errors[0]),
    )
