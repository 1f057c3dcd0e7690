"""Two or three coordinates for each point, for viewing only."""

from stratwidgets.projection.views import Projection, local_coordinates, project

__all__ = ["Projection", "local_coordinates", "project"]
