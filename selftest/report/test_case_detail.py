"""One case in Chromium: its options, its cells, its conversation and its scan."""

import io
import json

import numpy as np
import PIL.Image
import pypdfium2
import pytest

from benchproof.core.images import Image
from benchproof.render.report import pictures
from benchproof.render.report.image_store import ImageStore
from selftest.bundles import item, store
from selftest.project import ROOT
from selftest.report.pages import chat, decision, listed, opened
from selftest.stats.builders import decided

LONG = 12345678901234567891


def cells(table, kind="td"):
    return [" ".join(text.split()) for text in table.locator(kind).all_inner_texts()]


def choice(odds, gold, **call):
    question = {"type": "choice", "instructions": "Which?", "criteria": dict.fromkeys(odds)}
    asked = {"verb": "decide", "request": {"state": "text", "question": question}}
    [grade] = decided("", odds, gold)["grades"]
    return grade, asked | {"answer": grade["answer"], "probabilities": odds} | call


def test_the_gold_and_the_chosen_option_are_always_shown(tmp_path, report, browse):
    odds = {f"label{n}": 0.5 if n == 250 else 0.5 / 298 * (n < 299) for n in range(300)}
    many, unrated = choice(odds, "label299"), choice(odds, "label299", probabilities=None)
    first, second = choice({"x": 0.9, "y": 0.1}, "x"), choice({"x": 0.8, "y": 0.2}, "y")
    rows = [
        item(name, "wrong", grades=[g for g, _ in asked], calls=[c for _, c in asked])
        for name, asked in enumerate([[many], [unrated], [first, second]])
    ]
    page = browse(report(store(tmp_path, "m", rows)))
    listed(page, 3)
    marked = [cells(opened(page, n), "tr:has(.chip):visible") for n in range(3)]
    assert marked == [
        ["label250 50.0% chosen", "label299 0.0% gold"],
        ["label250 chosen", "label299 gold"],
        ["x 80.0% chosen", "y 20.0% gold"],
    ]
    case = page.locator(".case").first
    assert case.locator("tr:visible").count() == 7
    case.get_by_text("The other 294 options").click()
    assert case.locator("tr:visible td b").count() == 300


def test_tables_and_line_items_mark_their_failed_cells(project, browse):
    gold = [["Nuts", "4", None], ["Bolts", "007", "9"], ["Pins", "1", "2"]]
    table = {"columns": ["Part", "Sum", "Left"], "rows": [["Bolts", LONG, "9"], ["Nuts", 4, "3"]]}
    tests = f"""
        @pytest.mark.scored
        async def test_table(bench_model):
            assert_table({json.dumps(table)!r}, ["Part", "Sold", "Left"], {gold!r})
    """
    result = project.guest(tests, "--bench-backend=mock", "--bench-report=table.html")
    assert list(result.outcomes.values()) == ["wrong"], result.output
    page = browse(project.folder / "table.html", width=360)
    listed(page, 1)
    assert page.inner_text(".glimpse") == "cells: 6 right, 2 wrong, 3 missed, 1 invented"
    assert cells(opened(page), ".failed") == [
        "Sum wrong, gold Sold",
        "3 invented",
        f"{LONG} wrong, gold 007",
        *(f"not given missed, gold {cell}" for cell in gold[2]),
    ]
    assert page.evaluate("document.documentElement.scrollWidth") == 360

    example = ROOT / "examples/extraction"
    given = [f"--cases={example}/bills.jsonl", f"--model={example}/replies.jsonl"]
    project.run(*given, "--backend=replay", "--report=bills.html")
    page = browse(project.folder / "bills.html")
    listed(page, 2)
    items = opened(page).locator(".sheet")
    assert cells(items, "tr") == [
        "name qty price",
        "pump 1 80",
        "hoses 2 15 wrong, gold 7.5",
        "Total invented 95 invented",
    ]
    assert items.locator(".failed").count() == 3


def test_half_a_character_in_a_field_is_spelt_out(tmp_path, report, browse):
    grade = {"grader": "fields", "correct": False, "gold": {"name": "Ann"}}
    grade |= {"answer": '{"name": "\\ud83d"}', "fields": {"name": "wrong"}}
    page = browse(report(store(tmp_path, "m", [item(1, "wrong", grades=[grade])])))
    listed(page, 1)
    assert cells(opened(page)) == ["name", "Ann", "\\ud83d", "wrong"]


def test_long_numbers_keep_their_digits(tmp_path, report, browse):
    by_field = {"grader": "fields", "correct": False, "gold": {"account": LONG}}
    by_field |= {"answer": f'{{"account": {LONG + 1}}}', "fields": {"account": "wrong"}}
    whole = {"grader": "equals", "correct": False, "gold": {"ids": [LONG]}, "answer": LONG + 1}
    rows = [item(n, "wrong", grades=[grade]) for n, grade in enumerate((by_field, whole))]
    page = browse(report(store(tmp_path, "m", [*rows, item(2, "measured", score=123456789)])))
    listed(page, 3)
    assert cells(opened(page, 0)) == ["account", str(LONG), str(LONG + 1), "wrong"]
    assert cells(opened(page, 1), ".pair pre") == [f'{{"ids":[{LONG}]}}', str(LONG + 1)]
    assert "score 123456789" in opened(page, 2).inner_text()
    assert "123,456,789" in page.locator(".glimpse").last.inner_text()


SLIPS = """
    from dataclasses import replace

    async def slip(model, request):
        reply = await model.chat(request)
        if reply.tool_calls and reply.tool_calls[0].name == "book_room":
            call = reply.tool_calls[0]
            late = replace(call, arguments=call.arguments.replace("14:45", "15:45"))
            return replace(reply, tool_calls=(late,))
        swaps = {"2|MERCURY": "It is Mercury.", "Final answer: Kassel": "Final answer: Bonn"}
        return replace(reply, text=swaps.get(reply.text, reply.text))
"""


def test_a_conversation_is_one_transcript_with_the_failing_call_marked(project, browse):
    project.write("slips.py", SLIPS)
    chosen = ["--suite=agent", "-k", "spoken-times or numbered-capitals or find-the-parcel"]
    layered = project.run(*chosen, "--backend=oracle", "--layer=slips.py:slip", "--report=a.html")
    assert list(layered.outcomes.values()) == ["wrong"] * 3, layered.output
    raw = layered.bundle.raw_path
    project.run(*chosen, "--backend=replay", f"--model={raw}", "--report=b.html")
    for name in ("a.html", "b.html"):
        page = browse(project.folder / name)
        listed(page, 3)
        booking, parcel, capitals = (opened(page, n).locator(".transcript") for n in range(3))
        assert cells(page, ".transcript .failed > p:first-child") == [
            "Call 1 of 2 this call failed",
            "Call 5 of 5 the case failed after this call",
            "Call 2 of 4 this call failed",
        ]
        assert '"15:45"' in booking.locator(".failed .reply").inner_text()
        assert cells(capitals, ".reply pre") == ["1|ROME", "It is Mercury.", "3|SATURDAY", "4|IRON"]
        assert capitals.inner_text().count("1|ROME") == 1
        assert cells(parcel, "h4:visible").count("A tool's result") == 4


def test_a_transcript_shows_a_reply_that_the_test_replaced_and_a_call_that_broke(
    tmp_path, report, browse
):
    first = chat("Hello", "Hi")
    said = [{"role": "assistant", "content": "Scripted"}, {"role": "user", "content": "Go on"}]
    second = {"verb": "chat", "request": {"messages": first["request"]["messages"] + said}}
    row = item("talk", "error", message="timed out", calls=[first, second | {"error": "timed out"}])
    page = browse(report(store(tmp_path, "m", [row])))
    listed(page, 1)
    assert cells(opened(page), ".transcript pre") == [
        "Hello",
        "Hi",
        "Scripted",
        "Go on",
        "timed out",
    ]
    assert cells(page, ".failed > p:first-child") == ["Call 2 of 2 this call failed"]


def scanned(folder, count):
    """A4 pages at 300 dots an inch, with lines that are two dots thick in a corner."""
    rows = []
    for number in range(count):
        pixels = np.full((3508, 2480), 255 - number, np.uint8)
        pixels[:400, :400] = np.arange(400) // 2 % 2 * 255
        file = io.BytesIO()
        PIL.Image.fromarray(pixels).save(file, "PNG")
        ImageStore(folder / "results").keep(image := Image(file.getvalue()))
        rows.append(decision(number, "b"))
        rows[-1]["calls"][0]["request"]["images"] = [image.sha256]
    return store(folder, "m", rows)


@pytest.mark.parametrize("width", [360, 1100])
def test_a_scan_is_enlarged_until_its_finest_lines_show(tmp_path, report, browse, width):
    page = browse(report(scanned(tmp_path, 1)), width=width)
    listed(page, 1)
    opened(page).get_by_role("button", name="Enlarge").press("Enter")
    dialog = page.get_by_role("dialog")
    box = dialog.locator("img").bounding_box()
    assert box["width"] == 2480
    corner = page.screenshot(clip={"x": 0, "y": box["y"] + 20, "width": 200, "height": 1})
    is_dark = np.array(PIL.Image.open(io.BytesIO(corner)).convert("L"))[0] < 128
    assert is_dark.tolist() == [True, True, False, False] * 50
    dialog.get_by_role("button", name="Zoom in").click()
    assert dialog.locator("img").bounding_box()["width"] == 3720
    dialog.get_by_role("button", name="Fit").click()
    assert dialog.locator("img").bounding_box()["height"] <= 800
    page.keyboard.press("Escape")
    dialog.wait_for(state="detached")


def test_scans_are_reduced_when_room_is_short_and_say_so(tmp_path, report, browse, monkeypatch):
    def of_its_size(picture, quality):
        return webp(picture, quality).ljust(100 * max(picture.size))

    webp = pictures._webp
    monkeypatch.setattr(pictures, "_webp", of_its_size)
    page = browse(report(scanned(tmp_path, 3), options=["--pictures-mb=0.65"]))
    listed(page, 3)
    width = "image => image.decode().then(() => image.naturalWidth)"
    assert [opened(page, n).locator("img").evaluate(width) for n in range(3)] == [2480, 905, 905]
    page.get_by_text("This page has it at 36% of that size").first.wait_for()


def test_print_keeps_the_view_and_all_of_an_open_case(tmp_path, report, browse):
    reply = "\n".join(f"line {n}." for n in range(90))
    rows = [item("long", "wrong", calls=[chat("Count.", reply)]), item("other")]
    page = browse(report(store(tmp_path, "m", rows)))
    listed(page, 2)
    page.select_option("#show", label="wrong (1)")
    listed(page, 1)
    opened(page)
    printed = "".join(p.get_textpage().get_text_range() for p in pypdfium2.PdfDocument(page.pdf()))
    assert all(part in printed for part in ("show: wrong", "1 to 1 of 1", *reply.split("\n")))
    assert "Download" not in printed
