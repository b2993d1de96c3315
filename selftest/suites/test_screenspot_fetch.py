"""The download, against a loopback server that holds the real annotations and blank screens."""

import io
import json
import shutil
import threading
import zipfile
from dataclasses import replace
from functools import cache, partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urlsplit

import pytest
from PIL import Image

from benchproof.core.downloads import file_sha256
from benchproof.core.errors import BadInput
from benchproof.suites.screenspot.suite import (
    ANNOTATIONS,
    ARCHIVE,
    IMAGES,
    POINT,
    ScreenspotSettings,
)


@cache
def blank_png():
    Image.new("1", (3000, 3000)).save(png := io.BytesIO(), "PNG")
    return png.getvalue()


def blank_screen(number):
    """Each has a hash of its own, by what follows the end of the picture."""
    return blank_png() + str(number).encode()


@pytest.fixture(scope="module")
def mirror(tmp_path_factory, public_data):
    """Its address, and the archive pinned to the zip file that it serves."""
    root = tmp_path_factory.mktemp("mirror")
    zipped = root / urlsplit(ARCHIVE.url).path.lstrip("/")
    shutil.copytree(public_data / "screenspot-annotations", zipped.parent)
    zipped.parent.chmod(0o755)
    rows = [row for path in zipped.parent.glob("*.json") for row in json.loads(path.read_text())]
    with zipfile.ZipFile(zipped, "w") as archive:
        for number, name in enumerate(sorted({row["img_filename"] for row in rows})):
            archive.writestr(f"{IMAGES}/{name}", blank_screen(number))
        archive.writestr("../../stray.txt", "a member outside the folder")
    handler = partial(SimpleHTTPRequestHandler, directory=root)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}", replace(ARCHIVE, digest=file_sha256(zipped))
        server.shutdown()


def test_a_bare_fetch_leaves_it_out_and_says_so(project, mirror):
    output = project.benchproof("fetch", f"--mirror={mirror[0]}").output
    assert "screenspot: left out, as it is 1.3 GB: `benchproof fetch screenspot`" in output
    assert not (project.folder / "data/screenspot").exists()


def test_an_archive_with_another_hash_is_not_unpacked(project, mirror):
    result = project.benchproof("fetch", "screenspot", f"--mirror={mirror[0]}")
    assert (result.code, result.output.count("downloaded, hash checked")) == (1, 3)
    assert result.output.count("does not match its pinned hash") == 1
    assert {path.suffix for path in (project.folder / "data/screenspot").iterdir()} == {".json"}


def test_fetched_screens_load_and_are_mended(tmp_path, monkeypatch, mirror):
    url, archive = mirror
    monkeypatch.setenv("BENCHPROOF_DATA", str(tmp_path))
    assert all(file.fetch(url) for file in (*ANNOTATIONS, archive))
    assert not archive.fetch(url)
    assert {path.suffix for path in tmp_path.rglob("*.*")} == {".json", ".jpg", ".png"}
    loaded = POINT.load(ScreenspotSettings())
    assert (len(loaded.cases), loaded.notes) == (1272, ("coordinates: pixels",))
    assert loaded.facts["annotations_sha256"] == {
        file.path.name: file_sha256(file.path) for file in ANNOTATIONS
    }

    one, other, *_ = archive.path.glob("*.png")
    one.write_bytes(other.read_bytes())
    with pytest.raises(BadInput, match="benchproof fetch screenspot"):
        POINT.load(ScreenspotSettings())
    assert archive.fetch(url)
    assert len(POINT.load(ScreenspotSettings()).cases) == 1272

    ANNOTATIONS[0].path.write_text(json.dumps(json.loads(ANNOTATIONS[0].path.read_text())[1:]))
    with pytest.raises(BadInput, match="differs from the pinned version"):
        POINT.load(ScreenspotSettings())
