import csv
import io
import json
from html import unescape
from pathlib import Path

import pytest
from markdown_it import MarkdownIt

from benchproof.core.json_types import digest
from benchproof.records import Metric
from benchproof.stats.paired import paired_difference
from benchproof.suite import Report
from selftest.bundles import command, item, rewrite, store
from selftest.stats.builders import call, guarded

HERE = Path()


@pytest.fixture(autouse=True)
def _in_a_folder_of_its_own(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def compare(capsys):
    def tables(*words):
        code, output = command(capsys, "compare", *words, "--format=json")
        assert code == 0, output
        return json.loads(output)

    return tables


def timed(name, ms, concurrency=1, **rest):
    made = call(request={}, latency_ms=ms, concurrency=concurrency, output_tokens=int(ms) // 10)
    return item(name, calls=[made], wall_ms=ms, **rest)


def some(record, **wanted):
    assert {key: record[key] for key in wanted} == pytest.approx(wanted)


def test_two_real_runs_agree_with_their_rows(project, compare):
    runs = [project.run("--suite=triage", f"--backend={name}") for name in ("mock", "random")]
    tables = compare(*(run.bundle.run_id for run in runs))
    before, after = (run.outcomes for run in runs)
    moved = {name: "fixed" if before[name] == "wrong" else "broken" for name in before}
    assert {line["id"]: line["change"] for line in tables["changes"]} == {
        name: change for name, change in moved.items() if before[name] != after[name]
    }
    [paired] = tables["paired"]
    some(paired, items=189, before=runs[0].metric("accuracy"), after=runs[1].metric("accuracy"))
    constant = "mock: SAME ANSWER throughout 7 of 13 questions"
    assert paired["marks"] == f"mock: NOT A MODEL; {constant}; random: NOT A MODEL"


def test_only_items_with_the_same_id_and_content_are_paired(compare):
    store(HERE, "a", [item(n, n < 3, group=f"g{n // 2}") for n in range(8)])
    after = [item(n, n != 2, group=f"g{n // 2}") for n in range(1, 7)]
    store(HERE, "b", [*after, item(7, item_sha256=digest("reworded")), item(8), item(9)])
    tables = compare("a", "b")
    some(tables["overlap"][0], shared=6, changed=1, only_base=1, only_run=2)
    wanted = paired_difference((n // 2, n < 3, n != 2) for n in range(1, 7))
    [paired] = tables["paired"]
    some(paired, difference=0.5, fixed=4, broken=1, low=wanted["low"], high=wanted["high"])


def test_declining_the_hard_items_wins_nothing(compare):
    store(HERE, "a", [item(n, n % 2 == 0) for n in range(200)])
    store(HERE, "b", [item(n, True if n < 40 else "unsupported") for n in range(200)])
    tables = compare("a", "b")
    graded, strict = tables["paired"]
    some(graded, items=40, difference=0.5, reading="depends on unattempted items")
    some(strict, items=200, difference=-0.3, basis="unattempted as wrong")
    some(tables["overlap"][0], unattempted_base=0, unattempted_run=160)


def test_samples_are_one_item_and_have_their_own_table(compare):
    store(HERE, "a", [item("x", k == 0, sample=k) for k in range(4)])
    store(HERE, "b", [item("x", k > 0, sample=k) for k in range(4)])
    tables = compare("a", "b", "--table=paired,items,samples")
    some(tables["paired"][0], items=1, before=0.25, after=0.75, reading="unsettled")
    assert [(each["run"], each["correct"]) for each in tables["items"]] == [("a", 1), ("b", 3)]
    assert [each["outcome"] for each in tables["samples"]][:2] == ["correct", "wrong"]
    assert len(tables["samples"]) == 8


def test_every_difference_is_named(compare):
    def asked(text):
        return [item(1, calls=[call(request={"state": text}, prompt=text)])]

    store(HERE, "a", asked("one"), model="m")
    store(
        HERE,
        "b",
        asked("two"),
        model="m",
        suite={"scorer_version": 2, "facts": {"engine": "2"}},
        backend={"dtype": "bfloat16", "chat_template_sha256": "t", "server": {"build": "7"}},
        settings={"temperature": 1.0},
        hardware={"cpu": "another"},
    )
    assert {(each["kind"], each["what"]) for each in compare("a", "b")["differences"]} == {
        ("data", "s engine"),
        ("scorer", "s scorer_version"),
        ("backend", "dtype"),
        ("backend", "server.build"),
        ("prompts", "chat_template_sha256"),
        ("prompts", "s first request"),
        ("prompts", "s rendered prompt"),
        ("settings", "temperature"),
        ("hardware", "cpu"),
    }


def test_accuracy_is_refused_across_scorers(compare):
    store(HERE, "a", [timed(1, 100)])
    store(HERE, "b", [timed(1, 50, outcome="wrong")], suite={"scorer_version": 2})
    tables = compare("a", "b")
    assert tables["paired"][0]["difference"] is None
    assert "refused: scorer versions 1 and 2" in tables["paired"][0]["reading"]
    assert (tables["changes"], bool(tables["effort"])) == ([], True)


@pytest.mark.parametrize(
    ("other", "why"),
    [
        ({}, None),
        ({"hardware": {"python": "3.99"}}, None),
        ({"hardware": {"cpu": "another"}}, "hardware differs (cpu)"),
        ({"backend": {"gpu": "H100"}}, "hardware differs (gpu)"),
        ({"invocation": {"concurrency": 8}}, "concurrency differs (1 and 8)"),
        ({"backend": {"is_model": False}}, "no model"),
    ],
)
def test_timings_are_refused_where_they_mean_nothing(compare, other, why):
    first = store(HERE, "a", [timed(n, 100 + n) for n in range(20)])
    at_once = other.get("invocation", {}).get("concurrency", 1)
    store(HERE, "b", [timed(n, 50, at_once) for n in range(20)], **other)
    effort = {line["figure"]: line for line in compare("a", "b")["effort"]}
    some(effort["mean_output_tokens"], before=10.5, after=5, refused=None)
    for name in ("latency_p50_ms", "latency_p95_ms", "mean_wall_ms"):
        if why:
            assert (effort[name]["before"], why in effort[name]["refused"]) == (None, True)
        else:
            own = first.read_manifest()["suites"]["s"]["metrics"][name]["value"]
            some(effort[name], before=own, after=50, difference=50 - own)


def test_calls_that_overlapped_are_never_held_to_calls_that_ran_alone(compare):
    for label, at_once in [("alone", 1), ("shared", 8), ("again", 8)]:
        store(HERE, label, [timed(1, 100, at_once)], invocation={"concurrency": 8})
    refused, alike = (
        next(line for line in compare(base, "shared")["effort"] if line["figure"] == "mean_wall_ms")
        for base in ("alone", "again")
    )
    assert (refused["difference"], "timed alone" in refused["refused"]) == (None, True)
    some(alike, difference=0, concurrency=8)


def test_an_item_that_was_noisy_on_one_side_is_timed_on_neither(compare):
    noisy, quiet = ({"contention": guarded(cpu=state)} for state in ("busy", "quiet"))
    store(HERE, "a", [timed(1, 100), timed(2, 300)])
    store(HERE, "b", [timed(1, 110, **quiet), timed(2, 9000, **noisy)])
    store(HERE, "c", [timed(1, 100, **noisy)])
    tables = compare("a", "b", "--table=effort,totals,samples")
    effort = {line["figure"]: line for line in tables["effort"]}
    some(effort["latency_p50_ms"], items=1, before=100, after=110)
    some(effort["noisy_samples"], items=2, before=None, after=1)
    assert "NOISY, timed apart: 1 of 2 (cpu)" in tables["totals"][1]["marks"]
    assert [line["noisy"] for line in tables["samples"]] == [None, 0, None, 1]
    last = compare("a", "c")["effort"][-1]
    assert (last["after"], "every case was noisy" in last["refused"]) == (None, True)


def test_a_runs_own_hourly_price_serves_unless_another_is_given(compare):
    rows = [timed(1, 3600, cost=0.002), timed(2, 90_000, contention=guarded(cpu="busy"))]
    store(HERE, "own", rows, settings={"hourly_price": 2})
    some(compare("own", "--volume=1000")["monthly"][0], dollars=1460, busy_hours=1)
    some(compare("own", "--volume=1000", "--hourly=own=1")["monthly"][0], dollars=730)
    store(HERE, "api", [timed(1, 900, cost=0.001), timed(2, 900, cost=0.5)])
    [cost] = [line for line in compare("api", "own")["effort"] if "cost" in line["figure"]]
    some(cost, items=1, before=1, after=2)


def test_incomplete_and_partial_runs_are_marked(compare):
    store(HERE, "a", [item(1), item(2)], suite={"available": 9})
    store(HERE, "b", [item(1), item(2, "error")])
    marks = {line["marks"] for line in compare("a", "b")["paired"]}
    assert marks == {"a: PARTIAL (2 of 9); b: INCOMPLETE"}


def test_one_lucky_run_does_not_meet_the_bar(compare, capsys):
    scores = [82.8, 83.9, 83.2, 82.0, 84.3, 85.4, 82.0, 84.3, 82.8, 82.9, 82.3, 83.7]
    for seed, score in enumerate(scores):
        rows = [item(n, n < round(score * 10)) for n in range(1000)]
        store(HERE, "nightly", rows, settings={"seed": seed}).raw_path.unlink()
    [series] = compare("nightly", "--bar=85")["series"]
    some(series, runs=12, median=0.8305, lowest=0.82, highest=0.854, met=1, below=11)
    assert series["verdict"] == "miss"
    shown = command(capsys, "compare", "nightly", "--bar=85", "--table=series")[1].split()
    assert shown[-8:] == ["12", "83.05%", "82.00%", "85.40%", "85.00%", "1", "11", "miss"]
    some(compare("nightly", "--bar=82.9")["series"][0], met=7, verdict="met")


def test_a_series_holds_only_finished_repeats(compare):
    for outcome in ("correct", "wrong", "error"):
        store(HERE, "x", [item(1), item(2, outcome)])
    store(HERE, "x", [item(1), item(2, "unsupported")], model="other")
    ours, other = compare("x", "--bar=70")["series"]
    some(ours, series="x/x", runs=2, median=0.75, lowest=0.5)
    assert ours["marks"].startswith("1 INCOMPLETE")
    some(other, series="x/other", median=1, verdict="invalid")


@pytest.mark.parametrize(
    ("volume", "machines", "idle"), [(100_000, 1, 630), (730_000, 1, 0), (800_000, 2, 660)]
)
def test_a_month_pays_for_idle_hours(compare, volume, machines, idle):
    store(HERE, "api", [timed(n, 900, cost=0.002) for n in range(4)])
    store(HERE, "cheap", [timed(n, 900, cost=0.0001) for n in range(4)])
    # Four at once in 14.4 s is 1,000 cases an hour.
    store(HERE, "own", [timed(n, 14_400, 4) for n in range(4)])
    words = ("api", "cheap", "own", f"--volume={volume}", "--hourly=own=0.5")
    api, _, own, against_cheap = compare(*words)["monthly"]
    some(api, dollars=0.002 * volume)
    some(own, dollars=365 * machines, machines=machines, against="api", break_even=182_500)
    assert own["idle_hours"] == pytest.approx(idle, abs=1e-6)
    assert (against_cheap["break_even"], "never" in against_cheap["note"]) == (None, True)


def test_label_faults_are_scored_both_ways(project, compare, capsys):
    store(HERE, "a", [item(n, n > 1) for n in range(4)])
    bundle = store(HERE, "b", [item(n, n > 0) for n in range(4)])
    before = bundle.manifest_path.read_bytes()
    entries = [{"id": 1, "item_sha256": digest("1")}, {"id": "2", "item_sha256": digest("old")}]
    project.write_rows(
        "f.jsonl", [{"suite": "s", "reason": "why"} | e for e in [*entries, {"id": 9}]]
    )
    tables = compare("a", "b", "--faults=f.jsonl")
    assert [(each["items"], each["difference"]) for each in tables["paired"]] == [(4, 0.25), (3, 0)]
    some(tables["totals"][1], accuracy=0.75, without_faults=2 / 3)
    assert tables["changes"][0]["label_fault"] == "why"
    states = [each["state"] for each in tables["faults"]]
    assert states[0] == "applies"
    assert ("another hash" in states[1], "no row" in states[2]) == (True, True)
    shown = command(capsys, "show", bundle.run_id, "--faults=f.jsonl")[1]
    assert shown.index("75.0%") < shown.index("without label faults") < shown.index("66.7%")
    assert shown.count("NAMES NOTHING") == 2
    as_csv = command(capsys, "compare", "a", "b", "--faults=f.jsonl", "--format=csv")[1]
    assert as_csv.count("NAMES NOTHING") == 2
    assert bundle.manifest_path.read_bytes() == before


@pytest.mark.parametrize(
    ("entry", "cause"),
    [
        ({"id": "1"}, "line 1 too"),
        ({"id": "2", "reason": " "}, "needs `reason`"),
        ({"id": "2", "item_sha256": "abc"}, "64 characters"),
        ({"id": "2", "item_sha": "abc"}, "Did you mean item_sha256"),
    ],
)
def test_a_bad_fault_entry_is_named(project, capsys, entry, cause):
    store(HERE, "a", [item(1)])
    good = {"suite": "s", "id": "1", "reason": "why"}
    project.write_rows("f.jsonl", [good, good | entry])
    code, output = command(capsys, "show", "--faults=f.jsonl")
    assert (code, "f.jsonl:2: " in output, cause in output) == (4, True, True)


def test_text_stays_text_in_every_format(capsys):
    ids = ["=1+1", " @SUM(A1)", "-2+3", "a;=b", "a|b", "<b>x</b>", "[x](y) *z* `c` _u_ &amp; \\"]
    store(HERE, "a", [item(name) for name in [*ids, "\x1b[2J"]])
    store(HERE, "b", [item(name, False) for name in [*ids, "\x1b[2J"]])
    shown = {
        form: command(capsys, "compare", "a", "b", "--table=changes", f"--format={form}")[1]
        for form in ("table", "markdown", "json", "csv")
    }
    assert not any("\x1b" in output for output in shown.values())
    cells = {line["id"] for line in csv.DictReader(io.StringIO(shown["csv"]))}
    assert cells == {*(f"'{name}" for name in ids[:3]), *ids[3:], "\\x1b[2J"}
    assert '"a;=b"' in shown["csv"]
    page = MarkdownIt().enable("table").render(shown["markdown"])
    assert not any(tag in page for tag in ("<b>", "<a ", "<em>", "<code>"))
    assert all(f"<td>{name.strip()}</td>" in unescape(page) for name in ids)
    paired = command(capsys, "compare", "a", "b", "--format=csv")[1]
    assert next(csv.DictReader(io.StringIO(paired)))["difference"] == "-1.0"


def test_what_cannot_be_compared_is_explained(compare, capsys):
    first, second = (store(HERE, label, [item(1)]) for label in ("main", "b"))
    for words, cause in [
        (["mian", "b"], "Did you mean main"),
        (["main"], "only one run"),
        (["main", first.run_id], "named twice"),
        (["main", "b", "--volume=5", "--hourly=c=1"], "not compared here"),
        (["main", "b", "--table=items,paired", "--format=csv"], "one table"),
    ]:
        code, output = command(capsys, "compare", *words)
        assert (code, cause in output) == (4, True), output
    rewrite(second, lambda rows: rows[0].update(outcome="wrong"), cover_up=False)
    assert "has changed since its run" in command(capsys, "compare", "main", "b")[1]
    second.raw_path.unlink()
    assert ".raw is missing" in compare("main", "b")["paired"][0]["reading"]


def test_a_speed_report_sees_the_thinking_that_its_run_saw(capsys, monkeypatch):
    def report(rows):
        return Report({"seen": Metric(value=sum(bool(row.calls[0].reasoning) for row in rows))})

    monkeypatch.setattr("benchproof.registry.reporters", lambda: {"s": report})
    timed = {"timed": True, "facts": {"benchmark": {}}, "calls": [call(reasoning="Hm.")]}
    for label in ("a", "b"):
        store(Path(), label, [item(n, "measured", **timed) for n in range(3)])
    [line] = json.loads(command(capsys, "compare", "a", "b", "--format=json")[1])["effort"]
    assert (line["figure"], line["before"], line["after"]) == ("seen", 3, 3)
