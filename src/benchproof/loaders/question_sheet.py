"""A spreadsheet with a question a row, read as the number and choice rows that it stands for."""

import ast
import json
import re
import warnings
from contextlib import suppress

from benchproof.core.errors import BadInput
from benchproof.core.json_types import Json, JsonObject
from benchproof.loaders.case_file import CaseFile
from benchproof.loaders.prompts import MATERIAL
from benchproof.loaders.quiz import option_keys
from benchproof.loaders.row_kinds import read_case_rows
from benchproof.loaders.spreadsheets import LISTS, Sheet
from benchproof.loaders.tabular import NumberedRow, as_table, tidy_identities
from benchproof.loaders.xlsx import NumberCell

_KNOWN = ("id", "group", "task", "tolerance", *LISTS, *MATERIAL)
_EITHER_MARK = re.compile(r"-?[1-9]\d{0,2}[.,]\d{3}")


def read_question_sheet(
    file: CaseFile, sheet: Sheet, prompt: int, answer: int, request: str | None
) -> None:
    """`prompt` and `answer` are the positions of those columns. `request` precedes each prompt."""
    headings = sheet.columns.headings
    table = as_table(sheet, [headings[prompt], headings[answer], *_KNOWN], file.faults)
    has_options = option_keys(headings) or not {*LISTS}.isdisjoint(table.columns)
    if table.rows and not has_options and not any(_has_digit(c[answer]) for _, c in sheet.rows):
        raise BadInput(
            f"{file.path} has answers in words and no options: add the columns A, B and so on, "
            f"or read the answers as labels with --text-column={headings[prompt]}"
        )
    if not has_options:
        _check_decimal_marks(file, [(line, cells[answer]) for line, cells in sheet.rows])
    tidy_identities(table)
    records: list[NumberedRow] = []
    for number, (line, cells) in enumerate(table.rows, 1):
        with file.faults.at(line):
            asked, gold = cells.pop(headings[prompt]), str(cells.pop(headings[answer]))
            # Where the user chose other columns, these two are only notes.
            row = {f"_{key}" if key in ("prompt", "answer") else key: cells[key] for key in cells}
            row |= _lists(row) | {
                "prompt": f"{request.strip()}\n\n{asked}" if request and asked else asked,
                "answer": gold,
                # Not from the line, which a title or a blank row would move.
                "id": row["id"] or f"case-{number}",
            }
            records.append((line, row))
    read_case_rows(file, records)


def _check_decimal_marks(file: CaseFile, answers: list[tuple[int, str]]) -> None:
    """A spreadsheet saves numbers in its user's language, so another cell must show the point."""
    typed = [(line, cell) for line, cell in answers if not isinstance(cell, NumberCell)]
    doubtful = [(line, cell) for line, cell in typed if _EITHER_MARK.fullmatch(cell.strip())]
    others = (cell for _, cell in answers if not _EITHER_MARK.fullmatch(cell.strip()))
    if not any(re.search(r"\d\.\d+%?\s*$", cell) and cell.count(".") == 1 for cell in others):
        for line, cell in doubtful:
            file.faults.add(
                line,
                f"the mark in {cell.strip()!r} may group thousands or begin decimals: "
                "write it as in 1200 or 1.2000",
            )


def _has_digit(cell: str) -> bool:
    return any(map(str.isdigit, cell))


def _lists(row: JsonObject) -> JsonObject:
    """The cells that stand for lists, as lists."""
    found = {key: read_list(row[key]) for key in ("images", "messages") if row.get(key)}
    if key := next((key for key in LISTS if key in row), None):
        found |= {key: None} | {"options": read_list(row[key]) if row[key] else None}
    return found


def read_list(cell: str) -> Json:
    """As JSON or Python writes a list or an object, or else parted by lines, `|` or `;`."""
    if not cell.startswith(("[", "{")):
        separator = next((each for each in "\n|" if each in cell), ";")
        return [part.strip() for part in cell.split(separator) if part.strip()]
    with suppress(ValueError, RecursionError):
        return json.loads(cell, parse_float=str)
    # Python would join the texts of numpy's ['a' 'b'] into one.
    if not re.match(r"\['[^']*'\s+'", cell):
        faults = (ValueError, SyntaxError, TypeError, MemoryError, RecursionError)
        with suppress(*faults), warnings.catch_warnings(action="ignore"):
            return json.loads(json.dumps(ast.literal_eval(cell)), parse_float=str)
    raise BadInput(f'{cell!r:.80} is not a list: write it as ["Oslo", "Bern"], or as Oslo;Bern')
