"""Which cocycles touch each vertex. A thick annulus has hundreds at once, and each is small.

A cocycle that touches neither end of a new edge is 0 on all its triangles, and needs no look.
"""

from typing import Any, NamedTuple

import numpy as np

from stratwidgets._numba.compile import helper, inlined, lowest_bit, unsigned
from stratwidgets._types import Words

#: Marks are kept only where a row of bits takes more words than this.
NARROW = 4


class Supports(NamedTuple):
    """The cocycle at offset `i * pitch` has bit i in each vertex's row of `marks`.

    A mark may outlast the edges that it stands for, but not its cocycle.
    """

    marks: Words
    pitch: int
    nearby: Words  # Room for the offsets of some cocycles.


def supports_for(n_points: int, n_classes: int, pitch: int) -> Supports | None:
    """None for small sets. numba then compiles none of this, and first use is that much quicker."""
    if n_points <= 64 * NARROW:
        return None
    marks = np.zeros((n_points, n_classes // 64 + 1), dtype=np.uint64)
    return Supports(marks, int(pitch), np.empty(n_classes, dtype=np.uint64))


@inlined
def clear_marks(supports: Supports | None, n_points: int) -> None:
    if supports is not None:
        for vertex in range(n_points):
            for word in range(supports.marks.shape[1]):
                supports.marks[vertex, word] = 0


@inlined
def mark(supports: Supports | None, cocycle: Any, u: Any, v: Any) -> None:
    if supports is not None:
        word, bit = _place(supports, cocycle)
        supports.marks[u, word] |= unsigned(1) << bit
        supports.marks[v, word] |= unsigned(1) << bit


@inlined
def list_touching(supports: Supports, u: Any, v: Any) -> int:
    """Write the cocycles that touch u or v to `nearby`, in no order, and count them."""
    marks, count = supports.marks, 0
    for word in range(marks.shape[1]):
        left = marks[u, word] | marks[v, word]
        while left:
            supports.nearby[count] = (64 * word + np.int64(lowest_bit(left))) * supports.pitch
            left &= left - unsigned(1)
            count += 1
    return count


@helper
def list_touching_by_age(supports: Supports, live: Words, u: Any, v: Any) -> int:
    """`list_touching`, in the order of `live`."""
    count = 0
    for cocycle in live:
        word, bit = _place(supports, cocycle)
        supports.nearby[count] = cocycle
        count += bool((supports.marks[u, word] | supports.marks[v, word]) >> bit & unsigned(1))
    return count


@helper
def hand_on(supports: Supports, n_points: int, dead: Any, heirs: Words) -> None:
    """Move a dead cocycle's marks to those that it may have been added to."""
    word, bit = _place(supports, dead)
    for vertex in range(unsigned(n_points)):
        if supports.marks[vertex, word] >> bit & unsigned(1):
            supports.marks[vertex, word] ^= unsigned(1) << bit
            for heir in heirs:
                mark(supports, heir, vertex, vertex)


@inlined
def _place(supports: Supports, cocycle: Any) -> tuple[Any, Any]:
    i = cocycle // unsigned(supports.pitch)
    return i >> unsigned(6), i & unsigned(63)
