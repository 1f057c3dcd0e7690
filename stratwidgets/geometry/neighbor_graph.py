"""The graph that joins each point to its nearest neighbours."""

from functools import partial
from typing import Any

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import minimum_spanning_tree

from stratwidgets._types import Floats, Ints
from stratwidgets.neighbors import Search, in_blocks
from stratwidgets.parallel import run_tasks

_FEWEST_ENTRIES = 64  # A search costs about as much for fewer neighbours.


def nearest_points(
    search: Search,
    count: int,
    centres: Ints | None = None,
    n_jobs: int | None = 1,
    *,
    whole: bool = False,
) -> tuple[Floats, Ints]:
    """Distances to, and rows of, the points nearest to each centre; by default to every point.

    Sparse distances give those that they store, unless the `whole` count is demanded.
    """
    find = search.nearest if whole else search.known_nearest
    centres, count = np.arange(len(search)) if centres is None else centres, min(count, len(search))
    lengths, rows = np.empty((len(centres), count)), np.empty((len(centres), count), dtype=np.int64)

    def fill(block: Ints) -> None:
        lengths[block], rows[block] = find(centres[block], count)

    blocks = in_blocks(search.visiting_order(centres), max(count, _FEWEST_ENTRIES))
    run_tasks([partial(fill, block) for block in blocks], n_jobs=n_jobs, travel=False)
    return lengths, rows


def neighbor_radii(search: Search, centres: Ints, counts: Ints | list[int]) -> Floats:
    """For each count, the radius of the ball that holds so many points around each centre."""
    columns = np.clip(counts, 1, len(search)) - 1
    most = int(columns.max()) + 1
    radii = np.empty((len(centres), len(columns)))
    for block in in_blocks(search.visiting_order(centres), most):
        radii[block] = search.nearest(centres[block], most)[0][:, columns]
    return radii.T


def adjacency(lengths: Floats, rows: Ints, size: int) -> csr_array:
    """`nearest_points` as a sparse matrix, with a row a centre."""
    starts = rows.shape[1] * np.arange(len(rows) + 1)
    # A sparse matrix drops the zeros between equal points.
    weights = np.maximum(lengths.ravel(), np.finfo(float).tiny)
    return csr_array((weights, rows.ravel(), starts), (len(rows), size))


def spanning_forest(graph: Any) -> Any:
    """The minimum spanning forest of a sparse matrix. scipy 1.15 takes 32-bit indices only."""
    edges = csr_array(graph)
    arrays = edges.data, edges.indices.astype(np.int32), edges.indptr.astype(np.int32)
    return minimum_spanning_tree(csr_array(arrays, edges.shape))
