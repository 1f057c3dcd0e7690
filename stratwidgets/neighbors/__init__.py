"""Balls and annuli of many points, in bounded chunks."""

from stratwidgets.neighbors.base import TOLERANCE, Neighborhoods, Search
from stratwidgets.neighbors.euclidean import EuclideanSearch
from stratwidgets.neighbors.mapping import TooManyNeighborsError, map_annuli
from stratwidgets.neighbors.metric import Metric, MetricSearch, make_search
from stratwidgets.neighbors.thinning import thin_sets
from stratwidgets.neighbors.tree import principal_axes

__all__ = [
    "TOLERANCE",
    "EuclideanSearch",
    "Metric",
    "MetricSearch",
    "Neighborhoods",
    "Search",
    "TooManyNeighborsError",
    "make_search",
    "map_annuli",
    "principal_axes",
    "thin_sets",
]
