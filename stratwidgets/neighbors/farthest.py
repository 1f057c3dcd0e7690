"""Farthest-point sampling of one set of points, under a p-norm.

A point's gap from the chosen ones only ever falls. So it is brought up to date only while it could
still be the widest, which spares most of the measuring.
"""

from typing import Any

import numpy as np

from stratwidgets._numba.compile import inlined, lean_kernel, unsigned
from stratwidgets._numba.norms import Power, norm_of, total_between
from stratwidgets._types import Floats, Ints, Words

_PLACE_MASK = np.uint64(2**32 - 1)


def farthest_first(
    points: Floats, centre: int, rows: Ints, size: int, power: Power
) -> tuple[Ints, float]:
    """`Search.farthest_first`, in C-ordered points."""
    chosen, seen = np.empty(size + 1, dtype=np.int64), np.zeros(len(rows), dtype=np.int64)
    words = np.empty(len(rows), dtype=np.uint64)
    reach = _choose(points, int(centre), np.array(rows, dtype=np.int64), power, chosen, seen, words)
    return chosen[:size], reach


@lean_kernel
def _choose(
    points: Floats, centre: int, rows: Ints, power: Power, chosen: Ints, seen: Ints, words: Words
) -> float:
    """Fill `chosen`, and return the gap of the last. Each word has `seen` so many chosen points."""
    best = unsigned(0)
    for i in range(len(rows)):
        best, words[i] = max(best, _word(points, rows, i, centre, power)), ~unsigned(0)
    chosen[0] = rows[_place(best)]
    for count in range(1, len(chosen)):
        top = best = unsigned(0)
        for i in range(len(rows)):
            top = max(top, words[i])
        for step in range(-1, len(rows)):
            i = step if step >= 0 else _place(top)  # The likeliest first, to rule out the most.
            while words[i] > best and seen[i] < count:
                words[i] = min(words[i], _word(points, rows, i, chosen[seen[i]], power))
                seen[i] += 1
            best = max(best, words[i])
        chosen[count] = rows[_place(best)]
    # Others that tie with the last may be a little farther.
    widest = 0.0
    for i in range(len(rows)):
        if words[i] | _PLACE_MASK == best | _PLACE_MASK:
            gap = np.inf
            for row in chosen[:-1]:
                gap = min(gap, total_between(points, rows[i], row, power))
            widest = max(widest, gap)
    return float(norm_of(widest, power))


@inlined
def _word(points: Floats, rows: Ints, place: int, other: int, power: Power) -> Any:
    """A gap to six digits, and the place. Rounding then breaks no tie, and the first place wins."""
    total = total_between(points, rows[place], other, power)
    return (np.float64(total).view(np.uint64) | _PLACE_MASK) - unsigned(place)


@inlined
def _place(word: Any) -> Any:
    return np.int64(~word & _PLACE_MASK)
