"""The frame of both explorers: controls over a cloud, tabs beside it, and a status line."""

from typing import Any, ClassVar

import ipywidgets
from traitlets import Unicode, validate

from stratwidgets.widgets.panel import Panel, row
from stratwidgets.widgets.panels.partition import PartitionPanel
from stratwidgets.widgets.panels.projection import ColorPanel, ProjectionPanel
from stratwidgets.widgets.panels.status import StatusPanel
from stratwidgets.widgets.reopening import Reopenable
from stratwidgets.widgets.side_by_side import SideBySide
from stratwidgets.widgets.state import CloudState

PanelType = type[Panel[Any]]


class Dashboard(CloudState, Reopenable):
    """A state that is also a widget."""

    tab = Unicode("Point", help="The open tab. The others compute nothing.")

    CONTROLS: ClassVar[PanelType]
    TABS: ClassVar[dict[str, tuple[PanelType, ...]]]

    def panel(self, kind: type) -> Any:
        """The open panel of this class."""
        for panel in self.panels:
            if isinstance(panel, kind):
                return panel
        raise LookupError(f"No {kind.__name__} is open. The tab on show is {self.tab!r}.")

    def _content(self) -> Any:
        return _Frame(self)

    @validate("tab")
    def _check_tab(self, proposal: Any) -> str:
        if proposal.value not in self.TABS:
            raise ValueError(f"There is no tab {proposal.value!r}. Choose from {list(self.TABS)}.")
        return proposal.value


class _Frame(Panel[Dashboard]):
    def _build(self) -> list[Any]:
        state = self.state
        self.add_class("sw-dashboard")
        tabs = ipywidgets.ToggleButtons(options=list(state.TABS), _dom_classes=["sw-tabs"])
        self._cloud, self._side = PartitionPanel(state), ipywidgets.VBox()
        self._cloud.add_class("sw-wide")
        appearance = row(ColorPanel(state), ProjectionPanel(state), classes=["sw-row", "sw-wide"])
        self.bind("tab", tabs)
        self.follow(["tab"], self._open_tab)
        return [
            type(state).CONTROLS(state),
            row(appearance, tabs, classes=["sw-columns"]),
            row(self._cloud, self._side, classes=["sw-columns"]),
            StatusPanel(state),
        ]

    def _open_tab(self) -> None:
        closing, self._side.children = self._side.children, ()
        for panel in closing:
            panel.close()
        self._side.children = [kind(self.state) for kind in self.state.TABS[self.state.tab]]
        self._cloud.layout.display = (
            "none" if isinstance(self._side.children[0], SideBySide) else None
        )
