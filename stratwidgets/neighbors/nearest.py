"""The k nearest points in a `Tree`: grow a ball until it holds them, then pick them out.

A neighbour is one 64-bit word: its distance's total as a float64, with its row in place of the
lowest bits. Words sort by distance and then by row, and no two tie. Among a million points a
distance keeps nine significant digits.
"""

from typing import Any

import numpy as np

from stratwidgets._numba.compile import inlined, lean_kernel, unsigned
from stratwidgets._numba.lanes import LANES
from stratwidgets._numba.norms import Power, norm_of, total_between
from stratwidgets._types import Floats, Ints, Words
from stratwidgets.neighbors.tree import Tree
from stratwidgets.neighbors.walk import Scratch, candidates, walk


def nearest(tree: Tree, centres: Ints, k: int) -> tuple[Floats, Ints]:
    """Distances to, and rows of, each centre's `k` nearest points, nearest first."""
    n_points = len(tree.rows)
    row_mask = row_mask_for(n_points, k)
    words, spare = np.empty((len(centres), k), np.uint64), np.empty(n_points + LANES, np.int64)
    _gather(tree, centres, row_mask, words, spare, Scratch.allocate(tree))
    return unpacked(words, row_mask, tree.power)


def row_mask_for(n_points: int, k: int) -> np.uint64:
    if not 0 < k <= n_points:
        raise ValueError(f"Cannot find the {k} nearest of {n_points} points.")
    return np.uint64((1 << n_points.bit_length()) - 1)


def unpacked(words: Words, row_mask: np.uint64, power: Power) -> tuple[Floats, Ints]:
    words.sort(axis=1)
    return norm_of((words & ~row_mask).view(np.float64), power), (words & row_mask).view(np.int64)


@inlined
def as_word(total: float, row: Any, row_mask: Any) -> Any:
    return (np.float64(total).view(np.uint64) & ~row_mask) | unsigned(row)


@lean_kernel
def _gather(
    tree: Tree, centres: Ints, row_mask: Any, out: Words, rows: Ints, scratch: Scratch
) -> None:
    words, k, radius = rows.view(np.uint64), out.shape[1], np.inf
    for i in range(len(centres)):
        centre, place = centres[i], tree.places[centres[i]]
        typical = _typical_distance(tree, place, k) / tree.stretch
        # The last centre's radius is a good guess, unless the points are far denser here.
        radius = min(1.12 * radius, 2 * typical + tree.depth / 2 / tree.stretch)
        while True:
            n_blocks = walk(tree, place, place + 1, 0.0, radius, scratch)
            count = _measured(tree, centre, radius, n_blocks, row_mask, rows, scratch)
            if count < k:
                radius = max(1.35 * radius, typical / 2)
                continue
            # Rounded up, so that this ball holds every point that ties with the last one.
            last = np.uint64(select(words, count, k) | row_mask).view(np.float64)
            needed = norm_of(last, tree.power)
            is_complete = needed <= radius or count == len(tree.rows)
            radius = needed * (1 + 1e-12)
            if is_complete:
                break
        for j in range(k):
            out[i, j] = words[j]


@inlined
def _measured(
    tree: Tree, centre: int, radius: float, n_blocks: int, mask: Any, out: Ints, scratch: Scratch
) -> int:
    """Write a word for each candidate, and count them."""
    count, words = (
        candidates(tree, centre, 0.0, radius, n_blocks, out, scratch),
        out.view(np.uint64),
    )
    for i in range(count):
        words[i] = as_word(total_between(tree.points, out[i], centre, tree.power), out[i], mask)
    return count


@inlined
def _typical_distance(tree: Tree, place: int, k: int) -> float:
    """From this place to the others in its smallest node with `k` points; 0 only if all are 0."""
    node = 0
    while node < len(tree.spans) // 2:
        child = 2 * node + 1 + (place >= tree.spans[2 * node + 1, 1])
        if tree.spans[child, 1] - tree.spans[child, 0] < k:
            break
        node = child
    # The mean of the bits is about the geometric mean, which far outliers hardly move.
    bits: Any = 0
    count = 0
    for other in range(tree.spans[node, 0], tree.spans[node, 1]):
        squared = 0.0
        for axis in range(len(tree.columns)):
            squared += (tree.columns[axis, unsigned(other)] - tree.columns[axis, place]) ** 2
        bits += (np.float64(squared).view(np.int64) >> 32) + (squared > 0)
        count += squared > 0
    return float(np.sqrt(np.int64(bits // max(count, 1) << 32).view(np.float64)))


@inlined
def select(words: Words, count: int, k: int) -> Any:
    """Move the `k` least of the first `count` words to the front, and return the last of them."""
    start, stop = 0, count
    while True:
        middle = (start + stop) // 2
        pivot, words[middle] = words[middle], words[stop - 1]
        cut = start
        for i in range(start, stop - 1):
            word = words[unsigned(i)]  # Always swapping spares an erratic branch.
            words[unsigned(i)], words[unsigned(cut)] = words[unsigned(cut)], word
            cut += word < pivot
        words[stop - 1], words[cut] = words[cut], pivot
        if cut == k - 1:
            return pivot
        start, stop = (cut + 1, stop) if cut < k else (start, cut)
