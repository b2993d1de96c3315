"""The page as a person uses it."""

import csv
import io
import json
import re
from types import SimpleNamespace
from xml.etree import ElementTree

import PIL.Image
import pytest
from markdown_it import MarkdownIt

from benchproof.cli import main
from benchproof.core.cases import DecisionCase
from benchproof.core.images import Image
from benchproof.core.questions import Question
from benchproof.plugin import kept_images
from benchproof.records import as_row
from benchproof.render.report.image_store import ImageStore, failures_first
from benchproof.suites.vizdoom.saving import Saving
from selftest.bundles import command, item, store
from selftest.project import TEAMS, ticket
from selftest.report.pages import chat, decision, listed, opened

HOSTILE = (
    '=1+1"><img src=x onerror=alert(1)></script><!--]]>&amp;{{7*7}}|[a](b)`*\x1b[31m\x07\u202e\r'
)
# As far as every format keeps it character for character.
PRINTABLE = HOSTILE.partition("\x1b")[0]


def png(colour, size=(40, 20)):
    file = io.BytesIO()
    PIL.Image.new("RGB", size, colour).save(file, "PNG")
    return Image(file.getvalue())


def test_search_filters_and_a_whole_case_by_keyboard(tmp_path, report, browse):
    grade = {"grader": "number", "correct": False, "gold": "42", "answer": "41"}
    call = chat("Six times seven?", "It is 41.", reasoning='Let me "Ponder"\nÜber')
    miss = item("sum", "wrong", message="one too few", grades=[grade], calls=[call])
    page = browse(report(store(tmp_path, "m", [*map(decision, range(30)), miss])))
    assert listed(page, 31)[:12] == ["sum", *map(str, range(11))]
    shown = opened(page).inner_text()
    for part in ("one too few", "Gold\n42", "Answer\n41", "Prompt\nSix", "Thinking\nLet", "is 41."):
        assert part in shown
    page.locator("#later").press("Enter")
    assert listed(page, 31) == list(map(str, range(24, 30)))
    for words in ('"ponder"', "über", "SEVEN"):
        page.fill("#search", "probabilities")
        page.get_by_text("No case matches").wait_for()
        page.fill("#search", words)
        assert listed(page, 1) == ["sum"]
    page.fill("#search", "")
    page.select_option("#show", label="correct (30)")
    assert "sum" not in listed(page, 30)


def test_fixed_and_broken_cases_open_beside_the_base(tmp_path, report, browse):
    before = store(tmp_path, "old", [decision(n, a=a) for n, a in enumerate([0.9, 0.9, 0.1, 0.2])])
    after = store(tmp_path, "new", [decision(n, a=a) for n, a in enumerate([0.9, 0.3, 0.8, 0.7])])
    page = browse(report(before, after))
    assert listed(page, 8)[0] == "1"
    assert "+25.0" in page.inner_text("#changes")
    page.get_by_role("link", name="2 fixed").click()
    assert listed(page, 2) == ["2", "3"]
    page.get_by_role("link", name="1 broken").click()
    assert listed(page, 1) == ["1"]
    new, old = opened(page).locator(".attempt").all_inner_texts()
    assert re.search(r"new\s+wrong.*30.0%.*gold.*70.0%.*chosen", new, re.DOTALL)
    assert re.search(r"old\s+correct.*90.0%", old, re.DOTALL)


def test_it_fits_a_phone_in_light_and_dark(tmp_path, report, browse):
    rows = [decision("id" * 60 + str(n), state="word" * 500, wall_ms=5) for n in range(6)]
    path = report(*(store(tmp_path, name * 40, rows) for name in ("one", "two")))
    brightness = {}
    for scheme in ("light", "dark"):
        page = browse(path, width=360, color_scheme=scheme)
        listed(page, 12)
        opened(page)
        page.evaluate("document.querySelectorAll('details.card').forEach(each => each.open = true)")
        assert page.evaluate("document.documentElement.scrollWidth") == 360
        brightness[scheme] = (
            PIL.Image.open(io.BytesIO(page.screenshot())).convert("L").resize((1, 1))
        )
    assert brightness["dark"].getpixel((0, 0)) < 70 < 200 < brightness["light"].getpixel((0, 0))


def test_the_policy_stops_a_script_that_is_not_the_pages_own(tmp_path, report, chromium):
    path = report(store(tmp_path, "m", [item(1)]))
    path.write_text(path.read_text().replace("<main>", "<main><script>ran = true</script>"))
    with chromium.new_page(offline=True) as page:
        page.goto(path.as_uri())
        assert listed(page, 1) == ["1"]
        assert page.evaluate("typeof ran") == "undefined"


def test_a_hundred_thousand_rows(tmp_path, report, browse):
    rows = (item(n, n % 7 > 0, calls=[chat(f"question {n}?", "yes")]) for n in range(100_000))
    path = report(store(tmp_path, "m", rows))
    assert path.stat().st_size < 12_000_000
    page = browse(path)
    assert listed(page, 100_000)[:3] == ["0", "7", "14"]
    page.fill("#search", "question 99998?")
    assert listed(page, 1) == ["99998"]
    assert "question 99998?" in opened(page).inner_text()
    assert page.locator("*").count() < 1000


def test_a_run_keeps_its_screenshots_and_the_page_marks_box_and_point(project, browse):
    suite = "--suite=screenspot-generated-point"
    result = project.run(suite, "--limit=1", "--backend=decoy", "--report=out/page.html")
    assert (result.code, "report: out/page.html" in result.output) == (0, True), result.output
    page = browse(project.folder / "out/page.html")
    listed(page, len(result.rows))
    grade = result.by_id[listed(page, len(result.rows))[0]]["grades"][0]
    picture = opened(page).locator(".picture")
    picture.locator("img").evaluate("image => image.decode()")
    frame = picture.locator("img").bounding_box()
    scale = frame["width"] / int(re.search(r"(\d+) \u00d7", page.inner_text("figcaption"))[1])

    def centre(mark):
        box = picture.locator(mark).bounding_box()
        sides = [("x", "width"), ("y", "height")]
        return [(box[at] + box[side] / 2 - frame[at]) / scale for at, side in sides]

    left, top, width, height = grade["gold"]
    assert centre(".gold") == pytest.approx([left + width / 2, top + height / 2], abs=2)
    assert centre(".given") == pytest.approx(grade["written"], abs=2)
    assert (project.folder / "results/images/.gitignore").read_text() == "*\n"


def test_failures_get_the_room_and_an_absent_image_is_said_to_be(tmp_path, report, browse):
    images = {name: png(colour) for name, colour in [("ok", "red"), ("miss", "blue")]}
    images["swapped"] = png("green")
    kept = ImageStore(tmp_path / "results")
    for image in images.values():
        kept.keep(image)
    (kept.folder / images["swapped"].sha256).write_bytes(images["ok"].data)
    rows = [decision(name, "a" if name == "ok" else "b") for name in images]
    for row in rows:
        row["calls"][0]["request"]["images"] = [images[row["id"]].sha256]
    page = browse(report(store(tmp_path, "m", rows), options=["--pictures-mb=0.00015"]))
    assert listed(page, 3) == ["miss", "swapped", "ok"]
    assert opened(page, 0).locator("img").count() == 1
    assert "is not at hand" in opened(page, 1).inner_text()
    assert "no room left" in opened(page, 2).inner_text()


def test_a_run_keeps_only_what_it_sent_failures_first_up_to_a_limit(tmp_path, monkeypatch):
    monkeypatch.setattr(kept_images, "MOST_BYTES", 1)
    bench = SimpleNamespace(listeners=[], results_dir=tmp_path)
    plugin = kept_images.KeptImages(bench)
    right, unsent, wrong = map(png, ("red", "green", "blue"))
    for outcome, own, sent in [("correct", [right], right), ("wrong", [unsent, wrong], wrong)]:
        question = Question.from_wire(TEAMS)
        case = DecisionCase(id="x", suite="s", state="", question=question, images=tuple(own))
        row = item("x", outcome, calls=[{"verb": "decide", "request": {"images": [sent.sha256]}}])
        bench.listeners[0](SimpleNamespace(case=case), as_row(row))
    assert not list(tmp_path.iterdir())
    plugin.pytest_sessionfinish(None)
    assert {path.name for path in (tmp_path / "images").iterdir()} == {".gitignore", wrong.sha256}


def test_suites_take_turns_for_the_room():
    names = ["a correct", "a wrong", "a error", "b correct", "b wrong"]
    ordered = list(failures_first((*name.split(), name) for name in names))
    assert ordered == ["a wrong", "b wrong", "a error", "a correct", "b correct"]


def test_a_replay_steps_with_its_calls(tmp_path, report, browse):
    # The file joins equal frames.
    colours = ["red", *["lime"] * 30, "blue"]
    calls = [decision(0, state=f"step {n}")["calls"][0] for n in range(len(colours))]
    bundle = store(tmp_path, "m", [item("game", "measured", score=3, calls=calls)])
    steps = [SimpleNamespace(view=SimpleNamespace(png=png(c, (320, 240)).data)) for c in colours]
    videos = bundle.folder / f"{bundle.run_id}.videos"
    Saving(None, videos).save(SimpleNamespace(id="game"), 0, steps)
    page = browse(report(bundle))
    listed(page, 1)
    case = opened(page)
    strongest = """async canvas => {
        await new Promise(requestAnimationFrame);
        const pixel = [...canvas.getContext('2d').getImageData(99, 99, 1, 1).data.slice(0, 3)];
        return pixel.indexOf(Math.max(...pixel));
    }"""
    case.get_by_role("slider").fill("30")
    assert (case.locator("canvas").evaluate(strongest), "step 30" in case.inner_text()) == (1, True)
    case.get_by_role("button", name="Play").click()
    case.get_by_text("step 31").wait_for()
    assert case.locator("canvas").evaluate(strongest) == 2


def test_hostile_text_stays_text_in_every_format(project, browse, capsys):
    """In ids, labels, replies and model names, through one run of two models."""
    question = {"type": "choice", "instructions": HOSTILE, "criteria": {HOSTILE: HOSTILE, "b": "b"}}
    asked = {"questions": {"team": question}, "labels": {"team": HOSTILE}}
    ids = [f"{HOSTILE}{n}" for n in range(6)]
    rows = [ticket(id, HOSTILE) | asked for id in ids]
    project.write_rows(
        "cases.jsonl", [*rows, {"id": f"{HOSTILE}n", "prompt": HOSTILE, "answer": 1}]
    )
    models = [f"{HOSTILE.replace('/', '')}{n}.jsonl" for n in (1, 2)]
    for model, choice in zip(models, (HOSTILE, "b"), strict=True):
        replies = [{"id": id, "choice": choice, "confidence": 0.9} for id in ids]
        project.write_rows(model, [*replies, {"id": f"{HOSTILE}n", "reply": HOSTILE}])
    profiles = (
        f'[profiles.m{n}]\nbackend = "replay"\nmodel = {json.dumps(m)}\n'
        for n, m in enumerate(models)
    )
    project.write("benchproof.toml", "".join(profiles))
    project.write("bars.toml", '[[threshold]]\nmetric = "accuracy"\nmin = 0.5\n')
    outputs = ["--report=page.html", "--junitxml=junit.xml", "--job-summary=summary.md"]
    given = ["--cases=cases.jsonl", "--model=m0", "--model=m1", f"--label={HOSTILE}"]
    result = project.run(*given, *outputs, "--thresholds=bars.toml", "-v", "-rA", "--color=no")
    assert (result.code, len(result.bundles)) == (1, 2), result.output
    runs = [bundle.manifest_path for bundle in result.bundles]

    page = browse(project.folder / "page.html")
    assert set(listed(page, 14)) == {*ids, f"{HOSTILE}n"}
    for place in range(14):
        assert HOSTILE in opened(page, place).text_content()
    assert PRINTABLE in page.text_content("h1")
    assert page.locator(".matrix bdi").first.get_attribute("title").startswith(PRINTABLE)
    assert page.locator("main :is(img, script), a:not([href^='#'])").count() == 0

    terminal = result.output + command(capsys, "compare", *runs)[1]
    terminal += "".join(command(capsys, "show", run, "--misses", "--slices")[1] for run in runs)
    assert PRINTABLE in terminal
    assert terminal.replace("\n", "").isprintable()

    markdown = command(capsys, "compare", *runs, "--format=markdown")[1]
    for text in (markdown, (project.folder / "summary.md").read_text()):
        rendered = MarkdownIt().enable("table").render(text)
        assert "&lt;img src=x onerror=alert(1)&gt;" in rendered
        assert not re.search("<(img|a|script|code|em|!--)|\x1b", rendered)

    assert main(["compare", *map(str, runs), "--format=csv", "--table=samples"]) == 0
    sheet = capsys.readouterr().out
    _, *lines = csv.reader(io.StringIO(sheet))
    assert len(lines) == 14
    assert all(line[1].startswith(f"'{PRINTABLE}") for line in lines)
    assert not [cell for line in lines for cell in line if cell.startswith("=")]

    junit = ElementTree.parse(project.folder / "junit.xml")
    assert not junit.findall(".//img")
    assert sum(PRINTABLE in case.get("name") for case in junit.iter("testcase")) == 14


def test_fields_are_shown_one_by_one_also_on_a_phone(tmp_path, report, browse):
    gold, verdicts = (
        {"invoice_number": "7", "total": 5},
        {"invoice_number": "right", "total": "wrong"},
    )
    why = {"reason": "mismatch", "message": "expected all of the gold"}
    grade = {"grader": "fields", "correct": False, "gold": gold, "fields": verdicts, **why}
    grade |= {"answer": json.dumps({"invoice_number": "7", "Total": "6 €"}), "format_valid": False}
    miss = item("bill", "wrong", grades=[grade], calls=[chat("Read it.", "{}")], **why)
    page = browse(report(store(tmp_path, "m", [miss])), width=360)
    listed(page, 1)
    assert page.inner_text(".glimpse") == "total wrong"
    shown = opened(page)
    assert "off the schema" in shown.inner_text()
    assert why["message"] not in shown.inner_text()
    assert why["message"] in shown.text_content()
    assert shown.locator("tr").last.locator("td").all_inner_texts() == [
        "total",
        "5",
        "6 €",
        "wrong",
    ]
    assert shown.locator("td", has_text="invoice_number").bounding_box()["height"] < 35  # one line
