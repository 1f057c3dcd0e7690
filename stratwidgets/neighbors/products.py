"""The nearest points in a wide cloud, where a tree rules out too few.

Matrix products in float32 rule out nearly all points, allowing for their worst rounding error.
The rest are measured exactly, so the answer is that of the tree.
"""

from typing import Any

import numpy as np

from stratwidgets._numba.compile import lean_kernel, lowest_bit, unsigned
from stratwidgets._numba.lanes import LANES, load_some
from stratwidgets._numba.norms import total_between
from stratwidgets._types import Floats, Ints, Words
from stratwidgets.neighbors.base import in_blocks
from stratwidgets.neighbors.nearest import as_word, row_mask_for, select, unpacked
from stratwidgets.neighbors.tree import Tree
from stratwidgets.parallel import checkpoint

_CACHED_SCORES, _MOST_SCORES = 1 << 22, 1 << 24
_CACHED_ENTRIES = 1 << 16  # Half a megabyte of points is measured from all centres in turn.
_PROBES = 9
_SAMPLE_SIZE = 20_000
# In nanoseconds: for each point, and for each of its coordinates.
_BY_PRODUCTS, _BY_TREE = np.array([0.5, 0.018]), np.array([10.0, 0.3])
_OVERSHOOT = 1.25  # The tree's last ball is about so much wider than it need be.
_GROUPS_PER_NEIGHBOR = 4  # The bound on the k-th distance then lets in about 1.15 k points.


class Products:
    """Finds neighbours from the scores |y|² / 2 - x·y, which grow with the distance from x."""

    def __init__(self, points: Floats, targets: Ints) -> None:
        """Neighbours are found among the rows `targets`, and numbered by their places there."""
        self._points, self._targets, (size, width) = points, targets, points.shape
        # The error of a sum of so many rounded products, over |x|² + |y|².
        self._error = (width + 4) * 2.0**-24
        self._middle = np.median(points[:: 1 + size // 64], axis=0)
        self._unit = np.abs([points.min(axis=0), points.max(axis=0)] - self._middle).max() or 1.0
        self._table = np.empty((len(targets), width + 1), dtype=np.float32)
        for block in in_blocks(np.arange(len(targets)), 4 * width):
            self._table[block] = self._extended(targets[block])
        self._table[:, -1] *= 1 - 4 * self._error  # So that no score is too high by y's part.

    def nearest(self, centres: Ints, k: int) -> tuple[Floats, Ints]:
        mask = row_mask_for(len(self._targets), k)
        words, size = np.empty((len(centres), k), np.uint64), len(self._targets)
        # Scores should stay in the cache, unless reading a wide table again would cost more.
        step = min(max(_CACHED_SCORES // size, self._table.shape[1]), _MOST_SCORES // size, 512)
        step = min(max(step, 16), max(len(centres), 1))
        # Most of `found` is never touched, and so takes no memory.
        scores, found = np.empty((step, size), np.float32), np.empty(step * size, np.uint64)
        for start in range(0, len(centres), step):
            checkpoint()
            block, out = centres[start : start + step], words[start : start + step]
            starts = np.zeros(len(block) + 1, dtype=np.int64)
            limits = self._limits(block, k, scores[: len(block)])
            _list_within(scores, limits, starts, found)
            _measure(self._points, self._targets, block, starts, starts.copy(), found, mask, out)
        return unpacked(words, mask, None)

    def _extended(self, rows: Ints) -> Floats:
        """The points in units that float32 can hold, each followed by half its squared length."""
        points = (self._points[rows] - self._middle) / self._unit
        return np.column_stack([points, np.vecdot(points, points) / 2]).astype(np.float32)

    def _limits(self, centres: Ints, k: int, scores: Floats) -> Floats:
        """Write each centre's scores, and return one that its `k` nearest do not exceed."""
        own = -self._extended(centres)
        halves, error, own[:, -1] = -own[:, -1].astype(float), self._error, 1
        np.matmul(own, self._table.T, out=scores)
        # The least scores of k groups are those of k points.
        size = len(self._table)
        n_groups = min(max(_GROUPS_PER_NEIGHBOR * k, 1024), size)
        groups = scores[:, : size - size % n_groups].reshape(len(centres), -1, n_groups)
        kth = np.partition(groups.min(axis=1), k - 1)[:, k - 1]
        # Half the squared distance of those k, with |y|² at most 2 |x|² + 2 |y - x|².
        farthest = (kth + halves * (1 + 20 * error)) / (1 - 32 * error)
        return np.asarray(farthest - halves * (1 - 4 * error) + 1e-30, dtype=np.float32)


def fewest_for_products(tree: Tree) -> float:
    """From how many neighbours on matrix products are quicker than the tree; infinite if never."""
    points, (size, width) = tree.points, tree.points.shape
    if tree.power is not None or not len(tree.columns) < width < 1 << 17:
        return np.inf
    places = np.arange(size // (2 * _PROBES), size, 1 + size // _PROBES)
    # Even steps through the tree's places sample all parts of the cloud.
    step, middle = 1 + size // _SAMPLE_SIZE, points[tree.rows[places[0]]]
    probes, rows = points[tree.rows[places]] - middle, tree.rows[::step]
    blocks = (points[block] - middle for block in in_blocks(rows, 4 * width))
    lengths = np.hstack([np.vecdot(block, block) - 2 * probes @ block.T for block in blocks])
    lengths = np.sort(lengths) + np.vecdot(probes, probes)[:, None]
    shadows = np.sort(sum((axis[:size:step] - axis[places, None]) ** 2 for axis in tree.columns))
    # The tree measures each point whose projection is near enough, and products only the k.
    wasted = int(len(rows) * (_BY_PRODUCTS @ [1, width]) / (_BY_TREE @ [1, width]))
    near_enough = shadows[:, wasted:] <= _OVERSHOOT**2 * lengths[:, : len(rows) - wasted]
    loses = near_enough.mean(axis=0) > 1 / 3
    return 1.0 + step * float(loses.argmax()) if loses.any() else np.inf


@lean_kernel
def _list_within(scores: Floats, limits: Floats, starts: Ints, found: Words) -> None:
    """For each limit, list the places in its row of scores that do not exceed it."""
    size, count = scores.shape[1], 0
    for i in range(len(limits)):
        limit = np.float32(limits[i])
        for first in range(0, size, LANES):
            within = load_some(scores, i * size + first, size - first) <= limit
            while within and first + np.int64(lowest_bit(within)) < size:
                found[count] = first + np.int64(lowest_bit(within))
                within &= within - unsigned(1)
                count += 1
        starts[i + 1] = count


@lean_kernel
def _measure(
    points: Floats,
    targets: Ints,
    centres: Ints,
    starts: Ints,
    done: Ints,
    found: Words,
    mask: Any,
    out: Words,
) -> None:
    """Turn the places that were found into words, and keep the least of each centre."""
    step = 1 + _CACHED_ENTRIES // points.shape[1]
    for stop in range(step, len(targets) + step, step):
        for i in range(len(centres)):
            while done[i] < starts[i + 1] and found[done[i]] < stop:
                place = np.int64(found[done[i]])
                total = total_between(points, targets[place], centres[i], None)
                found[done[i]] = as_word(total, place, mask)
                done[i] += 1
    for i in range(len(centres)):
        own = found[starts[i] : starts[i + 1]]
        select(own, len(own), out.shape[1])
        for j in range(out.shape[1]):
            out[i, j] = own[j]
