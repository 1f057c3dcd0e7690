"""From a clean cloud to each point's evidence, one dimension at a time."""

from dataclasses import dataclass, field
from itertools import combinations

import numpy as np

from stratwidgets._types import Bools, Floats, Ints
from stratwidgets.anomalies.labels import Label
from stratwidgets.anomalies.multiscale import scales
from stratwidgets.anomalies.multiscale.annuli import SPHERE, Annuli
from stratwidgets.anomalies.multiscale.entries import continuations, find_entries
from stratwidgets.anomalies.multiscale.sorting import by_dimension
from stratwidgets.anomalies.multiscale.two_pieces import two_piece_scores
from stratwidgets.anomalies.selection import errors
from stratwidgets.anomalies.selection.calibration import MAX_RIPS_DIM, calibration
from stratwidgets.anomalies.selection.errors import no_scale
from stratwidgets.geometry.balls import GAP
from stratwidgets.geometry.dimension import CleanCloud, clean_cloud, cloud_flatness
from stratwidgets.geometry.flatness import Flatness, tangent_count
from stratwidgets.geometry.sampling import random_keys, shuffled_rows
from stratwidgets.neighbors import Search


@dataclass
class Judgement:
    """One entry a point. Evidence is 1 where it just suffices, and NaN where unused."""

    dims: Ints
    radii: Floats
    counts: Floats
    unresolved: Bools  # Whether no annulus around it is a sphere.
    isolated: Bools
    evidence: dict[str, Floats] = field(default_factory=dict)

    @property
    def scores(self) -> Floats:
        kinds = [values for name, values in self.evidence.items() if name != SPHERE]
        return np.asarray(np.fmax.reduce([np.zeros(len(self.dims)), *kinds]) * ~self.isolated)

    @property
    def labels(self) -> Ints:
        cases = [self.isolated, self.scores > 1, self.evidence.get(SPHERE, self.scores + 2) <= 1]
        return np.select(
            cases, [Label.ISOLATED, Label.INTERSECTION, Label.BOUNDARY], Label.MANIFOLD
        )

    def take(self, rows: Ints) -> "Judgement":
        arrays = {name: values[rows] for name, values in vars(self).items() if name != "evidence"}
        return Judgement(**arrays, evidence={name: x[rows] for name, x in self.evidence.items()})

    def add(self, rows: Ints, evidence: dict[str, Floats]) -> None:
        for name, values in evidence.items():
            own = self.evidence.setdefault(name, np.full(len(self.dims), np.nan))
            own[rows] = np.fmax(own[rows], values)


def judge_cloud(
    search: Search,
    dim: int | None,
    n_neighbors: int | None,
    n_jobs: int | None,
) -> Judgement:
    """All the stages, for each of the user's rows. Raises `NoScaleError` if they find nothing."""
    cloud = clean_cloud(search, n_jobs)
    size, is_chosen = len(cloud.search), n_neighbors is None
    if is_chosen and size < 2 * calibration(1).count:
        raise no_scale(errors.TOO_FEW.format(size) if size > 1 else errors.COINCIDE, "n_neighbors")
    if dim and not is_chosen:
        no, zero = np.zeros(size, bool), np.zeros(size)
        flatness = Flatness(np.full(size, dim), ~no, no, zero, zero, zero + np.inf)
    else:
        flatness = cloud_flatness(cloud, n_jobs)
    commonest = int(np.bincount(flatness.dims).argmax())
    if dim:
        flatness = flatness._replace(dims=np.full(size, dim), found=np.ones(size, bool))
    elif flatness.found.mean() < 0.5 or commonest > errors.MAX_DIM:
        raise no_scale(errors.NO_STRUCTURE.format(commonest), "n_neighbors")
    found = judge(cloud, flatness, n_neighbors, n_jobs)
    if is_chosen and (share := np.mean(found.labels == Label.INTERSECTION)) > 0.5:
        raise no_scale(errors.THICK.format(share), "n_neighbors")
    found.radii = search.from_norm(found.radii)
    return found.take(cloud.places)


def judge(
    cloud: CleanCloud,
    flatness: Flatness,
    n_neighbors: int | None,
    n_jobs: int | None,
) -> Judgement:
    """Judge the points of each dimension among themselves, and then where those pieces meet."""
    search, size = cloud.search, len(cloud.search)
    found = Judgement(
        flatness.dims.copy(), np.zeros(size), np.zeros(size), *np.zeros((2, size), bool)
    )
    extent = float(np.sqrt(np.mean(search.distances(shuffled_rows(search)[:300]) ** 2) / 2))
    pieces, noise = by_dimension(cloud, flatness), flatness.noise.copy()

    def annuli(dim: int) -> Annuli:
        part = search if len(pieces[dim]) == size else search.subset(pieces[dim])
        return Annuli(part, random_keys(shuffled_rows(part)), dim, n_jobs)

    for dim in range(MAX_RIPS_DIM, 0, -1):
        if (rows := pieces.get(dim)) is None:
            continue
        _by_bars(found, rows, annuli(dim), n_neighbors or noise[rows], extent, size)
        if dim > min(pieces) and (narrow := _narrow(cloud, found, pieces, dim, noise)).any():
            pieces[dim], rows = rows[~narrow], rows[narrow]
            noise[rows] = np.maximum(found.radii[rows] / 2, np.median(noise[pieces[min(pieces)]]))
            pieces[dim - 1] = np.union1d(pieces.get(dim - 1, rows), rows)
            for values in found.evidence.values():
                values[rows] = np.nan
    pieces = {dim: rows for dim, rows in pieces.items() if len(rows)}
    share = found.unresolved[np.concatenate(list(pieces.values()))].mean()
    if n_neighbors is None and share > 0.5:
        raise no_scale(errors.UNRESOLVED.format(share), "n_neighbors")
    for dim, rows in pieces.items():
        found.dims[rows] = dim
        if dim >= MAX_RIPS_DIM:
            _by_tangents(found, rows, annuli(dim), n_neighbors, noise[rows])
    _place_the_rest(found, search)
    for low, high in combinations(sorted(pieces), 2):
        scores, touching = find_entries(cloud, pieces[low], pieces[high], found.radii, extent / 8)
        if touching.mean() > 0.5 and flatness.fills[pieces[high]].mean() > 0.5:
            # What fills the space around a thinner piece is clutter.
            found.isolated |= found.dims == high
        else:
            found.add(np.arange(size), {"entry of a thinner piece": scores})
    return found


def _by_bars(
    found: Judgement, rows: Ints, annuli: Annuli, scale: int | Floats, extent: float, total: int
) -> None:
    """`scale` is `n_neighbors`, or else each point's noise. The cloud has `total` points."""
    flat = calibration(annuli.dim)
    if isinstance(scale, int):
        least = scales.given_scale(annuli, scale)
        larger: Floats = np.zeros(len(rows))
    else:
        least = scales.least_scale(annuli, scale, flat, total)
        least = scales.only_local(least, extent)
        larger = scales.larger_scales(annuli, least, flat, extent)
    evidence = least.bars.evidence(flat)
    scores, count = np.maximum(least.bars.score(flat), larger), float(np.median(least.counts))
    around = scales.closed(
        annuli, scores, evidence[SPHERE] > 1, max(count, len(rows) / 8**annuli.dim / 2)
    )
    found.add(rows, evidence | {"larger balls": larger, "scores around": around})
    found.radii[rows], found.counts[rows] = least.bars.radius, least.counts
    found.unresolved[rows] = least.sphere <= flat.sphere / 2


def _narrow(
    cloud: CleanCloud, found: Judgement, pieces: dict[int, Ints], dim: int, noise: Floats
) -> Bools:
    """Which points of a dimension are only a thick stretch of the thinner pieces. All are, if they
    are nearly all rim, or mostly so while those pieces are themselves about as thick."""
    rows, lower = pieces[dim], np.concatenate([x for low, x in pieces.items() if low < dim])
    is_rim, thickness = found.evidence[SPHERE][rows] <= 1, float(np.median(noise[lower]))
    if is_rim.mean() > (0.5 if thickness > np.median(found.radii[rows]) / 4 else 0.75):
        return np.ones(len(rows), dtype=bool)
    return continuations(cloud, lower, rows, is_rim, found.radii, 2 * thickness)


def _by_tangents(
    found: Judgement, rows: Ints, annuli: Annuli, n_neighbors: int | None, noise: Floats
) -> None:
    count, threshold = n_neighbors or tangent_count(annuli.dim), calibration(annuli.dim).gain
    scores, radii = two_piece_scores(annuli, count, float(np.median(noise)), threshold)
    found.add(rows, {"second tangent space": scores})
    if annuli.dim > MAX_RIPS_DIM:
        found.radii[rows], found.counts[rows] = radii, count


def _place_the_rest(found: Judgement, search: Search) -> None:
    """A point that was set aside shares the verdict of the nearest one, if it is on its piece."""
    rest, judged = np.flatnonzero(found.counts == 0), np.flatnonzero(found.counts)
    gaps, nearest = search.nearest_among(rest, judged)
    for values in found.dims, found.radii, found.counts, *found.evidence.values():
        values[rest] = values[judged[nearest]]
    found.isolated[rest] = gaps > GAP * found.radii[rest]
