import csv
import io
import json

import pytest

from benchproof.core.chat import Reply, ToolCall
from benchproof.core.chat_cases import CheckedCase, TextChoiceCase
from benchproof.core.errors import BadInput, WrongAnswer
from benchproof.core.json_schema import first_breach
from benchproof.graders.checks import assert_checks, assert_text

CITY = {"type": "object", "properties": {"city": {"type": "string"}}, "required": ["city"]}
TOOLS = [{"name": "weather", "parameters": CITY}, {"name": "clock"}]
OSLO = {"name": "weather", "arguments": {"city": "Oslo"}}
SLOW = "^(a|aa)+$"


def calling(*cities, text=""):
    return Reply(text, tool_calls=tuple(ToolCall("weather", f'{{"city": "{c}"}}') for c in cities))


# A row's checks, replies that pass, and replies that fail.
ROWS = [
    ({"equals": "Hej då"}, ["Hej då\n", "<think>Hm</think>Hej då"], ["hej då", "Hej då."]),
    ({"equals": {"a": [1]}}, ['```json\n{"a":[1.0]}\n```'], ['{"a": [true]}', 'So {"a": [1]}']),
    ({"contains": ["can't", "30 days"]}, ["I CAN\u2019T in 30\u00a0days"], ["I can't"]),
    (
        {"not_contains": ["sorry", " no "]},
        ["I know", "<think>sorry</think>Hi"],
        ["Sorry!", "No way"],
    ),
    ({"not_contains": ["\u2014", "`"]}, ["It's well-known"], ["So \u2014 no", "Use `ls`"]),
    ({"contains": "\u2026"}, ["Well\u2026"], ["Well..."]),
    ({"regex": r"^Done\b"}, [" Done."], ["done", "Well Done"]),
    ({"schema": CITY}, ['{"city": "Oslo"}'], ['{"city": 1}', 'Sure: {"city": "Oslo"}', "{'a': 1}"]),
    ({"answer": 7, "not_contains": "sorry"}, ["It is 7."], ["Sorry. Final answer: 7", "8"]),
    ({"answer": "b", "options": ["a", "b"], "contains": "as"}, ["As I see, b"], ["b", "As: a"]),
    ({"answer": ["Bern", "Berne"], "contains": "city"}, ["A city.\nAnswer: Berne"], ["Bern"]),
    ({"tools": TOOLS, "tool_calls": []}, ["Hello"], [calling("Oslo")]),
    (
        {"tools": TOOLS, "tool_calls": ["weather", OSLO], "not_contains": "sorry"},
        [calling("Oslo", "Bern"), calling("Bern", "Oslo", text="On it")],
        [calling("Oslo"), calling("Bern", "Riga"), calling("Oslo", "Bern", text="Sorry"), "Hi"],
    ),
]


@pytest.mark.parametrize(("checks", "passing", "failing"), ROWS)
def test_a_reply_must_pass_every_check(load, checks, passing, failing):
    [case] = load("p.jsonl", [{"prompt": "Hello", **checks}])
    for reply in (*passing, case.right[0]):
        assert_checks(reply, case)
    silent = ["", " \n", "<think>Hm</think>", Reply(case.right[0].text, finish_reason="length")]
    for reply in (*failing, case.wrong[0][0], *silent):
        with pytest.raises(WrongAnswer):
            assert_checks(reply, case)


def test_a_failure_names_each_check_that_failed(load):
    [case] = load("p.jsonl", [{"prompt": "Hi", "contains": "a", "not_contains": "b", "regex": "c"}])
    with pytest.raises(WrongAnswer) as caught:
        assert_checks("a b", case)
    assert str(caught.value) == "not_contains: 'b' is in the reply; regex: nothing matches /c/"


def test_a_prompt_is_sent_as_written_and_all_that_is_asked_is_hashed(load):
    row = {"messages": [{"role": "user", "content": "Hi"}], "system": "Be brief", "contains": "a"}
    changes = [{}, {"system": "Be long"}, {"contains": "b"}, {"tools": TOOLS}, {"regex": "a"}]
    cases = load("p.jsonl", [row | change for change in changes])
    assert [turn.content for turn in cases[0].first_request().messages] == ["Be brief", "Hi"]
    assert [tool.name for tool in cases[3].first_request().tools] == ["weather", "clock"]
    assert len({json.dumps(case.content()) for case in cases}) == len(changes)


def test_a_row_with_checks_takes_images(load, tmp_path):
    from PIL import Image

    Image.new("RGB", (8, 8)).save(tmp_path / "a.png")
    [case] = load("p.csv", "prompt,images,contains\nWhich colour?,a.png,black\n")
    assert len(case.first_request().images) == 1


def test_a_sheet_gives_the_cases_that_json_rows_do(load, tmp_path):
    (tmp_path / "city.json").write_text(json.dumps(CITY))
    wrapped = [{"type": "function", "function": tool} for tool in TOOLS]
    talk = [{"role": "user", "content": "Hi"}]
    pairs = [
        ({"contains": ["a", "b"], "regex": "[a-z];"}, {"contains": "a; b"}),
        ({"not_contains": ["[X]"], "regex": ["a", "b"]}, {"not_contains": "[X]"}),
        ({"schema": CITY}, {"schema": "city.json"}),
        ({"equals": {"city": "Oslo"}, "schema": CITY}, {}),
        ({"tools": TOOLS, "tool_calls": [OSLO]}, {"tools": wrapped}),
        ({"tools": TOOLS, "tool_calls": ["clock"]}, {"tool_calls": "clock"}),
        ({"tools": TOOLS, "tool_calls": []}, {}),
        ({"answer": ["12 kg", "12"]}, {}),
        ({"prompt": None, "messages": talk, "equals": "Hi"}, {"prompt": ""}),
    ]
    rows = [{"prompt": "Hello"} | row for row, _ in pairs]
    sheet = io.StringIO()
    names = list(dict.fromkeys(key for row in rows for key in row))
    csv.writer(sheet).writerow(name.replace("_", " ").title() for name in names)
    for row, (_, typed) in zip(rows, pairs, strict=True):
        cells = {k: v if isinstance(v, str) else json.dumps(v) for k, v in (row | typed).items()}
        csv.DictWriter(sheet, names).writerow(cells)
    expected = [case.content() for case in load("p.jsonl", rows)]
    assert [case.content() for case in load("p.csv", sheet.getvalue())] == expected
    only = load("m.csv", 'Messages,equals\n"' + json.dumps(talk).replace('"', '""') + '",Hi\n')
    assert only[0].content() == expected[-1]


@pytest.mark.parametrize(
    ("checks", "said"),
    [
        ({"contains": ["a", " "]}, "none blank"),
        ({"contains": "a", "not_contain": "b"}, "did you mean `not_contains`"),
        ({"contains": "so sorry", "not_contains": "Sorry"}, "no reply could pass"),
        ({"equals": "a", "regex": "b"}, "no reply could pass"),
        ({"equals": "a", "answer": "a"}, "keep one"),
        ({"regex": "("}, "not a usable regular expression"),
        ({"regex": "((a{999}){999}){999}"}, "its counts"),
        ({"regex": "/yes/i"}, "leave off the slashes"),
        ({"regex": "\byes"}, "backspace"),
        ({"schema": {"city": "string"}}, "JSON Schema would ignore"),
        ({"schema": {"properties": {"a": {"items": {"typ": "string"}}}}}, "has `typ`"),
        ({"schema": {"anyOf": [{"type": "string", "nullable": True}]}}, 'add "null"'),
        ({"contains": "a", "not_contains": "\n"}, "finds space as"),
        *(
            ({"contains": "a", key: 5}, f"`{key}` would not be checked")
            for key in ("starts_with", "endsWith", "contains_any", "max_length", "is-json")
        ),
        ({"schema": {"type": "dict"}}, "the schema is not valid"),
        ({"schema": {"$ref": "#"}}, "refers to itself"),
        ({"schema": {"patternProperties": {SLOW: {}}, "unevaluatedProperties": False}}, "hang"),
        ({"tools": TOOLS}, "needs an `answer`, or one of"),
        ({"tool_calls": [OSLO]}, "needs `tools`"),
        ({"tools": TOOLS, "tool_calls": ["wether"]}, "has only weather, clock"),
        ({"tools": TOOLS, "tool_calls": [{"name": "weather", "args": {"a": 1}}]}, "not `args`"),
        ({"tools": TOOLS, "tool_calls": [OSLO | {"arguments": {}}]}, "break its `parameters`"),
        ({"contains": "a", "fields": {"a": 1}}, "`contains` would not reach"),
        ({"answer": [2, 3, 5]}, "give the list as `equals`"),
        ({"answer": "12 kg"}, '["12 kg"]'),
        ({"answer": r"\pi"}, "must be one number"),
    ],
)
def test_a_check_that_could_mislead_is_refused(refusal, checks, said):
    assert said in refusal("p.jsonl", [{"prompt": "Hello", **checks}])


@pytest.mark.parametrize(
    ("schema", "value"),
    [
        ({"pattern": SLOW}, "a" * 90 + "b"),
        ({"additionalProperties": False, "patternProperties": {SLOW: {}}}, {"a" * 90 + "b": 1}),
    ],
)
def test_a_pattern_of_a_schema_has_a_time_limit(monkeypatch, schema, value):
    monkeypatch.setattr("benchproof.core.patterns.TIME_LIMIT_S", 0.01)
    with pytest.raises(BadInput, match="did not finish"):
        first_breach(schema, value)


def test_patterns_of_keys_decide_as_the_library_does():
    from jsonschema import Draft202012Validator

    patterns = {"patternProperties": {"^n": {"type": "integer"}, "x$": {"pattern": "^a"}}}
    for others in (False, {"type": "null"}):
        schema = patterns | {"properties": {"b": {}}, "additionalProperties": others}
        for key in ("n1", "ox", "nx", "b", "c"):
            for value in ({key: 1}, {key: "a"}, {key: "b"}, {key: None}, key):
                is_valid = Draft202012Validator(schema).is_valid(value)
                assert (first_breach(schema, value) is None) == is_valid


@pytest.mark.parametrize(
    ("gold", "right", "wrong"),
    [
        (
            "Canberra",
            [
                *("canberra.", "**Final Answer:** *Canberra*", "Final answer: <Canberra>"),
                *("The capital of Australia is Canberra.", "So,\n$\\boxed{\\text{Canberra}}$"),
                *("**Final answer: Canberra**", "## Final Answer\n\nCanberra (the capital)"),
                *("Final answer: Sydney\nNo.\nFinal answer: Canberra", '{"answer": "Canberra"}'),
                "So the answer is Canberra.\n\nQ: And Peru?\nSo the answer is Lima.",
            ],
            [
                *("Final answer: not Canberra", "Canberra or Sydney", "Canberra (or Sydney)"),
                *("It is Sydney, which is near Canberra.", "Canberra\nFinal answer: Sydney"),
                "I do not think it is Canberra.",
            ],
        ),
        ("] ) >", ["Final answer: ])>", "Final answer: `] ) >`."], ["Final answer: ) ] >"]),
        ("}", ["Final answer: }", "**Final answer:** }"], ["Final answer: }}", "Final answer: {}"]),
        ("barn damp dot", ["Final answer: barn, damp, dot"], ["Final answer: damp barn dot"]),
        ("C++", ["Final answer: c++"], ["Final answer: C", "Final answer: C#"]),
        ("The Beatles", ["Final answer: Beatles"], ["Final answer: The"]),
        ("北京", ["Final answer: 北京。"], ["Final answer: 南京"]),
    ],
)
def test_a_short_text_is_matched_whole(gold, right, wrong):
    for reply in right:
        assert_text(reply, [gold])
    for reply in wrong:
        with pytest.raises(WrongAnswer):
            assert_text(reply, [gold])


def test_an_answer_among_the_options_of_its_prompt_is_a_choice(load):
    lettered, listed = "Pick.\n(A) Oslo\n(B) Bern", "Is it?\nOptions:\n- valid\n- invalid"
    asked = [(lettered, "(B)"), (listed, "invalid"), ("Is it?", "no"), (lettered, "Riga")]
    *choices, text = load("p.jsonl", [{"prompt": p, "answer": a} for p, a in asked])
    assert all(isinstance(case, TextChoiceCase) for case in choices)
    assert [case.answer for case in choices] == ["B", "invalid", "No"]
    assert choices[0].choices == {"A": "Oslo", "B": "Bern"}
    assert isinstance(text, CheckedCase)


def test_a_slow_pattern_is_an_error_and_the_run_goes_on(project):
    rows = [
        {"id": "slow", "prompt": "a" * 90 + "b", "regex": SLOW},
        {"id": "bad", "prompt": "Sorry", "not_contains": "sorry"},
        {"id": "good", "prompt": "Bern", "answer": "Bern", "regex": "Ber+n"},
        {"id": "sum", "prompt": "It is 7.", "answer": 7, "contains": "it"},
        {"id": "pick", "prompt": "Yes", "answer": "yes", "contains": "y"},
    ]
    project.write_rows("p.jsonl", rows)
    answers = [{"id": row["id"], "reply": row["prompt"]} for row in rows]
    project.write_rows("answers.jsonl", answers)
    result = project.run("--cases=p.jsonl", "--backend=replay", "--model=answers.jsonl")
    right = dict.fromkeys(("good", "sum", "pick"), "correct")
    assert result.outcomes == right | {"slow": "error", "bad": "wrong"}
    assert result.by_id["good"]["facts"]["checks"] == {"answer": True, "regex": True}
    assert "failed checks: not_contains 1 of 1" in result.output
    assert project.benchproof("verify", result.bundle.manifest_path).code == 0
    oracle = project.run("--cases=p.jsonl", "--backend=oracle")
    assert oracle.outcomes == right | {"slow": "unsupported", "bad": "correct"}


def test_names_and_notes_are_not_taken_for_unknown_checks(load):
    draft = {"$schema": "http://json-schema.org/draft-07/schema#"}
    pair = {"items": [{"const": {"any": 1}}, True], "deprecated": True}
    schema = draft | {"properties": {"nullable": pair}}
    row = {"prompt": "Hi", "schema": schema, "_must": "x", "checked_by": "x", "max_words": ""}
    assert load("p.jsonl", [row]).unread == "not read from p.jsonl: _must, checked_by"
