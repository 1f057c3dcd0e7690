"""Say so, with the cause, where no graph fits."""

import numpy as np
from scipy.spatial import KDTree

from stratwidgets.graphs.rows import spread
from stratwidgets.graphs.wire import Reconstruction, path_length
from stratwidgets.neighbors import Search

_PROBES = 128
_INNER, _OUTER = 2.5, 6.0  # In units of ε.
_HIGHEST_DIMENSION = 1.65
_FEW = 10  # So few lone points are isolated vertices. More are a sample at the wrong scale.
_LEAST_COVER = 0.7
_MOST_FILLED = 0.15
_SLENDERNESS = 15.0
_BREAK = 9.0


class NoGraphError(ValueError):
    """No graph fits the points at this ε. The message says why."""


def require_curves(search: Search, unit: float, epsilon: float) -> None:
    """Refuse points that are dust or fill a region. `unit` is ε in the units of the search."""
    probes = search.order[spread(len(search), _PROBES)]
    inner, outer = (
        np.concatenate([balls.sizes for balls in search.annuli(probes, 0.0, radius * unit)])
        for radius in (_INNER, _OUTER)
    )
    if len(search) > _FEW and np.median(inner) < 2:
        raise NoGraphError(
            f"At epsilon={epsilon:.3g} most points have no neighbour within {_INNER:g} epsilon, "
            "so they do not link up into curves. Epsilon is too small, or the points are scattered."
        )
    dimension = np.log(np.median(outer / inner)) / np.log(_OUTER / _INNER)
    if dimension > _HIGHEST_DIMENSION:
        raise NoGraphError(
            f"At epsilon={epsilon:.3g} the points fill a region of dimension {dimension:.1f}, "
            "where a graph has 1. They sample a surface or a solid, or epsilon is too small "
            "for their noise."
        )


def require_thin(filled: float, epsilon: float) -> None:
    """Refuse points of which this share, too large, lies in filled regions."""
    if filled > _MOST_FILLED:
        raise NoGraphError(
            f"At epsilon={epsilon:.3g} about {filled:.0%} of the points fill a region. "
            "They sample a surface or a solid, or epsilon does not suit their noise."
        )


def require_fit(found: Reconstruction, epsilon: float) -> None:
    """Refuse a graph, in units of ε, that does not describe its points."""
    n_vertices = len(found.vertices)
    covered = np.mean(found.labels >= 0)
    if covered < _LEAST_COVER:
        raise NoGraphError(
            f"At epsilon={epsilon:.3g} only {covered:.0%} of the points lie along a graph. "
            "Epsilon is too small for their noise or their gaps, or they are scattered."
        )
    typical = np.median(found.residuals)
    halo = np.mean((found.labels < 0) & (found.residuals < 5))
    if halo > (0.05 if typical > 2 / 3 else 0.15):
        raise NoGraphError(
            f"At epsilon={epsilon:.3g} half the points lie over {typical:.1f} epsilon from the "
            "best graph, and many over 2. Epsilon is too small for their noise, "
            "or they fill a region."
        )
    if not len(found.edges):
        return
    lengths = np.array([path_length(path) for path in found.paths])
    thickness = np.sqrt(np.mean(found.residuals[found.labels >= 0] ** 2))
    extent = np.linalg.norm(np.ptp(np.vstack(found.paths), axis=0))
    if min(extent, lengths @ lengths / lengths.sum()) < _SLENDERNESS * thickness:
        raise NoGraphError(
            f"At epsilon={epsilon:.3g} the edges would be little longer than they are thick. "
            "The points fill a region, or epsilon is too small for their noise."
        )
    loose = found.vertices[np.bincount(found.edges.ravel(), minlength=n_vertices) < 2]
    breaks = len(KDTree(loose).query_pairs(_BREAK))
    if breaks > max(2, n_vertices / 6):
        raise NoGraphError(
            f"At epsilon={epsilon:.3g} the graph falls apart at {breaks:,} narrow gaps. "
            "Epsilon is too small for the spacing of the points."
        )
