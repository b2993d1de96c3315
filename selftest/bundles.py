"""Bundles made without a run, and the commands that read them called in this process."""

import json

from benchproof import registry
from benchproof.cli import main
from benchproof.core.json_types import digest
from benchproof.plugin.recorder import Recorder
from benchproof.records import BackendInfo, Manifest, Remark, Selection, SuiteResult, as_row
from benchproof.records.bundle import Bundle
from benchproof.stats.figures import figures_of
from selftest.project import read_raw
from selftest.stats.builders import row


def item(name, outcome="correct", **rest):
    return row(name, outcome, **{"item_sha256": digest(str(name)), "calls": []} | rest)


def store(folder, label, rows, *, model=None, suite=None, **sections):
    """A finished run of one suite. `sections` are merged into the manifest's."""
    rows, model = list(rows), model or label
    planned = {
        "data_sha256": digest({each["id"]: each["item_sha256"] for each in rows}),
        "selection_sha256": digest(sorted(each["id"] for each in rows)),
        "scorer_version": 1,
        "available": len(rows),
        "planned": len(rows),
    } | (suite or {})
    planned["notes"] = list(map(Remark.of, planned.get("notes", ())))
    plan = Manifest(
        run_id="",
        started="",
        backend=BackendInfo(name="hf", model=model, is_model=True),
        settings={"model": model, "seed": 0},
        invocation={"label": label, "concurrency": 1},
        selection=Selection(keyword=None, markers=None, last_failed=False),
        suites={"s": SuiteResult.planned_as(**planned)},
    )
    recorder = Recorder(Bundle.new(folder / "results", model), plan, folder, None)
    manifest = recorder.manifest.to_json()
    recorder.manifest = Manifest.from_json(
        manifest | {name: manifest[name] | more for name, more in sections.items()}
    )
    for each in rows:
        recorder.append(as_row(each))
    recorder.close(0, None, {}, {}, lambda manifest: manifest)
    return recorder.bundle


def write_rows(bundle, rows):
    """From JSON, which need not be valid rows."""
    bundle.raw_path.write_text("".join(json.dumps(row) + "\n" for row in rows))


def rewrite(bundle, change, *, cover_up=True):
    """Edit the rows. To cover up is to redo the hash and the figures, so that they match."""
    rows = read_raw(bundle.raw_path)
    change(rows)
    write_rows(bundle, rows)
    if cover_up:
        manifest = bundle.manifest()
        figures = figures_of(map(as_row, rows), registry.reporters())
        suites = {
            name: was.with_figures(figures.get(name)) for name, was in manifest.suites.items()
        }
        bundle.write_manifest(manifest.replace(suites=suites, raw_sha256=bundle.raw_sha256()))


def command(capsys, *words):
    """The exit code, and all that it printed."""
    capsys.readouterr()
    code = main(list(map(str, words)))
    return code, "".join(capsys.readouterr())
