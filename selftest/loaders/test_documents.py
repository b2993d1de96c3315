import os
import tracemalloc

import pytest
from PIL import Image

from benchproof.core.errors import BadInput
from benchproof.loaders import pages
from benchproof.loaders.documents import read_document
from selftest.loaders.papers import number_shown, pdf, saved, sheet

TEN = pdf([([f"Page {n + 1}", "Müller"], 90 * (n % 4)) for n in range(10)])
SCAN = saved([sheet(1), sheet(2)], "pdf")
TIFF = saved([sheet(n) for n in (1, 2, 3)], "tiff")
LOCKED = f"/Encrypt<</Filter/Standard/V 1/R 2/P -4/O<{'1' * 64}>/U<{'2' * 64}>>>/ID[<33><33>]"


@pytest.fixture
def read(tmp_path):
    def read(name, content, pdf=None):
        (tmp_path / name).write_bytes(content)
        return read_document(tmp_path / name, pdf)

    return read


def test_ten_pages_come_in_order_and_upright_however_they_are_turned(read):
    document = read("a.PDF", TEN, "images")
    assert (document.source, document.text) == ("pdf-images", None)
    assert [number_shown(page) for page in document.images] == [*range(1, 11)]
    assert len({page.sha256 for page in document.images}) == 10
    assert read("b.pdf", TEN, "images").images == document.images


def test_the_text_layer_of_turned_pages_keeps_its_order(read):
    document = read("a.pdf", TEN, "text")
    assert (document.source, document.images) == ("pdf-text", ())
    assert document.text == "\n\n".join(f"Page {n}\nMüller" for n in range(1, 11))


def test_a_blank_page_is_no_scan(read):
    assert read("a.pdf", pdf([(["One"], 0), ([], 0)]), "text").text == "One"


def test_a_scan_has_one_reading(read):
    document = read("a.pdf", SCAN)
    assert (document.source, [*map(number_shown, document.images)]) == ("pdf-images", [1, 2])


def test_a_huge_page_is_drawn_no_larger_than_a3(read):
    [page] = read("a.pdf", saved([sheet(1)], "pdf", resolution=1)).images
    assert page.size[0] * page.size[1] == pytest.approx(pages.PDF_PIXELS, rel=0.01)


@pytest.mark.parametrize(("kind", "count"), [("jpeg", 1), ("png", 1), ("tiff", 2)])
@pytest.mark.parametrize(("tag", "turn"), [(6, 90), (3, 180), (8, 270)])
def test_a_sideways_photo_is_turned_upright(read, kind, count, tag, turn):
    exif = Image.Exif()
    exif[0x0112] = tag
    taken = [sheet(n + 4).rotate(turn, expand=True) for n in range(count)]
    images = read(f"a.{kind}", saved(taken, kind, exif=exif)).images
    assert [*map(number_shown, images)] == [4, 5][:count]


def test_a_fax_gets_its_pages_and_their_true_shape(read):
    squashed = [sheet(n).resize((100, 75)).convert("1") for n in (1, 2, 3)]
    images = read("a.tif", saved(squashed, "tiff", compression="group4", dpi=(200, 100))).images
    assert [*map(number_shown, images)] == [1, 2, 3]
    assert images[0].size == (100, 150)


def test_text_loses_only_its_mark_and_windows_line_ends(read):
    assert read("a.txt", "\ufeffTotal:\r\n  5 €\r\n".encode()).text == "Total:\n  5 €"


REFUSED = {
    "--pdf=text, or its pages with --pdf=images": ("a.pdf", TEN, None),
    "page 1 of .* has no text layer": ("a.pdf", SCAN, "text"),
    "is encrypted": ("a.pdf", pdf([(["One"], 0)], LOCKED), "images"),
    "damaged or not a PDF: .*format": ("a.pdf", TEN[: len(TEN) // 2], "images"),
    "damaged or not a PDF": ("a.pdf", b"", "text"),
    "only blank pages": ("a.pdf", pdf([([], 0)]), "text"),
    "over 1,000 pages": ("a.pdf", pdf([([], 0)] * 1001), "text"),
    "damaged or not a TIFF": ("a.tif", b"hello", None),
    "which is damaged:": ("a.jpg", saved([sheet(1)], "jpeg")[:-200], None),
    "save it as UTF-8": ("a.txt", "café".encode("cp1252"), None),
    "zero bytes": ("a.txt", "tea".encode("utf-16-le"), None),
    "is empty": ("a.txt", b"\n", None),
    "no known type": ("a.docx", b"PK", None),
}


@pytest.mark.parametrize("cause", REFUSED)
def test_what_cannot_be_read_is_named_with_its_cause(read, cause):
    with pytest.raises(BadInput, match=cause) as caught:
        read(*REFUSED[cause])
    assert REFUSED[cause][0] in str(caught.value)


@pytest.mark.parametrize("compression", ["raw", "tiff_lzw"])
def test_a_tiff_that_is_cut_short_never_just_loses_pages(read, compression):
    whole = saved([sheet(n) for n in (1, 2, 3)], "tiff", compression=compression)
    for tenths in range(1, 10):
        with pytest.raises(BadInput, match="damaged"):
            read("a.tif", whole[: len(whole) * tenths // 10])


def test_a_tiff_page_of_too_many_pixels_is_refused(read, monkeypatch):
    monkeypatch.setattr(pages, "MAX_PIXELS", 10_000)
    with pytest.raises(BadInput, match="over 10,000 pixels"):
        read("a.tif", TIFF)


@pytest.mark.parametrize("kind", ["png", "tiff"])
def test_images_stay_on_disk_and_a_change_there_is_noticed(read, tmp_path, kind):
    noise = saved([Image.frombytes("RGB", (300, 300), os.urandom(270_000))], kind)
    read(f"first.{kind}", noise).images[0].data_url()
    tracemalloc.start()
    try:
        images = [read(f"{n}.{kind}", noise).images[0] for n in range(10)]
        assert all(image.data_url() for image in images)
        held = tracemalloc.get_traced_memory()[0]
    finally:
        tracemalloc.stop()
    assert held < len(noise)
    (tmp_path / f"0.{kind}").write_bytes(saved([sheet(1)], kind))
    with pytest.raises(BadInput, match="changed during the run"):
        images[0].data_url()
