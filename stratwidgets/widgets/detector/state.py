"""The state behind `explore`: the detectors' controls, and all that follows from them."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import Any, ClassVar

import traitlets
from traitlets import observe, validate

from stratwidgets._types import Ints
from stratwidgets.anomalies.methods import METHODS
from stratwidgets.anomalies.selection.errors import NoScaleError
from stratwidgets.inputs import as_count
from stratwidgets.io.atomic import FilePath
from stratwidgets.plotting.barcode import plot_barcode
from stratwidgets.plotting.coloring import Coloring, by_label, by_stratum, in_part
from stratwidgets.plotting.evidence import plot_evidence, selection_layers
from stratwidgets.widgets.detector.analysis import PAPER, SCALE, Analysis
from stratwidgets.widgets.detector.colorings import COLORINGS, ColorBy
from stratwidgets.widgets.detector.traits import parameter_traits, take_parameters
from stratwidgets.widgets.detector.walks import WALKS
from stratwidgets.widgets.shared.exports import ExportingState
from stratwidgets.widgets.shared.parameters import Count, Number, Switch
from stratwidgets.widgets.shared.scenes import Overlay, Parameters, Result, lasso_layers
from stratwidgets.widgets.shared.source import Source

_WITHOUT_LABELS = "local dimension"


def _point_layers(projection: Any, inspection: Any, alone: int | None) -> tuple[Any, ...]:
    """The annulus would cover a stratum that is shown alone."""
    return selection_layers(projection, inspection) if alone is None else ()


class ExplorerState(ExportingState):
    """One cloud under a detector, for panels to share. It takes the arguments of `explore`.

    >>> state = sw.widgets.ExplorerState(sw.datasets.disc(500), outer_radius=0.4, synchronous=True)
    >>> state.inner_radius, state.dim
    (0.25, 2)
    """

    inner_radius = Number()
    outer_radius = Number(help="Moving s keeps r/s.")
    dim = Count()
    min_persistence = Number(help="None makes it follow s - r again.")
    auto_threshold: Any = Switch(True, help="Whether `min_persistence` follows s - r.")
    filtration = traitlets.CFloat(0.0, min=0.0, help="The radius of the annulus panel's complex.")
    bar = traitlets.Any(None, help="The bar whose loop is drawn: its number, 'all' or None.")
    stratum = traitlets.Any(None, help="The stratum that is shown alone, or None.")
    manifold = traitlets.Any(None, help="The manifold that the Shape tab shows alone, or None.")
    apart = traitlets.CFloat(0.0, min=0.0, max=1.0, help="How far that tab pulls them apart.")
    loops = traitlets.Bool(False, help="Whether it draws the loops that generate β₁.")

    COLORINGS = COLORINGS
    OVERLAYS: ClassVar = {
        "lasso": Overlay(["selection"], lasso_layers),
        "point": Overlay(["inspection", "stratum"], _point_layers),
    }
    WALKS, WALKED_BY = WALKS, ("bar", "stratum")
    _FOCUS = "stratum"
    _FIT_TITLE = "Labelling the points"
    _REFUSALS = (NoScaleError,)

    def __init__(
        self,
        X: Any,
        *,
        method: str | None = None,
        max_annulus_size: int | None = None,
        projection: Any = "auto",
        n_neighbors: int = 5,
        color_by: Any = "label",
        selected: int | None = None,
        preview: Any = None,
        n_jobs: int | None = None,
        synchronous: bool = False,
        start: bool = True,
        **options: Any,
    ) -> None:
        self._own_method, self._stands_in = method, False
        self._shown_method = method = PAPER if method is None else method
        traits = parameter_traits(dir(ExplorerState))
        given = take_parameters(options, traits, method)
        added = {
            traits[key][name]: (Count if parameter.kind is int else Number)(help=parameter.help)
            for key, detector in METHODS.items()
            for name, parameter in detector.PARAMETERS.items()
        }
        self.add_traits(**{name: added[name] for name in added.keys() - self.trait_names()})
        super().__init__(Source(X, **options), METHODS, method, given, synchronous)
        self.analysis = Analysis(traits, self.source.metric, max_annulus_size, n_jobs, self.memory)
        self._refuse_now(self.analysis.check)
        self.analysis.start_compiler(self.parameters)
        self.preview = preview
        self._open(projection, n_neighbors, color_by, selected)
        if start:
            self.start()

    @property
    def detector(self) -> Any:
        """The main method, fitted with the current parameters. This waits for it if it must."""
        return self.fit_at(self.parameters)

    @property
    def n_bars(self) -> Ints:
        return COLORINGS["bar count"].values(self.analysis, self.parameters).copy()

    @property
    def strata(self) -> Any:
        """`stratify`'s result, at the current radii if the user has set them."""
        return self.strata_at(self.parameters)

    def strata_at(self, parameters: Parameters) -> Any:
        return COLORINGS["stratum"].computed(self.analysis, parameters)

    @property
    def space(self) -> Any:
        """The fitted `SpaceReconstructor`. It has scales of its own, so no control changes it."""
        return self.space_of(self.cloud)

    def space_of(self, cloud: Any) -> Any:
        return self.analysis.run(COLORINGS["manifold"].function, cloud, {})

    def downloads(self) -> dict[str, Callable[[FilePath], None]]:
        name = "barcode" if self.method == PAPER else "evidence"
        return super().downloads() | {f"{name}.{x}": self.save_barcode for x in ("svg", "pdf")}

    def save_barcode(self, path: FilePath) -> None:
        """Write the selected point's barcode, or another method's evidence, as SVG, PDF or PNG."""
        point = self.inspect()
        (plot_barcode if hasattr(point, "barcodes") else plot_evidence)(point).save(path)

    def fit_at(self, parameters: Parameters) -> Any:
        return self.analysis.fit(parameters)

    def choose(self, parameters: Parameters) -> dict[str, Any]:
        chosen: dict[str, Any] = {"method": (method := self.analysis.method(parameters))}
        with suppress(NoScaleError):
            if method == PAPER:
                return chosen | dict(zip(SCALE, self.analysis.scale(parameters), strict=True))
            fit, traits = self.fit_at(parameters), self.analysis.traits[method]
            chosen |= {trait: getattr(fit, f"{name}_") for name, trait in traits.items()}
        return chosen

    def _first_choice(self, parameters: Parameters) -> dict[str, Any]:
        method = self.analysis.method(parameters)
        return self.choose(parameters) if method == PAPER else {"method": method}

    def _doubt(self, parameters: Parameters, fit: Any) -> str:
        try:
            doubt = getattr(self.fit_at(parameters), "doubt_", "")
        except NoScaleError as error:
            subject = "This method cannot" if parameters.method else "No method can"
            return f"{subject} label these points. {error}"
        except ValueError:
            return ""  # It shows as an error.
        if parameters.method is None and (cause := self.analysis.no_scale(parameters)):
            return f"This is the multiscale detector, as the paper's method fails here. {cause}"
        return doubt

    def _classes(self, fit: Any) -> Coloring:
        return by_label(fit.labels_)

    def _coloring(self, parameters: Parameters, name: Any, focus: int | None) -> Coloring:
        if focus is not None:
            return by_stratum(self.strata_at(parameters), focus)
        if name in COLORINGS:
            return COLORINGS[name].paint(COLORINGS[name].values(self.analysis, parameters))
        return super()._coloring(parameters, name, focus)

    def _partial_results(self, parameters: Parameters, name: Any) -> Iterator[Result]:
        yield from super()._partial_results(parameters, name)
        if name not in ("label", "bar count"):
            return
        color, n_points = COLORINGS[name], len(parameters.cloud.table)
        for first in self.analysis.first_labels(parameters):
            if color.column in first.columns:
                classes = in_part(by_label(first.columns["label"]), first.rows, n_points)
                colors = in_part(color.paint(first.columns[color.column]), first.rows, n_points)
                yield Result(parameters, None, classes, colors, "", first.note(n_points))

    def _inspect(self, row: int, parameters: Parameters) -> Any:
        return self.analysis.inspect(row, parameters)

    def _exported(self, parameters: Parameters) -> tuple[dict[str, Any], list[ColorBy]]:
        """The main method's columns, and the colouring if that has a column of its own."""
        fit = self._if_any(self.fit_at, parameters)
        columns = fit.result_columns() if fit else {}
        color = COLORINGS.get(self.color_by if fit else _WITHOUT_LABELS)
        return columns, [color] if color and color.column not in columns else []

    def _columns(self, parameters: Parameters) -> dict[str, Any]:
        columns, colors = self._exported(parameters)
        if columns and self.analysis.method(parameters) == PAPER:
            columns["annulus_size"] = self.fit_at(parameters).annulus_sizes_
        for color in colors:
            values = color.computed(self.analysis, parameters)
            columns[color.column] = getattr(values, "labels", getattr(values, "labels_", values))
        return columns

    def _code(self, parameters: Parameters) -> list[str]:
        analysis, assign, lines = self.analysis, self.source.assignment, []
        columns, colors = self._exported(parameters)
        if columns:
            detector = METHODS[analysis.method(parameters)]
            lines += [assign("detector", detector, analysis.arguments(parameters))]
            lines += ["labels = detector.labels_"]
        for color in colors:
            line = assign(color.variable, color.function, color.arguments(analysis, parameters))
            lines += [f"{line}.{color.attribute}".rstrip(".")]
        return lines

    def _show_result(self, fitted: Any) -> None:
        """While there can be no labels, local dimension stands in for them."""
        super()._show_result(fitted)
        if self.doubt and self.fit is None and self.color_by == "label":
            self.color_by, self._stands_in = _WITHOUT_LABELS, True
        elif self.fit and self._stands_in:
            self._stands_in = False
            self.color_by = "label" if self.color_by == _WITHOUT_LABELS else self.color_by

    def _method(self, given: dict[str, Any]) -> str | None:
        """It is left to be chosen until the user sets it, or any parameter."""
        if self.method != self._shown_method:
            self._own_method = self.method
        is_held = any(value is not None for value in given.values())
        return self._own_method or (self._shown_method if is_held else None)

    def _coupled(self, moved: dict[str, Any]) -> dict[str, Any]:
        """Once one part of the scale moves, all of it is the user's. Moving s keeps r/s."""
        inner, outer = self._shown["inner_radius"], self._shown["outer_radius"]
        if moved.keys() & (SCALE if self.method == PAPER else SCALE[:2]):
            new = moved.get("outer_radius", outer)
            if "outer_radius" in moved and inner and outer and 0 < inner < outer and (new or 0) > 0:
                inner = float(f"{inner / outer * new:.15g}")
            inner = None if new is None else inner
            held = {"dim": self.dim} if self.method == PAPER else {}
            moved = {"inner_radius": inner, "outer_radius": new} | held | moved
        was_following = self.parameters.given["min_persistence"] is None
        if "min_persistence" not in moved and self.auto_threshold != was_following:
            moved["min_persistence"] = None if self.auto_threshold else self.min_persistence
        return moved

    def _values(self) -> dict[str, Any]:
        values, chosen = super()._values(), self._chosen.get("method", self._shown_method)
        self.method = self._shown_method = self.parameters.method or chosen
        self.auto_threshold = self.parameters.given["min_persistence"] is None
        inner, outer = values["inner_radius"], values["outer_radius"]
        if self.auto_threshold and None not in (inner, outer):
            values["min_persistence"] = outer - inner if 0 < inner < outer else None
        return values

    @observe("auto_threshold")
    def _hold_threshold(self, _: Any) -> None:
        self._gather()

    @observe("cloud")
    def _forget_cloud(self, _: Any) -> None:
        self.filtration, self.manifold = 0, None

    @observe("method")
    def _forget_inspection(self, _: Any) -> None:
        self.set_trait("inspection", None)

    @observe("parameters", "colored_by")
    def _forget_stratum(self, change: Any) -> None:
        if change.name == "parameters" or change.new != "stratum":  # They are numbered afresh.
            self.stratum = None

    @observe("stratum")
    def _show_stratum(self, _: Any) -> None:
        if self.stratum is not None and self.colored_by != "stratum":
            self.color_by = "stratum"

    @observe("selected", "parameters")
    def _forget_bar(self, _: Any) -> None:
        self.bar = self.bar if self.bar == "all" else None

    @validate("min_persistence")
    def _check_threshold(self, proposal: Any) -> float:
        if proposal.value == self.min_persistence:
            self.auto_threshold = False  # No change will be reported, but the user has set it.
        return proposal.value

    @validate("bar", "stratum", "manifold")
    def _check_choice(self, proposal: Any) -> Any:
        name, value = proposal.trait.name, proposal.value
        if value is None or (name, value) == ("bar", "all"):
            return value
        return as_count(name, value, least=0)
