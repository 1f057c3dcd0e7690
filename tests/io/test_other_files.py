import numpy as np
import pandas as pd
import pytest
import pyvista as pv
from scipy.io import savemat

import stratwidgets as sw
from stratwidgets.io import read_cloud

POINTS = np.random.default_rng(0).normal(size=(80, 3)).round(6)
FRAME = pd.DataFrame(POINTS, columns=list("xyz")).assign(name="=a")


def assert_reads(path, expected=POINTS, **options):
    np.testing.assert_array_equal(sw.load_points(path, **options), expected)


@pytest.mark.parametrize(
    "options", [{}, {"index": False}, {"header": False}, {"startrow": 3, "startcol": 2}]
)
def test_xlsx(tmp_path, options):
    FRAME[list("xyz")].to_excel(tmp_path / "a.xlsx", **options)
    assert_reads(tmp_path / "a.xlsx")


def test_xlsx_with_a_title_a_cover_sheet_and_numbers_as_text(tmp_path):
    with pd.ExcelWriter(tmp_path / "a.xlsx") as book:
        pd.DataFrame([["Read me"]]).to_excel(book, sheet_name="cover", index=False, header=False)
        FRAME.astype({"y": str}).to_excel(book, sheet_name="data", startrow=2, index=False)
        book.sheets["data"]["A1"] = "Survey 2024"
    assert_reads(tmp_path / "a.xlsx")


def test_several_sheets_need_a_key(tmp_path):
    with pd.ExcelWriter(tmp_path / "a.xlsx") as book:
        FRAME[:9].to_excel(book, sheet_name="old")
        FRAME.to_excel(book, sheet_name="new")
    with pytest.raises(ValueError, match=r"sheets old and new.*key="):
        sw.load_points(tmp_path / "a.xlsx")
    with pytest.raises(ValueError, match="no sheet 'newer'"):
        sw.load_points(tmp_path / "a.xlsx", key="newer")
    assert_reads(tmp_path / "a.xlsx", key="new")


def test_parquet_keeps_its_index(tmp_path):
    FRAME.set_axis(range(100, 180)).to_parquet(tmp_path / "a.parquet")
    assert_reads(tmp_path / "a.parquet")
    assert sw.load_points(tmp_path / "a.parquet").index[0] == 100


def test_numpy(tmp_path):
    np.save(tmp_path / "a.npy", POINTS)
    np.save(tmp_path / "records.npy", FRAME[list("xyz")].to_records())
    np.savez(tmp_path / "a.npz", cloud=POINTS, labels=np.arange(80))
    for name in ("a.npy", "records.npy", "a.npz"):
        assert_reads(tmp_path / name)
    assert_reads(tmp_path / "a.npy", POINTS[:, [2, 0]], columns=[2, 0])


def test_pickles_are_not_opened(tmp_path):
    np.save(tmp_path / "a.npy", POINTS.astype(object))
    FRAME.to_pickle(tmp_path / "a.pkl")
    with pytest.raises(ValueError, match="Object arrays"):
        sw.load_points(tmp_path / "a.npy")
    with pytest.raises(ValueError, match="not supported"):
        sw.load_points(tmp_path / "a.pkl")


def test_matlab(tmp_path):
    savemat(tmp_path / "matrix.mat", {"P": POINTS, "n": 80, "title": "scan"})
    savemat(tmp_path / "vectors.mat", dict(zip("xyz", POINTS.T, strict=True)))
    savemat(tmp_path / "two.mat", {"P": POINTS, "Q": POINTS[:5]})
    assert_reads(tmp_path / "matrix.mat")
    assert_reads(tmp_path / "vectors.mat")
    assert_reads(tmp_path / "two.mat", key="P")
    with pytest.raises(ValueError, match="variables P and Q"):
        sw.load_points(tmp_path / "two.mat")


@pytest.mark.parametrize("suffix", [".ply", ".vtk", ".vtp", ".obj", ".stl", ".PLY"])
def test_meshes(tmp_path, suffix):
    mesh = pv.Icosphere(nsub=2)
    mesh.save(tmp_path / f"a{suffix.lower()}")
    path = (tmp_path / f"a{suffix.lower()}").rename(tmp_path / f"b{suffix}")
    points = read_cloud(path).points
    assert len(points) == mesh.n_points
    assert np.abs(points[:, None] - mesh.points).sum(axis=2).min(axis=0).max() < 1e-5


@pytest.mark.parametrize("form", ["ascii", "binary_little_endian", "binary_big_endian"])
def test_ply_keeps_map_coordinates_and_the_scanners_properties(tmp_path, form):
    points = POINTS + 4_600_000
    order = ">" if "big" in form else "<"
    vertices = np.rec.fromarrays([*points.T, np.arange(80)], formats=[f"{order}f8"] * 3 + ["u1"])
    text = "".join(" ".join(map(str, vertex.tolist())) + "\n" for vertex in vertices)
    header = (
        f"ply\nformat {form} 1.0\ncomment Scan\nelement vertex 80\nproperty double x\n"
        "property double y\nproperty double z\nproperty uchar intensity\nend_header\n"
    )
    body = text.encode() if form == "ascii" else vertices.tobytes()
    (tmp_path / "a.ply").write_bytes(header.encode() + body)
    assert_reads(tmp_path / "a.ply", points)
    assert read_cloud(tmp_path / "a.ply").table["intensity"].tolist() == list(range(80))


@pytest.mark.parametrize("binary", [True, False])
@pytest.mark.parametrize("name", ["a.ply", "a.vtk", "a.vtp", "a.stl"])
def test_a_mesh_that_is_cut_short(tmp_path, name, binary):
    pv.Icosphere(nsub=3).save(tmp_path / name, binary=binary)
    content = (tmp_path / name).read_bytes()
    (tmp_path / name).write_bytes(content[: len(content) // 6])
    with pytest.raises(ValueError, match="damaged"):
        read_cloud(tmp_path / name)


def test_obj_with_points_alone(tmp_path):
    (tmp_path / "a.obj").write_text("".join(f"v {x} {y} {z}\n" for x, y, z in POINTS))
    np.testing.assert_allclose(read_cloud(tmp_path / "a.obj").points, POINTS, atol=1e-6)


@pytest.mark.parametrize("suffix", [".xlsx", ".parquet", ".npy", ".mat", ".vtp", ".ply", ".gz"])
def test_a_damaged_file_is_named(tmp_path, suffix):
    (tmp_path / f"a{suffix}").write_bytes(b"not at all what it claims to be" * 9)
    with pytest.raises(ValueError, match=f"a{suffix}: It is damaged"):
        sw.load_points(tmp_path / f"a{suffix}")


def test_a_missing_file_and_a_folder(tmp_path):
    with pytest.raises(FileNotFoundError, match="no file"):
        sw.load_points(tmp_path / "a.csv")
    with pytest.raises(IsADirectoryError, match="folder"):
        sw.load_points(tmp_path)


@pytest.mark.parametrize(
    ("name", "shape"), [("Sample-1.csv", (450, 2)), ("henneberg_point_cloud.mat", (5456, 3))]
)
def test_the_papers_transposed_files(reference_data, name, shape):
    with pytest.raises(ValueError, match="transpose=True"):
        sw.load_points(reference_data / name)
    assert sw.load_points(reference_data / name, transpose=True).shape == shape


def test_the_papers_other_files(reference_data, cyclooctane):
    assert_reads(reference_data / "pointsCycloOctane.mat", cyclooctane)
    path = reference_data / "Sample-2.csv"
    assert_reads(path, np.loadtxt(path, delimiter=","))
