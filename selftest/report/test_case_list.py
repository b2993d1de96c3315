"""Finding cases in Chromium: filters, order, search, addresses, links and the download."""

import csv
import io
import re

import pytest

from benchproof.core.masking import MASK
from benchproof.render.report.cases import address
from benchproof.render.report.confusions import short_labels
from selftest.bundles import item, store
from selftest.project import ticket
from selftest.report.pages import chat, decision, everything, listed, opened
from selftest.stats.builders import answered, invalid

KEY = "sk-a-secret-key-0123456789"


def visit(page, link):
    """Follows a link whose text begins with a count, which must be that of the rows."""
    count = int(re.match(r"[\d,]+", link.text_content())[0].replace(",", ""))
    page.evaluate("address => { location.hash = address }", address(id="no such case"))
    page.get_by_text("No case matches").wait_for()
    link.dispatch_event("click")
    return listed(page, count)


def downloaded(page):
    with page.expect_download() as download:
        page.get_by_role("button", name="Download CSV").click()
    text = download.value.path().read_bytes().decode("utf-8-sig")
    return list(csv.DictReader(io.StringIO(text, newline="")))


@pytest.fixture
def tickets(tmp_path, report, browse):
    easy, hard = ({"slices": {"tier": tier, "source": "mail"}} for tier in ("easy", "hard"))
    rows = [
        decision("lost", "a", 0.99996, "My card was lost abroad", **easy),
        decision("late", "a", 0.3, "The card is late", reason="mismatch", **hard),
        decision("fee", "b", 0.95, "Abroad, a fee on my card", reason="mismatch", **hard),
        decision("pin", "b", 0.45, "I forgot the PIN", **easy),
        invalid("mute", **easy) | {"item_sha256": "0" * 64, "calls": []},
    ]
    page = browse(report(store(tmp_path, "m", rows)))
    assert listed(page, 5) == ["fee", "late", "mute", "lost", "pin"]
    return page


def test_rows_show_their_text_and_are_sorted_by_confidence(tickets):
    said = [" ".join(each.split()) for each in tickets.locator(".case").all_inner_texts()]
    assert said[0] == "wrong fee s Abroad, a fee on my card gold b answer a confidence 95.0%"
    assert said[3].endswith("answer a confidence 99.996%")
    tickets.select_option("#sort", "surest")
    assert listed(tickets, 5) == ["lost", "fee", "late", "pin", "mute"]
    tickets.select_option("#sort", "least sure")
    assert listed(tickets, 5) == ["pin", "late", "fee", "lost", "mute"]


def test_filters_combine_and_count_what_they_give(tickets):
    for control, choice, ids in [
        ("#label", "b (2)", ["fee", "pin"]),
        ("#answer", "(no answer) (1)", ["mute"]),
        ("#slice", "hard (2)", ["fee", "late"]),
        ("#reason", "invalid (1)", ["mute"]),
    ]:
        tickets.select_option(control, label=choice)
        assert listed(tickets, len(ids)) == ids
        tickets.locator("#active button").click()
        listed(tickets, 5)
    tickets.select_option("#label", label="a (3)")
    tickets.select_option("#slice", label="easy (2)")
    tickets.select_option("#slice", label="mail (2)")
    tickets.select_option("#answer", label="a (1)")
    assert listed(tickets, 1) == ["lost"]
    tickets.get_by_role("link", name="Clear all").click()
    listed(tickets, 5)


def test_search_takes_words_in_any_order_but_not_the_options_that_cases_share(tickets):
    for words, ids in [
        ("CARD abroad", ["fee", "lost"]),
        ('abroad "card was"', ["lost"]),
        ("abroad  card", ["fee", "lost"]),
    ]:
        tickets.fill("#search", words)
        assert listed(tickets, len(ids)) == ids
    for words in ("two", "card wrong", '"card abroad"'):
        tickets.fill("#search", words)
        tickets.get_by_text("No case matches").wait_for()


def test_the_address_holds_the_view(tmp_path, report, browse):
    label = "a&b=c #100%+ü"
    pairs = [(label, "other")] * 30 + [("other", "other")] * 3
    page = browse(report(store(tmp_path, "m", answered(pairs, (label, "other")))))
    listed(page, 33)
    page.select_option("#label", label=f"{label} (30)")
    page.select_option("#sort", "id")
    page.locator("#search").press_sequentially("other")
    listed(page, 30)
    page.click("#later")
    last = listed(page, 30)
    assert last == ["25", "26", "27", "28", "29"]
    opened(page, 3)
    link = page.url
    for arrive in (page.reload, lambda: (page.goto("about:blank"), page.goto(link))):
        page.get_by_role("link", name="Provenance").click()
        page.get_by_role("link", name="Cases", exact=True).click()
        arrive()
        assert (listed(page, 30), page.input_value("#search")) == (last, "other")
        assert page.locator(".case:has(.attempts) > summary > b").inner_text() == "28"
    assert 0 < page.locator(".case[open]").bounding_box()["y"] < 800


def test_back_undoes_each_choice_and_a_search_as_a_whole(tickets):
    tickets.select_option("#show", label="wrong (3)")
    tickets.locator("#search").press_sequentially("late")
    assert listed(tickets, 1) == ["late"]
    tickets.go_back()
    assert (len(listed(tickets, 3)), tickets.input_value("#search")) == (3, "")
    tickets.go_back()
    assert (len(listed(tickets, 5)), tickets.input_value("#show")) == (5, "")
    tickets.go_forward()
    listed(tickets, 3)


def test_the_download_has_every_match_and_its_text_stays_text(tmp_path, report, browse):
    risky = ["=1+1", " @SUM(A1)", "-2+3", "007", "12345678901234567890", "3/4", "1e5", "12.50"]
    texts = [*risky, "42", 'Ünï, "code";\nand more', "\t=1", *(["plain"] * 20)]
    rows = [decision(n, "b", state=text, slices={"tier": "=A1"}) for n, text in enumerate(texts)]
    page = browse(report(store(tmp_path, "m", [*rows, decision("right")])))
    listed(page, 32)
    page.select_option("#show", label="wrong (31)")
    listed(page, 31)
    lines = downloaded(page)
    kept = ["42", 'Ünï, "code";\nand more', "\\u0009=1", *(["plain"] * 20)]
    assert [line["text"] for line in lines] == [f"'{text}" for text in risky] + kept
    wanted = {"run": "m", "id": "0", "outcome": "wrong", "label": "b", "answer": "a"}
    assert lines[0].items() >= (wanted | {"confidence": "0.8", "slice.tier": "'=A1"}).items()


def test_each_confusion_opens_as_many_rows_as_it_counts(tmp_path, report, browse):
    pairs = [("ham", "spam")] * 3 + [("spam", "ham")] * 2 + [("ham", "ham")]
    many = ["ham", "spam", *map(str, range(20))]
    rows = [
        *answered(pairs),
        *answered(pairs, start=10, slices={"task": "mail"}),
        *answered(pairs[1:], ("ham", "spam", "eggs"), start=20, slices={"task": "mail"}),
        *answered(pairs, many, start=30, slices={"task": "chat"}),
    ]
    rows[0]["grades"][0] |= {"answer": None, "probabilities": None, "confidence": None}
    page = browse(report(store(tmp_path, "m", rows)))
    listed(page, 23)
    found = [visit(page, link) for link in page.locator("#confusions a").all()]
    # A table of the commonest confusions has no right answers.
    assert sorted(int(id) for ids in found for id in ids) == [int(r["id"]) for r in rows[:-1]]
    assert ["0"] in found


def test_long_labels_stay_distinct(tmp_path, report, browse):
    start, end = "balance_not_updated_after_", "_at_a_branch_of_the_bank"
    labels = [f"{start}{how}{end}" for how in ("cheque", "cash")] + [f"{start}transfer"]
    pairs = [(gold, labels[0]) for gold in labels] * 2
    page = browse(report(store(tmp_path, "m", answered(pairs, labels))))
    for edge in ("row", "col"):
        shown = page.locator(f".matrix th[scope={edge}]").all_inner_texts()
        assert shown == [labels[1], labels[0], "balance_not_u…after_transfer"]
    listed(page, 6)
    page.select_option("#label", label=f"{labels[1]} (2)")
    assert listed(page, 2) == ["1", "4"]


def samples(outcomes):
    return [
        decision(name, a=0.8 if is_right == "+" else 0.3, sample=sample)
        for name, each in outcomes.items()
        for sample, is_right in enumerate(each)
    ]


def test_a_change_opens_one_row_a_case_with_samples_and_repeats(tmp_path, report, browse):
    old = store(tmp_path, "old", samples({"p": "+++", "q": "-+-", "r": "---", "s": "+-+"}))
    first = store(tmp_path, "new", samples({"p": "+++", "q": "---", "r": "--+", "s": "-++"}))
    second = samples({"p": "++-", "q": "---", "r": "---", "s": "++-"})
    store(tmp_path, "new", second, settings={"seed": 1})
    path = report(options=["old", "new", f"--results-dir={first.folder}"])
    assert old.folder == first.folder
    page = browse(path)
    listed(page, 36)
    assert visit(page, page.get_by_role("link", name="1 fixed")) == ["r"]
    assert re.match(r"B\s+correct\s+fixed\s+1 of 6 samples right", page.inner_text(".case"))
    assert visit(page, page.get_by_role("link", name="2 broken")) == ["p", "q"]
    assert "old answered a" in page.locator(".case").nth(1).inner_text()
    now, before, _ = opened(page, 1).locator(".attempt > p:first-child").all_inner_texts()
    assert re.search(r"sample 0\s+wrong", now)
    assert re.search(r"old\s*sample 1\s+correct", before)
    page.get_by_role("link", name="All 9 rows of this case").click()
    assert listed(page, 9) == ["q"] * 9


@pytest.mark.parametrize(("gate", "kind"), [(["--margin=2"], "broken"), ([], "changed")])
def test_a_failed_gate_leads_to_all_its_cases_with_the_baselines_answer(
    project, browse, gate, kind
):
    count = 520
    states = ["a crash"] * count + ["a refund"] * 5
    project.write_rows("cases.jsonl", [ticket(f"t{n}", state) for n, state in enumerate(states)])
    given = ["--cases=cases.jsonl", "--samples=2"]
    baseline = project.run(*given, "--backend=oracle").bundle.manifest_path
    gated = [f"--baseline={baseline}", *gate, "--report=page.html"]
    assert project.run(*given, "--backend=mock", *gated).code == 1
    page = browse(project.folder / "page.html")
    listed(page, 2 * (count + 5))
    assert visit(page, page.locator("#gates").get_by_role("link", name=f"520 {kind}"))[0] == "t0"
    row = " ".join(page.inner_text(".case").split())
    assert re.search("gold billing answer tech .* the baseline answered billing$", row)
    assert "The baseline's answer\nbilling" in opened(page).inner_text()
    assert [line["baseline"] for line in downloaded(page)] == ["billing"] * count


def test_a_missed_threshold_leads_to_the_wrong_cases_that_it_is_about(project, browse):
    crash = [ticket(f"c{n}", "a crash", tier=tier) for n, tier in enumerate("xxy")]
    right = [ticket("r", tier="y"), ticket("t", "a crash", "tech", tier="y")]
    project.write_rows("cases.jsonl", [*crash, *right])
    bars = [
        'metric = "accuracy"\nslice = { tier = "x" }\nmin = 0.9',
        'metric = "recall"\nslice = { label = "*" }\nmin = 0.9',
        'metric = "precision"\nslice = { label = "tech" }\nmin = 0.9',
        'metric = "mean_wall_ms"\nmax = 0',
        'metric = "accuracy"\nmin = 0.1',
    ]
    project.write("bars.toml", "".join(f"[[threshold]]\n{bar}\n" for bar in bars))
    given = ["--cases=cases.jsonl", "--backend=mock", "--samples=2", "--thresholds=bars.toml"]
    result = project.run(*given, "--slice-by=tier", "--report=page.html")
    assert result.code == 1, result.output
    page = browse(project.folder / "page.html")
    listed(page, 10)
    links = page.locator("#gates a[href^='#cases']").all()
    assert {link.inner_text(): sorted({*visit(page, link)}) for link in links} == {
        "4 wrong": ["c0", "c1"],
        "6 wrong of billing": ["c0", "c1", "c2"],
        "6 wrong in all": ["c0", "c1", "c2"],
        "6 wrong with the answer tech": ["c0", "c1", "c2"],
    }


def test_rows_show_their_own_question_and_not_instructions_shots_or_probes(
    tmp_path, report, browse
):
    rules = "Read the bill and follow these rules. " * 20
    rows = [item(n, calls=[chat(f"{rules}\nBill number {n}\nReply now.", "ok")]) for n in (1, 2)]
    shots = "Q: An example?\nA: Yes.\n" * 30
    prompts = ["a probe", *[f"{shots}Q: Its own?"] * 2, "a neighbour"]
    calls = [{"verb": "complete", "request": {"prompt": each}, "reply": ""} for each in prompts]
    texts = []
    for label, own in (("chat", rows), ("raw", [item(3, calls=calls)])):
        page = browse(report(store(tmp_path, label, own)))
        listed(page, len(own))
        texts += page.locator(".text").all_inner_texts()
    assert texts[:2] == ["… Bill number 1", "… Bill number 2"]
    assert re.fullmatch(r"….*A: Yes\. Q: Its own\?", texts[2])


def test_links_give_away_no_key_and_need_the_cases(tmp_path, report, browse, monkeypatch):
    monkeypatch.setattr("benchproof.core.masking._passed_on", {KEY})
    label = f"one {KEY} too many"
    rows = answered([(label, "b")] * 5, (label, "b"), slices={KEY: KEY, "task": "private"})
    bundle = store(tmp_path, "m", rows)
    path = report(bundle)
    assert KEY[:8] not in everything(path) + str(short_labels([label]).values())
    page = browse(path)
    listed(page, 5)
    assert len(visit(page, page.locator("#confusions a"))) == 5
    assert "#cases?" not in report(bundle, options=["--without-cases"]).read_text()


def test_a_key_is_masked_however_json_spells_it(tmp_path, report, monkeypatch):
    key = 'quo"te\\and-ü-0123456789'
    monkeypatch.setattr("benchproof.core.masking._passed_on", {key})
    monkeypatch.setattr("benchproof.render.report.privacy._own_home", lambda: "/home/ada")
    rows = [
        item(str(n), facts={"deep": [{"said": text}]})
        for n, text in enumerate([f"use {key} here", "see\n/home/ada/notes"])
    ]
    shown = everything(report(store(tmp_path, "m", rows)))
    assert f"use {MASK} here" in shown
    assert "see\\n~/notes" in shown
