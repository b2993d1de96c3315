"""Loading a case file of any format."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from benchproof.cases.case import Case
from benchproof.cases.columns import DOCUMENTS, Wanted
from benchproof.cases.conventions import Conventions
from benchproof.cases.extraction import ExtractionCase
from benchproof.cases.files import check_file
from benchproof.cases.jabr import read_jabr
from benchproof.cases.labels import Asked
from benchproof.cases.reading import Reading
from benchproof.cases.rows import read_jsonl
from benchproof.cases.spreadsheet import read_spreadsheet
from benchproof.cases.table import JSON_LINES, SPREADSHEETS, unknown_extension
from benchproof.errors import BadInput
from benchproof.questions import Question


def load_cases(
    path: Path | str,
    *,
    suite: str | None = None,
    question: str | Question | None = None,
    text_column: str | None = None,
    label_column: str | None = None,
    options: Sequence[str] | None = None,
    question_type: str | None = None,
    field_types: Mapping[str, str] | Sequence[str] | None = None,
    date_order: str | None = None,
    blank: str | None = None,
    pdf: str | None = None,
) -> list[Case]:
    """All the cases of a file, in its order, or one `BadInput` that lists its bad lines.

    The suite is named after the file unless `suite` is given. The next five keywords serve
    spreadsheets only: `question` is its instructions, or a whole `Question`. The last four serve
    fields to extract.
    """
    path = Path(path).expanduser()
    check_file(path)
    reading = Reading(path, suite or path.stem)
    wanted, asked = Wanted(text_column, label_column), Asked(question, options, question_type)
    conventions = Conventions(field_types, date_order, blank, pdf)
    extension = path.suffix.lower()
    if extension in SPREADSHEETS:
        _read_sheet(reading, wanted, asked, conventions)
    elif extension in (*JSON_LINES, ".toml"):
        flags = ["--question"] * (question is not None) + _label_flags(wanted, asked)
        _refuse(flags, f"{path} is not a spreadsheet and has its own questions")
        if extension in JSON_LINES:
            read_jsonl(reading, conventions)
        else:
            read_jabr(reading)
    else:
        raise unknown_extension(path, [*SPREADSHEETS, *JSON_LINES, ".toml"])
    cases = reading.finish()
    if conventions.flags() and not any(isinstance(case, ExtractionCase) for case in cases):
        _refuse(conventions.flags(), f"{path} has no fields to extract")
    return cases


def _read_sheet(reading: Reading, wanted: Wanted, asked: Asked, conventions: Conventions) -> None:
    read = SPREADSHEETS[reading.path.suffix.lower()]
    sheet = read(reading.faults, DOCUMENTS if conventions.flags() else wanted)
    names = sheet.columns.names
    if not (conventions.flags() or wanted.lists_documents(names)):
        read_spreadsheet(reading, sheet, wanted.positions(names), asked)
        return
    from benchproof.cases.extraction_rows import read_document_sheet

    _refuse(_label_flags(wanted, asked), f"{reading.path} lists documents and their fields")
    if isinstance(asked.question, Question):
        raise BadInput(f"{reading.path} lists documents and their fields: give `question` as text")
    read_document_sheet(reading, sheet, asked.question, conventions)


def _label_flags(wanted: Wanted, asked: Asked) -> list[str]:
    flags = {
        "--text-column": wanted.text,
        "--label-column": wanted.label,
        "--options": asked.options,
        "--question-type": asked.type,
    }
    return [flag for flag, value in flags.items() if value is not None]


def _refuse(flags: Sequence[str], because: str) -> None:
    if flags:
        raise BadInput(f"{because}: leave out {', '.join(flags)}")
