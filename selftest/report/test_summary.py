"""The page's verdicts, tables, charts and print, in Chromium."""

import random
import re
import shutil

import pytest

from benchproof.audit.compare.candidates import find_candidates
from benchproof.records import Metric, as_row
from benchproof.render.report import terms
from benchproof.render.report.confidence import Confidence
from benchproof.render.report.ranking import rankings
from benchproof.stats.recalibration import read_decided
from benchproof.stats.summary import standard_units
from benchproof.stats.threshold import fit_threshold
from selftest.bundles import item, store
from selftest.lm_eval_tasks import write_task
from selftest.project import ROOT, ticket
from selftest.report.pages import decision, listed, words
from selftest.report.test_figures import amend
from selftest.scripted_server import ScriptedServer
from selftest.stats.builders import answered, stated
from selftest.suites.fidelity.toy import Toy


def scored(folder, name, right, size=200, **rest):
    return store(folder, name, [item(n, n in right) for n in range(size)], **rest)


def cells(table):
    return table.evaluate(
        "table => [...table.rows].map(row => [...row.cells].map(c => c.textContent.trim()))"
    )


def follow_counts(page, links):
    """Each link opens as many rows as it says. Returns those numbers."""
    counts = []
    for link in links.all():
        counts.append(int(link.text_content().split()[0].replace(",", "")))
        page.evaluate("location.hash = '#cases?search=nothing+has+these+words'")
        page.get_by_text("No case matches").wait_for()
        link.click()
        listed(page, counts[-1])
    return counts


def replayed(project, name, choices, *options):
    replies = [{"id": id, "choice": choice, "confidence": 0.9} for id, choice in choices.items()]
    project.write_rows(f"{name}.jsonl", replies)
    return project.run("--cases=t.jsonl", "--backend=replay", f"--model={name}.jsonl", *options)


def test_a_failed_gate_says_what_failed_and_leads_to_all_its_cases(project, report, browse):
    """More of them than a manifest words."""
    ids = [f"t{n}" for n in range(620)]
    project.write_rows("t.jsonl", [ticket(id, f"ticket {id}") for id in [*ids, "gone"]])
    old = replayed(project, "old", dict.fromkeys([*ids, "gone"], "billing"))
    project.write_rows("t.jsonl", [ticket(id, f"ticket {id}") for id in ids])
    choices = dict.fromkeys(ids, "billing") | dict.fromkeys(ids[:600], "tech")
    new = replayed(project, "new", choices, f"--baseline={old.bundle.manifest_path}")
    page = browse(report(new.bundle))
    said = page.inner_text(".headline")
    assert said.startswith("Failed: 600 cases have another answer than the baseline's")
    page.click(".headline a")
    assert not re.search(r"and \d+ more", page.text_content("#gates"))
    _, first, *_, last = cells(page.locator(".named table"))
    assert (first[1], *first[3:]) == ("changed", "billing", "tech")
    assert ("gone" in last[0], last[1]) == (True, "vanished")
    assert follow_counts(page, page.locator(".gate a.chip")) == [600]
    assert re.search("baseline.*billing", page.inner_text(".case"), re.DOTALL | re.IGNORECASE)
    page.click(".named td a")
    assert listed(page, 1) == [first[0].split()[-1]]

    page = browse(report(new.bundle, options=["--without-cases"]))
    assert len(cells(page.locator(".named table"))) == 1 + 601

    margin = f"--baseline={old.bundle.manifest_path}", "--margin=1"
    project.write("bars.toml", '[[threshold]]\nmetric = "accuracy"\nmin = 0.5\n')
    page = browse(
        report(replayed(project, "new", choices, *margin, "--thresholds=bars.toml").bundle)
    )
    fell, low = page.locator(".headline").all_inner_texts()[:2]
    assert fell.startswith("Failed: against the baseline on t, accuracy fell 96.8 points")
    assert low.startswith("Failed: on t, accuracy is 3.2% and must be at least 50.0%")
    assert follow_counts(page, page.locator(".gate a.chip")) == [600, 600]


def test_three_runs_say_which_is_best_and_whether_the_lead_is_real(tmp_path, report, browse):
    poor, good = scored(tmp_path, "poor", range(100)), scored(tmp_path, "good", range(150))
    close, great = scored(tmp_path, "close", range(2, 153)), scored(tmp_path, "great", range(180))
    said = browse(report(poor, close, good)).inner_text("#best")
    assert said == "close scores highest, but its lead over good is within noise."
    page = browse(report(poor, good, great))
    said = page.inner_text("#best")
    assert re.fullmatch(
        r"great is best, and its lead is real: 15.0 points .* good, the next.", said
    )
    assert follow_counts(page, page.locator("#changes a.chip")) == [50, 80, 30]


def test_a_lead_is_judged_on_shared_cases_and_is_not_won_by_declining(tmp_path, report):
    whole = scored(tmp_path, "whole", range(150))
    easy = scored(tmp_path, "easy", range(80), size=100, suite={"available": 200})
    assert "whole is best, and its lead is real: 20.0 points" in words(report(easy, whole))
    declined = [item(n, True if n < 100 else "unsupported") for n in range(200)]
    shy, steady = store(tmp_path, "shy", declined), scored(tmp_path, "steady", range(30, 200))
    assert "shy scores highest, but its lead over steady depends on" in words(report(steady, shy))
    assert "No run leads" in words(report(whole, scored(tmp_path, "twin", range(150))))
    regraded = scored(tmp_path, "regraded", range(200), suite={"scorer_version": 2})
    assert "Not ranked: for regraded, scorer versions" in words(report(whole, regraded))


def test_among_equal_runs_a_lead_is_seldom_called_real(tmp_path):
    dice = random.Random(0)
    rights = ({n for n in range(100) if dice.random() < 0.7} for _ in range(40))
    paths = [scored(tmp_path, f"m{n}", each, 100).manifest_path for n, each in enumerate(rights)]
    pool = find_candidates(list(map(str, paths)), tmp_path)
    for size in (3, 8):
        assert sum(rankings(dice.sample(pool, size))["s"].is_real for _ in range(100)) <= 5


def test_changes_follow_the_main_score(project, report, browse):
    """Fewer documents are wholly right, and far more fields."""
    gold = {f"f{n}": n for n in range(10)}
    project.write_rows(
        "t.jsonl", [{"id": f"d{n}", "prompt": f"{n}", "fields": gold} for n in range(40)]
    )

    def run(name, right):
        replies = (gold | dict.fromkeys([*gold][right(n) :], 99) for n in range(40))
        lines = [{"id": f"d{n}", "reply": str(r).replace("'", '"')} for n, r in enumerate(replies)]
        project.write_rows(name, lines)
        return project.run("--cases=t.jsonl", "--backend=replay", f"--model={name}").bundle

    page = browse(
        report(run("old.jsonl", lambda n: 10 if n < 10 else 2), run("new.jsonl", lambda n: 9))
    )
    assert re.search(
        r"field accuracy\s+A\s+40.0%.*B\s+90.0%", page.inner_text("#scores"), re.DOTALL
    )
    assert page.locator("#changes .figure b").all_inner_texts() == ["+50.0"]
    assert page.locator("#changes .chip.good").all_inner_texts() == ["better"]
    assert "-25.0 points" in page.inner_text("#changes .aside")
    assert follow_counts(page, page.locator("#changes a.chip")) == [30, 10]


def test_counts_on_links_equal_their_rows_with_several_samples(tmp_path, report, browse):
    def run(name, *right):
        rows = [item(n, k < r, sample=k) for n, r in enumerate(right) for k in range(3)]
        return store(tmp_path, name, rows, settings={"samples": 3})

    page = browse(report(run("old", 3, 3, 1, 0, 0, 2), run("new", 0, 2, 2, 3, 1, 2)))
    assert follow_counts(page, page.locator("#changes a.chip")) == [3, 2]


def sure(levels):
    """Every seventh is wrong."""
    rest = {"item_sha256": "0" * 64, "calls": []}
    return [stated(n, level, n % 7 > 0, **rest) for n, level in enumerate(levels)]


def test_a_threshold_can_be_read_off_and_keeps_what_it_says(tmp_path, report, browse):
    """Three decimals would show each of these as 1.000."""
    dice = random.Random(0)
    levels = [1 - dice.random() / 10_000 for _ in range(300)]
    page = browse(report(store(tmp_path, "m", sure(levels))))
    _, *lines = cells(page.locator(".thresholds table"))
    assert len({line[0] for line in lines}) == len(lines) == 9
    for least, coverage, accuracy, wrong in lines:
        kept = [n % 7 > 0 for n, level in enumerate(levels) if level >= float(least)]
        assert coverage == f"{len(kept) / len(levels):.1%}"
        assert (accuracy.split()[0], wrong) == (
            f"{sum(kept) / len(kept):.1%}",
            str(kept.count(False)),
        )
    assert follow_counts(page, page.locator(".thresholds a")) == [int(line[3]) for line in lines]


def test_the_line_joins_only_what_thresholds_give(tmp_path, report, browse):
    """Half of the answers have one confidence, so no threshold keeps 1% to 49% of them."""
    levels = [1.0] * 200 + [0.9 - n / 1000 for n in range(120)] + [0.6] * 80
    chart = browse(report(store(tmp_path, "m", sure(levels)))).locator("svg.chart").nth(1)
    ends = """chart => {
        const axis = chart.querySelector('.grid').getBBox();
        const at = x => Math.round(100 * (x - axis.x) / axis.width);
        const span = ({x, width}) => [at(x), at(x + width)];
        return [
            [...chart.querySelectorAll('polyline')].map(line => span(line.getBBox())),
            [...chart.querySelectorAll('.end')].map(dot => at(dot.cx.baseVal.value)),
        ];
    }"""
    assert chart.evaluate(ends) == [[[50, 80]], [50, 80, 100]]


def test_a_threshold_that_holds_is_the_one_that_the_command_gives():
    dice = random.Random(1)
    levels = [dice.uniform(0.5, 1) for _ in range(1500)]
    given = [
        decision(n // 2, "ab"[dice.random() > a**0.5], a, sample=n % 2)
        for n, a in enumerate(levels)
    ]
    rows, confidence = list(map(as_row, given)), Confidence()
    for row in reversed(rows):
        confidence.add(row)
    fit = fit_threshold(read_decided(rows), 0.9)
    [kept] = [each for each in confidence.thresholds() if each.holds == 0.9]
    assert (float(kept.least), kept.coverage) == (fit.value, fit.coverage.value)


def test_every_score_is_on_the_first_screen(project, report, browse):
    result = project.run("--suite=triage,invoices,numeric,inbox", "--limit=4", "--backend=oracle")
    page = browse(report(result.bundle))
    found = {}
    for score in page.locator("#scores .score").all():
        suite, metric, value, *_ = score.inner_text().splitlines()
        found[suite] = metric, value
        assert score.locator("b").bounding_box()["y"] < 800
    names = {"triage": "accuracy", "numeric": "accuracy"}
    names |= {"invoices": "field accuracy", "inbox": "routing score"}
    assert found == {suite: (metric, "100.0%") for suite, metric in names.items()}
    explained = page.locator("#scores dfn").all_inner_texts()
    assert {f"{each}:" for each in (*names.values(), "PARTIAL", "NOT A MODEL")} <= {*explained}
    page.get_by_role("link", name="inbox", exact=True).click()
    assert page.inner_text(":target h3") == "inbox"


def test_terms_are_explained_where_they_appear(tmp_path, report, browse):
    rows = [decision(n, call={"option_mass": 0.2}, slices={"task": "t"}) for n in range(6)]
    page = browse(report(store(tmp_path, "m", rows)))
    assert "LOW OPTION MASS: The model gave over half" in page.inner_text("#scores")
    assert "Brier: The squared error" in page.inner_text("#calibration .card")
    page.click(".all-metrics summary")
    assert f"option_mass\n{terms.meaning('option_mass')}" in page.inner_text(".all-metrics")
    assert [name for name in standard_units() if not terms.meaning(name)] == []


def test_a_printed_page_loses_nothing(tmp_path, report, browse):
    pdfium = pytest.importorskip("pypdfium2")
    long = "a_label_that_goes_on_" * 4

    def run(number):
        pairs = [(f"{long}{n % 3}", f"{long}{n % (3 + number) % 3}") for n in range(9)]
        calls = [{"verb": "decide", "request": {}, "latency_ms": 1234.5, "output_tokens": 7}]
        labels = [f"{long}{n}" for n in range(3)]
        rows = answered(pairs, labels, slices={"task": long}, calls=calls, wall_ms=1234.5)
        rows[0]["slices"] = {"task": "another"}
        own = {f"{long}metric": Metric(value=0.3334 + number / 1e4, low=0.1234, high=0.5678)}
        bundle = store(tmp_path, f"model-{number}-with-a-long-name-Q4_K_M", rows)
        return amend(bundle, lambda manifest: manifest.suites["s"].metrics.update(own))

    page = browse(report(*map(run, range(6))), color_scheme="dark")
    assert page.locator("details:not([open])").count() > 10
    document = pdfium.PdfDocument(page.pdf(format="A4"))
    printed = "".join("".join(each.get_textpage().get_text_bounded().split()) for each in document)
    texts = """() => {
        const texts = [], walker = document.createTreeWalker(document.querySelector('main'), 4);
        while (walker.nextNode()) {
            const node = walker.currentNode;
            if (!node.parentElement.closest('#cases, svg')) texts.push(node.data);
        }
        return texts;
    }"""
    shown = {word for text in page.evaluate(texts) for word in text.split()}
    assert {"0.3334", "0.3339"} <= shown
    assert {
        word for word in shown if word.replace("-", "") not in re.sub("[-\x02\ufffe]", "", printed)
    } == set()
    assert document[0].render().to_pil().convert("L").resize((1, 1)).getpixel((0, 0)) > 200
    # Chromium would shrink a page that is too wide, and then cut it.
    page.emulate_media(media="print")
    page.set_viewport_size({"width": 703, "height": 1000})
    assert page.evaluate("document.documentElement.scrollWidth") == 703


def test_a_threshold_table_fits_a_phone(tmp_path, report, browse):
    page = browse(report(store(tmp_path, "m", sure([1 - n / 1e6 for n in range(99)]))), width=360)
    assert page.eval_on_selector(".thresholds .scroll", "box => box.scrollWidth == box.clientWidth")
    assert page.evaluate("document.documentElement.scrollWidth") == 360


def test_figures_by_label_lead_to_the_labels_cases(tmp_path, report, browse):
    pairs = [("ham", "ham")] * 6 + [("spam", "spam")] * 1 + [("spam", "ham")] * 3
    page = browse(report(store(tmp_path, "m", answered(pairs))))
    _, spam, ham = cells(page.locator(".by-label table"))
    assert [each.split()[0] for each in spam] == ["spam", "4", "100.0", "25.0", "40.0"]
    assert ham[0] == "ham"
    assert "recall: Of the cases that have a label" in page.inner_text(".by-label")
    page.click(".by-label a")
    assert sorted(listed(page, 4)) == ["6", "7", "8", "9"]


def test_line_items_have_their_scores_and_a_line_for_each_column(project, report, browse):
    shutil.copytree(ROOT / "examples/extraction", project.folder, dirs_exist_ok=True)
    result = project.run("--cases=bills.jsonl", "--backend=replay", "--model=replies.jsonl")
    page = browse(report(result.bundle))
    measures = zip(
        *(page.locator(f".measure {each}").all_inner_texts() for each in ("h4", "b")), strict=True
    )
    found = [(" ".join(title.split()[:2]), value) for title, value in measures]
    assert found[0] == ("field accuracy", "85.0%")
    assert found[2:] == [("row precision", "60.0%"), ("row recall", "75.0%")]
    assert "rows: 3 right, 1 partly right, 0 missed, 1 invented" in page.inner_text("#suites")
    assert cells(page.locator(".by-field table"))[1] == ["items.price", "60.0%", *"30101"]


def test_a_task_shows_its_own_figure_and_the_gap_to_a_card(project, report, browse):
    pytest.importorskip("lm_eval")
    docs = [{"question": f"Question {n}", "answer": f"#### {n}"} for n in range(20)]
    plain = {"training_split": None, "fewshot_split": None, "num_fewshot": 0}
    write_task(project.folder / "tasks", "sums", "gsm8k/gsm8k.yaml", {"test": docs}, **plain)
    options = "--suite=lm-eval:sums", "--tasks-dir=tasks", "--backend=mock", "--published=90"
    result = project.run(*options)
    page = browse(report(result.bundle))
    said = page.inner_text("#scores")
    assert re.search(
        r"exact_match,strict-match\s+0.0%.*published 90.0% is within reach", said, re.S
    )
    assert page.get_attribute(".reference .dot", "cx") == "90.00%"
    missed = result.manifest["suites"]["lm-eval:sums"]["metrics"]["gap_missed"]["value"]
    gap = dict(cells(page.locator(".panel table")))
    assert gap["Up: right answers that the task's rule missed"] == f"{missed:.1%}"
    assert "could move by" not in page.inner_text("#suites")


def test_fidelity_shows_its_verdict_and_no_distance_for_the_reference(project, report, browse):
    def run(toy, *options):
        with ScriptedServer() as server:
            return project.run("--suite=fidelity", toy.serve(server), *options)

    project.write("same.toml", '[[threshold]]\nmetric = "verdict"\nmax = 0\n')
    first = run(Toy(), "--limit=6", "--long-prompts=0", "--save-reference=toy", "--label=full")
    second = run(Toy(drift=0.3), "--reference=toy", "--thresholds=same.toml", "--label=small")
    page = browse(report(first.bundle, second.bundle))
    assert "must be at most 0 (drifted)" in page.inner_text(".headline.bad")
    reference, drifted = page.locator("#scores .cell").all_inner_texts()
    assert reference.split()[:3] == ["A", "the", "reference"]
    assert drifted.split()[1] == f"{second.metric('kl'):.4g}"
    assert "drifted" in drifted
    assert "KL: The mean KL divergence" in page.inner_text("#scores")
    assert "From the prompt cache" in page.inner_text(".panel")


def test_the_pick_is_the_headline(project, browse):
    ids = [f"t{n}" for n in range(300)]
    project.write_rows("t.jsonl", [ticket(id, f"ticket {id}") for id in ids])
    for name, choice in [("poor", "tech"), ("fine", "billing"), ("weak", "tech")]:
        project.write_rows(f"m-{name}.jsonl", [{"id": id, "choice": choice} for id in ids])
    models = [f"--model=m-{name}.jsonl" for name in ("poor", "fine", "weak")]
    options = "--backend=replay", "--pick-best", "--margin=2", "--report=page.html"
    project.run("--cases=t.jsonl", *models, *options)
    page = browse(project.folder / "page.html")
    assert page.inner_text("#best").startswith("Pick: m-fine.jsonl. It is within 2 points")
    fates = {row[0]: row[-1] for row in cells(page.locator(".pick table"))[1:]}
    assert fates["m-poor.jsonl"] == "surely worse than m-fine.jsonl"
    assert "lead is real" not in page.inner_text("#summary")
    assert "do not quote its score" in page.inner_text("#scores")
