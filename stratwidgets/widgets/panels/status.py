"""Progress, errors and doubts."""

from collections.abc import Sequence
from typing import Any

import ipywidgets

from stratwidgets.widgets.panel import Panel, note, row, text
from stratwidgets.widgets.state import CloudState


class StatusPanel(Panel[CloudState]):
    """What is being computed, what went wrong, and what the data is."""

    def _build(self) -> Sequence[Any]:
        self._message, self._title = note(), note()
        self._bar = ipywidgets.FloatProgress(max=1)
        self._busy = row(self._title, self._bar, classes=["sw-busy"])
        self.follow(["status", "progress"], self._show_progress)
        self.follow(["error", "result", "selection"], self._show_message)
        return [row(self._message, self._busy, classes=["sw-status"])]

    def _show_progress(self) -> None:
        if self.state.status:
            self._title.value = text(f"{self.state.status}…")
            self._bar.value = self.state.progress
        (self._busy.add_class if self.state.status else self._busy.remove_class)("sw-on")

    def _show_message(self) -> None:
        state, cloud = self.state, self.state.source.cloud
        space = f" in {len(cloud.names):,} dimensions" if cloud.names else ""
        lasso = f" {len(state.selection):,} selected." if len(state.selection) else ""
        self._message.value = (
            text(state.error, "sw-error")
            or text(state.doubt, "sw-doubt")
            or text(f"{len(state.search):,} points{space}.{lasso} {cloud.note}")
        )
