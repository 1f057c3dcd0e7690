"""The estimator that says what a space is."""

from dataclasses import dataclass, field
from functools import partial
from importlib import import_module
from typing import TYPE_CHECKING, Any

import numpy as np
from sklearn.utils.validation import check_is_fitted

from stratwidgets._estimator import CloudEstimator
from stratwidgets._types import Floats, Ints
from stratwidgets.geometry.groups import group
from stratwidgets.geometry.sampling import random_rows
from stratwidgets.inputs import as_count
from stratwidgets.neighbors import Metric, Search, in_blocks
from stratwidgets.parallel import run_tasks
from stratwidgets.public import public
from stratwidgets.spaces.fitting import distances_to_mesh, face_sizes
from stratwidgets.spaces.junctions import find_bands, meetings
from stratwidgets.spaces.model import Model, build_model
from stratwidgets.spaces.naming import Verdict
from stratwidgets.spaces.strata import Stratification, find_strata
from stratwidgets.spaces.topology import generators
from stratwidgets.spaces.wording import describe

if TYPE_CHECKING:
    import pandas as pd

_ENTRIES_A_RESIDUAL = 24  # Six triangles' worth. It sets the size of a task.


@public
@dataclass(frozen=True, eq=False)
class Manifold:
    """One whole manifold of a space.

    Attributes
    ----------
    name : str or None
        Such as "circle", "Klein bottle" or "torus with 2 holes". None where it is not sure.
    dim, size : int
        Its dimension, and its number of points.
    betti, betti_mod3 : tuple of int
        Its Betti numbers over Z/2 and over Z/3, from degree 0 up as far as they are known.
    orientable : bool or None
    n_boundaries : int or None
        The number of a surface's rims, or of a curve's ends.
    support : float
        The share of the resamples, at several resolutions, that find these points as one manifold
        and agree on all this.
    doubt : str
        Why it has no name, if it has none.
    vertices : ndarray of shape (v, d)
    faces : ndarray of shape (f, dim + 1)
        A surface's triangles, or a curve's segments in order. Higher dimensions have none.

    Examples
    --------
    >>> torus = sw.SpaceReconstructor().fit(sw.datasets.torus(2000)).manifolds_[0]
    >>> torus.name, torus.betti, len(torus.loops())
    ('torus', (1, 2, 1), 2)
    """

    name: str | None
    betti: tuple[int, ...]
    betti_mod3: tuple[int, ...]
    orientable: bool | None
    n_boundaries: int | None
    dim: int
    size: int
    support: float
    doubt: str = field(repr=False)
    vertices: Floats = field(repr=False)
    faces: Ints = field(repr=False)

    def loops(self) -> list[Ints]:
        """Closed paths that generate β₁ over Z/2, as rows of `vertices`; none without a name."""
        if self.name is None or not self.betti[1]:
            return []
        if self.dim == 1:
            return [np.append(self.faces[:, 0], self.faces[0, 0])]
        return generators(self.vertices, self.faces)


@public
class SpaceReconstructor(CloudEstimator):
    """Find the whole manifolds that a cloud is made of, name them and mesh them.

    Parameters
    ----------
    dim : int, optional
        The highest dimension to look for, up to 4. By default every one.
    metric, metric_params, n_jobs, progress
        As for `GeometricAnomalyDetector`.

    Attributes
    ----------
    description_ : str
        What the space is, or why that cannot be said.
    manifolds_ : list of Manifold
        By falling size.
    labels_ : ndarray of shape (n,)
        Each point's manifold, or -1 for an outlier.
    strata_ : Stratification
        As from `stratify`, and cut along creases too.
    residuals_ : ndarray of shape (n,)
        Each point's distance from its manifold's mesh; NaN for an outlier.
    embedding_ : ndarray of shape (n, d)
        The points, in the space of the meshes. That is the data's own under a p-norm, that of the
        rescaled rows under the cosine, correlation or Mahalanobis metric, and otherwise that of
        classical scaling.

    Examples
    --------
    >>> sw.SpaceReconstructor().fit(sw.datasets.intersecting_spheres()).description_
    '2 spheres, which meet along a circle.'
    """

    def __init__(
        self,
        *,
        dim: int | None = None,
        metric: Metric = "euclidean",
        metric_params: dict[str, Any] | None = None,
        n_jobs: int | None = None,
        progress: bool = True,
    ) -> None:
        self.dim = dim
        self.metric = metric
        self.metric_params = metric_params
        self.n_jobs = n_jobs
        self.progress = progress

    def _fit(self, search: Search) -> None:
        model = build_model(search, self.dim, self.n_jobs, self.progress)
        if isinstance(model, str):
            nobody, none = np.full(len(search), -1), np.empty(0, dtype=np.int64)
            self.manifolds_: list[Manifold] = []
            self.description_, self.embedding_ = f"No manifold: {model}", search.points
            self.labels_, self.residuals_ = nobody, np.full(len(search), np.nan)
            self.strata_ = Stratification(nobody.copy(), none, none, (), ())
            return
        sheets, bands = model.sheets, find_bands(model.sheets)
        labels, points = model.spread(sheets.labels), model.embedding.points
        members = group(labels, len(model.verdicts)).parts()
        manifolds = list(map(partial(_manifold, model), model.verdicts, map(len, members)))
        residuals = _residuals(model, members, self.n_jobs, self.progress)
        met = meetings(sheets, bands)
        self.strata_ = find_strata(model, bands, creases=True)
        self.description_ = describe(model.verdicts, met, float(np.mean(labels < 0)))
        self.manifolds_ = manifolds
        self.labels_, self.residuals_, self.embedding_ = labels, residuals, points

    def to_frame(self) -> "pd.DataFrame":
        """One row a manifold."""
        import pandas as pd

        check_is_fitted(self)
        names = ["name", "dim", "size", "betti", "betti_mod3"]
        names += ["orientable", "n_boundaries", "support"]
        rows = [[getattr(manifold, name) for name in names] for manifold in self.manifolds_]
        return pd.DataFrame(rows, columns=names).rename_axis("manifold")

    def result_columns(self) -> dict[str, Any]:
        """Each point's results, by their names as columns of a table."""
        check_is_fitted(self)
        kinds = np.array([*self.strata_.kinds, ""])[self.strata_.labels]
        strata = {"stratum": self.strata_.labels, "kind": kinds}
        return {"manifold": self.labels_, **strata, "residual": self.residuals_}

    def sample(self, n_points: int, *, noise: bool = False, seed: int | None = 0) -> Floats:
        """New points, spread evenly over each mesh, with its manifold's share of them.

        With `noise`, they scatter as widely as their manifold's residuals do.
        """
        meshed = self._meshed()
        rng, sizes = np.random.default_rng(seed), np.array([each.size for each in meshed.values()])
        counts = rng.multinomial(as_count("n_points", n_points), sizes / sizes.sum())
        parts = []
        for (label, manifold), count in zip(meshed.items(), counts, strict=True):
            areas = face_sizes(manifold.vertices, manifold.faces)
            corners = manifold.vertices[rng.choice(manifold.faces, count, p=areas / areas.sum())]
            points = np.einsum(
                "ij,ijk->ik", rng.dirichlet([1] * (manifold.dim + 1), count), corners
            )
            variance = np.mean(self.residuals_[self.labels_ == label] ** 2)
            spread = noise * np.sqrt(variance / max(points.shape[1] - manifold.dim, 1))
            parts.append(rng.normal(points, spread))
        return rng.permutation(np.vstack(parts))

    def to_pyvista(self) -> Any:
        """All the meshes as one `pyvista.PolyData`, whose cells have their `manifold`.

        Beyond three dimensions its points are on the cloud's first principal axes, and the true
        ones are the point array `coordinates`.
        """
        pyvista, meshed = import_module("pyvista"), self._meshed()
        vertices = np.vstack([each.vertices for each in meshed.values()])
        starts = np.cumsum([0] + [len(each.vertices) for each in meshed.values()])
        cells: dict[int, list[Ints]] = {1: [], 2: []}
        for start, each in zip(starts, meshed.values(), strict=False):
            cells[each.dim].append(np.insert(start + each.faces, 0, each.dim + 1, axis=1))
        lines, faces = (np.vstack(cells[dim]) if cells[dim] else None for dim in (1, 2))
        mesh = pyvista.PolyData(self._in_three_dimensions(vertices), faces=faces, lines=lines)
        order = sorted(meshed, key=lambda label: meshed[label].dim)  # VTK puts lines first.
        mesh.cell_data["manifold"] = np.repeat(order, [len(meshed[i].faces) for i in order])
        mesh.point_data["manifold"] = np.repeat(list(meshed), np.diff(starts))
        if vertices.shape[1] > 3:
            mesh.point_data["coordinates"] = vertices
        return mesh

    def _in_three_dimensions(self, vertices: Floats) -> Floats:
        if vertices.shape[1] <= 3:
            return np.pad(vertices, [(0, 0), (0, 3 - vertices.shape[1])])
        sample = self.embedding_[random_rows(len(self.embedding_), 5000)]
        axes = np.linalg.svd(sample - sample.mean(axis=0), full_matrices=False)[2]
        return (vertices - sample.mean(axis=0)) @ axes[:3].T

    def _meshed(self) -> dict[int, Manifold]:
        check_is_fitted(self)
        meshed = {label: each for label, each in enumerate(self.manifolds_) if len(each.faces)}
        if not meshed:
            raise ValueError(
                f"There is no mesh, as only curves and surfaces have one. {self.description_}"
            )
        return meshed


def _manifold(model: Model, verdict: Verdict, size: int) -> Manifold:
    dim, topology, support, mesh, doubt = verdict
    vertices = model.embedding.lift(mesh.vertices) if mesh else model.embedding.points[:0]
    faces = mesh.faces if mesh else np.empty((0, dim + 1), dtype=np.int64)
    return Manifold(*topology, dim, size, support, doubt, vertices, faces)


def _residuals(model: Model, members: list[Ints], n_jobs: int | None, progress: bool) -> Floats:
    """The distances from the meshes, or else from the patches, with what the embedding left out."""
    embedding, within = model.embedding, np.where(model.hosts >= 0, model.heights, np.nan)
    blocks = [
        (block, verdict.mesh)
        for verdict, rows in zip(model.verdicts, members, strict=True)
        if verdict.mesh
        for block in in_blocks(rows, _ENTRIES_A_RESIDUAL)
    ]
    tasks = [
        partial(distances_to_mesh, embedding.coordinates[block], mesh.vertices, mesh.faces)
        for block, mesh in blocks
    ]
    found = run_tasks(tasks, n_jobs=n_jobs, progress=progress)
    for (block, _), distances in zip(blocks, found, strict=True):
        within[block] = distances
    left_out = [
        np.linalg.norm(
            embedding.points[block] - embedding.lift(embedding.coordinates[block]), axis=1
        )
        for block in in_blocks(np.arange(len(within)), len(embedding.middle))
    ]
    return np.hypot(embedding.unit * within, np.concatenate(left_out))
