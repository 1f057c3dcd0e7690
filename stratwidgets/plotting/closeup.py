"""One point's neighbourhood, close up: what the scenes of both methods share."""

import numpy as np

from stratwidgets._types import Floats, Ints
from stratwidgets.neighbors import EuclideanSearch, Search
from stratwidgets.plotting.camera import FROM_ABOVE, Camera, oblique
from stratwidgets.plotting.coloring import GREY, INK, YELLOW
from stratwidgets.plotting.scene import Layer, Space, dots, spheres
from stratwidgets.projection import local_coordinates

#: A crowded ball is thinned to about this many points for the picture.
MAX_BALL_POINTS = 3000


def thinned(rows: Ints) -> Ints:
    return rows[:: 1 + len(rows) // MAX_BALL_POINTS]


def is_faithful(search: Search) -> bool:
    """Whether a close-up is in the data's own coordinates, and not in local PCA's."""
    return isinstance(search, EuclideanSearch) and search.points.shape[1] <= 3


def closeup_space(search: Search, index: int, rows: Ints, radius: float) -> Space:
    """The rows around point `index`, which lies at the origin, seen from a telling side."""
    points = local_coordinates(search, index, rows)
    direction = FROM_ABOVE if points.shape[1] == 2 else _telling_direction(points)
    return Space(points, np.zeros(points.shape[1]), radius, direction)


def marker(place: Floats) -> Layer:
    """The selected point."""
    return Layer(dots(place), INK, 10, on_top=True)


def highlight(places: Floats, color: str = YELLOW) -> Layer:
    return Layer(dots(places), color, 6.5, on_top=True)


def shells(centre: Floats, *radii: float, color: str = GREY) -> Layer:
    return Layer(spheres(centre, radii), color)


def _telling_direction(points: Floats) -> Camera:
    # Seen almost along their longest axis, sheets that cross make an X, and a lone sheet a disc.
    centred = points - points.mean(axis=0)
    spread, vectors = np.linalg.eigh(centred.T @ centred)
    thin, middle, long = vectors.T
    if spread[0] < 0.08 * spread[2]:
        return oblique(np.array([long, middle, thin]), 0, 50)
    return oblique(np.array([middle, long, thin]), 32, 22)
