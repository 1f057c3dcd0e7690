"""Cocycles over Z/2 as symmetric bit matrices, kept up to date as a Rips complex gains edges.

All matrices share the array `bits`. The one at offset 0 is the graph; the one at each offset
in `live` is a class's cocycle Z. A row takes `words` 64-bit words.

A new edge uv brings one triangle for each common neighbour w of u and v. Z stays a cocycle
only if Z(uv) = Z(uw) + Z(vw) for each of them, so those sums must all be 0, or all be 1.
"""

from typing import Any

from stratwidgets._compile import inlined, lean_kernel, lowest_bit, unsigned
from stratwidgets._types import Words
from stratwidgets.persistence.edges import ends


@inlined
def set_edge(bits: Words, matrix: Any, words: Any, u: Any, v: Any, value: Any) -> None:
    bits[matrix + u * words + (v >> unsigned(6))] |= unsigned(value) << (v & unsigned(63))
    bits[matrix + v * words + (u >> unsigned(6))] |= unsigned(value) << (u & unsigned(63))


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
            if min(any_zero, any_one):
                return i
            set_edge(bits, live[k], words, u, v, any_one != 0)
        set_edge(bits, unsigned(0), words, u, v, 1)
    return len(edges)


@lean_kernel
def extend(bits: Words, live: Words, words: Any, edges: Words, start: int) -> int:
    """Add edges from `start` on, and return the first that would change the cohomology."""
    # Nearly all the time goes here, and a constant word count lets the compiler unroll it.
    if words == 1:
        return _extend(bits, live, unsigned(1), edges, start)
    if words == 2:
        return _extend(bits, live, unsigned(2), edges, start)
    if words == 3:
        return _extend(bits, live, unsigned(3), edges, start)
    if words == 4:
        return _extend(bits, live, unsigned(4), edges, start)
    return _extend(bits, live, words, edges, start)


@lean_kernel
def kill_youngest(bits: Words, live: Words, words: Any, size: int, u: Any, v: Any) -> int:
    """Find the youngest class that cannot extend to uv, and return its position in `live`.

    It disagrees on two triangles. Each older class that disagrees on the same two gets it
    added, which mends that class there and leaves its birth as it was.
    """
    dying = len(live)
    zero_at = one_at = -1
    while zero_at < 0 or one_at < 0:
        dying -= 1
        zero_at = one_at = -1
        for word in range(words):
            zeros, ones = _sums(
                bits, live[dying], u * words + unsigned(word), v * words + unsigned(word)
            )
            if zeros:
                zero_at = 64 * int(word) + int(lowest_bit(zeros))
            if ones:
                one_at = 64 * int(word) + int(lowest_bit(ones))
    for older in live[:dying]:
        if _sum_at(bits, older, words, u, v, zero_at) != _sum_at(bits, older, words, u, v, one_at):
            for i in range(size):
                bits[older + unsigned(i)] ^= bits[live[dying] + unsigned(i)]
    return dying


@inlined
def _sum_at(bits: Words, cocycle: Any, words: Any, u: Any, v: Any, w: int) -> Any:
    word = unsigned(w >> 6)
    ones = _sums(bits, cocycle, u * words + word, v * words + word)[1]
    return (ones >> unsigned(w & 63)) & unsigned(1)
