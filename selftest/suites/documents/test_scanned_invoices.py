from collections import Counter
from random import Random

import numpy as np
import pytest

from benchproof.core.json_types import digest
from benchproof.suites.documents import scanned_invoices
from benchproof.suites.documents.invoices.model import TRAPS, make_invoice, trap_of
from benchproof.suites.documents.invoices.page import write_page
from benchproof.suites.documents.scanned_invoices.drawing import random_style, set_page
from benchproof.suites.documents.scanned_invoices.sheet import Sheet, Type
from benchproof.suites.documents.suite import DocumentsSettings
from selftest.suites.documents.playing import (
    check_nothing_collides,
    check_only_reading_scores,
    row_of,
)


@pytest.fixture(scope="module")
def loaded():
    return scanned_invoices.load(DocumentsSettings())


def test_the_gold_of_the_default_seed_is_frozen(loaded):
    assert digest([case.gold for case in loaded.cases])[:16] == "3537ecab816fe122"


def test_there_are_50_different_scans_of_which_10_are_traps(loaded):
    cases = loaded.cases
    assert Counter(c.slices["task"] for c in cases) == {"plain": 40, **dict.fromkeys(TRAPS, 2)}
    assert len({case.images[0].sha256 for case in cases}) == 50
    assert len({c.slices["layout"] for c in cases}) == len({c.slices["font"] for c in cases}) == 4
    assert len({case.prompt for case in cases}) == 1
    assert len(loaded.facts["pixels_sha256"]) == 64


def test_only_reading_meets_the_bar(loaded):
    check_only_reading_scores(scanned_invoices, loaded.cases, ceiling=0.15)


def test_the_traps_are_reported_apart(loaded):
    rows = [row_of(c, "" if c.slices["task"] in TRAPS else c.gold) for c in loaded.cases]
    metrics = scanned_invoices.report(rows).metrics
    plain, traps = metrics["field_accuracy"], metrics["trap_field_accuracy"]
    assert (plain["value"], plain["n"], traps["value"], traps["n"]) == (1, 440, 0, 110)


def test_all_of_a_page_is_set_and_nothing_is_clipped_or_overlaps():
    for n in range(400):
        dice = Random(n)
        page = write_page(dice, make_invoice(dice, trap_of(n, 20)), "en")
        sheet, height = set_page(page, random_style(dice))
        check_nothing_collides(sheet, height)
        printed = " ".join(words.text for words in sheet.words)
        rows = (page.vendor, *page.recipients, *page.details, *page.table, *page.totals)
        for cell in (page.title, *page.notes, *page.footer, *(c for row in rows for c in row)):
            assert cell in printed


@pytest.mark.parametrize("family", ["sans", "serif", "mono", "times"])
def test_ink_fills_its_box_and_stays_inside(family):
    sheet = Sheet(400)
    sheet.put(380, 20, "Qgy (€1'234,50) Zürich", Type(family, 16), "right")
    left, top, right, bottom = sheet.words[0].box
    down, across = np.nonzero(np.asarray(sheet.picture(60, 255)) < 128)
    assert (across.min(), across.max()) == pytest.approx((left, right), abs=3)
    assert top <= down.min() < down.max() - 10 < bottom - 10
