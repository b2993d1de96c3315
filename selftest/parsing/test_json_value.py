import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchproof.core.errors import WrongAnswer
from benchproof.parsing.json_value import read_json

SETTINGS = [
    "{}",
    "Here you are:\n```json\n{}\n```\nAsk if you need more [1].",
    "```\n{}\n```",
    "```JSON {}```",
    "Result: {} as requested.",
    "I filled in {{name}} [see below] for rows[0] in [0, 1): {}",
    'A draft: {{"total": 80}}\nCorrected:\n{}',
    '```json\n{{"total": 8\n```\nThat was broken. Here it is:\n```json\n{}\n```',
    '```json\n{}\n```\nI left out {{"due": null}} and used [] for none.',
    '{}\n\nFor example, an empty one is: {{"total": null}}',
    "```json\n{}\n```\n- tags: [] means none\n- range: [0, 5]",
    '```json\n{}\n```\nIf nothing is found, it would be:\n```json\n{{"a": null}}\n```',
    "<answer>{}</answer>",
    "From the [2024-01-01 log], it is {}. Note: [1] is the scan.",
    "{}\n\n[1] The scan, page 2.\n- [ ] check it",
    '{}\nRead it with:\n```python\nrow = {{"a": 1}}\n```',
]
SCALARS = (
    st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False, allow_infinity=False)
)
TEXT = st.text('ab {}[]"\\`\n:,é')
VALUES = st.recursive(
    SCALARS | TEXT, lambda inner: st.lists(inner) | st.dictionaries(TEXT, inner), max_leaves=8
)


@pytest.mark.parametrize("setting", SETTINGS)
@given(
    st.lists(VALUES, max_size=3) | st.dictionaries(TEXT, VALUES, max_size=3),
    st.sampled_from([None, 2]),
)
def test_a_value_comes_back_whole_and_with_its_types(setting, value, indent):
    assert repr(read_json(setting.format(json.dumps(value, indent=indent)))) == repr(value)


@given(
    st.dictionaries(TEXT, VALUES, min_size=1), st.sampled_from(["", "So: ", "```json\n"]), st.data()
)
def test_no_part_of_an_unfinished_value_is_taken(value, lead, data):
    whole = json.dumps([value, value] if data.draw(st.booleans()) else value, indent=1)
    with pytest.raises(WrongAnswer, match="unfinished"):
        read_json(lead + whole[: data.draw(st.integers(1, len(whole) - 1))])


def test_a_list_in_a_note_does_not_replace_the_object():
    assert read_json('{"a": 1}\n\nSources: [1]') == {"a": 1}


@pytest.mark.parametrize("source", ["0", "null", "false", '"00417"', "73000000000000000002"])
def test_a_lone_scalar_is_a_value(source):
    assert repr(read_json(source)) == repr(json.loads(source))
    assert repr(read_json(f"Here:\n```json\n{source}\n```")) == repr(json.loads(source))


@pytest.mark.parametrize(
    ("reply", "reason"),
    [
        ("", "no answer"),
        ("The scan [blurred] has {no} 3 fields.", "no answer"),
        ("The scan is too blurred [1].", "no answer"),
        ('{"a": 1} or {"a": 2}', "no answer"),
        ('{"a": 1}\n{"a": 2}', "no answer"),
        ('```json\n{"a": 1}\n```\nOr maybe:\n```json\n{"a": 2}\n```', "no answer"),
        ('{"a": 1, "a": 2}', "invalid"),
        ('{"rows": [{"a": 1}],}', "invalid"),
        ("{'rows': [1, 2]}", "invalid"),
        ('{rows: [{"a": 1}]}', "invalid"),
        ('{"rows": [{"a": 1}, ...]}', "invalid"),
        ('{"rows": [{"a": 1}}', "invalid"),
        ('"rows": [{"a": 1}]}', "invalid"),
        ('{"a": NaN}', "invalid"),
        ('{"a": 1e999}', "invalid"),
        ('{"a": 1}\nCorrected:\n{"a": 2, "b": [', "invalid"),
        ('{"a": 1}\nOn second thought I would use {"a": 2, "b": [', "invalid"),
        ("[" * 65 + "]" * 65, "invalid"),
    ],
)
def test_what_is_not_one_whole_value_is_refused(reply, reason):
    with pytest.raises(WrongAnswer) as caught:
        read_json(reply)
    assert caught.value.reason == reason
