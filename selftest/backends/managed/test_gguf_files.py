import hashlib
import os

import gguf
import pytest

from benchproof.backends.managed.gguf_files import Header, part_names, read_header
from benchproof.core.errors import BadInput
from benchproof.core.hashes import file_sha256
from selftest.backends.managed.parts import write_gguf
from selftest.gguf_model import smol_gguf


def test_the_header_of_a_real_model():
    assert read_header(smol_gguf()) == Header(8192, "Q8_0", has_plain_cache=True)


def test_quantisations_have_the_names_that_the_gguf_package_gives_them(tmp_path):
    for kind in gguf.LlamaFileType:
        header = read_header(write_gguf(tmp_path / "m.gguf", file_type=kind))
        name = "type 1024" if kind.name == "GUESSED" else kind.name.partition("_")[2]
        assert header.quantisation == name


def test_a_header_that_is_cut_short_or_damaged_anywhere_never_gives_a_traceback(tmp_path):
    path = write_gguf(tmp_path / "m.gguf")
    whole = path.read_bytes()
    for length in range(len(whole)):
        path.write_bytes(whole[:length])
        with pytest.raises(BadInput, match="not a GGUF file, or is damaged"):
            read_header(path)
    refused = 0
    for at in range(len(whole)):
        path.write_bytes(whole[:at] + b"\xff" + whole[at + 1 :])
        try:
            read_header(path)
        except BadInput:
            refused += 1
    assert refused > len(whole) / 4


def test_any_part_of_a_split_file_names_them_all():
    parts = ["q4/m-00001-of-00002.gguf", "q4/m-00002-of-00002.gguf"]
    assert part_names(parts[1]) == parts
    assert part_names("m-00001.gguf") == ["m-00001.gguf"]


def test_a_file_is_hashed_once_and_again_after_any_change(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    reads, real = [], hashlib.file_digest
    monkeypatch.setattr(hashlib, "file_digest", lambda *given: reads.append(1) or real(*given))
    path = tmp_path / "m.gguf"
    path.write_bytes(b"one")
    assert file_sha256(path) == file_sha256(path) == hashlib.sha256(b"one").hexdigest()
    assert len(reads) == 1

    before = path.stat()
    while path.stat().st_ctime_ns == before.st_ctime_ns:
        path.write_bytes(b"two")
        os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert file_sha256(path) == hashlib.sha256(b"two").hexdigest()
