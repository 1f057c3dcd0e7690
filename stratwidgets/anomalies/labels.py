"""The classes into which the detectors sort points."""

from enum import IntEnum

import numpy as np

from stratwidgets._types import Ints


class Label(IntEnum):
    """What a point's annulus says about it."""

    ISOLATED = -1  # The annulus is empty.
    BOUNDARY = 0  # No long bar.
    MANIFOLD = 1  # One long bar: the annulus is a sphere.
    INTERSECTION = 2  # Several long bars.


class ScaleWarning(UserWarning):
    """The result says more about the radii than about the data."""


def label_points(n_bars: Ints, annulus_sizes: Ints) -> Ints:
    """The paper's rule, from each point's number of long bars."""
    return np.where(annulus_sizes == 0, Label.ISOLATED, np.minimum(n_bars, Label.INTERSECTION))


def doubt_about(labels: Ints, annulus_sizes: Ints) -> str | None:
    """Why these labels are not to be trusted, if they are mostly boundary or isolated."""
    share = np.mean(labels <= Label.BOUNDARY)
    if share <= 0.5:
        return None
    if not annulus_sizes.any():
        return (
            "Every annulus is empty, so the radii are probably too small, or else larger than "
            "the whole cloud. They are in the data's own units."
        )
    return (
        f"{share:.0%} of the points came out as boundary or isolated, so the radii are probably "
        f"too small: a typical annulus holds {np.median(annulus_sizes):.0f} points. Raise "
        "outer_radius, or if annuli are already full, check dim and the threshold."
    )
