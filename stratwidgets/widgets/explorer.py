"""The detector's dashboard."""

from typing import Any, ClassVar

from stratwidgets.widgets.anomaly_state import ExplorerState
from stratwidgets.widgets.dashboard import Dashboard, PanelType
from stratwidgets.widgets.panels.annulus import AnnulusPanel
from stratwidgets.widgets.panels.barcode import BarcodePanel
from stratwidgets.widgets.panels.comparison import ComparisonPanel
from stratwidgets.widgets.panels.controls import ControlsPanel
from stratwidgets.widgets.panels.export import ExportPanel
from stratwidgets.widgets.panels.navigator import NavigatorPanel
from stratwidgets.widgets.panels.scale import ScalePanel
from stratwidgets.widgets.panels.strata import StrataPanel
from stratwidgets.widgets.reopening import opening_notice


class Explorer(ExplorerState, Dashboard):
    """What `explore` returns: a widget, and the state that its panels share."""

    CONTROLS = ControlsPanel
    TABS: ClassVar[dict[str, tuple[PanelType, ...]]] = {
        "Point": (NavigatorPanel, AnnulusPanel, BarcodePanel),
        "Scale": (ScalePanel,),
        "Strata": (StrataPanel,),
        "Compare": (ComparisonPanel,),
        "Export": (ExportPanel,),
    }

    def __init__(self, X: Any, **options: Any) -> None:
        super().__init__(X, **options)
        self.reopen()


def explore(X: Any, **options: Any) -> Explorer:
    """Open a dashboard that shows where a cloud stops being a manifold, and why.

    Parameters
    ----------
    X : array, list, data frame, mesh or path
        One point a row. Of a table, the coordinates are chosen as by `load_points`, and the
        other columns show on hover and can be coloured by.
    inner_radius, outer_radius, dim, min_persistence, max_annulus_size, metric, n_jobs, ...
        As for `GeometricAnomalyDetector`. What is left out is chosen.
    projection : str, tuple of columns, transformer or array
        The view above three dimensions: "auto" (Isomap), "pca", two or three columns,
        a scikit-learn transformer, or ready coordinates.
    n_neighbors : int
        Isomap's number of neighbours; 5 by default.
    color_by : str
        "label", "bar count", "score", "local dimension", "stratum", "local PCA", or a column.
    selected : int, optional
        The row to open with. By default it is the most plainly singular one.
    columns, transpose, ...
        As for `load_points`.

    Returns
    -------
    Explorer
        An ipywidgets widget whose controls are all traits.
    """
    with opening_notice():
        return Explorer(X, **options)
