"""Bundles made without a run, and the commands that read them called in this process."""

from benchproof.cli import main
from benchproof.core.json_types import digest
from benchproof.plugin.recorder import Recorder
from benchproof.records.bundle import Bundle, encode_row, read_raw
from benchproof.stats.figures import built_in_reporters, figures_of, with_figures
from selftest.stats.builders import row


def item(name, outcome="correct", **rest):
    return row(name, outcome, **{"item_sha256": digest(str(name)), "calls": []} | rest)


def store(folder, label, rows, *, model=None, suite=None, **sections):
    """A finished run of one suite. `sections` are merged into the manifest's."""
    rows, model = list(rows), model or label
    plan = {
        "backend": {"name": "hf", "model": model, "is_model": True},
        "settings": {"model": model, "seed": 0},
        "invocation": {"label": label, "concurrency": 1},
        "selection": {"keyword": None, "markers": None, "last_failed": False},
        "skipped": {},
        "suites": {
            "s": {
                "data_sha256": digest({each["id"]: each["item_sha256"] for each in rows}),
                "selection_sha256": digest(sorted(each["id"] for each in rows)),
                "scorer_version": 1,
                "available": len(rows),
                "planned": len(rows),
                "notes": [],
            }
            | (suite or {})
        },
    }
    recorder = Recorder(Bundle.new(folder / "results", model), plan, folder, None)
    for name, more in sections.items():
        recorder.manifest[name] |= more
    for each in rows:
        recorder.append(each)
    recorder.close(0, None, {}, {}, lambda manifest: {})
    return recorder.bundle


def rewrite(bundle, change, *, cover_up=True):
    """Edit the rows. To cover up is to redo the hash and the figures, so that they match."""
    rows = list(read_raw(bundle.raw_path))
    change(rows)
    bundle.raw_path.write_bytes(b"".join(map(encode_row, rows)))
    if cover_up:
        manifest = bundle.read_manifest()
        suites = with_figures(manifest["suites"], figures_of(rows, built_in_reporters()))
        bundle.write_manifest(manifest | {"suites": suites, "raw_sha256": bundle.raw_sha256()})


def command(capsys, *words):
    """The exit code, and all that it printed."""
    capsys.readouterr()
    code = main(list(map(str, words)))
    return code, "".join(capsys.readouterr())
