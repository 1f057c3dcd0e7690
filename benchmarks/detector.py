"""The whole `fit` against the fastest peer pipeline, on one core each.

Words on the command line choose rows: `python -m benchmarks.detector Henneberg dim=3`.
"""

import sys
import warnings

import numpy as np
from scipy.spatial import KDTree
from scipy.stats import ortho_group

import stratwidgets as sw
from benchmarks.peers import fastest_peer
from benchmarks.timing import duration, one_core_seconds, print_table

# Shape, points, dim, ambient dimensions, points to an annulus, noise as a share of the radius.
GENERATED = [
    ("crossing_planes", 20_000, 1, 3, 15, 0.02),
    ("intersecting_spheres", 8_000, 1, 20, 100, 0.05),
    ("crossing_planes", 4_000, 1, 100, 600, 0.05),
    ("torus", 20_000, 2, 3, 15, 0),
    ("three_planes", 10_000, 2, 100, 15, 0.02),
    ("pinched_torus", 10_000, 2, 10, 50, 0.05),
    ("hemisphere_through_plane", 8_000, 2, 3, 100, 0),
    ("intersecting_spheres", 5_000, 2, 100, 100, 0.2),
    ("crossing_planes", 4_000, 2, 30, 300, 0.05),
    ("sphere", 3_000, 2, 3, 600, 0.02),
    ("sphere", 10_000, 3, 4, 15, 0),
    ("crossing_planes", 4_000, 3, 100, 50, 0.05),
    ("sphere", 3_000, 3, 10, 100, 0.02),
    ("intersecting_spheres", 1_500, 3, 4, 200, 0),
]


def cases():
    """Each case's name, points, radii and dim."""
    try:
        cyclooctane, henneberg = sw.datasets.fetch_cyclooctane(), sw.datasets.fetch_henneberg()
        source = ""
    except OSError:
        cyclooctane, henneberg = sw.datasets.load_cyclooctane(), sw.datasets.load_henneberg()
        source = "generated "
    yield f"{source}cyclo-octane, s = 0.4", cyclooctane, 0.25, 0.4, 2
    yield f"{source}cyclo-octane, s = 1", cyclooctane, 0.625, 1.0, 2
    yield f"{source}Henneberg", henneberg, 1.5, 2.0, 2
    for shape, n_points, dim, ambient, size, noise in GENERATED:
        options = {} if dim == 2 else {"dim": dim}
        points = getattr(sw.datasets, shape)(n_points, **options).points
        in_ball = round(size / (1 - (5 / 8) ** dim))
        outer = np.median(KDTree(points).query(points[::50], [in_ball])[0])
        points = points @ ortho_group.rvs(ambient, random_state=0)[: points.shape[1]]
        points += np.random.default_rng(0).normal(0, noise * outer / ambient**0.5, points.shape)
        yield shape.replace("_", " "), points, 5 / 8 * outer, outer, dim


def compare(name, points, inner, outer, dim):
    detector = sw.GeometricAnomalyDetector(
        inner_radius=inner, outer_radius=outer, dim=dim, n_jobs=1, progress=False
    )
    detector.fit(points[:50])  # Compiling is not timed.
    seconds = one_core_seconds(lambda: detector.fit(points))
    peer = fastest_peer(points, inner, outer, dim)
    if not np.array_equal(peer.n_bars, detector.n_bars_[peer.rows]):
        raise SystemExit(f"{name}: the counts of long bars differ from those of {peer.name}.")
    return (
        name,
        dim,
        f"{len(points):,} × {points.shape[1]}",
        f"{detector.annulus_sizes_.mean():.0f}",
        duration(seconds),
        peer.name,
        duration(peer.seconds),
        "all" if len(peer.rows) == len(points) else f"{len(peer.rows):,}",
        f"**{peer.seconds / seconds:.1f}×**",
    )


def main(words):
    warnings.simplefilter("ignore", sw.ScaleWarning)
    chosen = (
        case for case in cases() if not words or any(w in f"{case[0]} dim={case[4]}" for w in words)
    )
    header = "Cloud", "dim", "Points", "Annulus", "`fit`", "Fastest peer", "Its time"
    print_table([*header, "Annuli timed", "Ratio"], (compare(*case) for case in chosen))
    print("Where the peer ran on a sample of the annuli, its time is scaled to all of them.")
    print("On every annulus that the peer ran on, the counts of long bars agree.")


if __name__ == "__main__":
    main(sys.argv[1:])
