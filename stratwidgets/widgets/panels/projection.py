"""What the main view shows: its colours and its coordinates."""

from collections.abc import Sequence
from typing import Any

import ipywidgets

from stratwidgets.neighbors import EuclideanSearch
from stratwidgets.widgets.panel import Panel, row
from stratwidgets.widgets.state import CloudState

_MAX_COLUMNS = 200


class ColorPanel(Panel[CloudState]):
    """Colour by one of the method's results, or by a column of the user's table."""

    def _build(self) -> Sequence[Any]:
        own = self.state.COLORINGS
        options: list[tuple[str, Any]] = [(name, name) for name in own]
        for name in self.state.source.cloud.annotations[:_MAX_COLUMNS]:
            options.append((f"column {name}", ("column", name) if name in own else name))
        menu = ipywidgets.Dropdown(description="colour", options=options)

        def show(value: Any) -> None:
            if value not in [choice for _, choice in menu.options]:
                menu.options = [*options, (f"column {value}", value)]
            menu.value = value

        return [self.bind("color_by", menu, show)]


class ProjectionPanel(Panel[CloudState]):
    """Isomap, PCA or three columns. It changes the picture only, never the topology."""

    def _build(self) -> Sequence[Any]:
        state, names = self.state, self.state.source.cloud.names
        own_view = isinstance(state.search, EuclideanSearch) and len(names) <= 3
        self._automatic = "as is" if own_view else "Isomap"
        self._methods: dict[str, Any] = {"Isomap": "isomap", "PCA": "pca", self._automatic: "auto"}
        if len(names) > 1:
            self._methods["columns"] = tuple(range(min(len(names), 3)))
        self._menu = ipywidgets.Dropdown(description="view")
        self._neighbors = ipywidgets.BoundedIntText(min=1, max=1 << 30, description="neighbours")
        self._neighbors.add_class("sw-count")
        options = [(str(name), position) for position, name in enumerate(names)]
        self._axes = [ipywidgets.Dropdown(options=options) for _ in names[:3]]

        self.bind("n_neighbors", self._neighbors)
        self.bind("projection", self._menu, self._show, lambda name: self._methods[name])
        for position, menu in enumerate(self._axes):
            self._bind_axis(position, menu)
        return [row(self._menu, self._neighbors, *self._axes)]

    def _show(self, method: Any) -> None:
        if isinstance(method, str):
            name = {"isomap": "Isomap", "pca": "PCA"}.get(method.lower(), self._automatic)
        else:
            name = "columns" if self._positions(method) else "custom"
            self._methods[name] = method
        self._menu.options = list(self._methods)
        self._menu.value = name
        self._neighbors.layout.display = None if name == "Isomap" else "none"

    def _bind_axis(self, axis: int, menu: Any) -> None:
        def show(method: Any) -> None:
            positions = self._positions(method)
            menu.layout.display = None if axis < len(positions) else "none"
            if axis < len(positions):
                menu.value = positions[axis]

        def read(column: int) -> tuple[int, ...]:
            positions = self._positions(self.state.projection)
            if column in positions:  # The two axes change places.
                positions[positions.index(column)] = positions[axis]
            positions[axis] = column
            return tuple(positions)

        self.bind("projection", menu, show, read)

    def _positions(self, method: Any) -> list[int]:
        """The columns that a projection names, if it names any."""
        names = self.state.source.cloud.names
        if not isinstance(method, tuple | list) or not all(
            isinstance(x, int | str) for x in method
        ):
            return []
        found = [names.index(x) if isinstance(x, str) and x in names else x for x in method]
        return found if all(x in range(len(names)) for x in found) else []
