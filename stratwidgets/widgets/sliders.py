"""A control for a length in any units."""

from math import log10
from typing import Any

import ipywidgets

from stratwidgets.widgets.panel import Panel, row


def length_control(panel: Panel[Any], name: str, label: str, least: float, most: float) -> Any:
    """A logarithmic slider, which stretches to take any value, and a box to type one in."""
    slider = ipywidgets.FloatLogSlider(
        least, min=log10(least), max=log10(most), step=0.005, description=label, readout=False
    )
    box = ipywidgets.FloatText(tooltip=name)

    def show(value: float | None) -> None:
        if value is not None and 1e-150 < value < 1e150:
            slider.min, slider.max = min(slider.min, log10(value)), max(slider.max, log10(value))
            # The slider's own rounding must not make it jump under the user's hand.
            if _rounded(slider.value, 3) != value:
                slider.value = value

    panel.bind(name, slider, show, lambda value: _rounded(value, 3))
    panel.bind(name, box, lambda value: setattr(box, "value", _rounded(value or 0, 4)))
    return row(slider, box, classes=["sw-length"])


def _rounded(value: float, digits: int) -> float:
    return float(f"{value:.{digits}g}")
