"""How far each method's singular set moves as its radius grows: Fig. 4 of Stolz et al."""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from stratwidgets._types import Bools, Floats, Ints
from stratwidgets.anomalies.bars import annulus_bars
from stratwidgets.anomalies.local_pca import THRESHOLD, flagged, flattest_radius
from stratwidgets.anomalies.parameters import RADIUS_RATIO, Scale, given_dim, threshold_for
from stratwidgets.anomalies.profiles import barcode_seconds
from stratwidgets.anomalies.selection.scale import choose_dim, choose_scale
from stratwidgets.geometry.sampling import shuffled_rows
from stratwidgets.geometry.spectra import frame_size
from stratwidgets.inputs import as_length
from stratwidgets.neighbors import Metric, Search, make_search
from stratwidgets.public import public

_FACTORS = 2 ** (np.arange(-4, 6) / 4)  # The default radii, as multiples of the reference.
# Rough limits on the work at one default radius, and on that for the reference sets.
_SECONDS, _REFERENCE_SECONDS = 0.3, 3.0
_FEWEST_CENTRES, _MOST_CENTRES = 40, 10_000
_CENTRES_PER_BALL = 20  # As for the multiscale detector: so many nearly share their annulus.
_BLOCKS, _LEADERS = 6, 4


@public
class RadiusSweep(NamedTuple):
    """At each radius, the distance from a method's flagged points to its own reference set.

    A distance is NaN where either set is empty.

    >>> cross = sw.datasets.crossing_planes(400, dim=1)
    >>> sw.radius_sweep(cross, [0.2, 0.3], cohomology_reference=0.2).cohomology[0].item()
    0.0
    """

    radii: Floats
    cohomology: Floats
    local_pca: Floats
    cohomology_reference: float
    pca_reference: float


def radius_sweep(
    X: Any,
    radii: Any = None,
    *,
    dim: int | None = None,
    cohomology_reference: float | None = None,
    pca_reference: float | None = None,
    radius_ratio: float = RADIUS_RATIO,
    min_persistence: float | None = None,
    metric: Metric = "euclidean",
    metric_params: dict[str, Any] | None = None,
    n_jobs: int | None = None,
) -> RadiusSweep:
    """Compare local cohomology and local PCA by how stable their singular sets are.

    Parameters
    ----------
    X : array, data frame or mesh of shape (n, d)
    radii : sequence of float, optional
        Outer radii for cohomology, and balls' radii for PCA. Their distances are exact.
        By default they run from half to 2.4 times `cohomology_reference`, and a sample of the
        points is tested, which is densest around the farthest flagged ones.
    dim : int, optional
    cohomology_reference, pca_reference : float, optional
        The radius that gives each method's reference set. By default, the one that its
        detector would choose.
    radius_ratio : float
        r / s for cohomology.
    min_persistence, metric, metric_params, n_jobs
        As for `GeometricAnomalyDetector`.

    Examples
    --------
    >>> sweep = sw.radius_sweep(sw.datasets.crossing_planes(400, dim=1), [0.2, 0.3, 0.4])
    >>> sweep.cohomology.shape, sweep.local_pca.shape
    ((3,), (3,))
    """
    search = make_search(X, metric, metric_params)
    ratio = as_length("radius_ratio", radius_ratio)
    if ratio >= 1:
        raise ValueError(f"radius_ratio is r / s, and must be below 1; got {ratio:g}.")
    if radii is not None:
        radii = np.array([as_length("Each radius", radius) for radius in np.ravel(radii)])
    if cohomology_reference is None:
        _, reference, dim = choose_scale(search, dim=dim, n_jobs=n_jobs)
    else:
        reference = as_length("cohomology_reference", cohomology_reference)
        dim = given_dim(dim, search) or choose_dim(search, n_jobs=n_jobs)
    threshold_for(Scale(ratio * reference, reference, dim), min_persistence)  # It may refuse.
    if pca_reference is None:
        pca_reference = flattest_radius(search, dim, THRESHOLD, n_jobs)
    pca_reference = as_length("pca_reference", pca_reference)
    pool = shuffled_rows(search)
    if radii is None:
        pool, radii, counts = _affordable(search, pool, ratio, reference, dim)
    else:
        counts = np.full(len(radii), len(pool))

    def by_cohomology(radius: float, centres: Ints) -> Bools:
        scale = Scale(ratio * radius, radius, dim)
        threshold = threshold_for(scale, min_persistence)
        bars = annulus_bars(
            search, *scale[:2], dim - 1, centres=centres, longer_than=threshold, n_jobs=n_jobs
        )
        return bars.count_longer(threshold / radius)[centres] > 1

    def by_pca(radius: float, centres: Ints) -> Bools:
        return flagged(search, centres, radius, dim, THRESHOLD, n_jobs)

    return RadiusSweep(
        radii,
        _curve(search, pool, by_cohomology, reference, radii, counts),
        _curve(search, pool, by_pca, pca_reference, radii, counts),
        reference,
        pca_reference,
    )


def _affordable(
    search: Search, shuffled: Ints, ratio: float, reference: float, dim: int
) -> tuple[Ints, Floats, Ints]:
    """The points that may be tested, the default radii, and how many to test first at each."""
    radii, probes = reference * _FACTORS, shuffled[:_FEWEST_CENTRES]
    sizes = np.array([search.annulus_sizes(probes, 0.0, radius).mean() for radius in radii])
    widths = np.array([frame_size(search, size) for size in sizes])
    # A fixed estimate of both methods' time at one point.
    seconds = 1e-8 * sizes * widths + 1e-7 * np.minimum(sizes, widths) ** 2
    seconds += [barcode_seconds(search, probes, ratio, radius, dim) for radius in radii]
    kept = (seconds * _FEWEST_CENTRES <= _SECONDS) | (radii <= reference)
    wanted = np.minimum(_CENTRES_PER_BALL * len(search) / sizes, _SECONDS / seconds)
    most = np.clip(_REFERENCE_SECONDS / seconds[radii <= reference][-1], 300, _MOST_CENTRES)
    return shuffled[: int(most)], radii[kept], np.maximum(wanted, _FEWEST_CENTRES)[kept].astype(int)


def _curve(
    search: Search,
    pool: Ints,
    flags: Callable[[float, Ints], Bools],
    reference: float,
    radii: Floats,
    counts: Ints,
) -> Floats:
    if not (is_target := flags(reference, pool)).any():
        return np.full(len(radii), np.nan)
    gaps = search.nearest_among(pool, pool[is_target])[0] * ~is_target
    return np.array(
        [
            0.0
            if radius == reference
            else _farthest(search, pool, gaps, partial(flags, radius), count)
            for radius, count in zip(radii, counts, strict=True)
        ]
    )


def _farthest(
    search: Search, pool: Ints, gaps: Floats, flags: Callable[[Ints], Bools], count: int
) -> float:
    """The greatest gap of a flagged point; NaN if there is none.

    The first `count` of the pool are tested, from the greatest gap down. Ever denser samples are
    then tested just beyond the farthest that were flagged.
    """
    tested = np.arange(len(pool)) < count
    tested[np.flatnonzero(gaps == 0)[:_FEWEST_CENTRES]] = True
    first = np.flatnonzero(tested)
    for block in np.array_split(first[np.argsort(-gaps[first], kind="stable")], _BLOCKS):
        if len(found := block[flags(pool[block])]):
            break
    else:
        return np.nan
    while count < len(pool):
        count, found = 2 * count, found[np.argsort(-gaps[found], kind="stable")][:_LEADERS]
        if len(beyond := np.flatnonzero((~tested & (gaps > gaps[found[0]]))[:count])):
            lengths = search.distances(pool[found], pool[beyond]).min(axis=0)
            near = beyond[np.argsort(lengths, kind="stable")[:_CENTRES_PER_BALL]]
            tested[near], found = True, np.append(found, near[flags(pool[near])])
    return float(gaps[found].max())
