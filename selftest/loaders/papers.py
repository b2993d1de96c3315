"""Small PDFs and pictures whose right way up can be told from their pixels."""

import io

from PIL import Image

# What shows upright on a page that is turned by so many degrees, and that page's own size.
_TURNED = {
    0: ("1 0 0 1 0 0", "144 216"),
    90: ("0 1 -1 0 216 0", "216 144"),
    180: ("-1 0 0 -1 144 216", "144 216"),
    270: ("0 -1 1 0 0 144", "216 144"),
}


def pdf(pages, trailer=""):
    """Each page is (lines of text, turn). Page N has a bar N tenths wide at its top left."""
    kids = " ".join(f"{4 + 2 * n} 0 R" for n in range(len(pages)))
    objects = [
        "<</Type/Catalog/Pages 2 0 R>>",
        f"<</Type/Pages/Kids[{kids}]/Count {len(pages)}>>",
        "<</Type/Font/Subtype/Type1/BaseFont/Helvetica/Encoding/WinAnsiEncoding>>",
    ]
    for n, (lines, turn) in enumerate(pages):
        matrix, size = _TURNED[turn]
        text = " ".join(f"({line}) Tj 0 -14 Td" for line in lines)
        drawn = f"{matrix} cm 0 196 {14.4 * (n + 1)} 20 re f BT /F 10 Tf 9 150 Td {text} ET"
        drawn = drawn if lines else ""
        objects += [
            f"<</Type/Page/Parent 2 0 R/MediaBox[0 0 {size}]/Rotate {turn}"
            f"/Resources<</Font<</F 3 0 R>>>>/Contents {5 + 2 * n} 0 R>>",
            f"<</Length {len(drawn)}>>\nstream\n{drawn}\nendstream",
        ]
    body, table = "%PDF-1.4\n", f"xref\n0 {len(objects) + 1}\n0000000000 65535 f \n"
    for number, each in enumerate(objects, 1):
        table += f"{len(body):010} 00000 n \n"
        body += f"{number} 0 obj\n{each}\nendobj\n"
    end = (
        f"trailer\n<</Size {len(objects) + 1}/Root 1 0 R{trailer}>>\nstartxref\n{len(body)}\n%%EOF"
    )
    return (body + table + end).encode("cp1252")


def sheet(number):
    """An upright picture with the same bar."""
    picture = Image.new("RGB", (100, 150), "white")
    picture.paste("black", (0, 0, 10 * number, 14))
    return picture


def saved(pictures, kind, **options):
    file = io.BytesIO()
    more = {"save_all": True, "append_images": pictures[1:]} if pictures[1:] else {}
    pictures[0].save(file, kind, **more, **options)
    return file.getvalue()


def number_shown(image):
    """The width of the bar in what a server is sent, which is 0 unless it is upright."""
    picture = Image.open(io.BytesIO(image.shown)).convert("L")
    assert picture.size == image.size
    assert picture.height > picture.width
    row = [picture.getpixel((x, picture.height // 25)) < 128 for x in range(picture.width)]
    return round(10 * sum(row) / len(row)) if row[1] else 0
