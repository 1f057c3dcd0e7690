"""The robust method beside the paper's."""

from collections.abc import Sequence
from typing import Any

from stratwidgets.plotting.coloring import plain
from stratwidgets.plotting.graph import by_point_dim, graph_layers, graph_size
from stratwidgets.plotting.scene import Scene
from stratwidgets.widgets.graph_state import METHODS, GraphParameters, GraphState
from stratwidgets.widgets.side_by_side import SideBySide
from stratwidgets.widgets.state import View


class GraphComparisonPanel(SideBySide[GraphState]):
    """Both fits at the same ε. Zoom in on a leaf or a sharp corner to see them differ."""

    TITLES = "Robust method", "The paper's method"

    def _build(self) -> Sequence[Any]:
        return [self._pair(380)]

    def _scene(self, side: int, parameters: GraphParameters, view: View) -> Scene:
        try:
            graph = self.state.fit_at(parameters._replace(method=METHODS[side]))
        except ValueError as error:  # That one method fails is the comparison's result.
            return Scene(view.space, plain(len(view.space.points)), caption=str(error))
        layers = graph_layers(graph, view.projection)
        return Scene(view.space, by_point_dim(graph.point_dims_), layers, graph_size(graph))
