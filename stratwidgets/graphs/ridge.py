"""Thin a cloud to cells, and find those that lie along the ridges of its density.

Lengths are in units of ε.
"""

from typing import NamedTuple

import numpy as np
from scipy.sparse import coo_array
from scipy.spatial import KDTree

from stratwidgets._compile import kernel
from stratwidgets._types import Bools, Floats, Ints
from stratwidgets.graphs.rows import components, group, means
from stratwidgets.graphs.stars import dot
from stratwidgets.graphs.wire import Wire
from stratwidgets.neighbors import EuclideanSearch
from stratwidgets.parallel import checkpoint

#: Two noisy copies of one point are about √2 apart in many dimensions, and must share a cell.
SPACING = 1.5
_KERNEL_REACH = 3.0
_HALO_REACH = 4.0
_HALO_SHARE = 0.25  # Under this share of a density nearby, a cell is that ridge's halo.
_SURROUNDINGS = 8.0
_STRIP = 1.25  # Half its width: it covers a fifth of the surroundings, in the plane.
_DIRECTIONS = 24
_FILLED = 0.4
_FAINT_SHARE = 0.25  # With under this share of a typical strip's points, a cell may be scatter,
_CONTRAST = 0.6  # unless its strip holds this share of the points beside it,
_STRIP_POINTS = 6  # and this many more,
_TRAIL_CELLS = 6  # and it is one of this many cells
_TRAIL_LINK = 4.0  # that are linked at this distance.


class Cells(NamedTuple):
    """The points, pooled around those of a net."""

    centres: Floats
    counts: Ints
    owners: Ints  # Each point's cell.
    tree: KDTree  # Of the centres.

    def smooth(self, places: Floats) -> tuple[Floats, Floats]:
        """The density at each place, in points per unit of a curve's length, and their mean."""
        near = KDTree(places).sparse_distance_matrix(self.tree, _KERNEL_REACH, 2, "ndarray")
        weights = self.counts[near["j"]] * np.exp(-(near["v"] ** 2) / 2)
        bell = coo_array((weights, (near["i"], near["j"])), (len(places), len(self.centres)))
        mass = np.bincount(near["i"], weights, len(places)) + 1e-300
        sums = np.reshape(bell @ self.centres, places.shape)
        return mass / np.sqrt(2 * np.pi), sums / mass[:, None]


class Ridge(NamedTuple):
    """The cells that count, and a chain of nodes along them."""

    centres: Floats
    counts: Ints
    density: Floats
    nodes: Floats
    point_weights: Floats
    filled: float


def pool(search: EuclideanSearch) -> Cells:
    owners = search.net(SPACING)[1]
    centres = means(search.points, owners)
    return Cells(centres, np.bincount(owners), owners, KDTree(centres))


def find_ridge(cells: Cells) -> Ridge:
    """Move each cell uphill, then leave out halos and scatter."""
    places = cells.centres
    for _ in range(3):
        checkpoint()
        density, places = cells.smooth(places)
    near = KDTree(places).query_pairs(_SURROUNDINGS, output_type="ndarray")
    around = group(near.ravel(), len(places))
    others = near.ravel()[around.members ^ 1]
    halo, tangents, on_strip, beside = _survey(places, cells.counts, density, around.starts, others)
    # Only the move across the ridge is kept: the move along it would widen every gap.
    places -= ((places - cells.centres) * tangents).sum(axis=1, keepdims=True) * tangents
    faint = on_strip < _FAINT_SHARE * np.median(on_strip[cells.owners])
    kept = ~halo & (~faint | (on_strip >= _CONTRAST * beside + _STRIP_POINTS))
    links = near[kept[near].all(axis=1)]
    trails = components(links[Wire(places, links).lengths < _TRAIL_LINK], len(places))
    kept &= ~faint | (np.bincount(trails) >= _TRAIL_CELLS)[trails]
    rows = np.flatnonzero(kept)
    densest_first = places[rows[np.argsort(-density[rows].astype(np.float32), kind="stable")]]
    nodes = densest_first[EuclideanSearch(densest_first).net(SPACING)[0]]
    filled = cells.counts[kept & (on_strip < _FILLED * beside)].sum() / cells.counts.sum()
    line = (on_strip + beside) / (2 * _SURROUNDINGS)
    return Ridge(cells.centres[rows], cells.counts[rows], line[rows], nodes, kept / line, filled)


@kernel
def _survey(
    places: Floats, counts: Ints, density: Floats, starts: Ints, others: Ints
) -> tuple[Bools, Floats, Floats, Floats]:
    """Look around each cell, among the cells that are not far denser than it is.

    Returns whether it is a halo, the direction of the fullest strip through it, the points on
    that strip, and the points beside it.
    """
    n_cells, n_axes = places.shape
    halo, tangents = np.zeros(n_cells, np.bool_), np.zeros((n_cells, n_axes))
    on_strip, beside = np.zeros(n_cells), np.zeros(n_cells)
    for cell in range(n_cells):
        near = others[starts[cell] : starts[cell + 1]]
        offsets, squares = np.empty((len(near), n_axes)), np.empty(len(near))
        weights, total, best = np.zeros(len(near)), float(counts[cell]), -1.0
        for i in range(len(near)):
            for axis in range(n_axes):
                offsets[i, axis] = places[near[i], axis] - places[cell, axis]
            squares[i] = dot(offsets[i], offsets[i])
            # The added 1 keeps chance dips in a sparse sample from counting as halos.
            if _HALO_SHARE * density[near[i]] <= density[cell] + 1:
                weights[i] = counts[near[i]]
                total += weights[i]
            elif squares[i] < _HALO_REACH**2:
                halo[cell] = True
        on_strip[cell] = total  # Stays so in a lone cluster, which has no direction.
        for i in range(0, len(near), 1 + len(near) // _DIRECTIONS):
            if weights[i] == 0 or squares[i] < _STRIP**2:
                continue
            inside, score = float(counts[cell]), 0.0
            for j in range(len(near)):
                room = _STRIP**2 - squares[j] + dot(offsets[i], offsets[j]) ** 2 / squares[i]
                if room > 0:
                    inside += weights[j]
                    score += weights[j] * room
            if score > best:
                best, on_strip[cell] = score, inside
                for axis in range(n_axes):
                    tangents[cell, axis] = offsets[i, axis] / np.sqrt(squares[i])
        beside[cell] = total - on_strip[cell]
    return halo, tangents, on_strip, beside
