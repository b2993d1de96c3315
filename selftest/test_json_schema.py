import copy
import json
import random
from pathlib import Path

import pytest

from benchproof.core.errors import BadInput, WrongAnswer
from benchproof.core.json_schema import first_breach
from benchproof.graders import assert_json
from benchproof.graders.structured import is_well_formed
from benchproof.records import schema_checks

CENTS = {"type": "number", "multipleOf": 0.01}
[RAW] = (Path(__file__).parent / "evidence" / "format-1").glob("*.raw")
ROWS = [json.loads(line) for line in RAW.read_text().splitlines()]


def test_every_price_in_cents_is_a_multiple_of_a_cent():
    assert [n for n in range(-500, 2500) if first_breach(CENTS, n / 100)] == []
    assert assert_json("19.99", CENTS) == 19.99
    assert is_well_formed("19.99", CENTS)
    assert not is_well_formed("19.995", CENTS)
    with pytest.raises(WrongAnswer, match="not a multiple"):
        assert_json("19.995", CENTS)


@pytest.mark.parametrize(
    "draft",
    ["http://json-schema.org/draft-07/schema#", "https://json-schema.org/draft/2020-12/schema"],
)
def test_also_behind_a_reference_to_the_root(draft):
    schema = {"$schema": draft, "properties": {"price": CENTS, "part": {"$ref": "#"}}}
    assert first_breach(schema, {"part": {"price": 19.99}}) is None
    assert first_breach(schema, {"part": {"price": 1e-300}})


def test_a_part_that_the_schema_lacks_is_the_schemas_fault():
    with pytest.raises(BadInput, match=r"Copy that part into its `\$defs`"):
        assert_json('{"a": 1}', {"properties": {"a": {"$ref": "other.json"}}})


def places(value):
    for key in list(value) if isinstance(value, dict) else range(len(value)):
        yield value, key
        if isinstance(value[key], dict | list):
            yield from places(value[key])


def test_a_row_of_a_known_shape_gets_the_validators_own_verdict():
    dice, schema = random.Random(0), schema_checks._schema("row")
    others = [None, True, False, -1, 0, 1, 2, -0.5, 0.5, 1.0, 1.5, "", "chat", "a" * 64, [], {}]
    assert [schema_checks.schema_fault("row", row) for row in ROWS] == [None] * len(ROWS)
    verdicts = []
    for _ in range(1500):
        row = copy.deepcopy(dice.choice(ROWS))
        parent, key = dice.choice(list(places(row)))
        if dice.random() < 0.8:
            parent[key] = dice.choice(others)
        elif isinstance(parent, dict):
            parent["renamed"] = parent.pop(key)
        verdicts.append(first_breach(schema, row) is None)
        assert (schema_checks.schema_fault("row", row) is None) == verdicts[-1], row
    assert 300 < sum(verdicts) < 1200


def test_rows_that_differ_only_in_their_values_are_validated_once(monkeypatch):
    seen = []
    monkeypatch.setattr(schema_checks, "_valid_shapes", set())
    monkeypatch.setattr(schema_checks, "first_breach", lambda _, row: seen.append(row))
    for n in range(100):
        schema_checks.schema_fault("row", ROWS[0] | {"id": str(n), "wall_ms": n + 0.5})
    assert len(seen) == 1
