"""Split a cloud into connected manifolds: its sheets, and the sets where they meet or end."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import dijkstra

from stratwidgets._types import Bools, Floats, Ints
from stratwidgets.anomalies.labels import Label
from stratwidgets.anomalies.parameters import given_radii
from stratwidgets.anomalies.selection.errors import NoScaleError
from stratwidgets.geometry.groups import components, group
from stratwidgets.neighbors import Metric, make_search
from stratwidgets.public import public
from stratwidgets.spaces.homology import at_rim
from stratwidgets.spaces.joining import END
from stratwidgets.spaces.junctions import (
    BAND,
    Bands,
    Contacts,
    clusters,
    find_bands,
)
from stratwidgets.spaces.meshing import rim_sides
from stratwidgets.spaces.model import Model, build_model
from stratwidgets.spaces.singular import Stratum, numbered, singular_strata

if TYPE_CHECKING:
    import pandas as pd

_LABELS = {"sheet": Label.MANIFOLD, "rim": Label.BOUNDARY, "junction": Label.INTERSECTION}


@public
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
        "sheet" for a piece that borders nothing larger, "junction" where pieces meet, and "rim"
        where one ends. A `SpaceReconstructor`'s strata also have "crease" and "corner".
    touches : tuple of tuple of int
        For each stratum, those that it borders or that border it.
    evidence : dict of ndarray of shape (n,)
        What the strata were built from: each point's `label`, as a detector would give it; its
        `score`, which is how badly one patch fits its ball, in units of the noise; that ball's
        `radius`; its `manifold`; and its `gap`, the distance to a second sheet if one is near.

    Examples
    --------
    >>> strata = sw.stratify(sw.datasets.sphere(500, dim=1))
    >>> strata.kinds, strata.evidence["score"].shape
    (('sheet',), (500,))
    """

    labels: Ints = field(repr=False)
    dims: Ints
    sizes: Ints
    kinds: tuple[str, ...]
    touches: tuple[tuple[int, ...], ...]
    evidence: dict[str, Any] = field(default_factory=dict, repr=False)

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update({"evidence": {}} | state)  # Pickles of format 1 have none.

    def to_frame(self) -> "pd.DataFrame":
        """One row a stratum."""
        import pandas as pd

        columns = {"kind": self.kinds, "dim": self.dims, "size": self.sizes}
        return pd.DataFrame(columns | {"touches": self.touches}).rename_axis("stratum")

    def __len__(self) -> int:
        return len(self.dims)

    def __repr__(self) -> str:
        groups = Counter(zip(self.kinds, self.dims, strict=True))
        parts = [f"{n} {kind}{'s' * (n > 1)} of dim {dim}" for (kind, dim), n in groups.items()]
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
    progress: bool = True,
) -> Stratification:
    """Split a cloud into strata: sheets, the junctions where they meet, and their rims.

    Parameters
    ----------
    X : array, data frame or mesh of shape (n, d)
    inner_radius, outer_radius : float, optional
        The bands around junctions and rims are made as wide as the outer radius, if the sample
        does not need wider ones. Chosen if left out.
    dim, metric, metric_params, n_jobs, progress
        As for `SpaceReconstructor`.

    Examples
    --------
    >>> sw.stratify(sw.datasets.intersecting_spheres())
    <Stratification: 4 sheets of dim 2, 1 junction of dim 1>
    """
    radii = given_radii(inner_radius, outer_radius)
    model = build_model(make_search(X, metric, metric_params), dim, n_jobs, progress)
    if isinstance(model, str):
        raise NoScaleError(f"No scale works: {model}")
    width = radii[1] / model.embedding.unit if radii else 0.0
    return find_strata(model, find_bands(model.sheets), width=width, creases=False)


def find_strata(model: Model, bands: Bands, *, width: float = 0.0, creases: bool) -> Stratification:
    """Cut a model's manifolds along their bands, which are at least `width` wide.

    One rule keeps chance from making strata: each must hold half a ball's worth of points.
    """
    sheets = model.sheets
    links = (sheets.smooth if creases else sheets.smooth | sheets.creased)[:, : sheets.ball_size]
    graph = sheets.graph(links)
    graph = graph.maximum(graph.T)
    singular, found = singular_strata(sheets, bands, creases)
    depths, nearest = _reach(graph, singular >= 0)
    singular = np.where(depths <= width / 2 - BAND * sheets.radii, singular[nearest], singular)
    free = (singular < 0) & (sheets.labels >= 0)
    cores = clusters(sheets, free, sheets.nearest(links), sheets.ball_size / 2)
    cores = np.where(free, cores[_reach(graph, cores >= 0)[1]], -1)
    members = group(singular, len(found))
    strata = [(members.of(number), dim, kind) for number, (_, dim, kind) in enumerate(found)]
    for rows in group(cores, cores.max() + 1).parts():
        strata.append((rows, int(sheets.patches.dims[rows[0]]), "sheet"))
    strata += _rims(model, graph, cores, depths, width)
    cut = numbered(strata, len(free))
    cut = cut[_reach(graph, cut >= 0)[1]]
    borders = cut[sheets.pairs(sheets.nearest(links))]
    # Once it has cut the faces apart, a crease keeps the points within half a spacing of it.
    spacing = (np.pi / sheets.ball_size) ** 0.5
    reach = np.maximum(spacing / 2, 2 * sheets.tolerances / sheets.radii)
    on_fold = np.array([kind in ("crease", "corner") for *_, kind in strata] + [False])[cut]
    beside = on_fold & (bands.contacts.gaps > reach) & (sheets.patches.dims > 1)
    labels = np.where(beside, cut[_reach(graph, cores >= 0)[1]], cut)
    return _describe(model, bands.contacts, labels, strata, borders)


def _rims(
    model: Model, graph: csr_array, cores: Ints, depths: Floats, width: float
) -> Iterator[Stratum]:
    """The stretches of rim that lie along one sheet, and that get clear of its junctions."""
    sheets = model.sheets
    edges: list[Ints] = [np.empty((0, 2), dtype=np.int64)]
    for label, verdict in enumerate(model.verdicts):
        if verdict.mesh is not None:
            edges.append(verdict.mesh.rows[rim_sides(verdict.mesh)[0]])
        else:
            ending = sheets.labels == label
            ending[ending] = at_rim(sheets, np.flatnonzero(ending))
            ending = (
                clusters(sheets, ending, sheets.smooth[:, : sheets.ball_size], sheets.ball_size)
                >= 0
            )
            edges.append(sheets.pairs(sheets.smooth & ending[:, None] & ending[sheets.near]))
    pairs = np.vstack(edges)
    pairs = pairs[(cores[pairs[:, 0]] == cores[pairs[:, 1]]) & (cores[pairs[:, 0]] >= 0)]
    runs = np.full(len(cores), -1)
    runs[pairs] = components(pairs, len(cores))[pairs]
    # A notch in the mesh beside a junction is no rim: the points must end there too.
    clear = (depths > sheets.radii) & (sheets.ends > END)
    runs[~np.isin(runs, runs[clear])] = -1
    distances, nearest = _reach(graph, runs >= 0)
    beside = (distances < np.maximum(BAND * sheets.radii, width / 2)) & (cores == cores[nearest])
    runs = np.where(beside, runs[nearest], -1)
    counts = np.bincount(runs[(runs >= 0) & (depths > sheets.radii)])
    # A curve's end is a point, with only a quarter of a ball beside it.
    ends = np.unique(runs[(runs >= 0) & (sheets.patches.dims == 1)])
    for run in np.union1d(np.flatnonzero(counts >= sheets.ball_size / 2), ends):
        rows = np.flatnonzero(runs == run)
        yield rows, int(sheets.patches.dims[rows[0]]) - 1, "rim"


def _reach(graph: csr_array, sources: Bools) -> tuple[Floats, Ints]:
    """Each point's distance along the graph from the nearest source, and that source's row."""
    if not sources.any():
        return np.full(len(sources), np.inf), np.arange(len(sources))
    found = dijkstra(
        graph, indices=np.flatnonzero(sources), min_only=True, return_predecessors=True
    )
    return found[0], np.where(found[2] >= 0, found[2], np.arange(len(sources)))


def _describe(
    model: Model, contacts: Contacts, labels: Ints, strata: list[Stratum], borders: Ints
) -> Stratification:
    """Sort the strata, and find which touch."""
    dims = np.array([dim for _, dim, _ in strata], dtype=np.int64)
    kinds = np.array([kind for _, _, kind in strata], dtype=str)
    sizes = np.bincount(model.spread(labels) + 1, minlength=len(dims) + 1)[1:]
    order = np.lexsort([-sizes, kinds, -dims])
    order, places = order[sizes[order] > 0], np.full(len(dims) + 1, -1)
    places[order] = np.arange(len(order))
    labels, dims, kinds = places[labels], dims[order], kinds[order]
    ends = places[np.vstack([borders, borders[:, ::-1]]).T]
    touches: list[set[int]] = [set() for _ in dims]
    pairs = np.unique(ends[:, (ends[0] != ends[1]) & (ends.min(axis=0) >= 0)], axis=1)
    for one, other in pairs.T.tolist():
        # Two strata of one dimension never touch directly: a lower one lies between them.
        if dims[one] != dims[other]:
            touches[one].add(other)
    # What borders a stratum's border, borders the stratum.
    for high in range(len(dims)):
        for middle in [i for i in touches[high] if dims[i] < dims[high]]:
            for low in [i for i in touches[middle] if dims[i] < dims[middle]]:
                touches[high].add(low)
                touches[low].add(high)
    sheets, unit = model.sheets, model.embedding.unit
    classes = [_LABELS.get(kind, Label.MANIFOLD) for kind in kinds]
    evidence = {
        "label": model.spread(np.array([*classes, Label.ISOLATED])[labels]),
        "score": model.spread(np.where(np.isinf(sheets.scores), np.nan, sheets.scores), np.nan),
        "radius": model.spread(unit * sheets.radii, np.nan),
        "manifold": model.spread(sheets.labels),
        "gap": model.spread(unit * sheets.radii * contacts.gaps, np.nan),
    }
    neighbors = tuple(tuple(sorted(found)) for found in touches)
    return Stratification(
        model.spread(labels), dims, sizes[order], tuple(kinds.tolist()), neighbors, evidence
    )
