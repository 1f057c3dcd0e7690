"""The detectors' results. The last of each is kept, and any thread may ask."""

import time
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np

from stratwidgets.anomalies.annulus import inspect_annulus
from stratwidgets.anomalies.bars import AnnulusBars, annulus_bars
from stratwidgets.anomalies.detector import GeometricAnomalyDetector
from stratwidgets.anomalies.labels import label_points
from stratwidgets.anomalies.methods import METHODS
from stratwidgets.anomalies.parameters import (
    RADIUS_RATIO,
    Scale,
    given_dim,
    given_max_size,
    given_radii,
    threshold_for,
)
from stratwidgets.anomalies.profiles import ScaleCurve, scale_curve
from stratwidgets.anomalies.radius_sweep import RadiusSweep, radius_sweep
from stratwidgets.anomalies.selection.errors import NoScaleError
from stratwidgets.anomalies.selection.scale import choose_scale
from stratwidgets.io import Cloud
from stratwidgets.plotting.scene import drawing_order
from stratwidgets.widgets.detector.batches import (
    Batch,
    FirstLabels,
    batch_ends,
    joined,
    sample_size,
)
from stratwidgets.widgets.runtime.jobs import progress_between
from stratwidgets.widgets.runtime.memory import Memory, remembered
from stratwidgets.widgets.runtime.warmup import compile_elsewhere, compile_here
from stratwidgets.widgets.shared.scenes import Parameters

#: The method whose bars are kept, so that its threshold moves at once and a click waits for no fit.
PAPER = "cohomology"
FALLBACK = "multiscale"
SCALE = "inner_radius", "outer_radius", "dim"


@dataclass(eq=False)
class Analysis:
    #: For each method, the trait that holds each of its parameters.
    traits: dict[str, dict[str, str]]
    metric: dict[str, Any]
    max_size: Any
    n_jobs: int | None
    memory: Memory
    _is_first_use: bool = False

    def check(self, parameters: Parameters) -> None:
        """Refuse what is wrong with the paper's parameters whatever is chosen. This is quick."""
        search, given = parameters.cloud.search, parameters.given
        if parameters.method in (None, PAPER):
            radii = given_radii(given["inner_radius"], given["outer_radius"])
            dim = given_dim(given["dim"], search)
            given_max_size(self.max_size, dim or 1)
            # The least r is lowest for curves.
            threshold_for(Scale(*radii or (RADIUS_RATIO, 1.0), dim or 1), given["min_persistence"])

    def start_compiler(self, parameters: Parameters) -> None:
        """Where `dim` is to be chosen, it is taken for that of a surface."""
        if parameters.method in (None, PAPER, FALLBACK) and self.n_jobs != 1:
            self._is_first_use = compile_elsewhere((parameters.given["dim"] or 2) - 1)

    def method(self, parameters: Parameters) -> str:
        """As given; else the paper's, or `FALLBACK` if no scale works for that."""
        return parameters.method or (FALLBACK if self.no_scale(parameters) else PAPER)

    def no_scale(self, parameters: Parameters) -> str:
        """Why the paper's method finds no scale, if it finds none."""
        try:
            return self._scale(parameters)[1]
        except NoScaleError as error:
            return str(error)

    def fit(self, parameters: Parameters) -> Any:
        cloud, method, given = parameters.cloud, self.method(parameters), parameters.given
        if method == PAPER:
            return self._paper_fit(cloud, *self._scale(parameters), given["min_persistence"])
        return self.run(METHODS[method], cloud, self.arguments(parameters))

    def first_labels(self, parameters: Parameters) -> Iterator[FirstLabels]:
        """What can be shown while a slow fit is under way."""
        if self.method(parameters) != PAPER:
            yield from self._sample_labels(parameters)
            return
        cloud, scale = parameters.cloud, self.scale(parameters)
        share = threshold_for(scale, parameters.given["min_persistence"]) / scale.outer
        if self.memory.holds("bars", cloud, scale):
            return
        found = np.empty((3, 0), dtype=np.int64)
        for batch in self._early_batches(cloud, scale):
            if batch.is_slow:
                rows, bars = batch.rows, batch.bars
                n_bars = bars.count_longer(share)[rows]
                found = np.hstack([found, [rows, label_points(n_bars, bars.sizes[rows]), n_bars]])
                yield FirstLabels(found[0], {"label": found[1], "n_bars": found[2]}, is_final=True)

    def arguments(self, parameters: Parameters) -> dict[str, Any]:
        """What the detector is given. Only the paper's chosen values are safe to pass back."""
        if (method := self.method(parameters)) != PAPER:
            return {name: parameters.given[trait] for name, trait in self.traits[method].items()}
        scale = self.scale(parameters)
        threshold = threshold_for(scale, parameters.given["min_persistence"])
        more = {"min_persistence": threshold, "max_annulus_size": self.max_size}
        return dict(zip(SCALE, scale, strict=True)) | more

    @remembered
    def inspect(self, row: int, parameters: Parameters) -> Any:
        if self.method(parameters) != PAPER:
            return self.fit(parameters).inspect(row)
        scale, threshold = self.scale(parameters), self.arguments(parameters)["min_persistence"]
        return inspect_annulus(parameters.cloud.search, row, scale, threshold, self.max_size)

    def run(self, function: Any, cloud: Cloud, arguments: dict[str, Any]) -> Any:
        """A function's value on the cloud, or an estimator fitted to it."""

        def run(cloud: Cloud, arguments: dict[str, Any]) -> Any:
            options = self._options(arguments)
            if isinstance(function, type):
                estimator = function(**options, **self.metric)
                # A worker's warning would land in whichever cell runs.
                return getattr(estimator, "fit_quietly", estimator.fit)(cloud.search)
            return function(cloud.search, **options)

        return self.memory.recall(function, run, cloud, arguments)

    def scale(self, parameters: Parameters) -> Scale:
        """The paper's radii and dimension, checked; where none work, the least bad ones."""
        scale = self._scale(parameters)[0]
        given_max_size(self.max_size, scale.dim)
        return scale

    def automatic_radius(self, cloud: Cloud, dim: int) -> float | None:
        try:
            return self.memory.recall("automatic", self._automatic, cloud, dim).outer
        except NoScaleError:
            return None

    def scale_curve(self, parameters: Parameters) -> ScaleCurve:
        """The shares at other radii, and at the current one those of the labels on show."""
        labels, outer = self.fit(parameters).labels_, self.scale(parameters).outer
        threshold = parameters.given["min_persistence"]
        arguments = {"scale": self._anchor(parameters), "min_persistence": threshold}
        radii, shares = self.run(scale_curve, parameters.cloud, arguments)
        others = ~np.isclose(radii, outer, atol=0)
        at = np.searchsorted(radii[others], outer)
        shares = {k: np.insert(v[others], at, np.mean(labels == k)) for k, v in shares.items()}
        return ScaleCurve(np.insert(radii[others], at, outer), shares)

    def radius_sweep(self, parameters: Parameters) -> RadiusSweep:
        self.arguments(parameters)  # Bad settings are refused in the user's own numbers.
        inner, outer, dim = self._anchor(parameters)
        arguments = {"dim": dim, "cohomology_reference": outer, "radius_ratio": inner / outer}
        arguments |= {"min_persistence": parameters.given["min_persistence"]}
        return self.run(radius_sweep, parameters.cloud, arguments)

    def _automatic(self, cloud: Cloud, dim: int) -> Scale:
        return choose_scale(cloud.search, None, None, dim, self.n_jobs)

    def _anchor(self, parameters: Parameters) -> Scale:
        """The scale around which to plot. It has this r/s, and stays put while s moves."""
        inner, outer, dim = self.scale(parameters)
        anchor = self.automatic_radius(parameters.cloud, dim) or 2.0 ** round(np.log2(outer))
        return Scale(round(inner / outer, 6) * anchor, anchor, dim)

    def _scale(self, parameters: Parameters) -> tuple[Scale, str]:
        return self._chosen_scale(parameters.cloud, *map(parameters.given.get, SCALE))

    @remembered
    def _chosen_scale(self, cloud: Cloud, inner: Any, outer: Any, dim: Any) -> tuple[Scale, str]:
        if self._is_first_use:
            compile_here()
        try:
            scale = choose_scale(cloud.search, inner, outer, dim, self.n_jobs)
        except NoScaleError as error:
            if error.nearest is None:
                raise
            return error.nearest, str(error)
        if inner is outer is None:  # So that `automatic_radius` need not choose again.
            self.memory.recall("automatic", lambda *_: scale, cloud, scale.dim)
        return scale, ""

    @remembered
    def _paper_fit(self, cloud: Cloud, scale: Scale, no_scale: str, threshold: Any) -> Any:
        threshold_for(scale, threshold)  # Refuse before the slow part.
        arguments: dict[str, Any] = dict(zip(SCALE, scale, strict=True))
        detector = GeometricAnomalyDetector(
            **(arguments | self.metric),
            min_persistence=threshold,
            max_annulus_size=given_max_size(self.max_size, scale.dim),
        ).fit_bars(cloud.search, scale, self.memory.recall("bars", self._bars, cloud, scale))
        detector.doubt_ = no_scale or detector.doubt_
        if not detector.doubt_ and (error := detector.thinning_error_.max()):
            detector.doubt_ = f"Thinning may have changed a bar's length by up to {error:.3g}."
        return detector

    def _sample_labels(self, parameters: Parameters) -> Iterator[FirstLabels]:
        cloud = parameters.cloud
        method: Any = METHODS[self.method(parameters)]
        search, arguments = cloud.search, self.arguments(parameters)
        rows = drawing_order(len(search))[: sample_size(len(search))]
        if not len(rows) or self.memory.holds(method, cloud, arguments):
            return
        detector = method(**self._options(arguments), **self.metric)
        if found := detector.sample_labels(search, rows):
            yield FirstLabels(rows, {"label": found[0]}, is_final=found[1])

    def _options(self, arguments: dict[str, Any]) -> dict[str, Any]:
        given = arguments | {"n_jobs": self.n_jobs}
        return {name: value for name, value in given.items() if value is not None}

    def _bars(self, cloud: Cloud, scale: Scale) -> AnnulusBars:
        early = list(self._early_batches(cloud, scale))
        rest = self._batch(cloud, scale, sum(len(batch.rows) for batch in early), len(cloud.search))
        return joined([batch.bars for batch in (*early, rest)])

    def _early_batches(self, cloud: Cloud, scale: Scale) -> Iterator[Batch]:
        for span in pairwise([0, *batch_ends(len(cloud.search))]):
            yield (batch := self.memory.recall(span, self._batch, cloud, scale, *span))
            if not batch.is_slow:
                return

    def _batch(self, cloud: Cloud, scale: Scale, start: int, end: int) -> Batch:
        search, (inner, outer, dim) = cloud.search, scale
        rows = drawing_order(n_points := len(search))[start:end]
        options = {"max_size": self.max_size, "n_jobs": self.n_jobs, "progress": True}
        started = time.monotonic()
        with progress_between(start / n_points, end / n_points):
            bars = annulus_bars(search, inner, outer, dim - 1, centres=rows, **options)
        return Batch(rows, bars, time.monotonic() - started)
