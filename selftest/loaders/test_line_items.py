import csv
import io
import json
import re
from itertools import permutations
from random import Random

import pytest

from benchproof.core.errors import WrongAnswer
from benchproof.core.extraction import Field
from benchproof.core.json_schema import first_breach
from benchproof.graders import assert_fields
from benchproof.graders.field_verdicts import Judge

BOLTS = {"name": "Bolts", "qty": 4, "price": "2.50 €"}
NUTS = {"name": "Nuts", "qty": 1, "price": "1.00 €"}
GLUE = {"name": "Glue", "qty": 9, "price": "7.00 €"}
GOLD = {"vendor": {"name": "Acme Ltd", "vat": None}, "items": [BOLTS, NUTS]}


def row(fields, **more):
    return {"prompt": "Read it.", "fields": fields, **more}


def judged(case, answer):
    judge = Judge()
    found = {each.place: each.verdict for each in judge.fields(case.fields, case.gold, answer)}
    return {place: v for place, v in found.items() if v not in ("right", "empty")}, judge.rows


def cells(n, verdict):
    return {f"items[{n}].{name}": verdict for name in BOLTS}


@pytest.mark.parametrize(
    ("change", "faults", "rows"),
    [
        ({"items": [NUTS, BOLTS | {"price": 2.5}]}, {}, {"right": 2}),
        ({"items": [BOLTS, NUTS, dict.fromkeys(NUTS)]}, {}, {"right": 2}),
        ({"items": NUTS}, cells(0, "missed"), {"right": 1, "missed": 1}),
        ({"items": [NUTS, BOLTS, NUTS]}, cells(2, "invented"), {"right": 2, "invented": 1}),
        ({"items": [NUTS, BOLTS, "x"]}, {"items[2]": "invented"}, {"right": 2, "invented": 1}),
        (
            {"items": [GLUE, BOLTS]},
            cells(1, "missed") | cells(2, "invented"),
            {"right": 1, "missed": 1, "invented": 1},
        ),
        (
            {"items": [NUTS | {"qty": 4}, BOLTS | {"price": "$2.50"}]},
            {"items[0].price": "wrong", "items[1].qty": "wrong"},
            {"partly_right": 2},
        ),
        ({"items": None}, cells(0, "missed") | cells(1, "missed"), {"missed": 2}),
        ({"vendor": None}, {"vendor.name": "missed"}, {"right": 2}),
        ({"vendor": {"Name": "ACME", "VAT": "DE1"}}, {"vendor.vat": "invented"}, {"right": 2}),
    ],
)
def test_each_cell_and_each_row_gets_a_verdict(load, change, faults, rows):
    [case] = load("a.jsonl", [row(GOLD)])
    assert judged(case, GOLD | change) == (faults, rows)


def test_the_pairing_is_the_best_one_and_ignores_order():
    rng = Random(0)
    fields = [Field("items", "rows", parts=[Field(name, "number") for name in "abc"])]

    def draw(fewest):
        count = rng.randint(fewest, 4)
        return [
            {"a": rng.randint(1, 3), "b": rng.randint(1, 3), "c": rng.choice([None, 1, 2])}
            for _ in range(count)
        ]

    def verdicts(gold, given):
        found = Judge().fields(fields, {"items": gold}, {"items": given})
        return sorted(each.verdict for each in found)

    for _ in range(150):
        gold, given = draw(1), draw(0)
        best = max(
            sum(g[k] is not None and g[k] == said.get(k) for g, said in pairs for k in "abc")
            for order in permutations(given + [{}] * (len(gold) - len(given)))
            for pairs in [zip(gold, order, strict=False)]
        )
        found = verdicts(gold, given)
        assert found.count("right") == best
        assert found == verdicts(gold[::-1], rng.sample(given, len(given)))


def test_the_schema_is_that_of_the_file_and_tells_no_gold(load):
    deep = {
        "vendor": {"name": "B", "vat": "DE1"},
        "items": [NUTS | {"lots": [{"on": "2026-03-04"}]}],
    }
    none = {"vendor": None, "items": []}
    cases = load("a.jsonl", [row(GOLD), row(deep), row(none)], blank="absent")
    assert len({case.prompt for case in cases}) == 1
    assert "YYYY-MM-DD" in cases[0].prompt
    for case in cases:
        assert first_breach(case.hints.schema, json.loads(case.right[0].text)) is None
        assert_fields(case.right[0], case.gold, case.fields)
        for reply in (case.wrong[0][0], "{}", "Sorry"):
            with pytest.raises(WrongAnswer):
                assert_fields(reply, case.gold, case.fields)


def test_a_sheet_holds_rows_as_json_and_types_go_by_path(load):
    sheet = io.StringIO()
    csv.writer(sheet).writerows([["file", *GOLD], ["a.txt", *map(json.dumps, GOLD.values())]])
    load("a.txt", "text,label\na,b\nc,d\n")
    [case] = load("a.csv", sheet.getvalue(), field_types=["items.qty=code", "vendor.vat=skip"])
    assert case.gold["vendor"] == {"name": "Acme Ltd"}
    assert case.gold["items"][0] == {"name": "Bolts", "qty": "4", "price": 2.5}
    assert case.fields[1].parts[2].currency == "€"


def test_a_cell_that_is_not_known_is_not_scored(load):
    [case] = load("a.jsonl", [row({"items": [BOLTS, {"name": "Nuts"}]})], blank="unknown")
    reply = json.dumps({"items": [NUTS, BOLTS | {"qty": 5}]})
    with pytest.raises(WrongAnswer) as caught:
        assert_fields(reply, case.gold, case.fields, unscored=case.unscored)
    assert caught.value.score == 3 / 4
    with pytest.raises(ValueError, match=r"items\.price"):
        assert_fields(reply, case.gold, case.fields)


@pytest.mark.parametrize(
    ("items", "said"),
    [
        ([BOLTS, {"name": "Nuts"}], "`items.qty` is blank: say --blank=absent"),
        ([BOLTS, "Nuts"], "`items` must be a list of objects throughout"),
        ([BOLTS, dict.fromkeys(BOLTS)], "has no value to find it by"),
        ([BOLTS, NUTS | {"qty": "some"}], "--field-types=items.qty=number"),
        ([BOLTS, {"Name": "Nuts", "qty": 1, "price": 1}], "`items.Name` is `items.name` elsewhere"),
        ([BOLTS] * 301, "over 300 rows"),
        ([["Bolts", 4]], "write rows as objects"),
        ("[{'name': 'Bolts'}]", "not valid JSON"),
    ],
)
def test_gold_that_is_open_is_refused(refusal, items, said):
    assert said in refusal("a.jsonl", [row({"items": items})])


def test_a_run_reports_rows_and_keeps_every_verdict(project):
    from benchproof.render.fields import verdict_table

    answers = {
        "same": GOLD,
        "off": GOLD | {"items": [GLUE | {"name": "=1+1"}, NUTS | {"qty": 2}, BOLTS]},
        "none": "Sorry",
    }
    project.write_rows("a.jsonl", [row(GOLD, id=id) for id in answers] + [row({"n": 1}, id="flat")])
    replies = [{"id": id, "reply": json.dumps(each)} for id, each in answers.items()]
    project.write_rows("r.jsonl", [*replies, {"id": "flat", "reply": '{"N": 2}'}])
    result = project.run("--cases=a.jsonl", "--backend=replay", "--model=r.jsonl")
    assert (result.metric("row_precision"), result.metric("row_recall")) == (3 / 5, 3 / 6)
    assert result.metric("field_accuracy") == pytest.approx((8 + 7) / (8 + 11 + 8 + 1))
    assert result.by_id["off"]["score"] == pytest.approx(7 / 11)
    assert project.benchproof("verify", result.bundle.manifest_path).code == 0
    oracle = project.run("--cases=a.jsonl", "--backend=oracle")
    runs = (each.bundle.manifest_path for each in (result, oracle))
    paired = project.benchproof("compare", *runs, "--table=paired").output
    assert re.search(rf"mean score.* {(1 + 7 / 11) / 4:.2%} +100.00%", paired)
    lines = list(csv.reader(verdict_table(result.bundle.rows()).csv().splitlines()))
    assert len(lines) == 1 + 28
    assert ["a", "flat", "0", "n", "n", "wrong", "1", "2"] in lines
    assert ["a", "off", "0", "items.name", "items[2].name", "invented", "", "'=1+1"] in lines


def test_a_row_that_only_looks_empty_is_matched(load):
    gold = {"to": [{"country": "NA"}, {"country": "DE"}]}
    [case] = load("a.jsonl", [row(gold)], field_types={"to.country": "code"})
    assert judged(case, {"to": [{"country": "na"}, {"country": "DE"}, {}]}) == ({}, {"right": 2})
