"""Tables in images, with merged headings, merged row labels and blank cells."""

from collections.abc import Mapping, Sequence
from functools import partial

from benchproof.core.chat import Hints
from benchproof.core.images import Image
from benchproof.core.json_types import JsonObject
from benchproof.graders.table import CELL_VERDICTS, TABLE_SCHEMA, assert_table
from benchproof.records import Row
from benchproof.suite import Loaded, Report
from benchproof.suites.documents.case import DocumentCase, asking, item_rng, script
from benchproof.suites.documents.figures import counted, graded, share
from benchproof.suites.documents.pictures.cache import cached_image, pixel_facts
from benchproof.suites.documents.suite import DocumentsSettings
from benchproof.suites.documents.tables.content import compose_table
from benchproof.suites.documents.tables.drawing import STYLES, draw_table

NAME, COUNT = "tables", 20
_TASK = """\
Transcribe the table in the image. A title above it and a note below it are not part of it.

- "columns" has one name for each column, from left to right. Where a merged heading spans several \
sub-headings, name each of its columns "Heading / Sub-heading". A column with a single heading has \
just that as its name.
- "rows" has one list for each row below the headings, with one cell for each column, from left to \
right.
- Copy each cell as a string, exactly as it is printed, with its signs and separators.
- A blank cell is null, which means that nothing is there.
- Where one merged cell spans several rows, repeat its text in each of those rows."""


def make_case(
    images: Sequence[Image], gold: JsonObject, *, id: str, slices: Mapping[str, str] | None = None
) -> DocumentCase:
    """`gold` has `columns` and `rows`, as the prompt describes them."""
    closed_up = [[cell for cell in row if cell] for row in gold["rows"]]
    return DocumentCase(
        id=id,
        suite=NAME,
        slices=slices or {},
        prompt=asking(_TASK, TABLE_SCHEMA),
        images=tuple(images),
        gold=gold,
        grade=partial(assert_table, columns=gold["columns"], rows=gold["rows"]),
        hints=Hints(schema=TABLE_SCHEMA),
        right=script(gold),
        wrong=(script(gold | {"rows": [*closed_up, gold["columns"]]}),),
    )


def load(settings: DocumentsSettings) -> Loaded:
    cases = []
    for n in range(COUNT * settings.documents_size):
        rng, style = item_rng(settings, NAME, n), STYLES[n % len(STYLES)]
        table = compose_table(rng, n, merges_rows=n % 2 == 1)
        gold = {"columns": table.columns(), "rows": [list(row) for row in table.rows]}
        slices = {"task": "merged rows" if table.merges_rows else "plain rows", "style": style}
        image = cached_image(draw_table, table, style, rng)
        cases.append(make_case([image], gold, id=f"{NAME}-{n}", slices=slices))
    return Loaded(cases, facts=pixel_facts(cases))


def report(rows: Sequence[Row]) -> Report:
    """Every table weighs the same, so that one reply that runs on cannot sink the rest."""
    rows = graded(rows)
    counts = {verdict: sum(_cells(row)[verdict] for row in rows) for verdict in CELL_VERDICTS}
    accuracy = share(rows, lambda row: _cells(row)["right"] / sum(_cells(row).values()))
    metrics = {f"cells_{verdict}": counted(count, rows) for verdict, count in counts.items()}
    finding = "cells: " + ", ".join(f"{count} {verdict}" for verdict, count in counts.items())
    return Report({"cell_accuracy": accuracy, **metrics}, [finding] if rows else [])


def _cells(row: Row) -> Mapping[str, int]:
    return dict(row.grades[0].facts["cells"])
