"""The features that have no peer, beside the peers' time for one plain fit of the same cloud."""

from functools import partial

import stratwidgets as sw
from benchmarks.peers import peer_seconds
from benchmarks.timing import duration, one_core_seconds, print_table
from stratwidgets.anomalies.selection.scale import choose_scale
from stratwidgets.neighbors import make_search

CLOUDS = (4000, 3), (4000, 100), (200_000, 3)
FEATURES = {
    "Choosing the scale": lambda X: choose_scale(make_search(X), n_jobs=1),
    "`GeometricAnomalyDetector()`": sw.GeometricAnomalyDetector(n_jobs=1, progress=False).fit,
    "`MultiscaleDetector()`": sw.MultiscaleDetector(n_jobs=1, progress=False).fit,
    "`stratify`": lambda X: sw.stratify(X, n_jobs=1, progress=False),
    "`LocalPCADetector()`": sw.LocalPCADetector(n_jobs=1, progress=False).fit,
    "`local_dimension`": lambda X: sw.local_dimension(X, n_jobs=1, progress=False),
    "`radius_sweep`": lambda X: sw.radius_sweep(X, n_jobs=1),
}


def rows():
    clouds = [
        sw.datasets.intersecting_spheres(n_points, angle=70, ambient_dim=width, seed=41).points
        for n_points, width in CLOUDS
    ]
    scales = [choose_scale(make_search(X)) for X in clouds]
    peers = [peer_seconds(X, *scale) for X, scale in zip(clouds, scales, strict=True)]

    def cells(runs):
        times = map(one_core_seconds, runs)
        return (f"{duration(t)} ({p / t:.0f}×)" for t, p in zip(times, peers, strict=True))

    yield "One peer fit at the chosen radii", *map(duration, peers)
    for name, feature in FEATURES.items():
        feature(clouds[0])  # Compiles.
        yield name, *cells(partial(feature, X) for X in clouds)
    told = (
        partial(sw.radius_sweep, X, dim=scale.dim, cohomology_reference=scale.outer, n_jobs=1)
        for X, scale in zip(clouds, scales, strict=True)
    )
    yield "The same, told s, as in the Compare tab", *cells(told)


if __name__ == "__main__":
    print_table(["Nothing given", *(f"{n:,} × {d}" for n, d in CLOUDS)], rows())
