import pytest

from benchproof.core.errors import BadInput, WrongAnswer
from benchproof.core.json_schema import first_breach
from benchproof.graders import assert_json
from benchproof.graders.structured import is_well_formed

CENTS = {"type": "number", "multipleOf": 0.01}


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
