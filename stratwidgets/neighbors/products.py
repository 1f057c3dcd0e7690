"""The nearest points in a wide cloud, where a tree rules out too few.

Matrix products in float32 rule out nearly all points, allowing for their worst rounding error.
The rest are measured exactly, so the answer is that of the tree.
"""

from typing import Any

import numpy as np

from stratwidgets._numba.compile import lean_kernel, unsigned
from stratwidgets._numba.norms import total_between
from stratwidgets._types import Bools, Floats, Ints, Words
from stratwidgets.neighbors.base import in_blocks
from stratwidgets.neighbors.nearest import as_word, row_mask_for, select, unpacked
from stratwidgets.neighbors.tree import Tree
from stratwidgets.parallel import checkpoint

_BLOCK_ENTRIES = 1 << 24
_CACHED_ENTRIES = 1 << 16  # Half a megabyte of points is measured from all centres in turn.
_PROBES = 9
_SAMPLE_SIZE = 20_000
# In nanoseconds: for each point, and for each of its coordinates.
_BY_PRODUCTS, _BY_TREE = np.array([1.0, 0.012]), np.array([10.0, 0.3])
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
        words = np.empty((len(centres), k), np.uint64)
        step = int(np.clip(_BLOCK_ENTRIES // len(self._targets), 16, 512))
        for start in range(0, len(centres), step):
            checkpoint()
            block = slice(start, start + step)
            possible = self._possible(centres[block], k)
            ends = np.cumsum(np.count_nonzero(possible, axis=1))
            found, given = np.empty(ends[-1], np.uint64), (self._points, self._targets)
            _measure(*given, centres[block], possible, mask, words[block], found, ends)
        return unpacked(words, mask, None)

    def _extended(self, rows: Ints) -> Floats:
        """The points in units that float32 can hold, each followed by half its squared length."""
        points = (self._points[rows] - self._middle) / self._unit
        return np.column_stack([points, np.vecdot(points, points) / 2]).astype(np.float32)

    def _possible(self, centres: Ints, k: int) -> Bools:
        """Which points may be among each centre's `k` nearest."""
        own = -self._extended(centres)
        halves, error, own[:, -1] = -own[:, -1].astype(float), self._error, 1
        scores, size = own @ self._table.T, len(self._table)
        # The least scores of k groups are those of k points.
        n_groups = min(max(_GROUPS_PER_NEIGHBOR * k, 256), size)
        groups = scores[:, : size - size % n_groups].reshape(len(centres), -1, n_groups)
        kth = np.partition(groups.min(axis=1), k - 1)[:, k - 1]
        # Half the squared distance of those k, with |y|² at most 2 |x|² + 2 |y - x|².
        farthest = (kth + halves * (1 + 20 * error)) / (1 - 32 * error)
        limits = farthest - halves * (1 - 4 * error) + 1e-30
        return np.asarray(scores <= limits.astype(np.float32)[:, None])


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
def _measure(
    points: Floats,
    targets: Ints,
    centres: Ints,
    possible: Bools,
    mask: Any,
    out: Words,
    words: Words,
    ends: Ints,
) -> None:
    """Each centre fills its part of `words` from its end, and so leaves `ends` at the starts."""
    step = 1 + _CACHED_ENTRIES // points.shape[1]
    for first in range(0, len(targets), step):
        for i in range(len(centres)):
            for j in range(unsigned(first), unsigned(min(first + step, len(targets)))):
                if possible[i, j]:
                    ends[i] -= 1
                    total = total_between(points, targets[j], centres[i], None)
                    words[ends[i]] = as_word(total, j, mask)
    for i in range(len(centres)):
        own = words[ends[i] : ends[i + 1] if i + 1 < len(centres) else len(words)]
        select(own, len(own), out.shape[1])
        for j in range(out.shape[1]):
            out[i, j] = own[j]
