import os
import subprocess
import sys

import matplotlib
import numpy as np
import pandas as pd
import pytest
from matplotlib.colors import to_rgb
from matplotlib.figure import Figure
from PIL import Image

import stratwidgets as sw
from stratwidgets.plotting import coloring
from stratwidgets.plotting.barcode import BarcodePlot
from tests.support import missing


@pytest.fixture(scope="module")
def detector():
    planes = sw.datasets.crossing_planes(3000)
    return sw.GeometricAnomalyDetector(inner_radius=0.2, outer_radius=0.3, dim=2).fit(planes)


@pytest.fixture(scope="module")
def graph():
    sample = sw.datasets.sample_graph(sw.datasets.example_graph_3d(), 0.1)
    return sw.GraphReconstructor(epsilon=0.1).fit(sample)


def count(image, color):
    return np.sum(np.abs(np.asarray(image)[..., :3] / 255 - to_rgb(color)).max(axis=2) < 0.12)


def test_every_figure_draws_and_leaves_the_style_alone(detector, graph, tmp_path):
    plot, singular = sw.plotting, int(detector.n_bars_.argmax())
    with matplotlib.rc_context({"lines.linewidth": 4}):
        style = dict(matplotlib.rcParams)
        figures = [
            plot.plot_partition(detector, selected=singular),
            plot.plot_cloud(detector.points_, np.where(detector.labels_ > 0, "$a", "_b$\\")),
            plot.plot_annulus(detector, 0, singular, filtration=0.15, bar="all"),
            plot.plot_barcode(detector.inspect(singular)),
            plot.plot_scale(detector),
            plot.plot_bar_profile(detector, singular),
            plot.plot_sweep(sw.radius_sweep(detector.points_, [0.2, 0.3, 0.4])),
            plot.plot_graph(graph, color_by="stratum"),
            plot.plot_ball(graph, 0, 100),
            plot.plot_residuals(graph),
        ]
        assert dict(matplotlib.rcParams) == style
    for figure in figures:
        assert isinstance(figure, Figure)
        figure.savefig(tmp_path / "figure.png")
        image = Image.open(tmp_path / "figure.png")
        assert sum(count(image, color) > 10 for color in coloring.HUES) >= 1


def test_the_barcode_and_the_diagram_hold_the_bars(detector):
    point = detector.inspect(int(detector.n_bars_.argmax()))
    code, diagram = sw.plotting.plot_barcode(point).axes
    drawn = np.array(code.collections[1].get_segments())[:, :, 0]
    np.testing.assert_array_equal(drawn, point.bars[: len(drawn)])
    dots = diagram.collections[0]
    np.testing.assert_array_equal(dots.get_offsets()[::-1], point.bars)
    marked = (dots.get_facecolors()[::-1, :3] != to_rgb(coloring.GREY)).any(axis=1)
    np.testing.assert_array_equal(marked, point.bars[:, 1] - point.bars[:, 0] > 0.1)


def test_a_redrawn_barcode_equals_a_new_one(detector):
    wider = sw.GeometricAnomalyDetector(outer_radius=0.6, dim=2).fit(sw.datasets.sphere(600))
    reused = BarcodePlot()
    for point in (detector.inspect(1), detector.inspect(2), wider.inspect(0), detector.inspect(3)):
        fresh = BarcodePlot()
        fresh.show(point)
        reused.show(point)
        assert reused.png() == fresh.png()


@pytest.mark.parametrize(
    ("values", "names"),
    [
        (["b", None, "a", "b"], ["b", "missing", "a", "b"]),
        ([True, False, True], ["True", "False", "True"]),
        ([1, "1x", 2.5], ["1", "1x", "2.5"]),
        (pd.array([3, None, 1], dtype="Int64"), ["3", "missing", "1"]),
        ([0.5, np.nan, np.inf], ["", "missing", "missing"]),
    ],
)
def test_columns_of_any_kind_get_colours(values, names):
    colors = coloring.by_column(values)
    assert [colors.swatches[code].name for code in colors.codes] == names


def test_many_categories_share_a_colour():
    colors = coloring.by_column([f"name {i}" for i in range(1000)])
    assert colors.legend()[-1][0].name == "other"
    assert colors.counts.sum() == 1000


def test_a_plotter_holds_the_points_in_their_own_units(detector):
    plotter = sw.plotting.plot_partition(detector, backend="pyvista")
    expected = detector.points_[detector.labels_ == sw.Label.INTERSECTION]
    np.testing.assert_array_equal(plotter.meshes[1].points, expected)


SCREENSHOT = """
import sys, stratwidgets as sw
detector = sw.GeometricAnomalyDetector(outer_radius=0.3).fit(sw.datasets.crossing_planes(3000))
try:
    sw.plotting.screenshot(sw.plotting.plot_partition(detector, backend="pyvista"), sys.argv[1])
except RuntimeError as error:
    print(error)
"""


def screenshot(path, **environment):
    command = [sys.executable, "-c", SCREENSHOT, path]
    return subprocess.check_output(command, text=True, env=os.environ | environment)


def test_a_screenshot_shows_the_classes(tmp_path):
    if refusal := screenshot(tmp_path / "view.png"):
        missing(refusal)
    image = np.asarray(Image.open(tmp_path / "view.png").convert("RGB"), dtype=int)
    assert np.sum(image[..., 0] - image[..., 2] > 80) > 1000


@pytest.mark.skipif(sys.platform != "linux", reason="Other systems always have OpenGL")
def test_with_no_opengl_a_screenshot_names_the_package(tmp_path):
    for library in ("libOSMesa.so.8", "libOSMesa.so.6", "libOSMesa.so", "libEGL.so.1", "libEGL.so"):
        (tmp_path / library).touch()  # Found first, and no library.
    refusal = screenshot(tmp_path / "view.png", LD_LIBRARY_PATH=str(tmp_path), DISPLAY="")
    assert "libosmesa6" in refusal
    assert not (tmp_path / "view.png").exists()
