"""What runs on which thread, and what is left afterwards."""

import gc
import subprocess
import sys
import threading
import weakref

import matplotlib
import numpy as np
import pytest
from ipywidgets.widgets.widget import _instances

import stratwidgets as sw
from stratwidgets.parallel import CancelledError, checkpoint, run_tasks
from stratwidgets.widgets import BarcodePanel, PartitionPanel, analysis
from tests.support import eventually
from tests.widgets.tools import class_names, detect, drawn_names

ENDLESS = 0.39


@pytest.fixture
def endless(monkeypatch):
    """Makes a fit at the radius ENDLESS run until it is cancelled. Gives two events."""
    started, cancelled = threading.Event(), threading.Event()
    real = analysis.annulus_bars

    def wait_for_cancellation():
        started.set()
        try:
            while not cancelled.wait(0.01):
                checkpoint()
        except CancelledError:
            cancelled.set()
            raise

    def bars(search, inner, outer, *arguments, **options):
        if outer == ENDLESS:
            run_tasks([lambda: cancelled.wait(0.3), wait_for_cancellation], n_jobs=1)
        return real(search, inner, outer, *arguments, **options)

    monkeypatch.setattr(analysis, "annulus_bars", bars)
    return started, cancelled


def test_a_refit_reports_progress_and_a_newer_one_cancels_it(explorer, endless, planes):
    started, cancelled = endless
    explorer.outer_radius = ENDLESS
    assert started.wait(60)
    assert (explorer.status, explorer.progress) == ("Labelling the points", 0.5)
    explorer.outer_radius = 0.33
    explorer.wait(timeout=60)
    assert cancelled.is_set()
    assert explorer.status == ""
    np.testing.assert_array_equal(explorer.result.fit.labels, detect(planes, explorer).labels_)


def test_a_click_neither_waits_for_a_refit_nor_cancels_it(explorer, endless):
    started, cancelled = endless
    explorer.outer_radius = ENDLESS
    assert started.wait(60)
    redrawn = threading.Event()
    explorer.panel(BarcodePanel).picture.observe(lambda _: redrawn.set(), "png")
    explorer.selected = 5
    assert redrawn.wait(60)
    assert explorer.inspection.index == 5
    assert not cancelled.is_set()
    explorer.close()
    assert cancelled.wait(60)


def test_many_threads_leave_a_picture_of_the_last_settings(explorer, planes):
    def fidget(seed):
        rng = np.random.default_rng(seed)
        for _ in range(15):
            explorer.outer_radius = rng.uniform(0.25, 0.35)
            explorer.selected = rng.integers(3000)
            explorer.tab = rng.choice(["Point", "Export"])

    threads = [threading.Thread(target=fidget, args=[seed]) for seed in range(3)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    explorer.wait(timeout=60)
    labels = detect(planes, explorer).labels_
    assert list(drawn_names(explorer.panel(PartitionPanel).view)) == class_names(labels)
    assert explorer.inspection.index == explorer.selected
    assert explorer.inner_radius == pytest.approx(explorer.outer_radius * 2 / 3)


@pytest.mark.parametrize("trait", ["outer_radius", "inner_radius", "result", "inspection"])
def test_an_observer_may_wait_and_read_the_labels(explorer, planes, trait):
    seen = []

    def read(_):
        explorer.wait(timeout=60)
        seen.append(explorer.labels)

    explorer.observe(read, trait)
    explorer.outer_radius = 0.33
    explorer.wait(timeout=60)
    explorer.unobserve(read, trait)
    np.testing.assert_array_equal(seen[0], detect(planes, explorer).labels_)


@pytest.mark.parametrize("name", ["explore", "explore_graph", "playground"])
def test_closing_leaves_no_widget_thread_or_memory(name, planes):
    threads = set(threading.enumerate())

    def use():
        graph = sw.datasets.sample_graph(sw.datasets.example_graph_2d(), 0.1)
        data = {"explore": [planes], "explore_graph": [graph], "playground": []}[name]
        widget = getattr(sw, name)(*data)
        for tab in getattr(widget, "TABS", ()):
            widget.tab = tab
        widget.close()
        eventually(lambda: set(threading.enumerate()) <= threads)
        return weakref.ref(widget)

    use()  # The first one brings the shared library.
    before, style = set(_instances), dict(matplotlib.rcParams)
    reference = use()
    gc.collect()
    assert set(_instances) == before
    assert reference() is None
    assert dict(matplotlib.rcParams) == style


def test_a_closed_explorer_still_answers_and_opens_again(explorer):
    labels = explorer.labels
    explorer.close()
    np.testing.assert_array_equal(explorer.labels, labels)
    assert "application/vnd.jupyter.widget-view+json" in explorer._repr_mimebundle_()
    explorer.wait()
    assert list(drawn_names(explorer.panel(PartitionPanel).view)) == class_names(labels)


def test_it_opens_no_socket_and_loads_no_opengl():
    script = """
import sys
import stratwidgets as sw
used = []
sys.addaudithook(lambda event, _: event in ("socket.bind", "socket.connect") and used.append(event))
explorer = sw.explore(sw.datasets.crossing_planes(2000))
explorer.wait()
explorer.to_pyvista()
print(used, [name for name in sys.modules if "vtkRenderingOpenGL" in name or "trame" in name])
"""
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "[] []\n"
