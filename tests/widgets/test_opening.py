"""What an explorer shows before its first result, and that nothing takes that for the result."""

import os
import subprocess
import sys
import threading

import numpy as np
import pandas as pd
import pytest

import stratwidgets as sw
from stratwidgets.anomalies.bars import AnnulusBars
from stratwidgets.anomalies.methods import METHODS
from stratwidgets.plotting import scene
from stratwidgets.projection import views
from stratwidgets.widgets import PartitionPanel
from stratwidgets.widgets.detector import analysis, batches
from tests.support import PATIENCE, eventually
from tests.widgets.tools import class_names, detect, drawn_names

WAITING = "not labelled yet"


@pytest.fixture
def gate(monkeypatch):
    """Every fit counts as slow. While the gate is shut, none gets past its early batches."""
    event, real = threading.Event(), analysis.annulus_bars

    def bars(search, *arguments, centres, **options):
        assert len(centres) < len(search) / 2 or event.wait(PATIENCE)
        return real(search, *arguments, centres=centres, **options)

    monkeypatch.setattr(batches, "_QUICK_SECONDS", -1)
    monkeypatch.setattr(batches, "_LEAST_PAIRS", -1)
    monkeypatch.setattr(analysis, "annulus_bars", bars)
    event.set()
    yield event
    event.set()


@pytest.fixture
def choice(monkeypatch):
    """No scale is chosen until this is set."""
    event, real = threading.Event(), analysis.choose_scale
    monkeypatch.setattr(analysis, "choose_scale", lambda *x: event.wait(PATIENCE) and real(*x))
    yield event
    event.set()


def test_drawn_points_are_labelled_first_and_marked_as_partial(gate, opened, planes, monkeypatch):
    for module in scene, batches:
        monkeypatch.setattr(module, "MAX_DRAWN", 1000)
    explorer = opened(planes)
    panel, old = explorer.panel(PartitionPanel), explorer.result
    gate.clear()
    explorer.outer_radius = 0.35
    eventually(lambda: "Partial: 500 of 3,000 points" in panel.view.caption)
    labels = detect(planes, explorer).labels_
    with explorer.lock:
        rows, names = np.frombuffer(panel.view.rows, "<u4"), drawn_names(panel.view)
        assert list(names) == class_names(labels[rows])
        assert len(rows) == 500
        assert {x["name"]: x["detail"] for x in panel.legend.entries}[WAITING] == "2,500"
        assert "sw-outdated" not in panel._dom_classes
        assert explorer.result is old
        assert "Labelling the points" in explorer.busy
        assert WAITING in explorer.describe(np.setdiff1d(range(3000), rows)[0])
    threading.Timer(0.2, gate.set).start()
    np.testing.assert_array_equal(explorer.to_frame().label, labels)
    explorer.wait()
    assert "Partial" not in panel.view.caption
    assert WAITING not in [entry["name"] for entry in panel.legend.entries]


@pytest.mark.parametrize(("method", "is_final"), [("local-pca", True), ("multiscale", False)])
def test_other_methods_show_a_sample_first(monkeypatch, planes, method, is_final):
    event, detector = threading.Event(), METHODS[method]
    real, expected = detector._fit, detector().fit(planes).labels_

    def fit(self, search):
        assert len(search) < len(planes) or event.wait(PATIENCE)
        real(self, search)

    monkeypatch.setattr(detector, "_fit", fit)
    monkeypatch.setattr(analysis, "sample_size", lambda _: 2000)
    explorer = sw.explore(planes, method=method)
    view, rows = explorer.panel(PartitionPanel).view, scene.drawing_order(len(planes))[:2000]
    eventually(lambda: "Partial: 2,000 of 3,000 points" in view.caption)
    with explorer.lock:
        assert ("may change" in view.caption) is not is_final
        shown = dict(zip(np.frombuffer(view.rows, "<u4"), drawn_names(view), strict=True))
        assert explorer.result is None
    first = expected[rows] if is_final else detector().fit(planes[rows]).labels_
    assert [shown[row] for row in rows] == class_names(first)
    event.set()
    np.testing.assert_array_equal(explorer.labels, expected)
    explorer.wait()
    assert "Partial" not in view.caption
    assert list(explorer.analysis.first_labels(explorer.parameters)) == []
    explorer.close()


def test_batches_give_the_estimators_results(gate, opened, planes):
    explorer = opened(planes, max_annulus_size=25)
    whole = detect(planes, explorer, max_annulus_size=25)
    assert whole.thinning_error_.any()
    for name in "n_bars_", "scores_", "annulus_sizes_", "thinning_error_":
        np.testing.assert_allclose(getattr(explorer.detector, name), getattr(whole, name), 1e-6)


@pytest.mark.parametrize(
    ("size", "seconds", "is_slow"), [(100, 0.2, True), (100, 0.05, False), (10, 5.0, False)]
)
def test_only_much_work_at_a_slow_pace_is_shown_in_part(size, seconds, is_slow):
    bars = AnnulusBars(np.full(10_000, size), *np.empty((3, 0)))
    assert batches.Batch(np.arange(1000), bars, seconds).is_slow is is_slow


def test_a_new_threshold_shows_no_partial_colours(gate, explorer):
    notes = []
    stop = explorer.follow(["on_show"], lambda: notes.append(explorer.on_show.note))
    explorer.min_persistence = 0.05
    explorer.wait()
    stop()
    assert notes == ["", ""]
    assert list(explorer.analysis.first_labels(explorer.parameters)) == []


def test_the_cloud_and_a_columns_colours_wait_for_no_choice(choice, planes):
    table = pd.DataFrame(planes, columns=list("xyz")).assign(side=planes[:, 0] > 0)
    explorer = sw.explore(table, color_by="side")
    view = explorer.panel(PartitionPanel).view
    assert len(view.points) == 12 * len(planes)
    eventually(lambda: set(drawn_names(view)) == {"True", "False"})
    assert explorer.busy[0] == "Choosing the scale"
    choice.set()
    explorer.close()


@pytest.mark.parametrize("writes", [False, True])
def test_code_that_follows_the_call_sees_the_choice(choice, cross, writes):
    chosen = sw.GeometricAnomalyDetector().fit(cross)
    explorer = sw.explore(cross)
    threading.Timer(0.2, choice.set).start()
    if writes:
        explorer.outer_radius = 2 * chosen.outer_radius_
    assert explorer.inner_radius == pytest.approx((1 + writes) * chosen.inner_radius_)
    assert explorer.parameters.given["dim"] == (1 if writes else None)
    explorer.close()


@pytest.mark.parametrize("turns", [False, True])
def test_principal_components_stand_in_for_isomap(monkeypatch, turns):
    event, real = threading.Event(), views.isomap
    monkeypatch.setattr(views, "isomap", lambda *x: event.wait(PATIENCE) and real(*x))
    explorer = sw.explore(sw.datasets.sphere(400, dim=1, ambient_dim=5), outer_radius=0.3, dim=1)
    view, camera = explorer.panel(PartitionPanel).view, sw.plotting.Camera((0, 1, 0), (0, 0, 1))
    assert "until Isomap is ready" in view.caption
    if turns:
        explorer.camera = camera
    event.set()
    explorer.wait()
    assert view.caption.startswith("Isomap")
    assert view.looking == (camera if turns else explorer.view.space.home)
    explorer.close()


@pytest.mark.parametrize("kind", [sw.widgets.ExplorerState, sw.widgets.GraphState])
@pytest.mark.parametrize("ambient_dim", [3, 12])
def test_the_first_view_needs_no_kernel(kind, ambient_dim, monkeypatch):
    X = sw.datasets.sphere(400, dim=1, ambient_dim=ambient_dim)
    monkeypatch.delattr("stratwidgets.neighbors.norm.build_tree")  # Every search begins with it.
    assert kind(X, start=False).view.space.points.shape == (400, 3)


FIRST_USE = """
import numba.core.event, stratwidgets as sw
from stratwidgets.widgets.runtime import warmup
warmup._PATIENCE_SECONDS = None
with numba.core.event.install_recorder("numba:compile") as record:
    explorer = sw.explore(sw.datasets.disc(300), outer_radius=0.4, dim=2)
    explorer.wait()
print(*{event.data["dispatcher"].py_func.__name__ for _, event in record.buffer})
"""


@pytest.mark.slow
def test_on_first_use_another_process_compiles_the_barcodes(tmp_path):
    environment = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path)}
    here = subprocess.check_output([sys.executable, "-c", FIRST_USE], env=environment, text=True)
    assert "spanning_lengths" in here.split()
    assert "degree1_bars" not in here.split()
    assert list(tmp_path.rglob("*degree1_bars*.nbc"))


def test_the_scale_tab_reuses_the_opening_choice(opened, cross, monkeypatch):
    explorer = opened(cross, sw.explore)
    again = analysis.choose_scale(explorer.search, dim=explorer.dim).outer
    monkeypatch.delattr(analysis, "choose_scale")
    explorer.tab = "Scale"
    explorer.wait()
    assert explorer.analysis.automatic_radius(explorer.cloud, explorer.dim) == again
