"""Samples of known graphs, and how far a fit is from them."""

import os
import zipfile
from pathlib import Path

import numpy as np
from scipy.optimize import linear_sum_assignment
from scipy.spatial import KDTree
from scipy.spatial.distance import cdist

import stratwidgets as sw


def random_sample(seed, density=8, widest_corner=90, **options):
    """4 to 10 vertices in 2, 3 or 10 dimensions, with ε = 1 and `density` points for each ε."""
    graph = sw.datasets.random_graph(
        4 + seed % 7,
        ambient_dim=(2, 3, 10)[seed % 3],
        epsilon=1,
        widest_corner=widest_corner,
        seed=seed,
    )
    n_points = int(density * sum(np.linalg.norm(stop - start) for start, stop in graph.paths))
    return sw.datasets.sample_graph(graph, 1, n_points=n_points, seed=seed, **options)


def vertex_errors(fit, graph):
    """Each true vertex's distance from its fitted one, or None if the structure is wrong."""
    if len(fit.vertices_) != len(graph.vertices):
        return None
    distances = cdist(fit.vertices_, graph.vertices)
    rows, match = linear_sum_assignment(distances)
    found, true = (sorted(np.sort(edges).tolist()) for edges in (match[fit.edges_], graph.edges))
    return distances[rows, match][np.argsort(match)] if found == true else None


def marks(paths, spacing):
    """Points along polylines, about `spacing` apart."""
    parts = []
    for path in paths:
        along = np.concatenate([[0], np.cumsum(np.linalg.norm(np.diff(path, axis=0), axis=1))])
        places = np.linspace(0, along[-1], 2 + int(along[-1] / spacing))
        parts.append(np.column_stack([np.interp(places, along, column) for column in path.T]))
    return np.vstack(parts)


def hausdorff(first, second):
    return max(KDTree(a).query(b)[0].max() for a, b in [(first, second), (second, first)])


def chicago_streets():
    """The segments of the street map (OpenStreetMap contributors, ODbL)."""
    with zipfile.ZipFile(Path(os.environ["STRATWIDGETS_DATA"]) / "maps_chicago.zip") as archive:
        vertices, edges = (
            np.loadtxt(archive.open(f"chicago_{name}_osm.txt"), delimiter=",")
            for name in ("vertices", "edges")
        )
    vertices = vertices[np.argsort(vertices[:, 0])]
    return vertices[np.searchsorted(vertices[:, 0], edges[:, 1:3]), 1:]


def street_scores(fit):
    """The share of the graph within 15 m of a street, and of the fixes within 25 m of the graph."""
    graph = marks(fit.edge_paths_, 1.0)
    to_street = KDTree(marks(chicago_streets(), 1.0)).query(graph)[0]
    return np.mean(to_street <= 15), np.mean(KDTree(graph).query(fit.points_)[0] <= 25)
