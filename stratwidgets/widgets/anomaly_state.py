"""The state behind `explore`: the detector's controls, and all that follows from them."""

from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np
import traitlets
from traitlets import validate

from stratwidgets._types import Ints
from stratwidgets.anomalies.bars import AnnulusBars, annulus_bars, is_long
from stratwidgets.anomalies.dimension import local_dimension
from stratwidgets.anomalies.inspection import Inspection, inspect_point
from stratwidgets.anomalies.labels import Label, doubt_about, label_points
from stratwidgets.anomalies.local_pca import LocalPCADetector
from stratwidgets.anomalies.multiscale import MultiscaleDetector
from stratwidgets.anomalies.parameters import Scale, given_dim, given_radii, threshold_for
from stratwidgets.anomalies.profiles import scale_curve
from stratwidgets.anomalies.scale import NoScaleError, choose_scale
from stratwidgets.anomalies.strata import stratify
from stratwidgets.anomalies.sweep import radius_sweep
from stratwidgets.inputs import as_count
from stratwidgets.io.atomic import FilePath
from stratwidgets.neighbors import Metric
from stratwidgets.plotting import coloring
from stratwidgets.plotting.annulus import selection_layers
from stratwidgets.plotting.barcode import plot_barcode
from stratwidgets.plotting.coloring import Coloring
from stratwidgets.plotting.scene import Layer
from stratwidgets.widgets.jobs import remembered
from stratwidgets.widgets.source import Source, as_literal
from stratwidgets.widgets.state import CloudState, View

_CONTROLS = "inner_radius", "outer_radius", "dim", "min_persistence", "auto_threshold"


class Parameters(NamedTuple):
    """The controls as they stand, valid or not. No `min_persistence` means s - r."""

    scale: Scale
    min_persistence: float | None


class Partition(NamedTuple):
    labels: Ints
    n_bars: Ints
    annulus_sizes: Ints
    doubt: str | None


class ExplorerState(CloudState):
    """One cloud under the detector, for panels to share. It takes the arguments of `explore`."""

    inner_radius = traitlets.CFloat()
    outer_radius = traitlets.CFloat(help="Moving s keeps r/s.")
    dim = traitlets.Any(2)
    min_persistence = traitlets.CFloat(allow_none=True, help="None makes it follow s - r again.")
    auto_threshold = traitlets.Bool(True, help="Whether `min_persistence` follows s - r.")
    filtration = traitlets.CFloat(0.0, min=0.0, help="The radius of the annulus panel's complex.")
    bar = traitlets.Any(None, help="The bar whose loop is drawn: its number, 'all' or None.")
    stratum = traitlets.Any(None, help="The stratum that is shown alone, or None.")

    COLORINGS = "label", "bar count", "score", "local dimension", "stratum", "local PCA"
    _FOCUS = "stratum"
    _FIT_TITLE = "Labelling the points"
    DOWNLOADS = CloudState.DOWNLOADS | {
        "barcode.svg": "save_barcode",
        "barcode.pdf": "save_barcode",
    }

    def __init__(
        self,
        X: Any,
        *,
        inner_radius: float | None = None,
        outer_radius: float | None = None,
        dim: int | None = None,
        min_persistence: float | None = None,
        metric: Metric = "euclidean",
        metric_params: dict[str, Any] | None = None,
        projection: Any = "auto",
        n_neighbors: int = 5,
        color_by: Any = "label",
        selected: int | None = None,
        n_jobs: int | None = None,
        **read_options: Any,
    ) -> None:
        source = Source(X, metric, metric_params, **read_options)
        self._no_scale = ""
        try:
            scale = choose_scale(source.search, inner_radius, outer_radius, dim, n_jobs)
        except NoScaleError as error:
            if error.nearest is None:
                raise
            scale, self._no_scale = error.nearest, str(error)
        self._opening, self._radii_chosen = scale, inner_radius is None and outer_radius is None
        threshold_for(scale, min_persistence)
        super().__init__(source, n_jobs)
        self._ratio: float | None = scale.inner / scale.outer
        self._adopt(Parameters(scale, min_persistence))
        self.projection, self.n_neighbors = projection, n_neighbors
        self.color_by, self.selected = color_by, selected
        self.start()

    @property
    def labels(self) -> Ints:
        """Each point's `Label` under the current parameters. This waits for them if it must."""
        return self.fit_at(self.parameters).labels.copy()

    @property
    def n_bars(self) -> Ints:
        return self.fit_at(self.parameters).n_bars.copy()

    @property
    def strata(self) -> Any:
        """`stratify`'s result, at the current radii if the user has set them."""
        return self.strata_at(self.parameters.scale)

    @property
    def doubt(self) -> str:
        """Why the result on show is not to be trusted, if there is a reason."""
        if self.result is None:
            return ""
        if self._no_scale and self._opening == self.result.parameters.scale:
            return self._no_scale
        return self.result.fit.doubt or ""

    def to_code(self) -> str:
        """Python lines that reproduce the current result with no widget."""
        (inner, outer, dim), threshold = self.parameters
        shared = {} if self.source.metric == "euclidean" else {"metric": self.source.metric}
        shared |= {"metric_params": self.source.metric_params}
        radii = {"inner_radius": inner, "outer_radius": outer, "dim": dim}

        def call(function: str, first: str = "", **arguments: Any) -> str:
            given = [
                f"{k}={as_literal(v)}" for k, v in (arguments | shared).items() if v is not None
            ]
            return f"sw.{function}(\n" + "".join(f"    {x},\n" for x in [first, *given] if x) + ")"

        strata = self._strata_arguments(self.parameters.scale)
        more = {
            "score": f"scores = {call('MultiscaleDetector', dim=dim)}.fit(points).scores_",
            "local dimension": f"dims = {call('local_dimension', 'points')}",
            "stratum": f"strata = {call('stratify', 'points', **strata)}",
            "local PCA": f"pca = {call('LocalPCADetector', radius=outer, dim=dim)}.fit(points)",
        }
        detector = call("GeometricAnomalyDetector", **radii, min_persistence=threshold)
        lines = [
            "import stratwidgets as sw\n",
            f"points = {self.source.as_code()}",
            f"detector = {detector}.fit(points)",
            "labels = detector.labels_",
            more.get(self.color_by),
        ]
        return "\n".join(filter(None, lines)) + "\n"

    def save_barcode(self, path: FilePath) -> None:
        """Write the selected point's barcode and diagram as SVG, PDF or PNG."""
        plot_barcode(self.inspect()).save(path)

    def scale_curve(self, scale: Scale) -> tuple[Any, float | None]:
        """The classes' shares at other radii with the same r/s, and the automatic radius."""
        centre, automatic = self._anchor(self.checked(scale).dim)
        inner = round(scale.inner / scale.outer, 6) * centre
        return self._scale_curve(Scale(inner, centre, scale.dim)), automatic

    def radius_sweep(self, scale: Scale) -> Any:
        centre, _ = self._anchor(self.checked(scale).dim)
        return self._radius_sweep(centre, round(scale.inner / scale.outer, 6), scale.dim)

    @remembered
    def _anchor(self, dim: int) -> tuple[float, float | None]:
        """The radius around which to plot, and the automatic one if there is one."""
        try:
            automatic = choose_scale(self.search, dim=dim, n_jobs=self.n_jobs).outer
        except NoScaleError:
            return self._opening.outer, None
        return automatic, automatic

    @remembered
    def _scale_curve(self, scale: Scale) -> Any:
        return scale_curve(self.search, scale, n_jobs=self.n_jobs)

    @remembered
    def _radius_sweep(self, reference: float, ratio: float, dim: int) -> Any:
        return radius_sweep(
            self.search,
            dim=dim,
            cohomology_reference=reference,
            radius_ratio=ratio,
            n_jobs=self.n_jobs,
        )

    def checked(self, scale: Scale) -> Scale:
        given_radii(scale.inner, scale.outer)
        given_dim(scale.dim, self.search)
        return scale

    @remembered
    def strata_at(self, scale: Scale) -> Any:
        return stratify(self.search, **self._strata_arguments(scale), n_jobs=self.n_jobs)

    def _strata_arguments(self, scale: Scale) -> dict[str, Any]:
        """`stratify` does best with radii of its own, so it gets only those that the user set."""
        if self._radii_chosen and scale == self._opening:
            return {"dim": scale.dim}
        return {"inner_radius": scale.inner, "outer_radius": scale.outer, "dim": scale.dim}

    @remembered
    def local_pca_at(self, scale: Scale) -> Ints:
        detector = LocalPCADetector(radius=scale.outer, dim=scale.dim, n_jobs=self.n_jobs)
        return detector.fit(self.search).labels_

    @remembered
    def _scores(self, dim: int) -> Any:
        return MultiscaleDetector(dim=dim, n_jobs=self.n_jobs).fit(self.search).scores_

    @remembered
    def _local_dimension(self) -> Ints:
        return local_dimension(self.search, n_jobs=self.n_jobs)

    @remembered
    def _bars(self, scale: Scale) -> AnnulusBars:
        inner, outer, dim = scale
        return annulus_bars(self.search, inner, outer, dim - 1, n_jobs=self.n_jobs, progress=True)

    def _threshold(self, parameters: Parameters) -> float:
        return threshold_for(self.checked(parameters.scale), parameters.min_persistence)

    @remembered
    def fit_at(self, parameters: Parameters) -> Partition:
        share = self._threshold(parameters) / parameters.scale.outer
        bars = self._bars(parameters.scale)
        n_bars = bars.count_longer(share)
        labels = label_points(n_bars, bars.sizes)
        return Partition(labels, n_bars, bars.sizes, doubt_about(labels, bars.sizes))

    def _classes(self, fit: Partition) -> Coloring:
        return coloring.by_label(fit.labels)

    def _coloring(self, parameters: Parameters, name: str, focus: Any) -> Coloring:
        scale = parameters.scale
        match name:
            case "bar count":
                return coloring.by_bar_count(self.fit_at(parameters).n_bars)
            case "score":
                return coloring.by_value(self._scores(scale.dim))
            case "local dimension":
                return coloring.by_dimension(self._local_dimension())
            case "stratum":
                return coloring.by_stratum(self.strata_at(scale), focus)
            case "local PCA":
                return coloring.by_label(self.local_pca_at(scale))
        return self._classes(self.fit_at(parameters))

    def _columns(self, parameters: Parameters) -> dict[str, Any]:
        fit, scale = self.fit_at(parameters), parameters.scale
        names = np.array([label.name.lower() for label in Label])[fit.labels - min(Label)]
        columns = {"label": fit.labels, "class": names, "n_bars": fit.n_bars}
        columns["annulus_size"] = fit.annulus_sizes
        match self.color_by:
            case "score":
                columns["score"] = self._scores(scale.dim)
            case "local dimension":
                columns["local_dimension"] = self._local_dimension()
            case "stratum":
                columns["stratum"] = self.strata_at(scale).labels
            case "local PCA":
                columns["local_pca"] = self.local_pca_at(scale)
        return columns

    @remembered
    def _inspect(self, row: int, parameters: Parameters) -> Inspection:
        return inspect_point(self.search, row, parameters.scale, self._threshold(parameters))

    def _first_point(self, parameters: Parameters) -> int:
        """The point whose bars that count are the longest in all."""
        bars = self._bars(parameters.scale)
        counted = is_long(bars.lengths, self._threshold(parameters) / parameters.scale.outer)
        return int(np.bincount(bars.owners[counted], bars.lengths[counted], minlength=1).argmax())

    def _selection_layers(self, view: View, inspection: Inspection) -> Iterable[Layer]:
        return selection_layers(view.projection, inspection)

    def _adopt(self, parameters: Parameters) -> None:
        (inner, outer, dim), threshold = parameters
        with self._mirror(), self.hold_trait_notifications():
            self.set_trait("parameters", parameters)
            self.inner_radius, self.outer_radius, self.dim = inner, outer, dim
            self.auto_threshold = threshold is None
            self.min_persistence = outer - inner if threshold is None else threshold

    @traitlets.observe(*_CONTROLS)
    def _couple(self, _: Any) -> None:
        """Turn the controls that the user moved, one or several, into one set of parameters."""
        with self.lock:
            last, threshold = self.parameters
            shown = last.outer - last.inner if threshold is None else threshold
            inner, outer = self.inner_radius, self.outer_radius
            if inner != last.inner or self._ratio is None:
                self._ratio = inner / outer if 0 < inner < outer else None
            elif outer != last.outer and 0 < outer < np.inf:
                inner = float(f"{self._ratio * outer:.15g}")
            if self.min_persistence != shown:
                threshold = self.min_persistence
            elif self.auto_threshold != (threshold is None):
                threshold = None if self.auto_threshold else shown
            self._adopt(Parameters(Scale(inner, outer, self.dim), threshold))

    @traitlets.observe("parameters", "color_by")
    def _forget_stratum(self, change: Any) -> None:
        if change.new != "stratum":  # New parameters number the strata afresh.
            self.stratum = None

    @traitlets.observe("selected", "parameters")
    def _forget_bar(self, _: Any) -> None:
        if self.bar != "all":
            self.bar = None

    @traitlets.observe("stratum")
    def _show_stratum(self, change: Any) -> None:
        if change.new is not None:
            self.color_by = "stratum"

    @validate("inner_radius", "outer_radius", "min_persistence")
    def _check_number(self, proposal: Any) -> Any:
        if proposal.value is not None and not np.isfinite(proposal.value):
            raise ValueError(f"{proposal.trait.name} must be finite; got {proposal.value}.")
        return proposal.value

    @validate("dim")
    def _check_dim(self, proposal: Any) -> int:
        return as_count("dim", proposal.value)

    @validate("bar", "stratum")
    def _check_choice(self, proposal: Any) -> Any:
        name, value = proposal.trait.name, proposal.value
        if value is None or (name, value) == ("bar", "all"):
            return value
        return as_count(name, value, least=0)
