"""What a user's own code and names may be, without costing a run or changing which one is meant."""

import copy
import json
import pickle
import sys
from contextlib import closing
from types import SimpleNamespace

import pytest

from benchproof.core.errors import BadInput
from benchproof.plugin.resume import how_to_resume
from benchproof.records import Call, as_row
from benchproof.records.bundle import Bundle
from benchproof.records.raw import RawWriter, checked_rows, read_rows
from benchproof.stats.figures import figures_of
from benchproof.suite import Report
from selftest.bundles import item, store


def test_a_report_gets_real_dictionaries_whose_fields_are_also_attributes():
    rows, seen = [as_row(item(1)), as_row(item(2, "wrong"))], []

    def report(given):
        seen.extend(given)
        for row in given:
            row["weight"] = 2
        return Report({"weighed": {"value": sum(row["weight"] for row in given)}})

    assert figures_of(rows, {"s": report})["s"].metrics["weighed"].value == 4
    for row, given in zip(rows, seen, strict=True):
        assert isinstance(given, dict)
        assert json.loads(json.dumps(given)) == row.to_json() | {"weight": 2}
        for same in (given, copy.deepcopy(given), pickle.loads(pickle.dumps(given))):
            assert (same.outcome, same.calls, same) == (row.outcome, row.calls, given)


def test_an_odd_reason_or_score_does_not_cost_the_run(project):
    tests = """
        from decimal import Decimal

        pytestmark = pytest.mark.scored

        async def test_number(bench_model):
            raise Unsupported(413, "too big")

        async def test_decimal(bench_model):
            raise WrongAnswer("mine", "half", Decimal("0.5"))

        async def test_percent(bench_model):
            raise WrongAnswer("mismatch", "half", 50)
    """
    result = project.guest(tests, "--bench-backend=mock")
    assert {
        row["id"]: (row["outcome"], row.get("reason"), row["score"]) for row in result.rows
    } == {
        "test_number": ("unsupported", "413", None),
        "test_decimal": ("wrong", "mine", 0.5),
        "test_percent": ("error", None, None),
    }
    assert result.manifest["status"] == "incomplete"


def test_a_label_outranks_the_start_of_an_id(tmp_path):
    first, second = (store(tmp_path, label, [item(1)]) for label in ("2", "other"))
    assert Bundle.matching("2", first.folder) == [first]
    assert Bundle.matching(second.run_id[:-1], first.folder) == [second]


@pytest.mark.parametrize("given", [["--resume", "main"], ["--resume=main"], ["--resume"]])
def test_the_command_to_resume_keeps_every_other_word(monkeypatch, given):
    monkeypatch.setattr(sys, "argv", ["pytest", "--label", "main", *given, "-k", ""])
    run = SimpleNamespace(recorder=SimpleNamespace(bundle=SimpleNamespace(run_id="ID")))
    config = SimpleNamespace(getoption=lambda name, default: default)
    bench = SimpleNamespace(runs=[run], is_embedded=False, is_standalone=True, config=config)
    assert how_to_resume(bench) == "to resume: pytest --label main -k '' --resume=ID"


def test_a_torn_or_edited_line_that_lists_a_shared_value(tmp_path):
    path, call = tmp_path / "run.raw", Call(verb="chat", request={"tools": ["long"] * 400})
    rows = [as_row(item(n)).replace(calls=[call]) for n in range(3)]
    with closing(RawWriter(path)) as writer:
        for row in rows:
            writer.append(row)
    first, listing, referring = path.read_bytes().splitlines(keepends=True)

    path.write_bytes(first + listing.replace(b"long", b"gone", 1) + referring)
    with pytest.raises(BadInput, match=r"raw:2: .* has been edited"):
        list(read_rows(path))
    assert [isinstance(row, str) for _, row in checked_rows(path)] == [False, True, True]

    path.write_bytes(first + listing[:-100])
    with closing(RawWriter(path)) as writer:
        writer.drop_errors()
        for row in rows[1:]:
            writer.append(row)
    assert list(read_rows(path)) == rows


def test_a_resume_is_refused_if_a_finished_case_has_moved_to_another_slice(project):
    tests = """
        import os

        CASE = DecisionCase(
            id="a", suite="s", state="refund", question=Question.from_wire(TEAMS), label="billing",
            slices={"task": os.environ["TASK"], "level": 1},
        )

        @pytest.mark.parametrize("case", [CASE])
        async def test_it(bench_model, case):
            assert_choice(await bench_model.decide(case.state, case.question), case.label)
    """
    project.env["TASK"] = "billing"
    assert project.guest(tests, "--bench-backend=mock").code == 0
    assert project.guest(tests, "--bench-backend=mock", "--bench-resume").code == 0
    project.env["TASK"] = "refunds"
    moved = project.guest(tests, "--bench-backend=mock", "--bench-resume")
    assert moved.code == 4
    assert "s a now has another group or other slices" in moved.output
