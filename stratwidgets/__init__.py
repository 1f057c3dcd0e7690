"""See where a point cloud stops being a manifold, and why."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from stratwidgets import datasets as datasets
    from stratwidgets.anomalies.detector import GeometricAnomalyDetector as GeometricAnomalyDetector
    from stratwidgets.anomalies.labels import Label as Label
    from stratwidgets.anomalies.labels import ScaleWarning as ScaleWarning

__version__ = "0.1.0"

# Each name is imported on first use, so that `import stratwidgets` costs nothing.
_MODULE_OF = {
    "GeometricAnomalyDetector": "anomalies.detector",
    "Label": "anomalies.labels",
    "ScaleWarning": "anomalies.labels",
}
_SUBPACKAGES = ("datasets",)

__all__ = [*_MODULE_OF, *_SUBPACKAGES]


def __getattr__(name: str) -> Any:
    if name in _SUBPACKAGES:
        return import_module(f"{__name__}.{name}")
    if name in _MODULE_OF:
        return getattr(import_module(f"{__name__}.{_MODULE_OF[name]}"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return sorted([*__all__, "__version__"])
