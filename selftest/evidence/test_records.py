"""The records, their JSON, and the schemas that are generated from them."""

import copy
import json
import random
from pathlib import Path

import msgspec
import pytest

from benchproof.core.errors import BadInput
from benchproof.records import BackendInfo, Grade, Metric, Remark, Row, added_up, as_row
from benchproof.records.bundle import Bundle
from benchproof.records.raw import checked_rows, read_rows
from selftest.project import SCHEMAS
from selftest.schemas import generated

[OLD] = Bundle.all_in(Path(__file__).with_name("format-1"))
ROWS = [json.loads(line) for line in OLD.raw_path.read_text().splitlines()]


def test_the_published_schemas_are_those_of_the_types():
    stale = [path.name for path, text in generated().items() if path.read_text() != text]
    assert not stale, "run python -m selftest.schemas"


def places(value):
    for key in list(value) if isinstance(value, dict) else range(len(value)):
        yield value, key
        if isinstance(value[key], dict | list):
            yield from places(value[key])


def test_decoding_and_the_schema_agree_on_what_is_a_row():
    dice, verdicts = random.Random(0), []
    others = [None, True, False, -1, 0, 1, 2, -0.5, 0.5, 1.5, "", "chat", "a" * 64, [], {}]
    for _ in range(400):
        row = copy.deepcopy(dice.choice(ROWS))
        parent, key = dice.choice(list(places(row)))
        if dice.random() < 0.8:
            parent[key] = dice.choice(others)
        elif isinstance(parent, dict):
            parent["renamed"] = parent.pop(key)
        try:
            verdicts.append(bool(Row.from_json(row)))
        except msgspec.ValidationError:
            verdicts.append(False)
        assert SCHEMAS["row"].is_valid(row) == verdicts[-1], row
    assert 80 < sum(verdicts) < 320


def test_a_row_reads_as_its_json():
    for stored in ROWS:
        row = Row.from_json(stored)
        assert row.to_json() == stored == dict(row.items())
        assert (row["id"], row.get("parity", {}), "cost" in row) == (stored["id"], {}, False)
        assert [dict(grade) for grade in row.get("grades", [])] == stored["grades"]
        with pytest.raises(KeyError):
            row["facts"]


@pytest.mark.parametrize(
    ("kind", "stored"),
    [
        (
            Grade,
            {"grader": "mine", "correct": False, "answer": None, "facts": 1, "cells": {"a": 1}},
        ),
        (Metric, {"value": 5, "low": None, "n": "many", "unit": None, "by_team": {"a": [0.5]}}),
    ],
)
def test_further_facts_nulls_and_whole_numbers_are_kept(kind, stored):
    for record in (kind.from_json(stored), kind.of(**stored)):
        assert json.dumps(record.to_json(), sort_keys=True) == json.dumps(stored, sort_keys=True)
        assert {key: record[key] for key in stored} == stored


def test_remarks_are_stored_as_text_and_added_up_by_their_counts_alone():
    def said(n):
        counted = Remark.counting("{n} via {a}", "count", singular="{n} only", n=n)
        return [Remark("4 bit weights"), Remark.warning("guessed"), counted]

    stored = BackendInfo(name="x", model=None, is_model=True, remarks=said(1)).to_json()
    assert stored["remarks"] == ["4 bit weights", "guessed", "1 only"]
    assert added_up(BackendInfo.from_json(stored).remarks + said(2)) == said(3)
    assert said(3)[-1].text == "3 via {a}"
    with pytest.raises(msgspec.ValidationError, match="do not match"):
        BackendInfo.from_json(stored | {"remarks": ["guessed"]})


def test_format_1_gets_its_units_warnings_and_counts(tmp_path):
    stored = OLD.read_manifest()
    stored["backend"]["remarks"] = ["context ran out in 1 reply", "before resuming: 2 by label"]
    suite = stored["suites"]["triage"]
    suite["metrics"]["token_rate"] = {"value": 42}
    suite["notes"] = ["NO HARD TIER", "asks for JSON"]
    bundle = Bundle(tmp_path, OLD.run_id)
    bundle.manifest_path.write_text(json.dumps(stored))
    manifest = bundle.manifest()
    result = manifest.suites["triage"]
    units = [result.metrics[name].unit for name in ("accuracy", "latency_p50_ms", "token_rate")]
    assert units == ["share", "ms", "number"]
    assert [note.is_warning for note in result.notes] == [True, False]
    twice = list(map(str, added_up(manifest.backend.remarks * 2)))
    assert twice == ["context ran out in 2 replies", "before resuming: 4 by label"]
    bundle.write_manifest(manifest)
    assert bundle.manifest() == manifest.replace(format=2)
    SCHEMAS["manifest"].validate(bundle.read_manifest())


def test_a_backends_odd_figure_is_kept_apart_and_verify_still_names_it(tmp_path):
    row = copy.deepcopy(ROWS[0]) | {"slices": {"year": 2024}, "wall_ms": -1}
    row["calls"][0] |= {"latency_ms": -1, "prompt_tokens": 12.5}
    (path := tmp_path / "run.raw").write_text(json.dumps(row) + "\n")
    [read] = read_rows(path)
    [call] = read.calls
    assert (call.latency_ms, call.extra, call.prompt_tokens) == (None, {"latency_ms": -1}, 12.5)
    assert (read.slices, read.wall_ms) == ({"year": "2024"}, None)
    assert "$.slices" in dict(checked_rows(path))[1]


def test_a_users_row_needs_a_known_outcome():
    assert as_row({"suite": "s", "id": "a", "outcome": "wrong", "mine": 1}).key == ("s", "a", 0)
    with pytest.raises(BadInput, match=r"the row for 'a' .*'passed'"):
        as_row({"suite": "s", "id": "a", "outcome": "passed"})
