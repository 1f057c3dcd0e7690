import hashlib
import threading
import zipfile
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import numpy as np
import pooch
import pytest
from scipy.io import savemat

from stratwidgets import datasets
from stratwidgets.datasets import downloads

POINTS = np.random.default_rng(0).normal(size=(30, 3))
FETCHERS = ["fetch_cyclooctane", "fetch_henneberg", "fetch_chicago_gps"]


@pytest.fixture
def server(tmp_path, monkeypatch):
    """A loopback server with small stand-ins for the three files, and an empty cache."""
    folder = tmp_path / "served"
    folder.mkdir()
    savemat(folder / "pointsCycloOctane.mat", {"pointsCycloOctane": POINTS})
    savemat(folder / "henneberg_point_cloud.mat", {"X": POINTS.T})
    with zipfile.ZipFile(folder / "tracks_chicago.zip", "w") as archive:
        archive.writestr("chicago/licence.txt", "Not a trip")
        for i, trip in enumerate(np.split(POINTS, 2)):
            text = "\n".join(" ".join(map(str, fix)) for fix in trip)
            archive.writestr(f"chicago/trips/trip_{i}.txt", text)
    for constant in ("_CYCLOOCTANE", "_HENNEBERG", "_CHICAGO"):
        source = getattr(downloads, constant)
        name = source.path.rpartition("/")[2]
        sha256 = hashlib.sha256((folder / name).read_bytes()).hexdigest()
        monkeypatch.setattr(downloads, constant, source._replace(path=name, sha256=sha256))
    server = HTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=folder))
    server.folder = folder
    monkeypatch.setattr(downloads, "_HOST", f"http://127.0.0.1:{server.server_port}/")
    monkeypatch.setattr(pooch, "os_cache", lambda name: tmp_path / "cache")
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.delenv("STRATWIDGETS_DATA", raising=False)
    threading.Thread(target=server.serve_forever, args=[0.01]).start()
    yield server
    stop(server)


def stop(server):
    server.shutdown()
    server.server_close()


@pytest.mark.parametrize("name", FETCHERS)
def test_a_download_is_one_point_a_row_and_is_kept(server, name):
    expected = POINTS[:, :2] if "gps" in name else POINTS
    np.testing.assert_array_equal(getattr(datasets, name)(), expected)
    stop(server)
    np.testing.assert_array_equal(getattr(datasets, name)(), expected)


@pytest.mark.parametrize("name", FETCHERS)
def test_offline_the_error_names_a_sample_that_exists(server, name):
    stop(server)
    with pytest.raises(ConnectionError, match="needs no download") as error:
        getattr(datasets, name)()
    stand_in = str(error.value).partition("stratwidgets.datasets.")[2].partition("(")[0]
    assert len(getattr(datasets, stand_in)()) > 1000


def test_a_file_that_is_gone(server):
    (server.folder / "pointsCycloOctane.mat").unlink()
    with pytest.raises(ConnectionError, match="load_cyclooctane"):
        datasets.fetch_cyclooctane()


def test_a_wrong_download_is_refused_and_not_kept(server, tmp_path):
    (server.folder / "pointsCycloOctane.mat").write_text("Please log in")
    with pytest.raises(ValueError, match=r"SHA-256.*load_cyclooctane"):
        datasets.fetch_cyclooctane()
    assert not list((tmp_path / "cache").iterdir())


def test_a_damaged_cache_is_fetched_again(server, tmp_path):
    datasets.fetch_cyclooctane()
    (tmp_path / "cache" / "pointsCycloOctane.mat").write_text("half")
    np.testing.assert_array_equal(datasets.fetch_cyclooctane(), POINTS)


def test_a_local_folder_replaces_the_network(server, monkeypatch):
    stop(server)
    monkeypatch.setenv("STRATWIDGETS_DATA", str(server.folder))
    np.testing.assert_array_equal(datasets.fetch_henneberg(), POINTS)
    (server.folder / "henneberg_point_cloud.mat").write_text("other")
    with pytest.raises(ValueError, match="SHA-256"):
        datasets.fetch_henneberg()
    (server.folder / "henneberg_point_cloud.mat").unlink()
    with pytest.raises(FileNotFoundError, match="load_henneberg"):
        datasets.fetch_henneberg()


def test_the_published_files_match_their_checksums(reference_data):
    shapes = [getattr(datasets, name)().shape for name in FETCHERS]
    assert shapes == [(6040, 24), (5456, 3), (118_360, 2)]
