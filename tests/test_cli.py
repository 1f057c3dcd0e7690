import json
import os
import shlex
import signal
import socket
import subprocess
import sys
import time
import urllib.request
from typing import ClassVar

import networkx as nx
import numpy as np
import pandas as pd
import pytest
import pyvista as pv
from jupyterlab.labapp import LabApp
from scipy.spatial.distance import cdist

import stratwidgets as sw
from benchmarks.graph_truth import faint_twig, side_street
from stratwidgets._estimator import CloudEstimator
from stratwidgets.anomalies.methods import METHODS
from stratwidgets.cli import main
from stratwidgets.datasets import shipped

PLANES = sw.datasets.crossing_planes(1500).points
COMMAND = [sys.executable, "-m", "stratwidgets.cli"]
TRIANGLE = sw.datasets.EmbeddedGraph([(0, 0), (9, 0), (4, 8)], [(0, 1), (1, 2), (2, 0)])


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    """Runs a command in a folder that holds in.csv."""
    monkeypatch.chdir(tmp_path)
    pd.DataFrame(PLANES, columns=list("xyz")).assign(label="mine").to_csv("in.csv", index=False)

    def run(line):
        try:
            status = main(shlex.split(line))
        except SystemExit as stop:
            status = stop.code
        return status, *capsys.readouterr()

    return run


@pytest.mark.slow
@pytest.mark.parametrize(
    ("options", "name", "parameters"),
    [
        ("--outer-radius 0.4 --dim 2", "GeometricAnomalyDetector", {"outer_radius": 0.4, "dim": 2}),
        ("", "GeometricAnomalyDetector", {}),
        ("--method multiscale --dim 2", "MultiscaleDetector", {"dim": 2}),
        ("--method local-pca --radius 0.2 --dim 2", "LocalPCADetector", {"radius": 0.2, "dim": 2}),
    ],
)
def test_detect_gives_the_estimators_labels(run, options, name, parameters):
    expected = getattr(sw, name)(**parameters).fit_predict(PLANES)
    status, out, err = run(f"detect in.csv -o out.csv {options}")
    table = pd.read_csv("out.csv")
    assert status == 0
    assert "stratwidgets:" not in err  # A slow machine shows a progress bar.
    np.testing.assert_array_equal(table["label_2"], expected)
    assert table["label_name"].tolist() == [sw.Label(label).name.lower() for label in expected]
    assert set(table["label"]) == {"mine"}
    assert "Using x, y and z" in out
    assert f"{np.sum(expected == sw.Label.INTERSECTION)} intersection" in out


@pytest.mark.slow
def test_high_dimensions_are_projected_for_a_mesh(run):
    np.save("in.npy", sw.datasets.sphere(600, ambient_dim=5).points.T)
    assert run("detect in.npy -o out.vtp --transpose --outer-radius 0.6 -q") == (0, "", "")
    assert {"x4", "label", "n_bars"} <= set(pv.read("out.vtp").point_data)


@pytest.mark.slow
def test_a_warning_is_one_line(run):
    arguments = ["detect", "in.csv", "-o", "out.csv", "--outer-radius", "0.03", "--dim", "2"]
    done = subprocess.run([*COMMAND, *arguments], capture_output=True, text=True, env=environment())
    assert done.returncode == 0
    (line,) = done.stderr.splitlines()
    assert line.startswith("stratwidgets: warning:")
    assert "--outer-radius" in line


@pytest.mark.slow
def test_a_name_that_the_console_cannot_show(run):
    frame = pd.DataFrame(PLANES, columns=["δ15N", "δ13C", "δ34S"])
    frame.to_csv("in.csv", index=False)
    command = [*COMMAND, "detect", "in.csv", "-o", "out.csv"]
    out = subprocess.check_output(command, env=environment(PYTHONIOENCODING="cp1252"))
    assert rb"\u03b415N" in out
    assert list(pd.read_csv("out.csv"))[:5] == [*frame, "label", "label_name"]


def test_a_new_detector_needs_only_its_line_in_the_table(run, monkeypatch):
    class Height(sw.Detector):
        PARAMETERS: ClassVar = {"level": sw.Parameter(float, "flag 100% of what is above it")}

        def __init__(self, level=0.0):
            self.level = level

        def _fit(self, search):
            self.level_, self.scores_ = self.level, search.points[:, 2]
            self.labels_ = 1 + (self.scores_ > self.level)

    monkeypatch.setitem(METHODS, "height", Height)
    assert "--level" in run("detect --method height --help")[1]
    assert "Used --level 0.25" in run("detect in.csv -o out.csv --method height --level 0.25")[1]
    np.testing.assert_array_equal(pd.read_csv("out.csv")["label_2"], 1 + (PLANES[:, 2] > 0.25))


def test_advice_can_be_typed_as_it_stands(run):
    arrays = dict(zip(["east, m", "north", "up"], PLANES.T, strict=True))
    np.savez("in.npz", pose=np.eye(4), **arrays)
    advice = run("detect in.npz -o out.csv")[2].rpartition(" or ")[2].rstrip(".\n")
    assert run(f"detect in.npz -o out.csv {advice}")[0] == 0
    assert list(pd.read_csv("out.csv"))[:3] == list(arrays)


def test_distances_with_named_rows(run):
    points, names = sw.datasets.sphere(500).points, [f"s{i}" for i in range(500)]
    pd.DataFrame(cdist(points, points), names, names).to_csv("in.csv")
    assert run("detect in.csv -o out.csv --metric precomputed --outer-radius 0.5 --dim 2")[0] == 0
    table = pd.read_csv("out.csv", index_col=0)
    expected = sw.GeometricAnomalyDetector(outer_radius=0.5, dim=2).fit_predict(points)
    assert table["label"].to_dict() == dict(zip(names, expected, strict=True))


@pytest.mark.parametrize(
    ("line", "shape"),
    [
        ("graph in.npy -o out.vtp", (50, 4)),
        ("graph in.npy -o out.swc", (50, 4)),
        ("detect in.npy -o out.xlsx", (1 << 20, 2)),
        ("describe in.npy -o out.xlsx", (1 << 20, 2)),
    ],
)
def test_an_output_that_cannot_hold_the_result_is_refused_before_the_fit(
    run, monkeypatch, line, shape
):
    monkeypatch.setattr(CloudEstimator, "fit", lambda *_: pytest.fail("It was fitted."))
    np.save("in.npy", np.ones(shape, dtype=np.int8))
    assert run(line)[0] == 1


def test_graph(run):
    steps = np.linspace(0, 1, 200)[:, None]
    star = np.vstack([steps * end for end in ([1, 0], [-0.5, 0.8], [-0.5, -0.8])])
    np.savetxt("star.txt", star + np.random.default_rng(0).uniform(-0.005, 0.005, star.shape))
    status, out, _ = run("graph star.txt -o out.graphml --epsilon 0.01")
    assert status == 0
    assert "Vertices: 4, edges: 3" in out
    assert sorted(degree for _, degree in nx.read_graphml("out.graphml").degree) == [1, 1, 1, 3]


def degrees_from(run, options):
    assert run(f"graph in.csv -o out.graphml {options}")[0] == 0
    return sorted(degree for _, degree in nx.read_graphml("out.graphml").degree)


def test_a_graph_as_a_tree(run):
    pd.DataFrame(sw.datasets.sample_graph(TRIANGLE, 0.1).points).to_csv(
        "in.csv", index=False, header=["x", "y"]
    )
    assert degrees_from(run, "") == [2, 2, 2]
    assert degrees_from(run, "--topology tree") == [1, 1, 2, 2]


def test_a_graph_with_a_least_support(run):
    pd.DataFrame(faint_twig(), columns=["x", "y"]).to_csv("in.csv", index=False)
    assert degrees_from(run, "") == [1, 1, 1, 3]
    assert degrees_from(run, "--min-support 0.99") == [1, 1]


@pytest.mark.parametrize("name", [lambda trip: 1000 + 37 * trip, "trip {}".format])
def test_a_graph_from_tracks_whose_column_is_no_coordinate(run, name):
    fixes, trips = side_street()
    pd.DataFrame(fixes, columns=["east", "north"]).assign(trip=list(map(name, trips))).to_csv(
        "in.csv", index=False
    )
    assert degrees_from(run, "--columns east,north") == [1, 1]
    assert degrees_from(run, "--tracks trip") == [1, 1, 1, 3]
    assert "in 2 dimensions" in run("graph in.csv -o out.csv --tracks trip")[1]


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("", "required"),
        ("detect in.csv", "-o/--output"),
        ("detect in.csv -o out.csv --dim two", "--dim"),
        ("detect none.csv -o out.csv", "no file none.csv"),
        ("detect none.csv -o out.doc", "must end in"),
        ("graph none.csv -o none/out.graphml", "no folder"),
        ("detect in.csv -o ./in.csv", "never overwritten"),
        ("graph in.csv -o link.csv", "never overwritten"),
        ("detect in.csv -o out.csv --columns x,w", "no column 'w'"),
        ("detect in.csv -o out.csv --columns 0,3", "'label' holds text"),
        ("detect in.csv -o out.csv --radius 1", "--radius does not apply"),
        ("detect in.csv -o out.csv --metric none", "metric"),
        ("detect in.csv -o out.csv --inner-radius 2 --outer-radius 1", "--inner-radius (2)"),
        ("detect wide.npy -o out.csv", "Pass --transpose."),
        ("detect gap.csv -o out.csv", "Pass --drop-missing,"),
        ("graph in.csv -o out.csv --epsilon -1", "positive"),
        ("graph in.csv -o out.csv --topology ring", "'any' or 'tree'"),
        ("graph in.csv -o out.csv --min-support 95", "from 0 to 1"),
        ("graph in.csv -o out.csv --tracks trip", "no column 'trip'"),
        ("graph in.csv -o out.csv --tracks label --method paper", "--method robust"),
        ("graph in.csv -o out.csv --method best", "'robust' or 'paper'"),
        ("detect in.csv -o out.csv --method best", "'local-pca'"),
        ("detect in.csv -o out.csv --period 360,360", "--period must be one number"),
        ("detect in.csv -o out.csv --period full", "--period"),
        ("graph far.csv -o out.csv", "pass --no-geographic."),
        ("lab in.csv", "is a file"),
    ],
)
def test_an_error_is_one_line_and_changes_no_file(run, tmp_path, line, message):
    np.save("wide.npy", PLANES.T)
    (tmp_path / "gap.csv").write_text("x,y\n1,2\n3,\n5,7\n")
    (tmp_path / "far.csv").write_text("lon,lat\n1.5,200.5\n3.5,4.5\n")
    (tmp_path / "out.csv").write_text("old")
    os.symlink("in.csv", "link.csv")
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    status, _, err = run(line)
    assert status in (1, 2)
    assert len(err.splitlines()) == 1
    assert message in err
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


@pytest.mark.parametrize("line", ["--help", "--version", "detect --help", "lab --help"])
def test_help_imports_nothing_heavy(line):
    command = [sys.executable, "-X", "importtime", *COMMAND[1:], *line.split()]
    done = subprocess.run(command, capture_output=True, text=True, check=True, env=environment())
    assert "stratwidgets" in done.stdout
    assert "numpy" not in done.stderr


def environment(**more):
    root = os.path.dirname(os.path.dirname(sw.__file__))
    return os.environ | {"PYTHONPATH": root} | more


@pytest.fixture
def launches(tmp_path, monkeypatch):
    """The arguments of each start of JupyterLab, with two stand-in tutorials."""
    source = tmp_path / "shipped"
    (source / ".ipynb_checkpoints").mkdir(parents=True)
    for name in ("01-quick-start.ipynb", "02.ipynb", ".ipynb_checkpoints/02.ipynb"):
        (source / name).write_text("shipped")
    monkeypatch.setattr(shipped, "shipped_folder", lambda name: source)
    monkeypatch.setattr(os, "environ", os.environ.copy())
    launches = []
    monkeypatch.setattr(LabApp, "launch_instance", launches.append)
    return launches


def test_lab_keeps_edits_and_restores_what_is_missing(run, tmp_path, launches):
    folder = tmp_path / "stratwidgets-tutorials"
    assert run("lab")[0] == 0
    (folder / "01-quick-start.ipynb").write_text("edited")
    (folder / "02.ipynb").unlink()
    os.chdir(tmp_path)
    assert run("lab")[0] == 0
    assert [path.read_text() for path in sorted(folder.iterdir())] == ["edited", "shipped"]


@pytest.mark.parametrize(
    ("line", "folder", "passed"),
    [
        ("--port 9000", "stratwidgets-tutorials", ["--port", "9000"]),
        ("course --port 9000", "course", ["--port", "9000"]),
        ("--port 9000 course", "course", ["--port", "9000"]),
        ("--no-browser a/b", "a/b", ["--no-browser"]),
    ],
)
def test_lab_passes_other_arguments_on(run, tmp_path, launches, line, folder, passed):
    run(f"lab {line}")
    assert (tmp_path / folder / "02.ipynb").exists()
    assert launches[0][2:] == passed


@pytest.mark.slow
def test_lab_serves_the_folder_with_no_environment_activated(tmp_path):
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    (tmp_path / "course").mkdir()
    (tmp_path / "course" / "mine.txt").touch()
    options = f"--no-browser --allow-root --ip 127.0.0.1 --port {port} --port-retries 0"
    quiet = ["--IdentityProvider.token=test", "--LabApp.extension_manager=readonly"]
    server = subprocess.Popen(
        [*COMMAND, "lab", "course", *options.split(), *quiet],
        cwd=tmp_path,
        env=environment(PATH=os.defpath, HOME=str(tmp_path), JUPYTER_RUNTIME_DIR=str(tmp_path)),
        stdin=subprocess.DEVNULL,
    )
    opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))

    def get(path):
        return opener.open(f"http://127.0.0.1:{port}/{path}?token=test", timeout=60)

    try:
        for _ in range(600):
            with socket.socket() as probe:
                if server.poll() is not None or probe.connect_ex(("127.0.0.1", port)) == 0:
                    break
            time.sleep(0.1)
        with get("api/contents") as reply:
            assert "mine.txt" in [entry["name"] for entry in json.load(reply)["content"]]
        with get("") as reply:
            assert "/lab/tree/01-quick-start.ipynb" in reply.url
    finally:
        server.send_signal(signal.SIGTERM)
        server.wait(60)
