"""Choose the radii and the dimension that the user left out."""

from typing import Any

import numpy as np

from stratwidgets.anomalies.parameters import RADIUS_RATIO, Scale, given_dim, given_radii
from stratwidgets.neighbors import Search

_SAMPLE_SIZE = 200
_NEIGHBORS = 60


def choose_scale(
    search: Search, inner: Any = None, outer: Any = None, dim: Any = None, n_jobs: int | None = None
) -> Scale:
    """Check what was given, and choose the rest from a sample of the points."""
    radii, dim = given_radii(inner, outer), given_dim(dim, search)
    if radii is not None and dim is not None:
        return Scale(*radii, dim)
    sample = search.order[:: 1 + len(search) // _SAMPLE_SIZE]
    distances, rows = search.nearest(sample, min(_NEIGHBORS, len(search)))
    if radii is None:
        radius = float(np.median(distances[:, -1]))
        if radius == 0:
            raise ValueError("No radius can be chosen: 1 sample or place holds most of the points.")
        radii = RADIUS_RATIO * radius, radius
    if dim is None:
        spectra = np.array([np.linalg.svd(search.coordinates(near))[1] for near in rows]) ** 2
        dim = 1 if np.median(spectra[:, 0] - 0.85 * spectra.sum(axis=1)) >= 0 else 2
    return Scale(*radii, dim)
