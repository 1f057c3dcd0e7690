"""Run the stages on a sample of a cloud, and carry what they find to all its points."""

from typing import Any, NamedTuple

import numpy as np

from stratwidgets._types import Floats, Ints
from stratwidgets.anomalies.parameters import given_dim
from stratwidgets.geometry.repeats import distinct_rows, without_near_repeats
from stratwidgets.geometry.sampling import shuffled_rows
from stratwidgets.neighbors import EuclideanSearch, Search
from stratwidgets.options import option
from stratwidgets.spaces.balls import Balls
from stratwidgets.spaces.doubts import with_doubts
from stratwidgets.spaces.embedding import Embedding, embed
from stratwidgets.spaces.hosts import find_hosts
from stratwidgets.spaces.joining import join
from stratwidgets.spaces.naming import Verdict, name_manifolds
from stratwidgets.spaces.scale import MAX_DIM, MOST_POINTS, ball_count, even_rows, find_resolution
from stratwidgets.spaces.sheets import Sheets, find_sheets


class Model(NamedTuple):
    embedding: Embedding
    sheets: Sheets  # Of the sample, in the embedding's coordinates.
    verdicts: list[Verdict]
    hosts: Ints  # For every point, the nearest of the sample on its sheet; -1 for an outlier.
    heights: Floats  # Its distance from that point's patch.

    def spread(self, values: Any, missing: Any = -1) -> Any:
        """From a value for each point of the sample, one for every point."""
        return np.append(values, missing)[self.hosts]


def build_model(search: Search, dim: Any, n_jobs: int | None, progress: bool) -> Model | str:
    """The model of a cloud, or the reason why it has none."""
    dim = given_dim(dim, search)
    if dim and dim > MAX_DIM:
        raise ValueError(f"{option('dim')} can be {MAX_DIM} at most; got {dim}.")
    shuffled = shuffled_rows(search)
    too_few = f"there are too few points: it takes {2 * ball_count(dim or 1)} distinct ones."
    if len(search) < 2 * ball_count(dim or 1):
        return too_few
    embedding = embed(search, shuffled)
    places = search.places()[shuffled[: 10 * MOST_POINTS]]
    points = embedding.coordinates[shuffled[np.sort(distinct_rows(places)[0])]]
    points = without_near_repeats(EuclideanSearch(points))[0].points[:MOST_POINTS]
    if len(points) < 2 * ball_count(dim or 1):
        return too_few
    resolution = find_resolution(points, dim)
    if resolution is None:
        return (
            f"at no scale do the points lie along a curve, a surface or a manifold of up to "
            f"{MAX_DIM} dimensions. They spread in more directions, as noise and clusters do."
        )
    balls = Balls.around(points[even_rows(points, resolution)], resolution.ball_size)
    sheets = find_sheets(balls, resolution)
    if np.mean(sheets.pieces >= 0) < 0.5:
        return "most of the points lie on no smooth sheet that is wider than their spacing."
    sheets, verdicts = name_manifolds(join(sheets), balls, resolution, n_jobs, progress)
    hosts, heights = find_hosts(sheets, verdicts, embedding.coordinates, n_jobs, progress)
    model = _by_size(Model(embedding, sheets, verdicts, hosts, heights))
    return model._replace(verdicts=with_doubts(model.sheets, model.verdicts, hosts[hosts >= 0]))


def _by_size(model: Model) -> Model:
    """Number the manifolds by falling size, and drop any that all points have left."""
    labels = model.sheets.labels
    sizes = np.bincount(model.spread(labels) + 1, minlength=len(model.verdicts) + 1)[1:]
    order, places = (
        np.argsort(-sizes, kind="stable")[: np.count_nonzero(sizes)],
        np.full(len(sizes) + 1, -1),
    )
    places[order] = np.arange(len(order))
    sheets = model.sheets._replace(labels=places[labels])
    return model._replace(sheets=sheets, verdicts=[model.verdicts[label] for label in order])
