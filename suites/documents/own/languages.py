"""Parallel items: rows of `inbox`, `questions` or `invoices`, with an `item` and a `language`."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from benchproof.core.errors import BadInput
from benchproof.loaders.spelling import fold
from benchproof.suites.documents.case import DocumentCase
from benchproof.suites.documents.own import forms, reading
from benchproof.suites.documents.own.rows import (
    FILE_OR_TEXT,
    Builder,
    Gold,
    GoldRow,
    Layout,
    Unknown,
)

_TESTS = {"inbox": reading.INBOX, "questions": reading.QUESTIONS, "invoices": forms.INVOICES}
_OWN = ("test", "item", "language")
# Any other column is a field of the invoices.
_NO_FIELDS = (
    *_OWN,
    *(
        name
        for each in (reading.INBOX, reading.QUESTIONS)
        for name in each.required + each.optional
        if name not in FILE_OR_TEXT
    ),
)
_NAMES = {
    "en": "english eng",
    "de": "german deutsch",
    "es": "spanish español espanol",
    "fr": "french français francais",
}
_CODES = {name: code for code, names in _NAMES.items() for name in names.split()}


def _prepare(gold: Gold, rows: Sequence[GoldRow]) -> Builder:
    places: dict[int, tuple[str, str, str]] = {}
    items: dict[tuple[str, str], dict[str, int]] = defaultdict(dict)
    for row in rows:
        with gold.faults.at(row.line):
            test, item, language = _place(row)
            if (first := items[test, item].setdefault(language, row.line)) != row.line:
                raise BadInput(f"the case {item!r} is already in {language} on line {first}")
            places[row.line] = test, item, language
    for (_, item), lines in items.items():
        if "en" not in lines or len(lines) == 1:
            lacking = "another language" if "en" in lines else "English (en)"
            gold.faults.add(
                min(lines.values()),
                f"the case {item!r} has no row in {lacking}: add one, or remove it",
            )
    builders = {}
    for test, layout in _TESTS.items():
        own = [row for row in rows if row.line in places and places[row.line][0] == test]
        for row in own:
            if layout.has_fields:
                others = {key: row.cells[key] for key in row.cells if key in _NO_FIELDS}
                gold.unread.check(row.line, others, _OWN, "an invoice is asked only for its fields")
            else:
                layout.check_unread(row, _OWN)
        if layout.has_fields:
            own = [
                replace(r, cells={k: r.cells[k] for k in r.cells if k not in _NO_FIELDS})
                for r in own
            ]
        elif own and (lacking_columns := [k for k in layout.required if k not in own[0].cells]):
            raise BadInput(f"{gold.path} has rows of {test}, which need a `{lacking_columns[0]}`")
        if own:
            builders[test] = layout.prepare(gold, own)

    def build(row: GoldRow) -> DocumentCase:
        if row.line not in places:
            raise Unknown  # Its fault is listed already.
        test, item, language = places[row.line]
        case = builders[test](row)
        if case.slices.get("task") == "no-answer":
            raise BadInput(
                "a question with no answer shows no language skill: move it to `questions`"
            )
        row.cells["id"] = row.cell("id") or f"{test}-{item}-{language}"
        return replace(case, group=f"{test}-{item}", slices={"task": test, "language": language})

    return build


def _place(row: GoldRow) -> tuple[str, str, str]:
    """Without a `test`, the cells that are filled in tell it."""
    if row.cell("test"):
        test = row.label("test", list(_TESTS))
    else:
        test = (
            "inbox" if row.cell("category") else "questions" if row.cell("question") else "invoices"
        )
    language = fold(row.filled("language"))
    # en-GB is English, but zh-Hans and zh-Hant stay apart.
    first = _CODES.get(language.split()[0], language.split()[0])
    return test, fold(row.filled("item")), first if first in _NAMES else language.replace(" ", "-")


LANGUAGES = Layout(
    ("item", "language"), (*_NO_FIELDS, "file", *forms.INVOICES.optional), _prepare, has_fields=True
)
