"""What the page says, read from its markup."""

import json
import math
import random
import re
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchproof.core import masking
from benchproof.core.settings import RunSettings
from benchproof.records import Gate, Metric, Remark, as_row
from benchproof.records.bundle import Bundle
from benchproof.render.report import cases
from benchproof.render.report.answers import Answers
from benchproof.render.report.charts import Axis
from benchproof.render.report.verdict import Line, Measure
from benchproof.render.table import written
from benchproof.suites.vizdoom import protocol
from benchproof.suites.vizdoom.references import beside_scores
from selftest.bundles import command, item, rewrite, store
from selftest.project import ROOT
from selftest.report.pages import chat, decision, everything, words
from selftest.stats.builders import answered, decided, invalid, values

PUBLISHED = {"facts": {"references": [{"name": "Their model", "metric": "accuracy", "value": 0.5}]}}


def rows(right, wrong, **rest):
    return [decision(n, "a" if n < right else "b", **rest) for n in range(right + wrong)]


def balanced(right, wrong):
    """Each label is as often gold, so that the commonest one does no better than a guess."""
    pairs = [("ab"[n % 2], "ab"[(n + (n >= right)) % 2]) for n in range(right + wrong)]
    return answered(pairs, "ab")


def amend(bundle, change):
    manifest = bundle.manifest()
    change(manifest)
    bundle.write_manifest(manifest)
    return bundle


def with_metrics(bundle, **metrics):
    typed = {name: Metric.of(**each) for name, each in metrics.items()}
    return amend(bundle, lambda manifest: manifest.suites["s"].metrics.update(typed))


def with_notes(bundle, *notes):
    return amend(bundle, lambda manifest: manifest.suites["s"].notes.extend(notes))


def test_the_verdict_comes_first_with_interval_chance_and_published_figures(tmp_path, report):
    page = report(store(tmp_path, "m", balanced(76, 2), suite=PUBLISHED))
    assert re.findall('<section id="(.+)"', page.read_text())[0] == "summary"
    said = words(page)
    assert "Above chance" in said
    assert "97.4% 91.1% to 99.3% above chance (50.0%)" in said
    assert "Their model 50.0% published" in said
    assert 'class="dot" cx="97.44%"' in page.read_text()


def test_a_score_above_chance_is_not_enough_if_its_interval_is_not(tmp_path, report):
    said = words(report(store(tmp_path, "m", balanced(6, 4))))
    assert "Not clearly above chance" in said
    assert "not clearly above chance" in said


@pytest.mark.parametrize(
    ("more", "available", "caveat"),
    [
        ([], 99, "PARTIAL (10 of 99)"),
        ([item("x", "unsupported", reason="context")], 11, "UNSUPPORTED: 1"),
        ([item("x", "error", message="down")], 11, "INCOMPLETE"),
    ],
)
def test_a_part_is_marked_and_gets_no_published_figure(tmp_path, report, more, available, caveat):
    suite = PUBLISHED | {"available": available}
    bundle = store(tmp_path, "m", rows(9, 1) + more, suite=suite, backend={"is_model": False})
    page = report(with_notes(bundle, Remark.warning("GENERATED DATA")))
    assert "Their model" not in words(page)
    assert "Published figures are left out" in words(page)
    for section in ("suites", "calibration", "confusions"):
        beside = words(page, section).partition("90.0%" if section == "suites" else " s ")[2]
        assert all(each in beside for each in (caveat, "NOT A MODEL", "GENERATED DATA")), section


def test_a_warning_is_known_by_its_kind_and_not_by_its_capitals(tmp_path, report):
    notes = Remark.warning("your own documents"), Remark("NASA FORMS")
    page = report(with_notes(store(tmp_path, "m", rows(9, 1)), *notes))
    for section in ("suites", "calibration", "confusions"):
        assert "your own documents" in words(page, section), section
        assert ("NASA FORMS" in words(page, section)) == (section == "suites"), section


def test_a_metric_is_written_by_its_unit_and_not_by_its_name(tmp_path, report):
    own = {"token_rate": {"value": 42}, "kept": {"value": 0.42, "unit": "share"}}
    said = words(report(with_metrics(store(tmp_path, "m", rows(9, 1)), **own)))
    assert "token_rate 42 " in said
    assert "kept 42.0%" in said


def test_runs_that_disagree_on_a_unit_share_an_axis_of_plain_numbers(tmp_path, report):
    def run(name, **metric):
        return with_metrics(store(tmp_path, name, rows(9, 1)), x_rate=metric)

    runs = [run("old", value=0.4, unit="share"), run("new", value=0.4), run("large", value=42)]
    said = words(report(*runs))
    assert "x_rate 40.0% 0.4 42" in said
    lines = [
        Line(None, Metric(value=0.4, unit="share"), [], []),
        Line(None, Metric(value=42), [], []),
    ]
    assert not Measure("x_rate", lines).axis().is_share


def test_the_commonest_confusions_stand_in_for_a_large_matrix(tmp_path, report):
    odds = {f"<{n}>": 0.05 for n in range(18)} | {"/home/ana/x": 0.1}
    given = [decided(n, odds, "<1>", item_sha256="0" * 64, calls=[]) for n in range(5)]
    assert words(report(store(tmp_path, "m", given)), "confusions").endswith("times <1> ~/x 5")


def test_jabr_gives_its_published_figures_to_the_manifest(public_data, monkeypatch):
    from benchproof.suites.jabr.suite import V1

    monkeypatch.setenv("BENCHPROOF_DATA", str(public_data))
    theirs = json.loads((public_data / "recorded/jabr-v1.jev-1.13.published.json").read_text())
    ours = V1.load(RunSettings()).facts["references"]
    assert ours[0] == {"name": "Jev 1.13", "metric": "accuracy", "value": theirs["micro_accuracy"]}


def test_doom_has_published_models_only_on_their_seeds_and_wording():
    def names(seeds, is_vons, metric="kills_rule_text"):
        listed = beside_scores(protocol.DEFEND, ["text"], seeds, is_vons)
        return {each["name"] for each in listed if each["metric"] == metric}

    seeds = protocol.DEFEND.seeds
    assert {"Von", "Jev 1.13"} < names(seeds, True)
    assert "Von" not in names(seeds, False) | names(seeds, True, "kills_none_text")
    assert names([1, 2], True) == {"random"}


@pytest.mark.parametrize(("low", "said"), [(0.1, "3 above chance (1.4)"), (-0.1, "3 not clearly")])
def test_a_suite_may_test_its_own_lead_over_chance(tmp_path, report, low, said):
    random_play = {"name": "random", "metric": "kills", "value": 1.4, "lead": "lead"}
    suite = {"facts": {"references": [random_play]}}
    bundle = store(tmp_path, "m", [item(0, "measured", score=3)], suite=suite)
    with_metrics(bundle, kills={"value": 3}, lead={"value": 1.6, "low": low, "high": 3})
    assert said in words(report(bundle))


def test_gates_and_bars_keep_the_verdicts_of_the_manifest(project, report):
    result = project.run(
        "--suite=invoices", "--limit=3", "--backend=oracle", "--thresholds=builtin"
    )
    bars, said = result.manifest["bars"], words(report(result.bundle))
    assert f"Meets {sum(bar['verdict'] == 'pass' for bar in bars)} of {len(bars)} bar" in said
    assert re.search(r"Invoices from text 100.0% .{,20} meets the bar \(at least 90.0%\)", said)
    for gate in result.manifest["gates"]:
        assert gate["summary"] in said
    assert said.index("field accuracy") < said.index("Every metric")


def test_a_bar_on_a_slice_is_not_drawn_against_the_whole_suite(tmp_path, report):
    gate = {"name": "threshold", "verdict": "fail", "summary": "low", "details": [], "notes": []}
    gate |= {"suite": "s", "metric": "accuracy", "min": 0.7, "slice": {"tier": "hard"}}
    bundle = amend(
        store(tmp_path, "m", rows(9, 1)),
        lambda manifest: manifest.gates.append(Gate.from_json(gate)),
    )
    said = words(report(bundle))
    assert "Failed: threshold[s:tier=hard:accuracy]: low" in said
    assert "FAIL threshold[s:tier=hard:accuracy] low" in said
    assert "misses the bar" not in said


def test_the_diagrams_agree_with_the_metrics():
    dice = random.Random(0)
    levels = [0.5, 0.55, 0.6, 0.7, 0.85, 0.9, 1.0]
    given = [decision(n, dice.choice("aab"), dice.choice(levels)) for n in range(300)]
    given += [invalid("no answer"), item("skipped", "unsupported")]
    answers, metrics = Answers(), values(given)
    for row in given:
        answers.add(as_row(row))
    gaps = (abs(point.x - point.y) * point.weight for point in answers.confidence.reliability())
    assert math.fsum(gaps) == pytest.approx(metrics["ece"])
    curve = {point.x: point.y for point in answers.confidence.coverage()}
    for percent in (50, 60, 70, 80, 90):
        assert curve[metrics[f"coverage_at_{percent}"]] == metrics[f"accuracy_at_{percent}"]
    [matrix] = answers.matrices()
    assert matrix.columns == ["a", "b", None]
    assert 1 - matrix.wrong / matrix.cells.total() == pytest.approx(metrics["accuracy"])


def test_a_matrix_has_gold_in_rows_and_answers_in_columns(tmp_path, report):
    said = words(report(store(tmp_path, "m", rows(5, 2))), "confusions")
    assert said.endswith("2 of 7 wrong a b a 5 · b 2 ·")


def test_accuracy_against_time_and_tokens_says_when_times_cannot_be_compared(tmp_path, report):
    def timed(label, ms, at_once):
        call = {"latency_ms": ms, "output_tokens": ms // 10, "concurrency": at_once}
        return store(tmp_path, label, rows(8, 2, wall_ms=ms, call=call))

    quick, slow, crowded = timed("quick", 100, 1), timed("slow", 400, 1), timed("crowded", 900, 8)
    said = words(report(quick, slow), "speed")
    assert "80.0% at 400 ms a case" in said
    assert "80.0% at 10 output tokens a case" in said
    assert "NOT COMPARABLE" not in said
    said = words(report(quick, crowded), "speed")
    assert "Accuracy against time TIMES NOT COMPARABLE" in said
    assert "timed with 8 at once" in said


def test_sweeps_become_curves_and_noise_stands_beside_them(tmp_path, report):
    noisy = item(0, "measured", contention={"noisy": True})
    load = {
        f"output_tokens_per_s_at_{n}": {"value": 9 * n, "concurrency": n, "unit": "tokens/s"}
        for n in (16, 1, 4)
    }
    length = {f"prefill_tokens_per_s_at_{n}": {"value": 50} for n in (1000, 4000)}

    def page(suite, metrics):
        bundle = with_metrics(store(tmp_path, suite, [noisy]), **metrics)
        own = bundle.manifest().suites["s"].replace(has_report=True)
        return report(amend(bundle, lambda run: setattr(run, "suites", {suite: own})))

    said = words(page("throughput", load), "speed|suites")
    assert re.search("requests at once .* 9 at 1 36 at 4 144 at 16 .*NOISY", said)
    assert re.search("144 NOISY[^|]{,60}timed with 16 at once", said)
    assert "1,000 4,000 prompt tokens" in words(page("engine", length), "speed")
    assert "at 16" not in (words(page("undeclared", load), "speed") or "")


def test_keys_and_home_folders_stay_out(tmp_path, report, monkeypatch):
    key, home = "sk-0123456789abcdef0123", str(Path.home())
    monkeypatch.setattr(masking, "_secrets_in_environment", lambda: [key])
    # The key straddles the place at which a long text is cut.
    prompt = "x" * (cases.LONGEST_TEXT // 2 - 15) + key + "y" * cases.LONGEST_TEXT
    given = [
        item(1, calls=[chat(prompt, f"see {home}/notes and /home/tale/x")]),
        item(2, "error", message="/Users/ana/x: http://bo:hunter2@localhost/?api_key=opensesame"),
    ]
    settings = {"extra_body": {"api_key": "swordfish"}, "server_arg": ["--api-key", "marlin"]}
    bundle = store(tmp_path, "m", given, model="/home/ana/m.gguf", settings=settings)
    text = everything(report(bundle))
    for secret in (key[:10], f"{home}/", "/ana", "hunter2", "opensesame", "swordfish", "marlin"):
        assert secret not in text
    assert "~/m.gguf" in text
    assert "see ~/notes and /home/tale/x" in text


def test_without_cases_no_prompt_or_reply_is_in_the_file(tmp_path, report):
    bundle = store(tmp_path, "m", rows(5, 1, state="a private letter"))
    assert "a private letter" in everything(report(bundle))
    page = report(bundle, options=["--without-cases"])
    assert "a private letter" not in everything(page)
    assert "Reliability" in words(page, "calibration")


def test_long_texts_share_a_budget(tmp_path, report, monkeypatch):
    given = [item(n, calls=[chat("start" + "x" * 50_000 + "end", "ok")]) for n in range(10)]
    bundle = store(tmp_path, "m", given)
    assert "30,008 characters are left out" in everything(report(bundle))
    monkeypatch.setattr(cases, "_TEXT_BUDGET", 10_000)
    assert re.search(r"startx{495}\\n\[… 49,008 .*?x{497}end", everything(report(bundle)))


def test_the_committed_manifests_are_enough_for_the_scores(tmp_path, report):
    for path in (ROOT / "results").glob("*.manifest.json"):
        (tmp_path / path.name).write_bytes(path.read_bytes())
    page = report(*Bundle.all_in(tmp_path))
    assert "jabr-v1" in words(page)
    assert "came without its .raw file" in words(page, "cases")


def test_repeats_under_one_label_are_each_shown(tmp_path, capsys):
    for right in (7, 8):
        store(tmp_path, "nightly", [item(n, n < right) for n in range(10)])
    page = tmp_path / "new" / "page.html"
    code, _ = command(capsys, "report", "nightly", f"--results-dir={tmp_path}/results", "-o", page)
    assert code == 0
    assert all(each in words(page) for each in ("nightly #1", "nightly #2", "70.0%", "80.0%"))


def test_refusals_say_why_and_spoil_no_file(tmp_path, capsys):
    page = tmp_path / "page.html"
    old = "<!doctype html><title>old · benchproof</title>"
    page.write_text(old)

    def refusal(target=page):
        code, said = command(capsys, "report", f"--results-dir={tmp_path}/results", "-o", target)
        assert code == 4
        return said

    assert "there is no run" in refusal()
    bundle = store(tmp_path, "m", rows(3, 1))
    assert "name a file" in refusal(bundle.raw_path)
    assert "name a file" in refusal(tmp_path)
    assert "cannot write the report" in refusal(page / "inside.html")
    rewrite(bundle, list.pop, cover_up=False)
    assert "has changed since its run" in refusal()
    assert page.read_text() == old


@given(st.lists(st.floats(-1e9, 1e9).map(lambda value: round(value, 9)), max_size=4))
def test_an_axis_holds_its_values_and_zero(numbers):
    ticks = Axis.covering("", numbers).ticks
    assert 2 <= len(ticks) <= 7
    assert all(ticks[0] - 1e-6 <= each <= ticks[-1] + 1e-6 for each in [0, *numbers])


def test_figures_are_written_as_what_they_are():
    assert [written(each, "share") for each in (0.9999, 1, None)] == [
        "99.990%",
        "100.0%",
        "\u2013",
    ]
    assert (written(0.25), written(12345.6, "ms")) == ("0.25", "12,346")


def test_a_rate_of_faults_has_two_decimals():
    assert [written(n, "count") for n in (20 / 3, 0.3423, 20)] == ["6.67", "0.34", "20"]
