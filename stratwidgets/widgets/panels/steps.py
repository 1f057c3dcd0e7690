"""The paper's six steps, one at a time."""

from collections.abc import Sequence
from typing import Any

import ipywidgets

from stratwidgets.graphs import Step
from stratwidgets.widgets.graph_state import GraphParameters, GraphState
from stratwidgets.widgets.panel import Panel, note, text


class StepsPanel(Panel[GraphState]):
    """Choose a step: the cloud takes its colours, and a sentence says what it found."""

    def _build(self) -> Sequence[Any]:
        self._steps: list[Step] = []
        self._menu = ipywidgets.RadioButtons(_dom_classes=["sw-steps"])
        self.description = note()
        self.state.step = self.state.step or 1
        self.compute("Running the paper's steps", ["parameters"], self._work, self._list)
        self.bind("step", self._menu, self._show, also=["status"])
        return [self._menu, self.description]

    def _work(self, parameters: GraphParameters) -> list[Step]:
        return self.state.fit_at(parameters).steps_

    def _list(self, steps: list[Step] | None) -> None:
        self._steps = steps or []

    def _show(self, number: int | None) -> None:
        options = tuple((f"{i}. {step.title}", i) for i, step in enumerate(self._steps, 1))
        if options != self._menu.options:
            self._menu.options = options
        number = number if self._steps else None
        self._menu.value = number
        self.description.value = text(self._steps[number - 1].description, "") if number else ""

    def close(self) -> None:
        if self.comm is not None:
            self.state.step = None
        super().close()
