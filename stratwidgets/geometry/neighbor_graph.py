"""The graph that joins each point to its nearest neighbours."""

from typing import Any

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import minimum_spanning_tree

from stratwidgets._types import Floats, Ints
from stratwidgets.neighbors import Search, in_blocks


def nearest_points(search: Search, count: int, centres: Ints | None = None) -> tuple[Floats, Ints]:
    """Distances to, and rows of, the points nearest to each centre; by default to every point."""
    centres = np.arange(len(search)) if centres is None else centres
    order, count, done = search.visiting_order(centres), min(count, len(search)), 0
    lengths, rows = np.empty((len(centres), count)), np.empty((len(centres), count), dtype=np.int64)
    for found in search.nearest_in_blocks(centres[order], count):
        block = order[done : (done := done + len(found[0]))]
        lengths[block], rows[block] = found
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
