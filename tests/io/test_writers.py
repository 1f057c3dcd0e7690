import csv
import json

import networkx as nx
import numpy as np
import openpyxl
import pandas as pd
import pytest
import pyvista as pv

import stratwidgets as sw
from stratwidgets.io import TABLE_SUFFIXES, atomic_path, read_cloud, table_polydata

TEXT = ["=1+1", "@SUM(A1)", "-2+3", "+cmd", '<b>é&"</b>', "two\nlines", "-5", "-"]
POINTS = np.random.default_rng(0).normal(size=(len(TEXT), 3))
FRAME = pd.DataFrame(POINTS, columns=list("xyz")).assign(**{'=a<"é&': TEXT})


@pytest.mark.parametrize("suffix", TABLE_SUFFIXES)
def test_a_table_comes_back(tmp_path, suffix):
    sw.save_table(FRAME, tmp_path / f"a{suffix}")
    cloud = read_cloud(tmp_path / f"a{suffix}")
    np.testing.assert_allclose(cloud.points, POINTS, rtol=1e-14 if suffix == ".xlsx" else 0)
    if suffix != ".csv":
        assert cloud.table['=a<"é&'].tolist() == TEXT
    assert [path.name for path in tmp_path.iterdir()] == [f"a{suffix}"]


@pytest.mark.parametrize("suffix", TABLE_SUFFIXES)
def test_awkward_columns_and_the_index_are_written(tmp_path, suffix):
    awkward = {
        0: [1, "a", None],
        "when": pd.date_range("2024", periods=3, tz="UTC"),
        "kind": pd.Categorical(["p", "q", None]),
        "gaps": pd.array([2**60 + 1, None, 3], "Int64"),
        "flag": pd.array([True, None, False], "boolean"),
        "half": np.array([1, np.inf, np.nan], np.float16),
        "bell": ["\a", "", "c"],
    }
    frame = pd.DataFrame({"x": [1.5, 2, 3], "y": [4.5, 5, 6], **awkward}, pd.Index(list("uvw")))
    sw.save_table(frame, tmp_path / f"a{suffix}")
    table = read_cloud(tmp_path / f"a{suffix}").table
    assert set(map(str, awkward)) < set(table)
    assert list(table.index if suffix == ".parquet" else table["index"]) == list("uvw")
    assert int(table["gaps"].iloc[0]) == 2**60 + 1
    assert table["kind"].iloc[1] == "q"


def test_text_is_no_formula_in_csv(tmp_path):
    sw.save_table(FRAME, tmp_path / "a.csv")
    with (tmp_path / "a.csv").open(newline="", encoding="utf-8") as file:
        cells = [row[3] for row in csv.reader(file)]
    assert cells == ["'=a<\"é&", *(f"'{text}" for text in TEXT[:4]), *TEXT[4:]]


def test_text_is_no_formula_in_xlsx(tmp_path):
    sw.save_table(FRAME, tmp_path / "a.xlsx")
    sheet = openpyxl.load_workbook(tmp_path / "a.xlsx").active
    assert {cell.data_type for cell in sheet["D"]} == {"s"}


def test_a_table_too_long_for_a_sheet(tmp_path):
    with pytest.raises(ValueError, match="CSV or Parquet"):
        sw.save_table(pd.DataFrame({"x": np.zeros(1 << 20)}), tmp_path / "a.xlsx")


def test_positions_of_a_mesh():
    wide = pd.DataFrame(np.hstack([POINTS, POINTS]))
    np.testing.assert_array_equal(table_polydata(wide, POINTS[:, :2]).points, POINTS * [1, 1, 0])
    with pytest.raises(ValueError, match="three dimensions"):
        table_polydata(wide)
    with pytest.raises(ValueError, match="2 positions for 8 rows"):
        table_polydata(wide, POINTS[:2])


def test_a_failed_write_leaves_the_old_file(tmp_path):
    (tmp_path / "a.csv").write_text("old")

    def write():
        with atomic_path(tmp_path / "a.csv") as draft:
            draft.write_text("half")
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        write()
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


def test_a_link_and_its_files_permissions_survive(tmp_path):
    (tmp_path / "a.csv").touch(0o600)
    (tmp_path / "link.csv").symlink_to("a.csv")
    sw.save_table(FRAME, tmp_path / "link.csv")
    assert len(read_cloud(tmp_path / "a.csv").points) == len(FRAME)
    assert (tmp_path / "a.csv").stat().st_mode & 0o777 == 0o600


@pytest.mark.parametrize(
    ("name", "error", "message"),
    [
        ("a.doc", ValueError, "must end in .csv"),
        ("none/a.csv", FileNotFoundError, "no folder"),
        (".", IsADirectoryError, "is a folder"),
    ],
)
def test_bad_outputs(tmp_path, name, error, message):
    with pytest.raises(error, match=message):
        sw.save_table(FRAME, tmp_path / name)


@pytest.fixture(scope="module")
def lollipop():
    """A loop on a stick."""
    steps = np.linspace(0, 1, 600)
    loop = np.column_stack([np.cos(2 * np.pi * steps), np.sin(2 * np.pi * steps)])
    points = np.vstack([loop, np.column_stack([1 + 2 * steps[::3], 0 * steps[::3]])])
    noise = np.random.default_rng(0).uniform(-0.01, 0.01, points.shape)
    return sw.GraphReconstructor(epsilon=0.02).fit(points + noise)


def test_graphml(tmp_path, lollipop):
    sw.save_graph(lollipop, tmp_path / "a.graphml")
    network = nx.read_graphml(tmp_path / "a.graphml", node_type=int, force_multigraph=True)
    assert sorted(map(sorted, network.edges())) == sorted(map(sorted, lollipop.edges_.tolist()))
    assert nx.number_of_selfloops(network) == 1
    positions = [[node["x"], node["y"]] for _, node in sorted(network.nodes(data=True))]
    np.testing.assert_array_equal(positions, lollipop.vertices_)
    paths = [json.loads(edge["path"]) for *_, edge in network.edges(data=True)]
    assert sorted(paths) == sorted(path.tolist() for path in lollipop.edge_paths_)


def test_a_graph_as_a_mesh(tmp_path, lollipop):
    sw.save_graph(lollipop, tmp_path / "a.vtp")
    mesh = pv.read(tmp_path / "a.vtp")
    assert (mesh.n_verts, mesh.n_lines) == (len(lollipop.vertices_), len(lollipop.edges_))
    for i, path in enumerate(lollipop.edge_paths_):
        np.testing.assert_allclose(mesh.get_cell(mesh.n_verts + i).points[:, :2], path)


def test_a_graph_as_a_table(tmp_path, lollipop):
    sw.save_graph(lollipop, tmp_path / "a.parquet")
    pd.testing.assert_frame_equal(pd.read_parquet(tmp_path / "a.parquet"), lollipop.edge_table())
    sw.save_graph(lollipop, tmp_path / "a.csv")
    assert len(pd.read_csv(tmp_path / "a.csv")) == len(lollipop.edges_)
    with pytest.raises(TypeError, match="fitted"):
        sw.save_graph(sw.GraphReconstructor(), tmp_path / "a.csv")
