"""Cocycles over Z/2 as symmetric bit matrices, kept up to date as a Rips complex gains edges.

All matrices share the array `bits`. The one at offset 0 is the graph; the one at each offset
in `live` is a class's cocycle Z. A row takes `words` 64-bit words.

A new edge uv brings one triangle for each common neighbour w of u and v. Z stays a cocycle
only if Z(uv) = Z(uw) + Z(vw) for each of them, so those sums must all be 0, or all be 1.
"""

from typing import Any

import numpy as np

from stratwidgets._numba.compile import helper, inlined, lean_kernel, lowest_bit, unsigned
from stratwidgets._numba.lanes import LANES, any_set, load_some, repeat
from stratwidgets._types import Words
from stratwidgets.persistence.edges import ends
from stratwidgets.persistence.supports import (
    NARROW,
    Supports,
    hand_on,
    list_touching,
    list_touching_by_age,
    mark,
)

_FEW_CLASSES = 4  # To look at so many costs no more than to find the near ones.
_FIRST = np.uint64(0)


def matrix_words(n_points: int) -> int:
    """The size of one bit matrix."""
    return n_points * ((n_points + 63) // 64)


@inlined
def clear(bits: Words, start: Any, size: Any) -> None:
    for i in range(size):
        bits[start + i] = 0


@inlined
def set_edge(bits: Words, matrix: Any, words: Any, u: Any, v: Any, value: Any) -> None:
    u_word, v_word = (u >> unsigned(6), v >> unsigned(6)) if words > 1 else (_FIRST, _FIRST)
    bits[matrix + u * words + v_word] |= unsigned(value) << (v & unsigned(63))
    bits[matrix + v * words + u_word] |= unsigned(value) << (u & unsigned(63))


@inlined
def has_triangle(bits: Words, words: Any, u: Any, v: Any) -> bool:
    common = unsigned(0)
    for word in range(words):
        common |= bits[u * words + unsigned(word)] & bits[v * words + unsigned(word)]
    return bool(common)


@inlined
def _sums(bits: Words, cocycle: Any, u_word: Any, v_word: Any) -> tuple[Any, Any]:
    """Of the common neighbours in one word, those where the sum is 0 and those where it is 1."""
    common = bits[u_word] & bits[v_word]
    ones = (bits[cocycle + u_word] ^ bits[cocycle + v_word]) & common
    return common ^ ones, ones


@inlined
def _extend(bits: Words, live: Words, words: Any, edges: Words, start: int) -> int:
    for i in range(start, len(edges)):
        u, v = ends(edges[unsigned(i)])
        if not has_triangle(bits, words, u, v):
            return i
        for k in range(len(live)):
            any_zero = any_one = unsigned(0)
            for word in range(words):
                zeros, ones = _sums(
                    bits, live[k], u * words + unsigned(word), v * words + unsigned(word)
                )
                any_zero |= zeros
                any_one |= ones
            if any_one:  # Few edges cross a cocycle, and a store would hold up the next edge.
                if any_zero:
                    return i
                set_edge(bits, live[k], words, u, v, 1)
        set_edge(bits, unsigned(0), words, u, v, 1)
    return len(edges)


@inlined
def _extend_wide(
    bits: Words, live: Words, supports: Supports, words: Any, edges: Words, start: int
) -> int:
    """`_extend`, eight words at a time, and among many classes only for those near the edge."""
    for i in range(start, len(edges)):
        u, v = ends(edges[unsigned(i)])
        nearby = live
        if len(live) > _FEW_CLASSES:
            nearby = supports.nearby[: list_touching(supports, u, v)]
        if len(nearby) == 0 and not has_triangle(bits, words, u, v):
            return i
        for cocycle in nearby:
            zeros = ones = repeat(unsigned(0))
            for word in range(0, np.int64(words), LANES):
                at_u, at_v, left = (
                    u * words + unsigned(word),
                    v * words + unsigned(word),
                    np.int64(words) - word,
                )
                common = load_some(bits, at_u, left) & load_some(bits, at_v, left)
                sums = load_some(bits, cocycle + at_u, left) ^ load_some(bits, cocycle + at_v, left)
                zeros, ones = zeros | (common ^ (sums & common)), ones | (sums & common)
            if any_set(zeros) == any_set(ones):
                return i
            if any_set(ones):
                set_edge(bits, cocycle, words, u, v, 1)
                mark(supports, cocycle, u, v)
        set_edge(bits, unsigned(0), words, u, v, 1)
    return len(edges)


@lean_kernel
def extend(
    bits: Words, live: Words, supports: Supports | None, words: Any, edges: Words, start: int
) -> int:
    """Add edges from `start` on, and return the first that would change the cohomology."""
    # Nearly all the time goes here, and a constant word count lets the compiler unroll it.
    if words == 1:
        return _extend(bits, live, unsigned(1), edges, start)
    if words == 2:
        return _extend(bits, live, unsigned(2), edges, start)
    if words == 3:
        return _extend(bits, live, unsigned(3), edges, start)
    if supports is not None and words > NARROW:
        return _extend_wide(bits, live, supports, words, edges, start)
    return _extend(bits, live, unsigned(NARROW), edges, start)


@lean_kernel
def kill_youngest(
    bits: Words, live: Words, supports: Supports | None, n_points: int, u: Any, v: Any
) -> int:
    """Kill the youngest class that cannot extend to uv, and return its position in `live`."""
    words = unsigned((n_points + 63) // 64)
    nearby = live
    if supports is not None and words > NARROW:
        nearby = supports.nearby[: list_touching_by_age(supports, live, u, v)]
    k = _kill_youngest(bits, nearby, words, unsigned(n_points) * words, u, v)
    if supports is not None and words > NARROW:
        dead = nearby[k]
        hand_on(supports, n_points, dead, nearby[:k])
        while live[k] != dead:
            k += 1
    return k


@inlined
def _kill_youngest(bits: Words, live: Words, words: Any, size: Any, u: Any, v: Any) -> int:
    k = len(live)
    zero_at = one_at = np.int64(-1)
    while zero_at < 0 or one_at < 0:
        k -= 1
        zero_at = one_at = np.int64(-1)
        for word in range(words):
            zeros, ones = _sums(bits, live[k], u * words + word, v * words + word)
            if zeros:
                zero_at = 64 * np.int64(word) + np.int64(lowest_bit(zeros))
            if ones:
                one_at = 64 * np.int64(word) + np.int64(lowest_bit(ones))
    return kill_at(
        bits, live[: k + 1], words, unsigned(size), u, v, unsigned(zero_at), unsigned(one_at)
    )


@helper
def kill_at(bits: Words, live: Words, words: Any, size: Any, u: Any, v: Any, w: Any, x: Any) -> int:
    """The position in `live` of the youngest class whose sums at w and x differ, or -1.

    Each older such class gets it added, which mends that class and leaves its birth as it was.
    """
    dying = -1
    for k in range(len(live) - 1, -1, -1):
        cocycle = live[k]
        if sum_at(bits, cocycle, words, u, v, w) != sum_at(bits, cocycle, words, u, v, x):
            if dying < 0:
                dying = k
            else:
                source = live[dying]
                for i in range(size):
                    bits[cocycle + i] ^= bits[source + i]
    return dying


@inlined
def sum_at(bits: Words, cocycle: Any, words: Any, u: Any, v: Any, w: Any) -> Any:
    """Z(uw) + Z(vw)."""
    at = cocycle + (w >> unsigned(6))
    return ((bits[at + u * words] ^ bits[at + v * words]) >> (w & unsigned(63))) & unsigned(1)
