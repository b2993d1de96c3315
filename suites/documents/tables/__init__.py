"""Tables in images, with merged headings, merged row labels and blank cells."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from benchproof.core.chat import Hints, Reply
from benchproof.core.images import Image
from benchproof.core.json_types import JsonObject
from benchproof.core.settings import RunSettings
from benchproof.core.suite import Loaded, Report
from benchproof.graders.table import CELL_VERDICTS, TABLE_SCHEMA, assert_table
from benchproof.suites.documents.case import DocumentCase, dice, script
from benchproof.suites.documents.figures import grade_of, graded, share
from benchproof.suites.documents.pictures.cache import cached_image, pixel_facts
from benchproof.suites.documents.prompts import asking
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


@dataclass(frozen=True, kw_only=True, slots=True)
class TableCase(DocumentCase):
    def grade(self, reply: Reply) -> None:
        assert_table(reply, self.gold["columns"], self.gold["rows"])


def make_case(
    images: Sequence[Image], gold: JsonObject, *, id: str, slices: Mapping[str, str] | None = None
) -> TableCase:
    """`gold` has `columns` and `rows`, as the prompt describes them."""
    closed_up = [[cell for cell in row if cell] for row in gold["rows"]]
    return TableCase(
        id=id,
        suite=NAME,
        slices=slices or {},
        prompt=asking(_TASK, TABLE_SCHEMA),
        images=tuple(images),
        gold=gold,
        hints=Hints(schema=TABLE_SCHEMA),
        right=script(gold),
        wrong=(script(gold | {"rows": [*closed_up, gold["columns"]]}),),
    )


def load(settings: RunSettings) -> Loaded:
    cases = []
    for n in range(COUNT * settings.documents_size):
        own, style = dice(settings, NAME, n), STYLES[n % len(STYLES)]
        table = compose_table(own, n, merges_rows=n % 2 == 1)
        gold = {"columns": table.columns(), "rows": [list(row) for row in table.rows]}
        slices = {"task": "merged rows" if table.merges_rows else "plain rows", "style": style}
        image = cached_image(draw_table, table, style, own)
        cases.append(make_case([image], gold, id=f"{NAME}-{n}", slices=slices))
    return Loaded(cases, facts=pixel_facts(cases))


def report(rows: Sequence[JsonObject]) -> Report:
    """Every table weighs the same, so that one reply that runs on cannot sink the rest."""
    tables = [grade_of(row)["cells"] for row in graded(rows)]
    counts = {verdict: sum(cells[verdict] for cells in tables) for verdict in CELL_VERDICTS}
    metrics = {"cell_accuracy": share(rows, lambda row: [_share_right(grade_of(row)["cells"])])}
    for verdict, count in counts.items():
        metrics[f"cells_{verdict}"] = {"value": count if tables else None, "n": len(tables)}
    finding = "cells: " + ", ".join(f"{count} {verdict}" for verdict, count in counts.items())
    return Report(metrics, [finding] if tables else [])


def _share_right(cells: Mapping[str, int]) -> float:
    return cells["right"] / sum(cells.values())
