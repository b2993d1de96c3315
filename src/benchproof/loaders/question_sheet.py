"""A spreadsheet with a question a row, read as the JSON rows that it stands for."""

import ast
import json
import re
import warnings
from contextlib import suppress

from benchproof.core.errors import BadInput
from benchproof.core.json_types import Json, JsonObject
from benchproof.loaders.case_file import CaseFile
from benchproof.loaders.check_cells import check_cells
from benchproof.loaders.check_rows import CHECK_KEYS
from benchproof.loaders.prompts import MATERIAL
from benchproof.loaders.quiz import option_keys
from benchproof.loaders.row_kinds import read_case_rows
from benchproof.loaders.spreadsheets import LISTS, Sheet
from benchproof.loaders.tabular import NumberedRow, as_table, tidy_identities
from benchproof.loaders.xlsx import NumberCell

_KNOWN = ("id", "group", "task", "tolerance", *LISTS, *MATERIAL, *CHECK_KEYS)
_EITHER_MARK = re.compile(r"-?[1-9]\d{0,2}[.,]\d{3}")


def read_question_sheet(
    file: CaseFile, sheet: Sheet, prompt: int, answer: int | None, request: str | None
) -> None:
    """`prompt` and `answer` are the positions of those columns. `request` precedes each prompt."""
    headings = sheet.columns.headings
    answers = "" if answer is None else headings[answer]
    table = as_table(sheet, [headings[prompt], answers, *_KNOWN], file.faults)
    has_options = option_keys(headings) or not {*LISTS}.isdisjoint(table.columns)
    if not has_options and answer is not None and file.answer_form != "whole":
        _check_decimal_marks(file, [(line, cells[answer]) for line, cells in sheet.rows])
    tidy_identities(table)
    records: list[NumberedRow] = []
    for number, (line, cells) in enumerate(table.rows, 1):
        with file.faults.at(line):
            asked = "" if sheet.columns.names[prompt] == "messages" else cells.pop(headings[prompt])
            gold = cells.pop(answers, "")
            # Where the user chose other columns, these two are only notes.
            row = {f"_{key}" if key in ("prompt", "answer") else key: cells[key] for key in cells}
            row |= _lists(row) | {
                "prompt": f"{request.strip()}\n\n{asked}" if request and asked else asked,
                "answer": gold,
                # Not from the line, which a title or a blank row would move.
                "id": row["id"] or f"case-{number}",
            }
            row["prompt"] = row["prompt"] or (None if row.get("messages") else "")
            records.append((line, row | check_cells(row, read_list)))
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
                "write it as in 1200 or 1.2000, or say --answer-form=whole",
            )


def _lists(row: JsonObject) -> JsonObject:
    """The cells that stand for lists, as lists."""
    found = {key: read_list(row[key]) for key in ("images", "messages", *LISTS) if row.get(key)}
    return {key: None for key in LISTS if key in row} | found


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
