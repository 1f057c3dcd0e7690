"""Split a cloud into connected manifolds, by repeating the detection on its singular points."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import numpy as np

from stratwidgets._types import Bools, Floats, Ints
from stratwidgets.anomalies.bars import annulus_bars
from stratwidgets.anomalies.labels import Label, label_points
from stratwidgets.anomalies.links import Links
from stratwidgets.anomalies.multiscale import MultiscaleDetector
from stratwidgets.anomalies.scale import choose_scale
from stratwidgets.neighbors import Metric, Search, make_search

if TYPE_CHECKING:
    import pandas as pd

# A band's annuli, in units of its half-width.
_INNER, _OUTER = 3.0, 4.2


@dataclass(frozen=True, eq=False)
class Stratification:
    """The strata of a cloud, by falling dimension and then by falling size.

    Attributes
    ----------
    labels : ndarray of shape (n,)
        Each point's stratum, or -1 if it belongs to none.
    dims, sizes : ndarray of shape (strata,)
        Each stratum's dimension, and its number of points.
    kinds : tuple of str
        "sheet" for a piece of the top dimension, "junction" where pieces meet, and "rim" where
        one ends.
    touches : tuple of tuple of int
        For each stratum, those that it borders or that border it.
    """

    labels: Ints = field(repr=False)
    dims: Ints
    sizes: Ints
    kinds: tuple[str, ...]
    touches: tuple[tuple[int, ...], ...]

    def to_frame(self) -> "pd.DataFrame":
        """One row a stratum."""
        import pandas as pd

        columns = {"kind": self.kinds, "dim": self.dims, "size": self.sizes}
        return pd.DataFrame(columns | {"touches": self.touches}).rename_axis("stratum")

    def __len__(self) -> int:
        return len(self.dims)

    def __repr__(self) -> str:
        groups = sorted(set(zip(-self.dims, self.kinds, strict=True)))
        counts = [np.sum((self.dims == -dim) & (np.array(self.kinds) == k)) for dim, k in groups]
        parts = [
            f"{count} {kind}{'s' * int(count > 1)} of dimension {-dim}"
            for count, (dim, kind) in zip(counts, groups, strict=True)
        ]
        return f"<Stratification: {', '.join(parts) or 'no strata'}>"


def stratify(
    X: Any,
    *,
    inner_radius: float | None = None,
    outer_radius: float | None = None,
    dim: int | None = None,
    metric: Metric = "euclidean",
    metric_params: dict[str, Any] | None = None,
    n_jobs: int | None = None,
) -> Stratification:
    """Split a cloud into strata: sheets, the junctions where they meet, and their rims.

    Parameters
    ----------
    X : array, data frame or mesh of shape (n, d)
    inner_radius, outer_radius : float, optional
        With a radius, the top level is labelled by the paper's rule. Without, it is labelled by
        `MultiscaleDetector`. Each lower level takes its own, larger radii.
    dim, metric, metric_params, n_jobs
        As for `GeometricAnomalyDetector`.
    """
    search = make_search(X, metric, metric_params)
    if inner_radius is None and outer_radius is None:
        found = MultiscaleDetector(dim=dim, n_jobs=n_jobs, progress=False).fit(search)
        labels, radii, dim, count = found.labels_, found.radii_, found.dim_, found.n_neighbors_
        links = Links(search, _link_count(count, dim))
    else:
        inner, outer, dim = choose_scale(search, inner_radius, outer_radius, dim, n_jobs)
        bars = annulus_bars(search, inner, outer, dim - 1, n_jobs=n_jobs)
        count = int(np.median(bars.sizes) / (1 - (inner / outer) ** dim))
        links, radii = Links(search, _link_count(count, dim)), np.full(len(search), outer)
        labels = _vote(links, label_points(bars.count_longer(1 - inner / outer), bars.sizes))
    splitter = _Splitter(search, links, radii, max(count // 4, 2), n_jobs)
    splitter.split_cloud(labels, dim)
    return splitter.result()


def _link_count(n_neighbors: int, dim: int) -> int:
    # One wide gap in the sample breaks a curve, so curves need longer links.
    return int(np.clip(0.6 * n_neighbors, 6, 40) if dim == 1 else np.clip(n_neighbors / 8, 9, 20))


def _vote(links: Links, labels: Ints) -> Ints:
    """The paper's labels without the scattered ones."""
    crossing, ending = (links.share(labels == k) for k in (Label.INTERSECTION, Label.BOUNDARY))
    return np.select(
        [labels == Label.ISOLATED, crossing >= 0.25, ending > 0.5],
        [Label.ISOLATED, Label.INTERSECTION, Label.BOUNDARY],
        Label.MANIFOLD,
    )


class _Splitter:
    """Takes strata out of a cloud, one level at a time."""

    def __init__(
        self, search: Search, links: Links, radii: Floats, least: int, n_jobs: int | None
    ) -> None:
        self.search, self.links, self.radii, self.n_jobs = search, links, radii, n_jobs
        self.least = least  # A smaller piece is a fault of the labels.
        self.labels = np.full(len(search), -1)
        self.dims: list[int] = []
        self.kinds: list[str] = []

    def split_cloud(self, labels: Ints, dim: int) -> None:
        junctions = self.without_specks(labels == Label.INTERSECTION, self.least // 4)
        rims = self.without_specks(labels == Label.BOUNDARY, self.least if dim > 1 else 1)
        rest = ~(junctions | rims) & (labels != Label.ISOLATED)
        cores = self.without_specks(rest & ~self.links.widen(junctions | rims), self.least // 2)
        self.add(self.links.grow(self.links.pieces(cores), rest), dim, "sheet")
        junctions |= self.links.grow(np.where(junctions, 0, -1), rest & (self.labels < 0)) == 0
        self.split_band(junctions, dim - 1, "junction", self.half_widths(junctions))
        cut = rims & ~self.links.widen(junctions)
        self.split_band(
            self.without_specks(cut, self.least if dim > 1 else 1),
            dim - 1,
            "rim",
            self.half_widths(rims),
        )
        self.labels = self.links.grow(self.labels, labels != Label.ISOLATED)

    def split_band(self, band: Bools, dim: int, kind: str, widths: Floats) -> None:
        if dim == 0 or not band.any():
            self.add(self.links.pieces(band), 0, kind)
            return
        n_bars = self.count_bars(band, dim, widths)
        crossings = band & (self.links.share(n_bars > 1) > 0.4 * self.links.share(band))
        crossings = self.without_specks(crossings, self.least // 2)
        cores = self.links.pieces(band & ~self.links.widen(crossings))
        regular = np.bincount(cores[cores >= 0], n_bars[cores >= 0] == 1)
        cores = self.links.pieces(np.isin(cores, np.flatnonzero(regular >= self.least / 4)))
        pieces = self.links.grow(cores, band & ~crossings)
        self.add(pieces, dim, kind)
        self.split_band(band & (pieces < 0), dim - 1, kind, widths * _INNER * 0.7)

    def count_bars(self, band: Bools, dim: int, widths: Floats) -> Ints:
        rows, n_bars = np.flatnonzero(band), np.zeros(len(band), dtype=np.int64)
        bars = annulus_bars(
            self.search.subset(rows),
            _INNER * widths[rows],
            _OUTER * widths[rows],
            dim - 1,
            n_jobs=self.n_jobs,
        )
        n_bars[rows] = bars.count_longer(1 - _INNER / _OUTER)
        return n_bars

    def half_widths(self, band: Bools) -> Floats:
        depths = (self.links.reach(~band, band)[0] / np.where(band, self.radii, 1.0))[band]
        depths = depths[np.isfinite(depths)]
        return self.radii * (np.quantile(depths, 0.8) if len(depths) else 0.5)

    def without_specks(self, chosen: Bools, least: int) -> Bools:
        pieces = self.links.pieces(chosen)
        return np.asarray(chosen & (np.bincount(pieces + 1)[pieces + 1] >= least))

    def add(self, pieces: Ints, dim: int, kind: str) -> None:
        self.labels[pieces >= 0] = len(self.dims) + pieces[pieces >= 0]
        self.dims += [dim] * (pieces.max() + 1)
        self.kinds += [kind] * (pieces.max() + 1)

    def result(self) -> Stratification:
        sizes = np.bincount(self.labels + 1, minlength=len(self.dims) + 1)[1:]
        order = np.lexsort([-sizes, self.kinds, -np.array(self.dims)])
        labels = np.append(np.argsort(order), -1)[self.labels]
        dims, kinds = np.array(self.dims, dtype=int)[order], np.array(self.kinds)[order]
        ends = labels[np.array(self.links.matrix.nonzero())]
        ends = np.unique(ends[:, (ends[0] != ends[1]) & (ends.min(axis=0) >= 0)], axis=1)
        touches = tuple(tuple(ends[1, ends[0] == i].tolist()) for i in range(len(dims)))
        return Stratification(labels, dims, sizes[order], tuple(kinds.tolist()), touches)
