"""The text that a PDF page shows: what is printed on it, and what was filled in or typed on it."""

import ctypes
import math
import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

from pypdfium2 import raw

from benchproof.loaders.page_layout import CELL_GAP, Piece, in_reading_order

_FIELD_HEIGHT = 12.0
# The OCR of a crooked scan has each line at an angle of its own.
_SAME_ANGLE = math.radians(5)

# Left, top, right and bottom, with the text upright and the top the smaller.
Box = tuple[float, float, float, float]
_UNSEEN = raw.FPDF_ANNOT_FLAG_HIDDEN | raw.FPDF_ANNOT_FLAG_NOVIEW
_DRAWS_TEXT = re.compile(r"[^(<\s][)>]\s*(?:Tj|\]\s*TJ)")


def page_text(page: Any, layer: Any) -> str:
    """Text that runs another way than most, as a stamp in the margin does, comes last."""
    by_angle = _printed(layer)
    angles = sorted(by_angle, key=lambda angle: -sum(len(each.text) for each in by_angle[angle]))
    angle = angles[0] if angles else math.radians(page.get_rotation())
    upright, rest = by_angle[angle], [in_reading_order(by_angle[other]) for other in angles[1:]]
    if _is_set_downwards(upright):
        upright, rest = [], [layer.get_text_range().replace("\r\n", "\n")]
    for text, rectangle in entries(page):
        upright += _placed(text, _turned(rectangle, angle), len(upright))
    return "\n".join(filter(None, [in_reading_order(upright), *rest])).rstrip()


@dataclass(slots=True)
class _Run:
    """Letters that were drawn one after the other, and lie so."""

    angle: float
    text: str
    first: Box
    last: Box
    left: float
    right: float

    def goes_on_with(self, letter: str, box: Box, angle: float) -> bool:
        (left, top, right, bottom), last = box, self.last
        height = max(bottom - top, last[3] - last[1])
        is_level = abs(top + bottom - last[1] - last[3]) < height
        # Against the whole run, since the letters of Arabic or Hebrew go the other way.
        is_near = max(left - self.right, self.left - right) < CELL_GAP * height
        # A value may be written on a line of dots or underscores, and so before what follows it.
        ends_blank = self.text.endswith(("__", "...")) and letter != self.text[-1]
        return angle == self.angle and is_level and is_near and not ends_blank


def _printed(layer: Any) -> defaultdict[float, list[Piece]]:
    """By the angle at which it is written, counted against the clock."""
    runs: list[_Run] = []
    space = ""
    for letter, box, angle in _letters(layer):
        if letter.isspace():
            space = " "
            continue
        if runs and (run := runs[-1]).goes_on_with(letter, box, angle):
            run.text, run.last = run.text + space + letter, box
            run.left, run.right = min(run.left, box[0]), max(run.right, box[2])
        else:
            runs.append(_Run(angle, letter, box, box, box[0], box[2]))
        space = ""
    pieces = defaultdict(list)
    for drawn, run in enumerate(runs):
        # Of its two ends the taller, as the other may be a footnote's mark.
        _, top, _, bottom = max(run.first, run.last, key=lambda box: box[3] - box[1])
        # PDFium gives a character beyond U+FFFF in two halves.
        text = run.text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
        height = max(bottom - top, 0.1)
        pieces[run.angle].append(Piece(text, run.left, run.right, top + height / 2, height, drawn))
    return pieces


def _letters(layer: Any) -> Iterator[tuple[str, Box, float]]:
    rectangle, matrix, handle = raw.FS_RECTF(), raw.FS_MATRIX(), layer.raw
    angles: list[float] = []
    for index in range(layer.count_chars()):
        letter = chr(raw.FPDFText_GetUnicode(handle, index))
        if letter.isspace():
            yield letter, (0, 0, 0, 0), 0
        elif letter != "\0":
            raw.FPDFText_GetLooseCharBox(handle, index, rectangle)
            raw.FPDFText_GetMatrix(handle, index, matrix)
            own = math.atan2(matrix.b, matrix.a)
            near = (a for a in angles if abs(math.remainder(a - own, math.tau)) < _SAME_ANGLE)
            if (angle := next(near, None)) is None:
                angles.append(angle := own)
            # PDFium marks a hyphen at the end of a line so.
            yield "-" if letter in "\x02\ufffe" else letter, _turned(rectangle, angle), angle


def _turned(rectangle: Any, angle: float) -> Box:
    if not angle:
        return rectangle.left, -rectangle.top, rectangle.right, -rectangle.bottom
    cos, sin = math.cos(angle), math.sin(angle)
    corners = [
        (x * cos + y * sin, x * sin - y * cos)
        for x in (rectangle.left, rectangle.right)
        for y in (rectangle.top, rectangle.bottom)
    ]
    across, down = zip(*corners, strict=True)
    return min(across), min(down), max(across), max(down)


def _is_set_downwards(pieces: list[Piece]) -> bool:
    """As Japanese may be, with each letter upright below the last. PDFium's own order suits it."""
    below = sum(
        len(a.text) == len(b.text) == 1
        and a.text >= "\u3000"
        and abs(a.left - b.left) < a.height < 2 * (b.middle - a.middle)
        for a, b in pairwise(pieces)
    )
    return 2 * below > len(pieces)


def _placed(text: str, box: Box, drawn: int) -> list[Piece]:
    """One line is in the middle of its box, and several start at its top."""
    left, top, right, bottom = box
    lines = [line.strip() for line in text.splitlines() if line.strip()]
    height = max(min(_FIELD_HEIGHT, (bottom - top) / max(len(lines), 1)), 1)
    is_one_line = len(lines) == 1 and bottom - top < 3 * _FIELD_HEIGHT
    first = (top + bottom) / 2 if is_one_line else top + 0.6 * height
    return [
        Piece(
            line, left, min(right, left + len(line) * height / 2), first + n * height, height, drawn
        )
        for n, line in enumerate(lines)
    ]


class OnlyDrawn(Exception):
    """A form shows a value that it holds only as a drawing."""


def has_lost_fields(page: Any) -> bool:
    """Whether a box of a form has lost its field, as when a page is copied into another PDF."""
    return any(_is_lost(page.formenv, note) for note in _annotations(page))


def _is_lost(form: Any, note: Any) -> bool:
    is_box = raw.FPDFAnnot_GetSubtype(note) == raw.FPDF_ANNOT_WIDGET
    return bool(is_box and raw.FPDFAnnot_GetFormFieldType(form, note) <= 0)


def _annotations(page: Any) -> Iterator[Any]:
    for index in range(raw.FPDFPage_GetAnnotCount(page)):
        note = raw.FPDFPage_GetAnnot(page, index)
        try:
            if not raw.FPDFAnnot_GetFlags(note) & _UNSEEN:
                yield note
        finally:
            raw.FPDFPage_CloseAnnot(note)


def entries(page: Any) -> Iterator[tuple[str, Any]]:
    """The text and rectangle of each form field, text box and stamp."""
    for note in _annotations(page):
        kind, rectangle = raw.FPDFAnnot_GetSubtype(note), raw.FS_RECTF()
        raw.FPDFAnnot_GetRect(note, rectangle)
        if _is_lost(page.formenv, note):
            yield _lost_value(note), rectangle
        elif kind == raw.FPDF_ANNOT_WIDGET:
            yield _value(page.formenv, note), rectangle
        elif kind in (raw.FPDF_ANNOT_FREETEXT, raw.FPDF_ANNOT_STAMP):
            yield _string(raw.FPDFAnnot_GetStringValue, note, b"Contents"), rectangle


def _lost_value(box: Any) -> str:
    if state := _string(raw.FPDFAnnot_GetStringValue, box, b"AS"):
        return "[ ]" if state == "Off" else "[x]"
    value = _string(raw.FPDFAnnot_GetStringValue, box, b"V")
    drawing = _string(raw.FPDFAnnot_GetAP, box, raw.FPDF_ANNOT_APPEARANCEMODE_NORMAL)
    if not value and _DRAWS_TEXT.search(drawing):
        raise OnlyDrawn
    return value


def _value(form: Any, field: Any) -> str:
    kind = raw.FPDFAnnot_GetFormFieldType(form, field)
    if kind in (raw.FPDF_FORMFIELD_CHECKBOX, raw.FPDF_FORMFIELD_RADIOBUTTON):
        return "[x]" if raw.FPDFAnnot_IsChecked(form, field) else "[ ]"
    if kind in (raw.FPDF_FORMFIELD_PUSHBUTTON, raw.FPDF_FORMFIELD_SIGNATURE):
        return ""
    if raw.FPDFAnnot_GetFormFieldFlags(form, field) & raw.FPDF_FORMFLAG_TEXT_PASSWORD:
        return ""
    # A list stores a code for the entry that it shows.
    chosen = [
        _string(raw.FPDFAnnot_GetOptionLabel, form, field, index)
        for index in range(raw.FPDFAnnot_GetOptionCount(form, field))
        if raw.FPDFAnnot_IsOptionSelected(form, field, index)
    ]
    return ", ".join(chosen) or _string(raw.FPDFAnnot_GetFormFieldValue, form, field)


def _string(get: Callable[..., int], *arguments: Any) -> str:
    size = get(*arguments, None, 0)
    buffer = ctypes.create_string_buffer(size)
    get(*arguments, ctypes.cast(buffer, ctypes.POINTER(raw.FPDF_WCHAR)), size)
    return buffer.raw[:-2].decode("utf-16-le", "replace")
