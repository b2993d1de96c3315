import re
from collections import Counter

import pytest

from benchproof.suites.documents import long_document
from benchproof.suites.documents.long_document import ROOM, WINDOWS
from benchproof.suites.documents.long_document.contract_file import RESTATEMENTS
from benchproof.suites.documents.phrasebook import phrases
from benchproof.suites.documents.suite import DocumentsSettings
from selftest.suites.documents.playing import IDLE, UNSUPPORTED, bars_met, fingerprint, play, values

WORDS = phrases(long_document.__file__, "en")
AGREED = (*WORDS["agreed"], *WORDS["first"], *WORDS["second"])
VALUE = r"(€[\d,]*\d|\d+%|\d+ \w+)"


@pytest.fixture(scope="module")
def cases():
    return long_document.load(DocumentsSettings()).cases


def site_of(note):
    [site] = re.findall(r"[Tt]he ([A-Z]\w+ (?!and |for )[a-z]+)", note.split(". ")[0])
    return site


def agreed_notes(document):
    """From the text alone: the value in the schedule and in the note, and how deep each lies."""
    for note in document.split("\n\n"):
        if not note.endswith(AGREED):
            continue
        site = site_of(note)
        [term] = [term for term in WORDS["terms"] if term["name"] in note]
        [found] = re.finditer(f"Schedule: {site}\n.*", document)
        sayings = (re.escape(said).replace(r"\{\}", VALUE) for said in term["says"])
        [old] = [value for saying in sayings for value in re.findall(saying, found[0])]
        new = re.findall(VALUE, note)[note.endswith(tuple(WORDS["second"]))]
        yield old, new, found.start() / len(document), document.index(note) / len(document)


def test_the_default_items_are_frozen(cases):
    assert [case.slices["task"] for case in cases] == ["32k"] * 5 + ["64k"] * 5 + ["128k"] * 5
    assert fingerprint(cases) == "bf7519b69f7b0bc1"


def test_a_larger_size_adds_items_and_the_tuning_split_shares_none(cases):
    prompts = {case.prompt for case in cases}
    larger = long_document.load(DocumentsSettings(documents_size=2)).cases
    assert prompts < {case.prompt for case in larger}
    tuning = long_document.load(DocumentsSettings(documents_split="tuning")).cases
    assert prompts.isdisjoint(case.prompt for case in tuning)


def test_of_the_agreed_notes_exactly_one_changes_its_value(cases):
    depths = []
    for case in cases:
        notes = list(agreed_notes(case.hints.document))
        assert len(notes) == RESTATEMENTS + 1
        assert all(stated < noted for _, _, stated, noted in notes)
        [(old, new, *where)] = [note for note in notes if note[0] != note[1]]
        assert {"old_value": old, "new_value": new} == case.gold
        depths += where
    wanted = [0.03, 0.5, 0.1, 0.22, 0.25, 0.96, 0.45, 0.62, 0.72, 0.86]
    assert depths == pytest.approx(wanted * 3, abs=0.13)


def test_no_filter_or_count_narrows_the_sites_to_a_few(cases):
    for case in cases[:5]:
        entries = case.hints.document.split("\n\n")
        notes = [entry for entry in entries if entry.startswith(tuple(WORDS["headings"]))]
        agreed = {site_of(note) for note in notes if note.endswith(AGREED)}
        busy = {site for site, count in Counter(map(site_of, notes)).items() if count > 1}
        assert len(agreed) > 20
        assert len(busy - agreed) >= 8
        assert len(agreed - busy) >= 3
        sites = re.findall(r"Schedule: (\w+) (\w+)", case.hints.document)
        assert len(set(sites)) == len(sites)
        towns = Counter(town for town, _ in sites)
        assert all(towns[site.split()[0]] > 1 for site in agreed)


def test_lengths_leave_room_for_a_reply_by_a_real_tokenizer(cases):
    tokenizers = pytest.importorskip("tokenizers", reason="needs the hf extra")
    hub = pytest.importorskip("huggingface_hub", reason="needs the hf extra")
    try:
        path = hub.hf_hub_download("HuggingFaceTB/SmolLM2-135M-Instruct", "tokenizer.json")
    except OSError:
        pytest.skip("needs the tokenizer of HuggingFaceTB/SmolLM2-135M-Instruct")
    tokenizer = tokenizers.Tokenizer.from_file(path)
    for case in (*cases[:6], cases[-1]):
        window = WINDOWS[case.slices["task"]]
        assert 0.93 * window <= len(tokenizer.encode(case.prompt)) <= window - ROOM


def test_five_of_five_meets_the_bar_and_four_does_not(cases):
    assert bars_met("long-document", long_document.report(play(cases, lambda case: case.gold)))
    rows = play(cases, lambda case: case.wrong[0][0] if case is cases[2] else case.gold)
    report = long_document.report(rows)
    assert values(report) == {"found_32k": 0.8, "found_64k": 1, "found_128k": 1}
    assert not bars_met("long-document", report)


@pytest.mark.parametrize("idle", IDLE)
def test_idle_replies_find_nothing(cases, idle):
    assert values(long_document.report(play(cases[:5], IDLE[idle])))["found_32k"] == 0


def test_no_constant_answer_meets_the_bar(cases):
    for one in cases[:5]:
        rows = play(cases[:5], lambda case, one=one: one.gold)
        assert values(long_document.report(rows))["found_32k"] == 0.2


def test_a_length_that_does_not_wholly_fit_has_no_figure(cases):
    too_long = {case.id for case in cases[9:]}
    rows = play(cases, lambda case: UNSUPPORTED if case.id in too_long else case.gold)
    report = long_document.report(rows)
    assert values(report) == {"found_32k": 1, "found_64k": None, "found_128k": None}
    assert "could not take 1 of the 5" in report.metrics["found_64k"]["why"]
