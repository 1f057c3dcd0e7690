"""Recover an embedded graph from a noisy sample of it."""

from stratwidgets.graphs.checks import NoGraphError
from stratwidgets.graphs.dimension import Inspection, inspect_point
from stratwidgets.graphs.reconstructor import GraphReconstructor
from stratwidgets.graphs.scale import estimate_epsilon
from stratwidgets.graphs.steps import Step

__all__ = [
    "GraphReconstructor",
    "Inspection",
    "NoGraphError",
    "Step",
    "estimate_epsilon",
    "inspect_point",
]
