"""Lists, currencies, companies, addresses and markup, from a file's gold to the verdict."""

import json
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchproof.core.extraction import KINDS, Field
from benchproof.graders import assert_fields, reply
from benchproof.loaders.load import load_cases
from benchproof.parsing.field_values import read_value
from benchproof.parsing.numerals import find_numerals
from benchproof.suites.documents import contracts

STREET = "NO.2, JALAN MAWAR 19/9, SEKSYEN 9, BANDAR BARU INDAH, 43200 KAJANG, SELANGOR"
RUE = "12 rue de la paix et des lilas, 75002 paris cedex, france"


@pytest.fixture
def grade(monkeypatch):
    grades = []
    monkeypatch.setattr(reply, "conclude", lambda grader, wrong, **facts: grades.append(facts))

    def grade(answer, gold, fields):
        assert_fields(answer if isinstance(answer, str) else json.dumps(answer), gold, fields)
        return grades[-1]

    return grade


@pytest.fixture
def load(tmp_path):
    def load(*golds, name="v", **keywords):
        rows = [json.dumps({"prompt": "Read it.", "fields": {name: gold}}) for gold in golds]
        (tmp_path / "a.jsonl").write_text("\n".join(rows))
        return list(load_cases(tmp_path / "a.jsonl", **keywords))

    return load


# The gold, the type that follows from it, and answers that are right, wrong and unread.
EXAMPLES = [
    ([1.5, 2.5], "numbers", [[2.5, 1.5], ["1,5", "2.5"]], [[15, 25], [-1.5, -2.5]], [["a", 1]]),
    ([2, 2, 3], "numbers", [[2, 3, 2]], [[2, 3], [2, 3, 3], [2, 2, 3, 7], [[2, 2, 3]]], []),
    (["$1.00", "$1.02"], "amounts", [[1.01, 1], [1.01, 1.01]], [[1, 1], ["1 €", "1.02 €"]], []),
    (["4 March 2026"], "dates", [["2026-03-04"], "2026-03-04"], [["2026-04-03"]], [["3/4/26"]]),
    (["007", "012"], "codes", [["012", "#007"]], [[7, 12]], []),
    (["C++", "C#"], "texts", [["c#", "c++"]], [["C", "C"], ["C++", "C#", "Go"]], []),
    (["tea", "tea"], "texts", [["Tea", "tea"]], [["tea"]], []),
    (["Ann Lee", "Acme Ltd"], "names", [["Acme", "ann lee"]], [["Acme", "Ann Lee", "Bo"]], []),
    ("$100", "amount", [100, "USD 100", "100 dollars", "\\$100"], ["100 €", "RM100"], ["100¢"]),
    ("USD 100", "amount", ["$100", "US$100", "USD $100"], ["CAD 100", "A$100", "100 yen"], []),
    ("¥100", "amount", ["100円", "100元", "CNY 100"], ["$100"], []),
    ("RM8.60", "amount", [8.6, "MYR 8.60", "**8.60**", "8.60/-"], ["$8.60"], ["8.60 cents"]),
    ("Rs. 1,939", "amount", [1939, "₹1,939", "Rs.1939/-"], [1.939], []),
    ("Rp 10.000", "amount", [10000, "IDR 10.000,-", "10 ribu"], [10], ["10.000", "10 rb"]),
    ("2,5 Mio. €", "amount", [2500000, "€2.5m", "2,5 millones de euros"], [2.5], ["2.5 m"]),
    ("3万元", "amount", [30000, "30,000"], [3], ["3万多"]),
    (1.25, "number", ["1.250", "1,25 kg", "1.25 °C"], [1250], ["1.250 kg", "1.25t"]),
    ("2026年3月4日", "date", ["2026-03-04", "4 марта 2026"], ["2026-04-03"], ["令和8年3月4日"]),
    ("R100", "text", ["r100"], [100], []),
    ("Acme", "text", ["Acme SAS", "SARL Acme", "ACME Sdn. Bhd.", "`Acme`"], ["Acme Group"], []),
    ("Acme Ltd", "text", ["Acme", "Acme Limited", "\\boxed{Acme}"], ["Acme Inc", "Ltd"], []),
    ("トヨタ株式会社", "text", ["トヨタ"], ["ホンダ株式会社"], []),
    ("5 kg", "text", [], ["5"], []),
    ("iPhone SE", "text", [], ["iPhone"], []),
]


@pytest.mark.parametrize(("gold", "kind", "right", "wrong", "unread"), EXAMPLES)
def test_a_gold_is_compared_by_its_type(load, grade, gold, kind, right, wrong, unread):
    [case] = load(gold)
    assert case.fields[0].kind == kind
    assert grade(case.right[0].text, case.gold, case.fields)["format_valid"]
    grades = [grade({"v": each}, case.gold, case.fields) for each in (*right, *wrong, *unread)]
    verdicts = ["unread" if "unread" in each else each["fields"]["v"] for each in grades]
    assert verdicts == ["right"] * len(right) + ["wrong"] * len(wrong) + ["unread"] * len(unread)


def test_each_row_keeps_its_own_currency(load, grade):
    cases = load("$100", "100 €", 100)
    verdicts = [grade({"v": "EUR 100"}, case.gold, case.fields)["fields"]["v"] for case in cases]
    assert verdicts == ["wrong", "right", "right"]


def test_an_unread_field_is_wrong_and_named(grade):
    fields = [Field("a", "date"), Field("b", "amount"), Field("c", "amount")]
    found = grade(
        {"a": "soon", "b": "N/A", "c": "a lot"}, {"a": "2026-03-04", "b": 1, "c": None}, fields
    )
    assert (found["fields"], found["unread"]) == (
        {"a": "wrong", "b": "missed", "c": "invented"},
        ["a"],
    )


def test_only_a_contracts_parties_may_have_two_extra_names(grade):
    def verdict(*extras):
        answer = {"parties": ["Acme", *extras]}
        return grade(answer, {"parties": ["Acme"]}, contracts.FIELDS[:1])["fields"]["parties"]

    assert [verdict("X", "Y"), verdict("X", "Y", "Z")] == ["right", "wrong"]


@pytest.mark.parametrize(
    ("name", "gold", "verdict"),
    [("vendor", "Acme SE", "right"), ("car_model", "Acme Limited", "wrong")],
)
def test_a_fields_name_can_say_whether_it_holds_a_company(grade, name, gold, verdict):
    assert grade({name: "Acme"}, {name: gold}, [Field(name, "text")])["fields"][name] == verdict


@pytest.mark.parametrize(
    ("gold", "old", "new", "verdict"),
    [
        (STREET, "MAWAR", "Melur", "wrong"),
        (STREET, "KAJANG, SELANGOR", "Selangor, Klang", "wrong"),
        (STREET, "NO.2", "NO.9", "wrong"),
        (STREET, "19/9", "9/19", "wrong"),
        (STREET, "JALAN", "Jln", "right"),
        (STREET, "SELANGOR", "Selangor, Malaysia", "right"),
        (RUE, "paris", "lyon", "wrong"),
        (RUE, ", france", "", "right"),
        ("東京都千代田区丸の内1丁目9番2号", "千代田", "中央", "wrong"),
    ],
)
def test_a_long_text_with_one_part_changed(grade, gold, old, new, verdict):
    found = grade({"v": gold.replace(old, new)}, {"v": gold}, [Field("v", "free")])
    assert found["fields"]["v"] == verdict


def test_box_tokens_are_no_part_of_a_value(grade):
    text = '{"a": "[Acme]", "b": [12.5], "c": "[N/A]"}'
    text = text.replace("[", "<|begin_of_box|>").replace("]", "<|end_of_box|>")
    fields = [Field("a", "text"), Field("b", "amount"), Field("c", "code")]
    found = grade(text, {"a": "Acme", "b": 12.5, "c": None}, fields)
    assert [*found["fields"].values()] == ["right", "right", "empty"]


def test_nested_gold_can_be_left_out(tmp_path):
    row = {"prompt": "Read it.", "fields": {"total": 5, "items": [{"sku": "a"}]}}
    (tmp_path / "a.jsonl").write_text(json.dumps(row))
    [case] = load_cases(tmp_path / "a.jsonl", field_types={"items": "skip"})
    assert case.gold == {"total": 5}


PIECES = (
    "0 1 25 000 . , ' - / ( ) e E+ ^ % $ € RM k M mil million 万 千 억 ล้าน \u0663 ² ½ 年 月 mar de"
)
PIECES += " two hundred dozen and thang ** ` \\boxed{ } <|a|> ; \n \u00ad \u0301 \ufdfa \ud800 : T"


@settings(derandomize=True, max_examples=400, deadline=None)
@given(st.lists(st.sampled_from([" ", *PIECES.split(" ")]) | st.text(max_size=2), max_size=9))
def test_no_text_makes_a_reader_raise_anything_but_unread(pieces):
    text = "".join(pieces)
    spans = [end for each in find_numerals(text) for end in (each.start, each.end)]
    assert spans == sorted(spans)
    for kind in {Field("v", kind).item_kind for kind in KINDS}:
        with suppress(ValueError):
            read_value(kind, text)


@pytest.mark.parametrize(
    "unit", ["1万", "1 million ", "1,", "1 ", "one ", "1万1千", "Ltd ", "**", "<|a"]
)
def test_a_long_text_is_read_in_one_pass(grade, unit):
    """At this length, a reader whose time grew with its square would not end."""
    text = "1" + unit * (30_000 // len(unit))
    assert find_numerals(text)[0].start == 0
    fields = [Field(kind, kind) for kind in ("text", "amount", "date", "names", "code")]
    gold = {"text": "A Ltd", "amount": 7, "date": "2026-03-04", "names": ["A"], "code": "A7"}
    assert set(grade(dict.fromkeys(gold, text), gold, fields)["fields"].values()) == {"wrong"}


@pytest.mark.parametrize(
    ("text", "value"),
    [
        *(("2,5 Millionen", 2_500_000), ("5 lakh", 500_000), ("3 mil millones", 3 * 10**9)),
        *(("3万5000円", 35_000), ("3千5百万", 35_000_000), ("3만 5천원", 35_000), ("5千米", 5)),
        *(("30分の番組", 30), ("10lbsです", 10), ("20多い", 20)),
        *(("答案是-5", -5), ("a $20 bill", 20), ("50k", 50_000), ("300 K", 300), ("1.250", 1.25)),
        *(("Es sind 70.000 $", 70_000), ("The mass is 1.250 kg", 1.25), ("1.250 €", 1250)),
        *(
            (text, None)
            for text in ("2k", "3B", "-2t", "3万5", "3分の1", "1.250 kg", "1,5 billion")
        ),
        *((text, None) for text in ("The roots are -2,1", "Es sind 1.234 Äpfel", "1.234 Mio.")),
    ],
)
def test_one_number_in_a_text(text, value):
    assert [each.value for each in find_numerals(text)] == [value]
