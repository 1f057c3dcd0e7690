"""Thin a cloud to cells, and find those that lie along the ridges of its density.

Lengths are in units of ε.
"""

from typing import NamedTuple

import numpy as np
from scipy.sparse import coo_array
from scipy.spatial import KDTree

from stratwidgets._types import Bools, Floats, Ints
from stratwidgets.graphs.rows import components, means
from stratwidgets.neighbors import EuclideanSearch
from stratwidgets.parallel import checkpoint

#: Two noisy copies of one point are about √2 apart in many dimensions, and must share a cell.
SPACING = 1.5
_KERNEL_REACH = 3.0
_HALO_REACH = 4.0
_HALO_SHARE = 0.25  # Under this share of a density nearby, a cell is that ridge's halo.
_FAINT_SHARE = 0.2  # Under this share of the typical density, it may be scatter.
_TRAIL_LINK = 3.0
_TRAIL_CELLS = 6
_SURROUNDINGS = 8.0
_TRAIL_CONTRAST = 2.0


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
    pairs = KDTree(places).query_pairs(_HALO_REACH, output_type="ndarray")
    peak = density.copy()
    np.maximum.at(peak, pairs.ravel(), density[pairs[:, ::-1].ravel()])
    kept = density >= _HALO_SHARE * peak
    faint = kept & (density < _FAINT_SHARE * np.median(density[cells.owners]))
    kept[faint] = _on_trails(places[faint], cells.counts[faint])
    rows = np.flatnonzero(kept)
    densest_first = places[rows[np.argsort(-density[rows].astype(np.float32), kind="stable")]]
    nodes = densest_first[EuclideanSearch(densest_first).net(SPACING)[0]]
    return Ridge(cells.centres[rows], cells.counts[rows], density[rows], nodes)


def _on_trails(places: Floats, counts: Ints) -> Bools:
    """Which faint cells form trails that stand out from the faint cells around them."""
    tree = KDTree(places)
    near = tree.sparse_distance_matrix(tree, _SURROUNDINGS, 2, "ndarray")
    linked = near["v"] <= _TRAIL_LINK
    trails = components(np.column_stack([near["i"], near["j"]])[linked], len(places))
    others = counts[near["j"]] * (near["i"] != near["j"])
    close, around = (np.bincount(trails[near["i"]], w) for w in (others * linked, others))
    by_chance = around * (_TRAIL_LINK / _SURROUNDINGS) ** 2
    return ((np.bincount(trails) >= _TRAIL_CELLS) & (close >= _TRAIL_CONTRAST * by_chance))[trails]
