import json
from pathlib import Path

import pytest

from benchproof.audit.compare import repeats
from benchproof.audit.compare.candidates import find_candidates
from benchproof.gates.shipped import awaiting_verdict
from benchproof.records import Remark
from benchproof.registry import suites
from benchproof.render.bar_table import bars_parts
from benchproof.render.job_summary import job_summary
from benchproof.render.scoreboard import models_parts
from benchproof.render.table import as_terminal
from selftest.bundles import command, item, store
from selftest.stats.builders import call

HERE = Path()


@pytest.fixture(autouse=True)
def _in_a_folder_of_its_own(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def asked(prompt="Why?", **more):
    return [item(n, calls=[call(request={"state": prompt}, **more)]) for n in range(4)]


@pytest.mark.parametrize(
    ("prompt", "sections"),
    [
        ("Why?", {"backend": {"files_sha256": {"model": "b"}}}),
        ("Why?", {"suite": {"source_sha256": "b" * 64}}),
        ("Why not?", {}),
    ],
)
def test_other_weights_or_prompts_are_no_repeats(capsys, prompt, sections):
    same = {"backend": {"files_sha256": {"model": "a"}}}
    bundles = [store(HERE, "night", asked(), **same, settings={"seed": n}) for n in range(2)]
    bundles.append(store(HERE, "night", asked(prompt), **same | sections))
    for names in (["night"], [bundle.run_id for bundle in bundles]):
        tables = json.loads(command(capsys, "compare", *names, "--format=json")[1])
        assert [line["runs"] for line in tables["series"]] == [2]
    assert [len(each.runs) for each in find_candidates(["night"], HERE / "results")] == [2, 1]


def test_each_run_of_a_label_is_held_to_its_group_once(monkeypatch):
    first = store(HERE, "night", asked())
    for n in range(39):
        copy = type(first)(first.folder, f"{first.run_id}{n}")
        copy.manifest_path.write_bytes(first.manifest_path.read_bytes())
    seen, identity, agree = [], repeats.identity, repeats._agree
    monkeypatch.setattr(repeats, "identity", lambda run: seen.append(run) or identity(run))
    monkeypatch.setattr(repeats, "_agree", lambda *both: seen.append(both) or agree(*both))
    [candidate] = find_candidates(["night"], HERE / "results")
    assert len(candidate.runs) == 40
    assert len(seen) <= 3 * 40


def test_every_table_of_several_runs_keeps_the_warnings(capsys):
    store(HERE, "sound", asked(option_mass=0.99))
    for _ in range(2):
        remarks = {"remarks": ["no chat template"]}
        bundle = store(HERE, "broken", asked(option_mass=0.01), backend=remarks)
        manifest = bundle.manifest()
        findings = [Remark("4 points"), Remark.warning("OTHER COORDINATES? try 0-1")]
        manifest.suites["s"].findings = findings
        bundle.write_manifest(manifest)
    shown = [
        command(capsys, "compare", "sound", "broken", f"--table={table}", f"--format={form}")[1]
        for table in ("totals", "series", "paired", "items")
        for form in ("table", "csv")
    ]
    barred = manifest.replace(bars=awaiting_verdict(suites(), ["invoices"]))
    shown += [as_terminal(parts({"broken": barred})) for parts in (models_parts, bars_parts)]
    assert command(capsys, "report", "sound", "broken")[0] == 0
    for text in [*shown, Path("report.html").read_text()]:
        for warning in ("LOW OPTION MASS in 4 calls", "no chat template", "OTHER COORDINATES?"):
            assert warning in text
    assert not any("4 points" in text for text in shown)


def test_tokens_are_compared_on_the_items_that_both_have_counts_for(capsys):
    def replies(*tokens):
        ends = ["stop" if count else "length" for count in tokens]
        calls = (call(output_tokens=n, finish_reason=e) for n, e in zip(tokens, ends, strict=True))
        return [item(number, calls=[each]) for number, each in enumerate(calls)]

    store(HERE, "steady", replies(10, 10, 1000))
    store(HERE, "looping", replies(10, 10, None))
    tables = json.loads(command(capsys, "compare", "steady", "looping", "--format=json")[1])
    [line] = [line for line in tables["effort"] if line["figure"] == "mean_output_tokens"]
    assert (line["items"], line["difference"]) == (2, 0)
    assert tables["totals"][1]["marks"] == "cut off 33.3%; mean_output_tokens of ONLY 2"


def test_a_job_summary_has_the_warnings_among_a_suites_findings():
    manifest = store(HERE, "m", asked()).manifest()
    manifest.suites["s"].findings = [Remark("in passing"), Remark.warning("OTHER COORDINATES")]
    said = job_summary(manifest, "m", [], {})
    assert ("OTHER COORDINATES" in said, "in passing" in said) == (True, False)
