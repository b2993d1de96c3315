import random

import pytest

from benchproof.core.errors import BadInput
from benchproof.loaders.documents import read_document

# What shows upright on a page that is turned by so many degrees.
TURNS = {0: "1 0 0 1 0 0", 90: "0 1 -1 0 600 0", 180: "-1 0 0 -1 600 600", 270: "0 -1 1 0 0 600"}
FORM = "/AcroForm<</Fields[{}]/DA(/F 10 Tf)/DR<</Font<</F 4 0 R>>>>>>"


@pytest.fixture
def page(tmp_path):
    """A one-page PDF of (x, y, text) drawn in that order, with objects 6, 7, ... as annotations."""

    def page(texts, notes=(), turn=0, form=FORM, more="", objects=(), pdf="text"):
        drawn = f"{TURNS[turn]} cm {more} " + " ".join(
            f"BT /F 10 Tf {x} {y} Td ({text}) Tj ET" for x, y, text in texts
        )
        named = " ".join(f"{6 + n} 0 R" for n in range(len(notes)))
        parts = [
            f"<</Type/Catalog/Pages 2 0 R{form.format(named) if notes else ''}>>",
            "<</Type/Pages/Kids[3 0 R]/Count 1>>",
            f"<</Type/Page/Parent 2 0 R/MediaBox[0 0 600 600]/Rotate {turn}/Annots[{named}]"
            "/Resources<</Font<</F 4 0 R>>>>/Contents 5 0 R>>",
            "<</Type/Font/Subtype/Type1/BaseFont/Helvetica/Encoding/WinAnsiEncoding>>",
            stream(drawn),
            *(f"<</Type/Annot{note}>>" for note in notes),
            *objects,
        ]
        body = "".join(f"{n} 0 obj\n{part}\nendobj\n" for n, part in enumerate(parts, 1))
        (tmp_path / "a.pdf").write_text(
            f"%PDF-1.4\n{body}trailer\n<</Root 1 0 R>>\n%%EOF", "cp1252"
        )
        document = read_document(tmp_path / "a.pdf", pdf)
        return document.text or document.images[0].picture()

    return page


def stream(drawn, keys=""):
    return f"<<{keys}/Length {len(drawn)}>>\nstream\n{drawn}\nendstream"


def column(x, lines, top=500):
    return [(x, top - 13 * n, line) for n, line in enumerate(lines) if line]


def words(text):
    return [" ".join(line.split()) for line in text.splitlines()]


def field(x, y, keys):
    return f"/Subtype/Widget/F 4/DA(/F 10 Tf)/T(f{x}-{y})/Rect[{x} {y - 4} {x + 90} {y + 12}]{keys}"


LABELS = ["Number of the invoice", "Name of the customer", "Total to be paid"]
VALUES = ["INV 3006 of 2026", "Müller and Sons Ltd", "19.90 EUR with tax"]
LEFT = [
    "The supplier shall deliver the goods within",
    "thirty days, and the buyer shall inspect them",
    "on arrival. Any defect is to be reported in",
    "writing, or else the goods are accepted and",
]
RIGHT = [
    "the price falls due. Payment is made within",
    "sixty days to the account that the supplier",
    "has named. Late payment bears interest at",
    "four per cent.",
]


@pytest.mark.parametrize("turn", TURNS)
def test_values_stand_beside_their_labels_in_any_order_of_drawing(page, turn):
    texts = column(60, LABELS) + column(250, VALUES)
    for seed in range(8):
        assert words(page(texts, turn=turn)) == [*map(" ".join, zip(LABELS, VALUES, strict=True))]
        random.Random(seed).shuffle(texts)


def test_a_blank_cell_moves_no_other(page):
    texts = column(60, ["Item", "Chairs", "Refund"]) + column(300, ["Credit", "", "13.00"])
    head, chairs, refund = page(texts + column(200, ["Debit", "120.00"])).splitlines()
    assert chairs.index("120.00") == head.index("Debit")
    assert refund.index("13.00") == head.index("Credit")


@pytest.mark.parametrize("order", ["down", "across", "right first"])
def test_columns_of_running_text_are_read_one_after_the_other(page, order):
    left, right = column(60, LEFT), column(310, RIGHT)
    across = [piece for pair in zip(left, right, strict=True) for piece in pair]
    body = {"down": left + right, "across": across, "right first": right + left}[order]
    table = [(60, 400, "Net"), (310, 400, "10.00"), (60, 387, "Tax"), (310, 387, "1.90")]
    text = page([*body, *table, (60, 580, "Terms"), (500, 580, "Page 1")])
    assert words(text) == ["Terms Page 1", *LEFT, *RIGHT, "Net 10.00", "Tax 1.90"]


def test_the_wrapped_cells_of_a_table_stay_in_their_row(page):
    rows = [LEFT[:2], RIGHT[:2]], [LEFT[2:], RIGHT[2:]]
    texts = [
        piece
        for n, cells in enumerate(rows)
        for x, cell in zip((60, 310), cells, strict=True)
        for piece in column(x, cell, 500 - 26 * n)
    ]
    assert words(page(texts)) == [*LEFT[:2], *RIGHT[:2], *LEFT[2:], *RIGHT[2:]]


def test_a_stamp_that_runs_another_way_comes_last(page):
    stamp = "BT /F 10 Tf 0 1 -1 0 30 470 Tm (Office copy) Tj ET"
    assert words(page(column(60, LEFT), more=stamp)) == [*LEFT, "Office copy"]


def test_the_lines_of_a_crooked_scan_are_kept_apart(page):
    texts = column(450, VALUES) + column(60, LABELS)
    text = page(texts, more="0.9994 0.035 -0.035 0.9994 0 0 cm")
    assert words(text) == [*map(" ".join, zip(LABELS, VALUES, strict=True))]


@pytest.mark.parametrize("form", [FORM, ""], ids=["form", "form's mark lost"])
def test_what_was_filled_in_stands_where_it_is_shown(page, form):
    texts = [(60, 500, "Name: __________________ Date: ________"), (60, 460, "Country")]
    texts += [(160, 420, "Married"), (360, 420, "Single"), (60, 380, "Remark")]
    states = "/FT/Btn/AP<</N<</Yes 5 0 R>>>>"
    notes = [
        field(225, 500, "/FT/Tx/V(4 March)"),
        field(95, 500, "/FT/Tx/V<FEFF005A006F00EB>"),
        field(150, 460, "/FT/Ch/Ff 131072/Opt[[(FR)(France)][(DE)(Germany)]]/V(DE)"),
        field(140, 420, f"{states}/V/Yes/AS/Yes"),
        field(340, 420, f"{states}/V/Off/AS/Off"),
        field(60, 340, "/FT/Tx/V(hidden)").replace("/F 4", "/F 2"),
        field(60, 300, "/FT/Tx/Ff 8192/V(password)"),
        "/Subtype/FreeText/Rect[150 376 300 392]/DA(/F 10 Tf)/Contents(Paid in cash)",
    ]
    assert words(page(texts, notes, form=form).replace("_", "")) == [
        "Name: Zoë Date: 4 March",
        "Country Germany",
        "[x] Married [ ] Single",
        "Remark Paid in cash",
    ]


@pytest.mark.parametrize("form", [FORM, ""], ids=["form", "form's mark lost"])
def test_a_filled_field_is_drawn(page, form):
    def picture(value):
        notes = [field(150, 500, f"/FT/Tx/V({value})")]
        return page([(60, 500, "Name")], notes, form=form, pdf="images").tobytes()

    assert picture("Jane Doe") != picture("")


def test_a_value_that_is_only_a_drawing_is_drawn_and_has_no_text(page):
    box = ["/Subtype/Widget/F 4/Rect[150 496 240 512]/AP<</N 7 0 R>>"]
    keys = "/Subtype/Form/BBox[0 0 90 16]/Resources<</Font<</F 4 0 R>>>>"
    drawing = {"objects": [stream("BT /F 10 Tf 2 4 Td (Jane Doe) Tj ET", keys)], "form": ""}
    texts = [(60, 500, "Name")]
    with pytest.raises(BadInput, match="a form with values outside it"):
        page(texts, box, **drawing)
    assert page(texts, box, pdf="images", **drawing) != page(texts, pdf="images")


def test_a_form_that_only_its_own_viewer_can_show_is_refused(page):
    xfa = "/NeedsRendering true/AcroForm<</Fields[]/XFA[(template) 5 0 R]>>"
    with pytest.raises(BadInput, match="is an XFA form"):
        page([(60, 500, "Please wait...")], [field(1, 9, "/FT/Tx")], form=xfa)
