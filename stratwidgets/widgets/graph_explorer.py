"""The dashboard of graph reconstruction."""

from typing import Any, ClassVar

from stratwidgets.widgets.dashboard import Dashboard, PanelType
from stratwidgets.widgets.graph_state import GraphState
from stratwidgets.widgets.panels.ball import BallPanel
from stratwidgets.widgets.panels.export import ExportPanel
from stratwidgets.widgets.panels.graph_comparison import GraphComparisonPanel
from stratwidgets.widgets.panels.graph_controls import GraphControlsPanel
from stratwidgets.widgets.panels.navigator import NavigatorPanel
from stratwidgets.widgets.panels.residuals import ResidualsPanel
from stratwidgets.widgets.panels.steps import StepsPanel
from stratwidgets.widgets.reopening import opening_notice


class GraphExplorer(GraphState, Dashboard):
    """What `explore_graph` returns: a widget, and the state that its panels share."""

    CONTROLS = GraphControlsPanel
    TABS: ClassVar[dict[str, tuple[PanelType, ...]]] = {
        "Point": (NavigatorPanel, BallPanel),
        "Steps": (StepsPanel,),
        "Residuals": (ResidualsPanel,),
        "Compare": (GraphComparisonPanel,),
        "Export": (ExportPanel,),
    }

    def __init__(self, X: Any, **options: Any) -> None:
        super().__init__(X, **options)
        self.reopen()


def explore_graph(X: Any, **options: Any) -> GraphExplorer:
    """Open a dashboard that fits an embedded graph to a noisy sample, and shows how.

    Parameters
    ----------
    X : array, list, data frame, mesh or path
    epsilon, method, n_jobs
        As for `GraphReconstructor`. ε is estimated if left out.
    projection, n_neighbors, selected, columns, transpose, ...
        As for `explore`, but the view above three dimensions is PCA by default.
    color_by : str
        "dimension", "stratum", "residual", or a column.
    """
    with opening_notice():
        return GraphExplorer(X, **options)
