"""The explorers, their states, and the panels, each of which can be laid out alone."""

from stratwidgets.widgets.anomaly_state import ExplorerState
from stratwidgets.widgets.explorer import Explorer
from stratwidgets.widgets.graph_explorer import GraphExplorer
from stratwidgets.widgets.graph_state import GraphState
from stratwidgets.widgets.panels.annulus import AnnulusPanel
from stratwidgets.widgets.panels.ball import BallPanel
from stratwidgets.widgets.panels.barcode import BarcodePanel
from stratwidgets.widgets.panels.comparison import ComparisonPanel
from stratwidgets.widgets.panels.controls import ControlsPanel
from stratwidgets.widgets.panels.export import ExportPanel
from stratwidgets.widgets.panels.graph_comparison import GraphComparisonPanel
from stratwidgets.widgets.panels.graph_controls import GraphControlsPanel
from stratwidgets.widgets.panels.navigator import NavigatorPanel
from stratwidgets.widgets.panels.partition import PartitionPanel
from stratwidgets.widgets.panels.projection import ColorPanel, ProjectionPanel
from stratwidgets.widgets.panels.residuals import ResidualsPanel
from stratwidgets.widgets.panels.scale import ScalePanel
from stratwidgets.widgets.panels.status import StatusPanel
from stratwidgets.widgets.panels.steps import StepsPanel
from stratwidgets.widgets.panels.strata import StrataPanel
from stratwidgets.widgets.shape_playground import Playground

__all__ = [
    "AnnulusPanel",
    "BallPanel",
    "BarcodePanel",
    "ColorPanel",
    "ComparisonPanel",
    "ControlsPanel",
    "Explorer",
    "ExplorerState",
    "ExportPanel",
    "GraphComparisonPanel",
    "GraphControlsPanel",
    "GraphExplorer",
    "GraphState",
    "NavigatorPanel",
    "PartitionPanel",
    "Playground",
    "ProjectionPanel",
    "ResidualsPanel",
    "ScalePanel",
    "StatusPanel",
    "StepsPanel",
    "StrataPanel",
]
