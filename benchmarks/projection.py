"""Isomap against scikit-learn's on one core each, with the Procrustes disparity between them."""

import tracemalloc
import warnings
from functools import partial

from scipy.spatial import procrustes
from sklearn.manifold import Isomap

import stratwidgets as sw
from benchmarks.timing import duration, one_core_seconds, print_table
from stratwidgets.neighbors import make_search
from stratwidgets.projection import project


def cases():
    try:
        yield "cyclo-octane", sw.datasets.fetch_cyclooctane()
    except OSError:
        yield "generated cyclo-octane", sw.datasets.load_cyclooctane()
    for shape, n_points, ambient in [
        ("pinched_torus", 1000, 5),
        ("hemisphere_through_plane", 3000, 100),
        ("tangent_paraboloids", 5000, 10),
    ]:
        sample = getattr(sw.datasets, shape)(n_points, ambient_dim=ambient, noise=0.002)
        yield shape.replace("_", " "), sample.points


def compare(name, points):
    view, peer = project(points), Isomap(n_neighbors=5, n_components=3)
    ours = one_core_seconds(partial(project, points))  # The search is built within this time.
    with warnings.catch_warnings(action="ignore"):  # The peer warns of a disconnected graph.
        theirs = one_core_seconds(partial(peer.fit, points))
    disparity = procrustes(peer.embedding_, view.coordinates)[2]
    size = "{:,} × {}".format(*points.shape)
    return name, size, duration(ours), duration(theirs), f"{theirs / ours:.0f}×", f"{disparity:.4f}"


def scale(n_points):
    search = make_search(sw.datasets.torus(n_points, ambient_dim=10, noise=0.002))
    seconds = one_core_seconds(partial(project, search))
    tracemalloc.start()
    project(search)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return f"{n_points:,} × 10", duration(seconds), f"{peak / 1e6:.0f} MB"


if __name__ == "__main__":
    print_table(
        ["Cloud", "Size", "stratwidgets", "scikit-learn", "Ratio", "Disparity"],
        (compare(*case) for case in cases()),
    )
    print_table(["Torus", "Isomap", "Added memory"], map(scale, [100_000, 1_000_000]))
