import json

import pytest

from benchproof import registry
from benchproof.cli import main
from benchproof.gates.shipped import shipped_with
from benchproof.records import Remark
from benchproof.records.bundle import Bundle
from benchproof.render.bar_table import bars_parts
from benchproof.render.scoreboard import run_parts
from benchproof.render.table import as_terminal
from selftest.project import Project

BUILTIN = "--thresholds=builtin"
TWO = "--suite=invoices,contracts"


def verdicts(manifest, kind="bars"):
    return {(each.get("suite"), each["metric"]): each["verdict"] for each in manifest[kind]}


@pytest.fixture(scope="module")
def lanes(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("lanes"))
    project.write("benchproof.toml", '[profiles.a]\nbackend="oracle"\n[profiles.b]\nbackend="mock"')
    result = project.run(TWO, "--model=a", "--model=b")
    by_name = {bundle.read_manifest()["backend"]["name"]: bundle for bundle in result.bundles}
    return result, by_name["oracle"], by_name["mock"]


def test_the_bars_are_those_of_the_design():
    bars, _ = shipped_with(registry.suites())
    assert {(bar.suite, bar.metric): (bar.min, bar.max) for bar in bars} == {
        ("invoices", "field_accuracy"): (0.9, None),
        ("contracts", "field_accuracy"): (0.85, None),
        ("questions", "invented_per_20"): (None, 1),
        ("questions", "citation_score"): (0.8, None),
        ("long-document", "found_32k"): (1, None),
        ("inbox", "routing_score"): (0.85, None),
        ("languages", "largest_drop"): (None, 0.1),
        (None, "format_valid"): (0.98, None),
        ("throughput", "output_tokens_per_s_at_16"): (300, None),
        ("scanned-invoices", "field_accuracy"): (0.85, None),
        ("handwriting", "line_accuracy"): (0.7, None),
        ("tables", "cell_accuracy"): (0.85, None),
        ("moderation", "macro_f1"): (0.85, None),
        ("screenshots", "accuracy"): (0.8, None),
        ("differences", "accuracy"): (0.8, None),
        ("fabrication", "invented_per_20"): (None, 1),
        ("fabrication", "missed_per_10"): (None, 1),
        ("receipts", "seconds_per_document"): (None, 3),
    }


def test_the_oracle_passes_every_quality_bar_and_no_speed_bar(project):
    result = project.run("--suite=documents,throughput", "--backend=oracle", BUILTIN)
    assert result.code == 0, result.output
    assert list(verdicts(result.manifest, "gates").values()) == ["pass"] * 16
    unmet = {key: each for key, each in verdicts(result.manifest).items() if each != "pass"}
    assert unmet == {
        ("throughput", "output_tokens_per_s_at_16"): "invalid",
        ("receipts", "seconds_per_document"): "invalid",
    }
    assert main(["verify", str(result.bundle.manifest_path)]) == 0


def test_bars_are_always_shown_and_fail_a_run_only_when_asked_to(lanes, project):
    result, _, mock = lanes
    assert result.code == 0
    assert set(verdicts(mock.read_manifest()).values()) == {"fail"}
    assert mock.read_manifest()["gates"] == []
    gated = project.run(TWO, "--backend=mock", BUILTIN)
    assert (gated.code, list(verdicts(gated.manifest, "gates").values())) == (1, ["fail"] * 3)


def test_format_is_pooled_over_the_calls_of_all_text_tests(project):
    model = """
        async def chat(messages, **_):
            from benchproof.records.attempts import running
            case = running.attempt().case
            return case.right[0].text if case.suite == "invoices" else "no"
        class Model:
            chat = staticmethod(chat)
    """
    project.write("own.py", model)
    *_, pooled = project.run(TWO, "--backend=own:Model").manifest["bars"]
    assert (pooled["value"], pooled["n"]) == (pytest.approx(66 / 116), 116)
    assert "PARTIAL: 2 of 6 suites" in pooled["summary"]


def test_a_short_context_is_judged_at_32k_alone(project):
    model = """
        import benchproof
        class Model:
            async def chat(self, messages, **_):
                from benchproof.records.attempts import running
                case = running.attempt().case
                if len(case.prompt) > 200_000:
                    raise benchproof.Unsupported("context", "too long")
                return case.right[0].text
    """
    project.write("own.py", model)
    result = project.run("--suite=long-document", "--backend=own:Model", BUILTIN)
    assert (result.code, result.suite["counts"]["unsupported"]) == (0, 10), result.output
    assert verdicts(result.manifest, "gates")["long-document", "found_32k"] == "pass"


@pytest.mark.parametrize("option", ["--documents-split=tuning", "--shard=1/2"])
def test_the_tuning_split_and_a_shard_get_no_verdict(project, option):
    result = project.run("--suite=inbox", "--backend=oracle", option)
    assert set(verdicts(result.manifest).values()) == {"invalid"}


def test_bars_that_cannot_apply_are_usage_errors(project):
    result = project.run("--suite=triage", "--backend=mock", BUILTIN)
    assert (result.code, "--suite=documents" in result.output) == (4, True)
    project.write("bars.toml", '[[threshold]]\nmetric = "largest_drop"\nmax = 10\n')
    result = project.run("--suite=languages", "--backend=mock", "--thresholds=bars.toml")
    assert (result.code, "runs from 0 to 1" in result.output) == (4, True)


def test_one_command_gives_tests_by_lanes_and_the_failures(lanes, tmp_path, capsys):
    result, oracle, mock = lanes
    log = tmp_path / "failures.jsonl"
    paths = [str(bundle.manifest_path) for bundle in (oracle, mock)]
    assert main(["show", *paths, f"--failures={log}"]) == 0
    for output in (capsys.readouterr().out, result.output):
        [line] = [each for each in output.splitlines() if ">= 90%" in each]
        assert line.index("Invoices") < line.index("PASS 100%") < line.index("FAIL 0%")
    failures = list(map(json.loads, log.read_text().splitlines()))
    assert (len(failures), {each["lane"] for each in failures}) == (116, {"b"})
    assert all(each["gold"] and each["reply"] and each["id"] for each in failures)


def test_an_edited_verdict_fails_verify_and_regrade_judges_anew(lanes, tmp_path):
    source = lanes[2]
    copy, manifest = Bundle(tmp_path, source.run_id), source.read_manifest()
    copy.raw_path.write_bytes(source.raw_path.read_bytes())
    manifest["bars"][0]["verdict"] = "pass"
    copy.write_manifest(manifest)
    assert main(["verify", str(copy.manifest_path)]) == 1
    regraded = Project(tmp_path).benchproof("regrade", copy.manifest_path)
    assert set(verdicts(regraded.manifest).values()) == {"fail"}


def test_timings_do_not_disturb_a_baseline(project):
    model = """
        class Model:
            def decide(self, state, question):
                return dict.fromkeys(question.options, 1 / len(question.options))
            def chat(self, messages, **_):
                return str(messages)[:60]
    """
    project.write("own.py", model)
    words = ("--suite=triage,latency", "--backend=own:Model", "--repeats=12", "--limit=5")
    accepted = project.benchproof("accept", project.run(*words).bundle.run_id, "--reason=x")
    assert accepted.code == 0, accepted.output
    for more in ([], ["-n2"]):
        result = project.run(*words, "--baseline=results/main.baseline.jsonl", *more)
        assert (result.code, result.manifest["gates"][0]["verdict"]) == (0, "pass"), result.output


def test_a_bars_line_names_its_metric(lanes):
    lines = as_terminal(run_parts(lanes[1].manifest())).splitlines()
    [line] = [each for each in lines if "Invoices" in each]
    assert line.index("field_accuracy") < line.index("PASS")


def test_lanes_say_whose_documents_they_ran_on(lanes):
    generated, own = lanes[1].manifest(), lanes[1].manifest()
    for suite in own.suites.values():
        suite.notes = [Remark.warning("your own documents"), Remark("3 as pdf text")]
    lines = as_terminal(bars_parts({"a": generated, "b": own})).splitlines()
    assert [each.strip() for each in lines if each.startswith("  ")] == [
        "GENERATED DATA",
        "your own documents",
    ]
