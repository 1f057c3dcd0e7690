"""How soon an explorer shows something: `python -m benchmarks.opening`.

Each time runs until the message with the cloud, or with its colours, is handed to the browser.
"""

import json
import os
import subprocess
import sys
import tempfile
import time

import stratwidgets as sw
from benchmarks.timing import best_seconds, duration, print_table
from stratwidgets.anomalies.methods import METHODS

RADII = {"cohomology": "outer_radius", "local-pca": "radius", "multiscale": "n_neighbors"}
FIRST_USES = {
    "cyclo-octane": lambda: sw.datasets.load_cyclooctane(),
    "crossing planes": lambda: sw.datasets.crossing_planes(3000),
}


def moment(check):
    """When `check` first holds."""
    while not check():
        time.sleep(0.002)
    return time.perf_counter()


def opened(X, **options):
    """An explorer, and the moments of its cloud, its first colours and its whole result."""
    explorer = sw.explore(X, **options)
    view = explorer.panel(sw.widgets.PartitionPanel).view
    cloud = moment(lambda: view.points)
    colors = moment(lambda: len(view.swatches) > 1)
    whole = moment(lambda: explorer.fit is not None)
    explorer.wait()
    return explorer, (cloud, colors, whole)


def new_radius(explorer):
    """The times to the first colours and to the whole result."""
    view, fit = explorer.panel(sw.widgets.PartitionPanel).view, explorer.fit
    codes, started = view.codes, time.perf_counter()
    name = explorer.analysis.traits[explorer.method][RADII[explorer.method]]
    setattr(explorer, name, type(getattr(explorer, name))(0.99 * getattr(explorer, name)))
    colors = moment(lambda: view.codes is not codes)
    whole = moment(lambda: explorer.fit is not fit)
    explorer.wait()
    return colors - started, whole - started


def a_million():
    opened(sw.datasets.intersecting_spheres(30_000, ambient_dim=10))[0].close()  # Compiles.
    for name, ambient_dim, method, options in [
        ("3 dimensions, s chosen", 3, None, {}),
        ("10 dimensions, s chosen", 10, None, {}),
        ("3 dimensions, s given", 3, None, {"outer_radius": 0.012, "dim": 2}),
        ("local PCA, radius given", 3, "local-pca", {"radius": 0.012, "dim": 2}),
        ("multiscale", 3, "multiscale", {}),
    ]:
        X = sw.datasets.intersecting_spheres(10**6, ambient_dim=ambient_dim, angle=70, seed=31)
        detector = METHODS[method or "cohomology"](**options, progress=False)
        fit, started = best_seconds(lambda: detector.fit(X)), time.perf_counter()  # noqa: B023
        explorer, moments = opened(X, method=method, **options)
        cloud, *opening = (moment - started for moment in moments)
        for action, first, (colors, whole) in [
            ("opening", duration(cloud), opening),
            ("new radius", "", new_radius(explorer)),
        ]:
            yield name, action, first, *map(duration, (colors, whole, fit)), f"1/{fit / colors:.1f}"
        explorer.close()


def first_uses():
    for name in FIRST_USES:
        with tempfile.TemporaryDirectory() as cache:
            command = [sys.executable, "-m", "benchmarks.opening", name]
            environment = os.environ | {"NUMBA_CACHE_DIR": cache}
            new, cached = (
                json.loads(subprocess.check_output(command, env=environment)) for _ in range(2)
            )
        for what in new:
            times = new[what], cached[what]
            yield name, what, *map(duration, times), f"{times[0] / times[1]:.2f}×"


def first_use(name):
    """In a new process, which has imported nothing of the package yet."""
    started = time.perf_counter()
    X, _ = FIRST_USES[name](), sw.explore
    called = time.perf_counter()
    cloud, _, labels = opened(X)[1]
    return {
        "import to cloud": cloud - started,
        "import to labels": labels - started,
        "call to cloud": cloud - called,
        "call to labels": labels - called,
    }


if __name__ == "__main__":
    if sys.argv[1:]:
        print(json.dumps(first_use(sys.argv[1])))
    else:
        print_table(["New process", "From", "Empty cache", "Cached", "Ratio"], first_uses())
        header = [
            "A million points",
            "",
            "Cloud",
            "First colours",
            "All",
            "`fit`",
            "Share of `fit`",
        ]
        print_table(header, a_million())
