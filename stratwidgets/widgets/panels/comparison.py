"""Local cohomology beside local PCA."""

from collections.abc import Sequence
from typing import Any

from stratwidgets.plotting.coloring import by_label
from stratwidgets.plotting.curves import sweep_figure
from stratwidgets.plotting.scene import Scene
from stratwidgets.widgets.analysis import Parameters
from stratwidgets.widgets.anomaly_state import ExplorerState
from stratwidgets.widgets.panel import note
from stratwidgets.widgets.radius_plot import RadiusPlot, rendered
from stratwidgets.widgets.side_by_side import SideBySide
from stratwidgets.widgets.state import View


class ComparisonPanel(SideBySide[ExplorerState]):
    """Local cohomology and local PCA at the same radius, over their Hausdorff curves."""

    TITLES = "Local cohomology", "Local PCA"

    def _build(self) -> Sequence[Any]:
        alt = "How far each method's singular set drifts from its own reference, against the radius"
        pair, self.curves = self._pair(250), RadiusPlot(self.state, alt)
        self.compute("Sweeping the radius", ["parameters"], self._curves, self.curves.show)
        return [pair, self.curves, note(f"{alt}. Click to set the radius.")]

    def _scene(self, side: int, parameters: Parameters, view: View) -> Scene:
        state = self.state
        labels = (
            state.analysis.local_pca(parameters.scale) if side else state.fit_at(parameters).labels
        )
        return Scene(view.space, by_label(labels))

    def _curves(self, parameters: Parameters) -> Any:
        sweep = self.state.analysis.radius_sweep(parameters.scale)
        return rendered(sweep_figure(sweep, parameters.scale.outer, on_page=True))
