import re
from collections import defaultdict

import pytest

from benchproof.core.sampling import stratified_sample
from benchproof.suites.documents import inbox, languages, questions
from benchproof.suites.documents.phrasebook import LANGUAGES, phrases
from benchproof.suites.documents.suite import DocumentsSettings
from selftest.suites.documents.playing import IDLE, UNSUPPORTED, bars_met, fingerprint, play, values

CASES = languages.load(DocumentsSettings()).cases
GROUPS = list(dict.fromkeys(case.group for case in CASES))


def rows_with(reply, language, groups, sample=0):
    """Every answer is right, but for these groups in this language."""

    def answer(case):
        is_hit = case.slices["language"] == language and case.group in groups
        return reply if is_hit else case.right[0]

    return play(CASES, answer, sample)


def shape(table):
    if isinstance(table, dict):
        return {key: shape(value) for key, value in table.items()}
    if isinstance(table, list):
        return list(map(shape, table))
    return sorted(re.findall(r"\{\w*\}", table))


def test_the_default_items_are_frozen():
    """The invoices have a frozen hash of their own."""
    own = [case for case in CASES if case.slices["task"] != "invoices"]
    assert (len(CASES), len(GROUPS), fingerprint(own)) == (240, 60, "4b673dcee6f66d7c")


@pytest.mark.parametrize("test", [inbox, questions])
@pytest.mark.parametrize("language", LANGUAGES[1:])
def test_every_phrase_has_its_counterpart(test, language):
    assert shape(phrases(test.__file__, language)) == shape(phrases(test.__file__, "en"))


def test_an_items_versions_differ_only_in_language():
    versions = defaultdict(list)
    for case in CASES:
        versions[case.group].append(case)
    for same in versions.values():
        assert tuple(case.slices["language"] for case in same) == LANGUAGES
        assert len({case.hints.document for case in same}) == len(LANGUAGES)
        for case in same:
            if case.slices["task"] == "questions":
                assert case.gold["passage"] == same[0].gold["passage"]
                assert re.findall(r"\d", case.gold["answer"]) == re.findall(
                    r"\d", same[0].gold["answer"]
                )
            else:
                assert case.gold == same[0].gold


def test_each_prompt_says_in_which_language_to_answer():
    for case in CASES:
        assert re.search("its own language|the email's language|not translate", case.prompt)


def test_local_rules_of_case_and_spacing_hold():
    for case in CASES:
        text = case.hints.document
        if case.slices["language"] == "de":
            assert not re.search(r"(Herren|Hallo|Morgen|zusammen),\n[\n> ]*(?!Sie |Ihr)[A-Z]", text)
        if case.slices["language"] == "fr":
            assert not re.search(r"[\w°](?<!Re): |Votre [NI][°d]", text)


def test_a_limit_keeps_an_items_versions_together():
    chosen = stratified_sample([(c.id, c.slices["task"], c.group) for c in CASES], 24, seed=0)
    assert len({case.group for case in CASES if case.id in chosen}) == 6


@pytest.mark.parametrize(("lost", "is_met"), [(0, True), (6, True), (7, False)])
def test_the_largest_drop_is_the_worst_languages(lost, is_met):
    report = languages.report(rows_with("?", "es", GROUPS[:lost]))
    found = values(report)
    assert (found["drop_de"], found["drop_es"], found["drop_fr"]) == (0, lost / 60, 0)
    largest = report.metrics["largest_drop"]
    assert largest["low"] < largest["value"] == lost / 60 < largest["high"]
    assert bool(bars_met("languages", report)) == is_met


def test_only_items_attempted_in_both_are_paired():
    rows = rows_with("?", "en", GROUPS[:1])
    declined = rows_with(UNSUPPORTED, "fr", GROUPS[:10])
    mixed = [
        b if b["slices"]["language"] == "fr" else a for a, b in zip(rows, declined, strict=True)
    ]
    metrics = languages.report(mixed).metrics
    assert (metrics["drop_fr"]["value"], metrics["drop_fr"]["n"]) == (0, 50)
    assert (metrics["drop_de"]["value"], metrics["drop_de"]["n"]) == (-1 / 60, 60)


def test_repeating_every_item_does_not_narrow_the_interval():
    once = rows_with("?", "de", GROUPS[:4])
    twice = once + [row.replace(sample=1) for row in once]
    assert languages.report(twice).metrics["drop_de"] == languages.report(once).metrics["drop_de"]


def test_a_language_that_was_never_attempted_leaves_no_figure():
    largest = languages.report(rows_with(UNSUPPORTED, "fr", GROUPS)).metrics["largest_drop"]
    assert largest["value"] is None
    assert "both English and fr" in largest["why"]


@pytest.mark.parametrize("test", ["inbox", "questions", "invoices"])
def test_english_must_meet_the_bar_of_each_test(test):
    failed = [group for group in GROUPS if test in group][:6]
    largest = languages.report(rows_with("?", "en", failed)).metrics["largest_drop"]
    assert largest["value"] is None
    assert f"English misses the bar of {test} (" in largest["why"]


def test_english_exactly_on_its_bar_is_valid():
    failed = [group for group in GROUPS if "questions" in group][:4]
    assert values(languages.report(rows_with("?", "en", failed)))["largest_drop"] < 0


@pytest.mark.parametrize("idle", [*IDLE, "constant"])
def test_replies_that_are_equally_bad_in_every_language_miss_the_bar(idle):
    answer = IDLE.get(idle, lambda case: CASES[0].gold)
    assert not bars_met("languages", languages.report(play(CASES, answer)))
