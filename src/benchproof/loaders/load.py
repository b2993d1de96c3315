"""Loading a case file of any format."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from benchproof.core.errors import BadInput
from benchproof.core.extraction import ExtractionCase
from benchproof.core.questions import Question
from benchproof.loaders.case_file import CaseFile, Cases
from benchproof.loaders.conventions import Conventions
from benchproof.loaders.files import check_file
from benchproof.loaders.jabr import read_jabr
from benchproof.loaders.labelled_texts import (
    holds_labelled_texts,
    read_as_sheet,
    read_labelled_texts,
)
from benchproof.loaders.labels import QuestionOptions
from benchproof.loaders.question_sheet import read_question_sheet
from benchproof.loaders.row_kinds import read_jsonl
from benchproof.loaders.spreadsheets import DOCUMENTS, CaseColumns, Sheet
from benchproof.loaders.tabular import JSON_LINES, SPREADSHEETS, unknown_extension
from benchproof.loaders.unread import check_fields


def load_cases(
    path: Path | str,
    *,
    suite: str | None = None,
    question: str | Question | None = None,
    text_column: str | Sequence[str] | None = None,
    label_column: str | None = None,
    options: Sequence[str] | None = None,
    question_type: str | None = None,
    field_types: Mapping[str, str] | Sequence[str] | None = None,
    date_order: str | None = None,
    blank: str | None = None,
    pdf: str | None = None,
) -> Cases:
    """All the cases of a file, in its order, or one `BadInput` that lists its bad lines.

    The suite is named after the file unless `suite` is given. The next five keywords serve
    spreadsheets only: `question` is its instructions, or a whole `Question`. The last four serve
    fields to extract.
    """
    path = Path(path).expanduser()
    check_file(path)
    file = CaseFile(path, suite or path.stem, pdf)
    texts = (text_column,) if isinstance(text_column, str) else tuple(text_column or ())
    wanted = CaseColumns(texts, label_column)
    asked = QuestionOptions(question, options, question_type)
    conventions = Conventions(field_types, date_order, blank, pdf)
    extension = path.suffix.lower()
    if extension in SPREADSHEETS:
        finder = DOCUMENTS if conventions.flags() else wanted
        sheet = SPREADSHEETS[extension](file.faults, finder)
        _read_sheet(file, sheet, wanted, asked, conventions)
    elif extension in JSON_LINES and holds_labelled_texts(path, wanted):
        _read_sheet(file, read_as_sheet(file.faults, wanted), wanted, asked, Conventions())
    elif extension in (*JSON_LINES, ".toml"):
        flags = ["--question"] * (question is not None) + _label_flags(wanted, asked)
        _refuse(flags, f"{path} is not a spreadsheet and has its own questions")
        if extension in JSON_LINES:
            read_jsonl(file, conventions)
        else:
            read_jabr(file)
    else:
        raise unknown_extension(path, [*SPREADSHEETS, *JSON_LINES, ".toml"])
    cases = file.finish()
    if conventions.flags() and not any(isinstance(case, ExtractionCase) for case in cases):
        unused = replace(conventions, pdf=None) if file.documents.has_pdf else conventions
        _refuse(unused.flags(), f"{path} has no fields to extract")
    return cases


def _read_sheet(
    file: CaseFile,
    sheet: Sheet,
    wanted: CaseColumns,
    asked: QuestionOptions,
    conventions: Conventions,
) -> None:
    names, path = sheet.columns.names, file.path
    if wanted.asks_questions(names) and not conventions.field_types:
        about = f"{path} has a question a row"
        _refuse(_label_flags(CaseColumns(), asked), about)
        request = _as_text(asked.question, about)
        read_question_sheet(file, sheet, *wanted.prompt_and_answer(names), request)
    elif conventions.flags() or wanted.lists_documents(names):
        from benchproof.loaders.extraction_rows import read_document_sheet

        about = f"{path} lists documents and their fields"
        _refuse(_label_flags(wanted, asked), about)
        check_fields(path, sheet.columns.headings, conventions.types())
        read_document_sheet(file, sheet, _as_text(asked.question, about), conventions)
    else:
        read_labelled_texts(file, sheet, wanted, asked)


def _as_text(question: str | Question | None, because: str) -> str | None:
    if isinstance(question, Question):
        raise BadInput(f"{because}: give `question` as text")
    return question


def _label_flags(wanted: CaseColumns, asked: QuestionOptions) -> list[str]:
    flags = {
        "--text-column": wanted.texts or None,
        "--label-column": wanted.label,
        "--options": asked.options,
        "--question-type": asked.type,
    }
    return [flag for flag, value in flags.items() if value is not None]


def _refuse(flags: Sequence[str], because: str) -> None:
    if flags:
        raise BadInput(f"{because}: leave out {', '.join(flags)}")
