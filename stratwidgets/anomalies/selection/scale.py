"""Choose the paper's radii and dimension, where the user left them out."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from stratwidgets._types import Ints
from stratwidgets.anomalies.bars import annulus_bars
from stratwidgets.anomalies.labels import Label, label_points
from stratwidgets.anomalies.parameters import RADIUS_RATIO, Scale, given_dim, given_radii
from stratwidgets.anomalies.selection import errors
from stratwidgets.anomalies.selection.calibration import MAX_RIPS_DIM
from stratwidgets.anomalies.selection.errors import NoScaleError, no_scale
from stratwidgets.anomalies.selection.reference import (
    TOLERATED,
    Reference,
    instead,
    typical_dimension,
    verified,
)
from stratwidgets.anomalies.selection.survey import Survey, survey, tuning
from stratwidgets.geometry.neighbor_graph import neighbor_radii
from stratwidgets.geometry.repeats import without_repeats
from stratwidgets.geometry.sampling import shuffled, shuffled_rows
from stratwidgets.neighbors import Search
from stratwidgets.options import option
from stratwidgets.persistence import max_set_size

_SAMPLE_SIZE = 600
_FACTORS = 2 ** (np.array([0, -1, 1, -2, 2, -3, -4, -5, -6]) / 4)  # Of the survey's radius.
_MOST_MEMBERS = 150


def choose_scale(
    search: Search, inner: Any = None, outer: Any = None, dim: Any = None, n_jobs: int | None = None
) -> Scale:
    """Check what was given, and choose the rest, or raise `NoScaleError` where nothing is right."""
    radii, dim = given_radii(inner, outer), given_dim(dim, search)
    if radii is not None:
        return Scale(*radii, dim or choose_dim(search, radii, n_jobs))
    search = without_repeats(search)[0]
    if len(search) == 1:
        raise no_scale(errors.COINCIDE, "outer_radius")
    order = shuffled_rows(search)
    dim, failure = (dim, None) if dim else typical_dimension(search, order, n_jobs)
    if failure:
        # Only so that the error can suggest radii: the paper's, for a surface if nothing fits.
        dim = dim if dim <= MAX_RIPS_DIM else 2
        count = min(2 * tuning(dim).chance_count, len(search) // 2 + 1)
        counts = Survey(count, count, None)
    else:
        counts = survey(search, order, dim, n_jobs)
    first = _scale_for(search, order, dim, counts)
    if (failure or counts.failure) and len(search) < 3 * tuning(dim).chance_count:
        failure = errors.TOO_FEW.format(len(search))
    if failure:
        raise no_scale(verified(failure, search, n_jobs), "outer_radius", first)
    reference = Reference(search, order, counts.ample, n_jobs)
    try:
        for scale in _candidates(first):
            is_surveyed = scale.outer == first.outer and not counts.failure
            if _fits(search, scale) and _is_right(search, reference, scale, is_surveyed, n_jobs):
                return scale
        failure = counts.failure or (
            "at every radius, annuli are too large, or points come out as intersections or rims "
            "that are none, as noise, outliers and pieces that pass close by do. "
            f"{instead()} tells them apart."
        )
        failure = failure if reference.is_known else verified(failure, search, n_jobs)
    except NoScaleError as error:  # There is no reference to go by.
        failure = error.cause
    raise no_scale(failure, "outer_radius", first)


def choose_dim(
    search: Search, radii: tuple[float, float] | None = None, n_jobs: int | None = None
) -> int:
    """The commonest dimension, where that is one that annuli can be taken in."""
    dim, failure = typical_dimension(search, shuffled_rows(search), n_jobs)
    if dim > MAX_RIPS_DIM:
        message = f"No dimension can be chosen: {failure} Or give {option('dim')}."
        raise NoScaleError(message, radii and Scale(*radii, 2))
    return dim


def _scale_for(search: Search, order: Ints, dim: int, counts: Survey) -> Scale:
    _, thinnest, by_chance, _, limit = tuning(dim)
    sizes = np.minimum([counts.enough, counts.ample, 10 * counts.ample], limit)
    least, wanted, most = neighbor_radii(search, order[:_SAMPLE_SIZE], sizes)
    # One radius must serve the sparse parts too, unless it swamps the dense ones.
    radius = float(max(np.median(wanted), min(np.quantile(least, 0.92), np.quantile(most, 0.1))))
    # A thin annulus has a low threshold and sees more, but only a full ball can afford one.
    ratio = float(np.interp(counts.ample / by_chance, (1, 2.4), (RADIUS_RATIO, thinnest)))
    return Scale(ratio * radius, radius, dim)


def _candidates(first: Scale) -> Iterator[Scale]:
    """A thick annulus has a higher threshold, and so takes no narrow tube for two sheets."""
    yield first
    for outer in first.outer * _FACTORS:
        yield Scale(RADIUS_RATIO * float(outer), float(outer), first.dim)


def _fits(search: Search, scale: Scale) -> bool:
    """Whether the annuli are within their limit, also at the densest of many places."""
    inner, outer, limit = scale.inner, scale.outer, max_set_size(scale.dim - 1)
    if len(search) <= limit:
        return True
    # Steps of a quarter of the limit cannot pass over a clump that breaks it.
    probes = search.order[:: min(limit // 4, 1 + len(search) // _SAMPLE_SIZE)]
    fullest = probes[search.annulus_sizes(probes, 0.0, outer).argmax()]
    around = shuffled(search.annulus(fullest, 0.0, outer))[:_SAMPLE_SIZE]
    largest = search.annulus_sizes(np.append(probes, around), inner, outer).max()
    # The size of another annulus there can exceed these by chance: by about its square root.
    return bool(largest + 3 * np.sqrt(largest) <= limit)


def _is_right(
    search: Search, reference: Reference, scale: Scale, is_surveyed: bool, n_jobs: int | None
) -> bool:
    """Whether the paper's rule finds no false intersections, and, unless the survey has vouched
    for the radius, sees a manifold where there is one."""
    (inner, outer, dim), centres = scale, reference.centres
    if search.annulus_sizes(centres[:40], 0.0, outer).mean() > tuning(dim).most_neighbors:
        return False
    most = _MOST_MEMBERS if dim > 1 else max_set_size(0)
    options: dict[str, Any] = {"longer_than": outer - inner, "max_size": most, "n_jobs": n_jobs}
    bars = annulus_bars(search, inner, outer, dim - 1, centres=centres, **options)
    labels = label_points(bars.count_longer(1 - inner / outer), bars.sizes)[centres]
    sees_manifold = is_surveyed or (
        np.mean(labels == Label.MANIFOLD) > 0.5
        and reference.confirms(labels, Label.BOUNDARY, outer, 5 * TOLERATED)
    )
    # A thin annulus gives way to a thick one at the first sign of a false alarm.
    tolerated = TOLERATED / (4 if inner > RADIUS_RATIO * outer else 1)
    return sees_manifold and reference.confirms(labels, Label.INTERSECTION, outer, tolerated)
