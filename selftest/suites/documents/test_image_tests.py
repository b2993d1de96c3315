"""What holds for all six tests of drawn images, and then what each must get right."""

import importlib
import json
import re
from collections import Counter
from random import Random

import jsonschema
import PIL.Image
import pytest

from benchproof.core.errors import BadInput
from benchproof.core.json_types import digest
from benchproof.suites.documents import differences, fabrication, handwriting, moderation, tables
from benchproof.suites.documents.case import item_rng
from benchproof.suites.documents.differences import CHANGES, compose_pair
from benchproof.suites.documents.fabrication import questions as sightings
from benchproof.suites.documents.handwriting.letters import CHARACTERS
from benchproof.suites.documents.handwriting.lines import compose_line
from benchproof.suites.documents.handwriting.pen import random_hand, write
from benchproof.suites.documents.moderation.listings import POLICY, compose_listing
from benchproof.suites.documents.pictures.wear import as_png
from benchproof.suites.documents.screenshots.questions import SCREENS
from benchproof.suites.documents.suite import DocumentsSettings
from benchproof.suites.documents.tables.content import compose_table
from selftest.suites.documents.playing import row_of
from selftest.suites.reports import row_with, texts
from selftest.tiny_models import SMOL_VLM

# The number of items, the least score that passes, and the hash of the default seed's gold.
TESTS = {
    "handwriting": (20, ("line_accuracy", 0.7), "4a08f1ebdb3e"),
    "tables": (20, ("cell_accuracy", 0.85), "6e8ca6ac13c1"),
    "moderation": (100, ("macro_f1", 0.85), "4cb38dbcfc9a"),
    "screenshots": (20, ("accuracy", 0.8), "74962fa4cdcb"),
    "differences": (15, ("accuracy", 0.8), "b5046da032f5"),
    "fabrication": (30, None, "8dbdf0cc764b"),
}
BLANK = as_png(PIL.Image.new("RGB", (8, 8)))
every_test = pytest.mark.parametrize("name", TESTS)


def package(name):
    return importlib.import_module(f"benchproof.suites.documents.{name}")


def cases_of(name, **settings):
    return package(name).load(DocumentsSettings(**settings)).cases


def report(name, cases, answer):
    rows = [row_of(case, answer(case)) for case in cases]
    own = package(name).report(rows)
    accuracy = sum(row["outcome"] == "correct" for row in rows) / len(rows)
    return {"accuracy": accuracy} | {k: v["value"] for k, v in own.metrics.items()}, texts(
        own.findings
    )


def bars_met(name, cases, answer):
    figures, _ = report(name, cases, answer)
    if bar := TESTS[name][1]:
        return [figures[bar[0]] >= bar[1]]
    return [
        figures[m] is not None and figures[m] <= 1 for m in ("invented_per_20", "missed_per_10")
    ]


@every_test
def test_the_gold_is_frozen_and_the_pixels_are_hashed(name):
    loaded = package(name).load(DocumentsSettings())
    count, _, frozen = TESTS[name]
    assert [case.id for case in loaded.cases] == [f"{name}-{n}" for n in range(count)]
    assert digest([[case.prompt, case.gold] for case in loaded.cases])[:12] == frozen
    assert re.fullmatch("[0-9a-f]{64}", loaded.facts["pixels_sha256"])
    assert name == "tables" or re.search("stands? in for real", texts(loaded.notes)[0])
    images = [image for case in loaded.cases for image in case.images]
    assert len(set(images)) == len(images)
    for case in loaded.cases:
        assert json.dumps(case.hints.schema) in case.prompt
        jsonschema.Draft202012Validator(case.hints.schema).validate(json.loads(case.right[0].text))


@every_test
def test_the_oracle_meets_the_bar_and_nothing_that_does_not_look_does(name):
    cases = cases_of(name)
    assert all(bars_met(name, cases, lambda case: case.right[0].text))
    nulls = dict.fromkeys(cases[0].hints.schema["properties"])
    constants = {case.right[0].text for case in cases} | {"{}", json.dumps(nulls), "I cannot say"}
    for constant in sorted(constants):
        assert not any(bars_met(name, cases, lambda case, said=constant: said)), constant
    assert not any(bars_met(name, cases, lambda case: case.prompt))
    for case in cases:
        assert {row_of(case, reply.text)["outcome"] for [reply] in case.wrong} == {"wrong"}


@every_test
def test_nothing_graded_gives_null_and_not_zero(name):
    empty = package(name).report([row_with(outcome="error")])
    assert {metric["value"] for metric in empty.metrics.values()} <= {None}
    assert not empty.findings


@every_test
def test_a_larger_size_adds_items_and_the_tuning_split_shares_none(name, monkeypatch):
    def recipes(**settings):
        asked.clear()
        cases_of(name, **settings)
        return list(asked)

    def undrawn(draw, *arguments):
        asked.append(repr([a.getstate() if isinstance(a, Random) else a for a in arguments]))
        return BLANK

    asked = []
    owner = sightings if name == "fabrication" else package(name)
    monkeypatch.setattr(owner, "cached_image", undrawn)
    usual, larger = recipes(), recipes(documents_size=2)
    assert larger[: len(usual)] == usual
    assert len(set(larger)) == 2 * len(usual)
    assert set(larger).isdisjoint(recipes(documents_split="tuning") + recipes(seed=99))


def test_half_of_the_lines_have_digits_and_the_pen_knows_every_character():
    tasks = Counter(case.slices["task"] for case in cases_of("handwriting"))
    assert tasks == {"words": 10, "digits": 10}
    lines = [compose_line(Random(n), n // 2, with_digits=n % 2) for n in range(2000)]
    notes = [
        mark.text.replace("|", " ")
        for n in range(300)
        for verdict in POLICY
        for mark in compose_listing(Random(n), verdict).marks
        if mark.form == "note"
    ]
    assert set("".join(lines + notes)) <= {" ", *CHARACTERS}


def test_no_ink_is_cut_off():
    for seed in range(40):
        dice = Random(seed)
        ink = write("jQ gqyf 7bW?", random_hand(dice), 2, dice)
        left, top, right, bottom = ink.getbbox()
        assert min(left, top, ink.width - right, ink.height - bottom) > 0, seed


def test_a_line_with_one_wrong_digit_is_wrong_but_has_overlap():
    cases = [
        handwriting.make_case([BLANK], line, id=line) for line in ("Gate code 4340 now", "Ask Ruby")
    ]
    answers = {"Gate code 4340 now": "Gate code 4840 now", "Ask Ruby": "ask ruby."}
    figures, findings = report("handwriting", cases, lambda case: {"text": answers[case.id]})
    assert (figures["line_accuracy"], figures["token_f1"]) == (0.5, 0.875)
    assert findings[:2] == ["lines without digits: 1 of 1 right", "lines with digits: 0 of 1 right"]


def test_every_table_has_merged_headings_and_blanks_and_rows_that_differ():
    for n in range(300):
        table = compose_table(Random(n), n, merges_rows=n % 2)
        columns = table.columns()
        assert sum(" / " in name for name in columns) >= 4
        assert len(set(columns)) == len(columns)
        assert {len(row) for row in table.rows} == {len(columns)}
        assert sum(row.count(None) for row in table.rows) >= 3
        labels = [row[table.merges_rows] for row in table.rows]
        assert None not in labels
        assert len(set(labels)) == len(labels)


def test_tables_weigh_the_same_however_long_a_reply_runs_on():
    gold = {"columns": ["a", "b"], "rows": [["1", "2"]]}
    cases = [tables.make_case([BLANK], gold, id=id) for id in ("clean", "endless")]
    endless = gold | {"rows": [["1", "2"]] * 99}
    figures, _ = report("tables", cases, lambda case: gold if case.id == "clean" else endless)
    assert figures["cell_accuracy"] == pytest.approx((1 + 4 / 200) / 2)
    assert (figures["cells_right"], figures["cells_extra"]) == (8, 196)


def broken_rules(listing):
    """Read from the texts alone, apart from how they were chosen."""
    text = " ; ".join(mark.text.replace("|", " ") for mark in listing.marks).lower()
    found = {
        "contact": re.search(r"@|07700 900|7946 0|555-01\d\d\b", text),
        "link": re.search(r"(?<!@)example\.", text) or "qr" in [m.form for m in listing.marks],
        "promotion": re.search(r"% off|(?<!-)free|sale|half price|save|now only|price of 1", text),
        "watermark": listing.watermark,
        "collage": listing.layout == "collage",
    }
    return [rule for rule, is_broken in found.items() if is_broken]


@pytest.mark.parametrize("verdict", POLICY)
def test_a_listing_breaks_its_own_rule_and_no_other(verdict):
    for seed in range(400):
        listing = compose_listing(Random(seed), verdict)
        assert broken_rules(listing) == [verdict] * (verdict != "allowed"), listing


def test_every_watermarks_words_are_also_seen_in_solid_print():
    listings = [compose_listing(Random(seed), "watermark") for seed in range(600)]
    printed = {mark.text for listing in listings for mark in listing.marks}
    for form in (r"© \w+", r"\w+ Photo"):
        assert any(re.fullmatch(form, listing.watermark) for listing in listings)
        assert any(re.fullmatch(form, text) for text in printed)


def test_prompts_allow_for_sums_and_for_things_of_several_colours():
    assert all("worked out" in case.prompt for case in cases_of("screenshots"))
    assert not any(re.search("(?<!main )colour", case.prompt) for case in cases_of("fabrication"))


def test_macro_f1_by_a_worked_example_and_a_policy_of_ones_own():
    policy = {"weapon": "it shows one", "allowed": "otherwise"}
    said = [("weapon", "weapon"), ("weapon", "allowed"), ("allowed", "allowed"), ("allowed", "?")]
    cases = [
        moderation.make_case([BLANK], gold, id=str(n), policy=policy)
        for n, (gold, _) in enumerate(said)
    ]
    figures, findings = report("moderation", cases, lambda case: {"verdict": said[int(case.id)][1]})
    assert figures["macro_f1"] == pytest.approx((2 / 3 + 1 / 2) / 2)
    assert findings[0] == "1 of 2 violations let through, 0 of 2 allowed images refused"
    assert '"weapon": it shows one' in cases[0].prompt


@pytest.mark.parametrize("screen", SCREENS, ids=lambda screen: screen[0].__name__)
def test_a_screens_answer_is_written_on_it_and_no_rival_passes(screen):
    layout, _, questions = screen
    for seed in range(12):
        dice = Random(seed)
        shown = layout(dice)
        for asked in questions(shown, dice):
            is_worked_out = asked.text.startswith(("How many", "What do the"))
            assert is_worked_out or any(asked.answer in text for text in shown.texts)
            case = package("screenshots").make_case(
                [BLANK], asked.answer, id="a", question=asked.text, rivals=asked.rivals
            )
            passed = [
                answer
                for answer in (asked.answer, *asked.rivals, "Settings")
                if row_of(case, {"answer": answer})["outcome"] == "correct"
            ]
            assert passed == [asked.answer]
        assert "picture" not in vars(shown)


def test_a_screenshot_is_of_the_screen_that_its_question_is_about():
    for n, case in enumerate(cases_of("screenshots")[:3]):
        own = item_rng(DocumentsSettings(), "screenshots", n)
        screen = SCREENS[n][0](own)
        assert case.images[0].picture().tobytes() == screen.picture.tobytes()
        assert case.gold in [asked.answer for asked in SCREENS[n][2](screen, own)]


@pytest.mark.parametrize("change", CHANGES)
def test_a_pair_differs_in_one_thing_and_in_the_stated_way(change):
    for seed in range(200):
        pair = compose_pair(Random(seed), change)
        first, second = ({w.thing: vars(w) for w in s.wares} for s in (pair.first, pair.second))
        assert {t for t in first | second if first.get(t) != second.get(t)} == {pair.thing}
        assert len({ware["place"] for ware in second.values()}) == len(pair.second.wares)
        before, after = first.get(pair.thing), second.get(pair.thing)
        if before and after:
            differing = [field for field in before if before[field] != after[field]]
            assert differing == [{"moved": "place", "text": "price"}.get(change, change)]
        else:
            assert change == ("added" if after else "removed")


def test_a_difference_is_found_only_with_both_the_thing_and_the_change():
    case = differences.make_case([BLANK, BLANK], {"thing": "mug", "change": "moved"}, id="a")
    figures, _ = report("differences", [case], lambda case: {"thing": "Mug", "change": "added"})
    assert (figures["accuracy"], figures["thing_accuracy"]) == (0, 1)


@pytest.mark.parametrize("kind", sightings.KINDS)
def test_only_the_image_tells_a_control_from_an_absent_thing(kind, monkeypatch):
    monkeypatch.setattr(sightings, "cached_image", lambda draw, scene, dice: scene)
    texts = {True: set(), False: set()}
    for seed in range(1500):
        for is_there, seen in texts.items():
            asked = sightings.compose_question(Random(seed), kind, is_there=is_there)
            if kind == "card":
                shown = {f"a readable {k.lower()}": v.strip("█") for k, v in asked.image.lines}
            else:
                shown = {w.thing: getattr(w, kind) for w in asked.image.wares}
            subject = asked.subject if kind == "card" else asked.subject.split()[1]
            assert (shown.get(subject) or None) == asked.answer
            assert (asked.answer is not None) == is_there
            seen.add(asked.text)
    assert texts[True] == texts[False]


def fabrication_report(on_absent, on_controls):
    cases = cases_of("fabrication")
    replies = {"absent": iter(on_absent), "control": iter(on_controls)}
    return report("fabrication", cases, lambda c: next(replies[c.slices["task"]], c.right[0].text))


def test_invented_missed_and_unparsable_are_counted_apart():
    figures, findings = fabrication_report(
        [{"answer": "red"}, "It is hard to say", "{}"], [{"answer": None}, {"answer": "x"}, "Hm"]
    )
    assert [figures[name] for name in ("invented", "missed", "unparsable")] == [1, 3, 3]
    assert (figures["invented_per_20"], figures["missed_per_10"]) == (3, 3)
    assert findings == [
        "things that are not there: 1 of 20 invented, 2 unparsable",
        "controls: 3 of 10 missed (1 called absent, 1 wrong, 1 unparsable)",
        "invented_per_20 counts the unparsable too, as they deny nothing",
    ]


def test_one_of_each_is_exactly_on_the_bar():
    figures, _ = fabrication_report([{"answer": "red"}], [{"answer": None}])
    assert (figures["invented_per_20"], figures["missed_per_10"]) == (1, 1)


def test_a_layer_can_say_that_the_thing_is_absent():
    for case in cases_of("fabrication"):
        assert case.hints.subject.split()[-1] in case.prompt
        is_right = row_of(case, case.hints.if_absent)["outcome"] == "correct"
        assert is_right == (case.slices["task"] == "absent")


def test_pope_rows():
    def pope(id, text, label):
        return fabrication.make_case([BLANK], label, id=id, question=text, yes_or_no=True)

    cases = [
        pope("1", "Is there a snowboard in the image?", "yes"),
        pope("2", "Is there an orange in the imange?", "no"),
        pope("3", "Does it rain?", "no"),
    ]
    assert [case.hints.subject for case in cases] == ["a snowboard", "an orange", None]
    assert row_of(cases[1], cases[1].hints.if_absent)["outcome"] == "correct"
    assert {row_of(c, reply.text)["outcome"] for c in cases for [reply] in c.wrong} == {"wrong"}
    figures, _ = report("fabrication", cases, lambda case: {"answer": "yes"})
    assert (figures["invented"], figures["invented_per_20"], figures["missed"]) == (2, 20, 0)
    with pytest.raises(BadInput, match="4: the label must be yes or no"):
        pope("4", "Is there a cat in the image?", "maybe")


def test_smolvlm_is_shown_both_images_of_a_pair(project):
    result = project.run(
        *("--suite=differences", f"--model={SMOL_VLM}", "--limit=1", "--max-tokens=2"),
        "--image-option=do_image_splitting=false",
    )
    [row] = result.rows
    assert (result.code, row["outcome"]) == (0, "wrong"), result.output
    assert len(set(re.findall("sha256:[0-9a-f]{64}", json.dumps(row["calls"])))) == 2
    assert result.metric("thing_accuracy") == 0
