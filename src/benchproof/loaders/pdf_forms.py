"""What was filled in or typed on a PDF page, which is no part of its text layer."""

import ctypes
import re
from collections.abc import Callable, Iterator
from typing import Any

from pypdfium2 import raw

_UNSEEN = raw.FPDF_ANNOT_FLAG_HIDDEN | raw.FPDF_ANNOT_FLAG_NOVIEW
_DRAWS_TEXT = re.compile(r"[^(<\s][)>]\s*(?:Tj|\]\s*TJ)")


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
