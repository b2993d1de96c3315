"""The download, against a loopback server that holds generated screens at upstream's paths."""

import json
import threading
import zipfile
from dataclasses import replace
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urlsplit

import pytest

from benchproof.core.downloads import file_sha256
from benchproof.core.errors import BadInput
from benchproof.suites.screenspot.generated import write_screens
from benchproof.suites.screenspot.suite import (
    ANNOTATIONS,
    ARCHIVE,
    IMAGES,
    POINT,
    PUBLISHED_ROWS,
    ScreenspotSettings,
    file_name,
)


@pytest.fixture(scope="module")
def mirror(tmp_path_factory):
    """Its address, and the archive pinned to the zip file that it serves."""
    root = tmp_path_factory.mktemp("mirror")
    zipped = root / urlsplit(ARCHIVE.url).path.lstrip("/")
    write_screens(zipped.parent, seed=1, per_platform=1)
    for platform, count in PUBLISHED_ROWS.items():
        path = zipped.with_name(file_name(platform))
        path.write_text(json.dumps((json.loads(path.read_text()) * count)[:count]))
    with zipfile.ZipFile(zipped, "w") as archive:
        for image in zipped.with_name(IMAGES).glob("*.png"):
            archive.write(image, f"{IMAGES}/{image.name}")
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
    assert (result.code, result.output.count("downloaded, row count checked")) == (1, 3)
    assert result.output.count("does not match its pinned hash") == 1
    assert {path.suffix for path in (project.folder / "data/screenspot").iterdir()} == {".json"}


def test_fetched_screens_load_and_are_mended(tmp_path, monkeypatch, mirror):
    url, archive = mirror
    monkeypatch.setenv("BENCHPROOF_DATA", str(tmp_path))
    assert all(file.fetch(url) for file in (*ANNOTATIONS, archive))
    assert not archive.fetch(url)
    assert {path.suffix for path in tmp_path.rglob("*.*")} == {".json", ".png"}
    loaded = POINT.load(ScreenspotSettings())
    assert (len(loaded.cases), loaded.notes) == (1272, ("coordinates: pixels",))
    assert loaded.facts["annotations_sha256"] == {
        file.path.name: file_sha256(file.path) for file in ANNOTATIONS
    }

    one, other, _ = archive.path.glob("*.png")
    one.write_bytes(other.read_bytes())
    with pytest.raises(BadInput, match="benchproof fetch screenspot"):
        POINT.load(ScreenspotSettings())
    assert archive.fetch(url)
    assert len(POINT.load(ScreenspotSettings()).cases) == 1272

    ANNOTATIONS[0].path.write_text(json.dumps(json.loads(ANNOTATIONS[0].path.read_text())[1:]))
    with pytest.raises(BadInput, match="differs from the pinned version"):
        POINT.load(ScreenspotSettings())
