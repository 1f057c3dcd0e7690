"""Loading against the usual reader of each format, and the command line against a peer script."""

import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import pyvista as pv
from scipy.spatial import KDTree

import stratwidgets as sw
from benchmarks.peers import peer_seconds
from benchmarks.timing import best_seconds, duration, one_core_seconds, print_table
from stratwidgets.io import read_cloud

# Each file's name, writer, peer and the peer's name.
FORMATS = [
    ("plain.csv", sw.save_table, pd.read_csv, "pandas"),
    (
        "decimal-commas.csv",
        lambda frame, path: frame.round(6).to_csv(path, sep=";", decimal=",", index=False),
        partial(pd.read_csv, sep=";", decimal=","),
        "pandas",
    ),
    ("aligned.xyz", lambda frame, path: np.savetxt(path, frame, "%12.6f"), np.loadtxt, "NumPy"),
    ("table.parquet", sw.save_table, pd.read_parquet, "pandas"),
    ("scan.ply", lambda frame, path: pv.PolyData(frame.to_numpy()).save(path), pv.read, "PyVista"),
    ("sheet.xlsx", sw.save_table, pd.read_excel, "pandas"),
]


def loading(folder):
    for n_points in (5000, 1_000_000):
        frame = pd.DataFrame(sw.datasets.torus(n_points).points, columns=list("xyz"))
        for name, write, peer, peer_name in FORMATS:
            if name.endswith(".xlsx") and n_points > 5000:
                continue
            write(frame, folder / name)
            for read in (read_cloud, peer):
                read(folder / name)  # The first call pays for imports and fresh memory.
            ours, theirs = (
                one_core_seconds(partial(read, folder / name), budget=1)
                for read in (read_cloud, peer)
            )
            ratio = f"{theirs / ours:.2g}×"
            yield name, f"{n_points:,}", duration(ours), f"{duration(theirs)} ({peer_name})", ratio


def run(*arguments, budget=3):
    command = [sys.executable, *map(str, arguments)]
    call = partial(subprocess.run, command, check=True, capture_output=True)
    call()  # The first run may compile.
    return best_seconds(call, budget=budget)


def commands(folder):
    """The peer's time is a script that imports, reads and writes, plus the fastest pipeline."""
    source, output = folder / "in.csv", folder / "out.csv"
    ours = partial(run, "-m", "stratwidgets.cli")
    yield "--help", "", duration(ours("--help", budget=1)), "", ""
    script = (
        "import sys, pandas, scipy.spatial, gudhi.sklearn.rips_persistence;"
        "pandas.read_csv(sys.argv[1]).to_csv(sys.argv[2], index=False)"
    )
    for n_points in (5000, 200_000):
        points = sw.datasets.intersecting_spheres(n_points).points
        sw.save_table(pd.DataFrame(points, columns=list("xyz")), source)
        outer = np.median(KDTree(points).query(points[::50], [160])[0])
        options = ["--outer-radius", outer, "--dim", 2, "--n-jobs", 1]
        seconds = ours("detect", source, "-o", output, *options)
        peer = run("-c", script, source, output) + peer_seconds(points, 5 / 8 * outer, outer, 2)
        yield "detect", f"{n_points:,}", duration(seconds), duration(peer), f"{peer / seconds:.2g}×"
    for n_points in (5000, 200_000):
        sample = sw.datasets.sample_graph(sw.datasets.example_graph_3d(), n_points=n_points)
        sw.save_table(pd.DataFrame(sample.points, columns=list("xyz")), source)
        seconds = ours("graph", source, "-o", folder / "out.graphml", "--epsilon", 0.1)
        yield "graph", f"{n_points:,}", duration(seconds), "", ""


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        print_table(["File", "Points", "stratwidgets", "Peer", "Ratio"], loading(Path(name)))
        print_table(["Command", "Points", "stratwidgets", "Peer", "Ratio"], commands(Path(name)))
