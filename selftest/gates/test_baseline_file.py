"""A baseline's file: its size, its diffs, and that nothing is lost in it."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest
from jsonschema import Draft202012Validator
from msgspec.structs import replace

from benchproof.core.errors import BadInput
from benchproof.gates.baseline import FORMAT, baseline_of, read_baseline
from benchproof.gates.packing import packed, unpacked
from benchproof.records import StoppedEarly
from selftest.bundles import store
from selftest.gates.judged import accepted, gates, whole
from selftest.gates.test_rescoring import OTHERS, SURE, decision, label_set, reply
from selftest.project import ROOT
from selftest.stats.builders import row

LABELS = [f"a_label_of_banking_{n:02}" for n in range(77)]
EVIDENCE = ROOT / "selftest/evidence"
SAMPLES = {
    1: EVIDENCE / "format-1/sample.baseline.jsonl",
    2: EVIDENCE / "format-2/sample.baseline.jsonl",
    3: Path(__file__).with_name("format-3.baseline.jsonl"),
}


def spread(n, rng):
    """An even spread is the dearest to store."""
    odds = dict(zip(LABELS, rng.dirichlet(np.ones(77)).round(6).tolist(), strict=True))
    return decision(f"test-{n}", odds, LABELS[n % 77])


@pytest.mark.parametrize("evenness", [0.001, 0.1, 1, 100])
@pytest.mark.parametrize("options", [1, 2, 77, 1000])
def test_packing_keeps_six_decimals(options, evenness):
    for odds in np.random.default_rng(0).dirichlet([evenness] * options, 20).round(6).tolist():
        assert unpacked(packed(odds), options) == odds


def test_3080_cases_of_77_options_take_under_a_megabyte(tmp_path):
    rng = np.random.default_rng(0)
    baseline = accepted(tmp_path, [spread(n, rng) for n in range(77)])
    rows = [samples[0] for samples in baseline.suites["s"].values()] * 40
    baseline.suites["s"] = {str(n): [replace(each, id=f"test-{n}")] for n, each in enumerate(rows)}
    print(size := len(baseline.encoded()))
    assert size < 1_000_000


@pytest.mark.parametrize(
    ("moved", "gating", "verdict"),
    [(0.001, {}, "pass"), (0.001001, {}, "fail"), (0.000001, {"tolerance": 0}, "fail")],
)
def test_the_least_likely_option_is_held_to_the_tolerance(tmp_path, moved, gating, verdict):
    then = spread(0, np.random.default_rng(0))
    odds = dict(then["calls"][0]["probabilities"])
    odds[min(odds, key=odds.get)] += moved
    now = decision("test-0", odds, LABELS[0])
    assert gates(tmp_path, [now], accepted(tmp_path, [then]), **gating)[0]["verdict"] == verdict


def test_a_diff_shows_the_changed_answers_apart_from_the_probabilities(tmp_path):
    def lines(rows):
        accepted(tmp_path, rows)
        return (tmp_path / "accepted.jsonl").read_text().splitlines()[1:101]

    drifted = [decision(n, {"a": 0.8, "b": 0.2}) for n in range(1, 100)]
    old, new = (
        lines([decision(0, SURE), *OTHERS]),
        lines([decision(0, {"a": 0.1, "b": 0.9}), *drifted]),
    )
    [(was, now)] = [(json.loads(a), json.loads(b)) for a, b in zip(old, new, strict=True) if a != b]
    assert (was["id"], was["label"], was["answer"], now) == ("0", "a", "a", was | {"answer": "b"})


def test_every_kind_of_row_comes_back_as_it_went_in(tmp_path):
    rows = [decision(f"case-{n}", SURE) | {"sample": s} for n in (1, 2, 10, 11) for s in (0, 1)]
    rows += [
        decision("line-03", {"JANE": 0.5, "x": 0.5}, "x"),
        decision("case-12", SURE) | {"sample": 1},
    ]
    rows += [
        label_set(f"set{n}", *each) for n, each in enumerate([("", "a"), ("ab", "ab"), ("a", "")])
    ]
    rows += [reply("n", None, "7"), reply("f", "{}", "x", "json", score=0.5)]
    rows += [row("u", "unsupported"), row("m", "measured", score=-3.5), row("c", "correct")]
    made = baseline_of(store(tmp_path, "a", whole(rows)), "why")
    (path := tmp_path / "b.jsonl").write_bytes(made.encoded())
    assert read_baseline(path).suites["s"] == {
        id: [replace(each, item_sha256=each.item, options=None) for each in samples]
        for id, samples in made.suites["s"].items()
    }
    schema = json.loads((ROOT / "src/benchproof/records/schemas/baseline.schema.json").read_text())
    for line in path.read_text().splitlines():
        Draft202012Validator(schema).validate(json.loads(line))
    assert "JANE" not in path.read_text()


@pytest.mark.parametrize(
    "spoil",
    [
        lambda lines: lines.pop(2),
        lambda lines: lines.pop(4),
        lambda lines: lines.pop(),
        lambda lines: lines.append(lines[-1]),
        lambda lines: lines.insert(2, "<<<<<<< HEAD"),
        lambda lines: lines.insert(2, lines[2]),
        lambda lines: lines.append(lines.pop().replace('0,"', '0,"0')),
        lambda lines: lines.append(lines.pop().replace('0,"', '0,"\u00e9')),
    ],
)
def test_a_spoilt_baseline_is_refused(tmp_path, spoil):
    accepted(tmp_path, OTHERS[:3])
    lines = (path := tmp_path / "accepted.jsonl").read_text().splitlines()
    spoil(lines)
    path.write_text("\n".join(lines))
    with pytest.raises(BadInput, match=r"accepted\.jsonl"):
        read_baseline(path)


@pytest.mark.parametrize("format", range(1, FORMAT + 1))
def test_a_baseline_of_each_format_gates(project, format):
    """The samples are never remade."""
    path = shutil.copy(SAMPLES[format], project.folder)
    assert read_baseline(Path(path)).header.baseline_format == format
    words = ("--suite=triage", "--limit=3", f"--baseline={path}")
    assert project.run(*words, "--backend=random").manifest["gates"][0]["verdict"] == "pass"
    assert project.run(*words, "--backend=mock").manifest["gates"][0]["verdict"] == "fail"


def test_a_baseline_without_subjects_follows_moved_cases_and_says_what_it_cannot(tmp_path):
    baseline = accepted(tmp_path, [each | {"subject": None} for each in OTHERS])
    moved = [each | {"id": f"case-{each['id']}"} for each in OTHERS[1:]]
    [gate] = gates(tmp_path, moved, baseline)
    assert (gate["verdict"], gate["counts"]) == ("pass", {"vanished": 1})
    [gate] = gates(tmp_path, [decision(n, SURE | {"c": 0.0}) for n in range(1, 100)], baseline)
    assert (gate["verdict"], "too old to show what was edited" in gate["summary"]) == (
        "invalid",
        True,
    )


def test_a_run_that_lost_a_pick_names_the_option_that_stopped_it(tmp_path):
    stop = {"stopped_early": StoppedEarly(not_run=1, clusters=1, largest_cluster=1)}
    for option, invocation in [("--pick-best", {"pick_best": True}), ("--stop-early", {})]:
        bundle = store(tmp_path, "a", OTHERS, invocation=invocation)
        manifest = bundle.manifest()
        bundle.write_manifest(manifest.replace(suites={"s": manifest.suites["s"].replace(**stop)}))
        with pytest.raises(BadInput, match=f"without {option}$"):
            baseline_of(bundle, "why")
