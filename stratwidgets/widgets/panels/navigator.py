"""Choose a point by its number, or step through a class."""

from collections.abc import Sequence
from typing import Any

import ipywidgets

from stratwidgets.widgets.panel import Panel, row
from stratwidgets.widgets.state import CloudState


class NavigatorPanel(Panel[CloudState]):
    """The selected point's number and class, and the previous and next point of that class."""

    def _build(self) -> Sequence[Any]:
        state = self.state
        number = ipywidgets.BoundedIntText(max=len(state.search) - 1, description="point")
        kind = ipywidgets.Dropdown(tooltip="Go to a point of this class")
        back = ipywidgets.Button(description="‹", tooltip="Previous point of this class")
        forth = ipywidgets.Button(description="›", tooltip="Next point of this class")

        def show_class(name: str) -> None:
            present = [] if state.result is None else state.result.classes.legend()
            names = tuple(swatch.name for swatch, _ in present)
            if names != kind.options:
                kind.options = names
            kind.value = name if name in names else None
            back.disabled = forth.disabled = not names

        self.bind("selected", number, lambda index: setattr(number, "value", index or 0))
        self.bind("selected_class", kind, show_class, also=["result"])
        back.on_click(lambda _: state.move(-1))
        forth.on_click(lambda _: state.move(1))
        return [row(number, row(back, kind, forth, classes=()))]
