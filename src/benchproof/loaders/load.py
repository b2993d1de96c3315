"""Loading a case file of any format."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import chain, islice
from pathlib import Path

from benchproof.core.chat_cases import NumberCase, TextChoiceCase
from benchproof.core.errors import BadInput
from benchproof.core.extraction import ExtractionCase
from benchproof.core.json_types import JsonObject
from benchproof.core.questions import Question
from benchproof.loaders.answer_forms import OF_OPTIONS
from benchproof.loaders.case_columns import CaseColumns
from benchproof.loaders.case_file import CaseFile, Cases
from benchproof.loaders.conventions import Conventions
from benchproof.loaders.files import unpacked_name
from benchproof.loaders.formats import (
    RECORDS,
    SPREADSHEETS,
    GivenFile,
    NumberedRow,
    as_sheet,
    read_records,
    read_spreadsheet,
)
from benchproof.loaders.headings import Headings
from benchproof.loaders.jabr import read_jabr
from benchproof.loaders.labelled_texts import read_labelled_texts
from benchproof.loaders.labels import QuestionOptions
from benchproof.loaders.question_sheet import read_question_sheet
from benchproof.loaders.row_kinds import fits_a_kind, read_any_rows
from benchproof.loaders.row_names import with_usual_names
from benchproof.loaders.spelling import fold
from benchproof.loaders.spreadsheets import DOCUMENTS, TEXT_NAMES, Sheet
from benchproof.loaders.unread import check_fields

# An `answer` or a `target` may be free text, which must not pass for a list of classes.
_CLASSES = {"label", "labels", "category", "class", "intent"}
# The first rows may lack a key.
_ROWS_SEEN = 10


def load_cases(
    path: Path | str,
    *,
    suite: str | None = None,
    encoding: str | None = None,
    columns: str | Sequence[str] | None = None,
    split: str | Sequence[str] | None = None,
    answer_form: str | None = None,
    slice_by: str | Sequence[str] | None = None,
    question: str | Question | None = None,
    text_column: str | Sequence[str] | None = None,
    label_column: str | None = None,
    options: Sequence[str] | None = None,
    question_type: str | None = None,
    label_separator: str | None = None,
    field_types: Mapping[str, str] | Sequence[str] | None = None,
    date_order: str | None = None,
    blank: str | None = None,
    pdf: str | None = None,
) -> Cases:
    """All the cases of a file, in its order, or one `BadInput` that lists its bad lines.

    The suite is named after the file unless `suite` is given. The other keywords are the options
    of the same names. `question` may also be a whole `Question`.
    """
    path = Path(path).expanduser()
    source = GivenFile(path, encoding or "UTF-8", Headings.of(_names(columns)), _names(split))
    source.check()
    if answer_form not in (None, *OF_OPTIONS, "whole"):
        raise BadInput(f"--answer-form must be {', '.join(OF_OPTIONS)} or whole")
    file = CaseFile(path, suite or unpacked_name(path).stem, pdf, answer_form, _names(slice_by))
    file.given = source
    texts = (text_column,) if isinstance(text_column, str) else tuple(text_column or ())
    wanted = CaseColumns(texts, label_column)
    asked = QuestionOptions(question, options, question_type, label_separator)
    conventions = Conventions(field_types, date_order, blank, pdf)
    flags = ["--question"] * (question is not None) + _label_flags(wanted, asked)
    if source.extension in SPREADSHEETS:
        sheet = read_spreadsheet(source, file.faults, DOCUMENTS if conventions.flags() else wanted)
        _read_sheet(file, sheet, wanted, asked, conventions)
    elif source.extension in RECORDS:
        records = read_records(source, file.unread)
        head = list(islice(records, _ROWS_SEEN))
        records = chain(head, records)
        if _are_a_sheet([row for _, row in head], wanted, asked):
            _read_sheet(file, as_sheet(records, file.faults, wanted), wanted, asked, Conventions())
        else:
            if not head:
                file.faults.raise_any()
            about = f"each row of {path} has its own question"
            if _label_flags(wanted, asked):
                _refuse(flags, about)
            records = _noted(file, records) if slice_by else records
            read_any_rows(file, records, conventions, _as_text(question, about))
    else:
        flags += ["--columns"] * bool(columns) + ["--slice-by"] * bool(slice_by)
        _refuse(flags, f"{path} has its own questions")
        read_jabr(file)
    cases = file.finish()
    if conventions.flags() and not any(isinstance(case, ExtractionCase) for case in cases):
        unused = replace(conventions, pdf=None) if file.documents.has_pdf else conventions
        _refuse(unused.flags(), f"{path} has no fields to extract")
    kind = NumberCase if answer_form == "whole" else TextChoiceCase
    if answer_form and not any(isinstance(case, kind) for case in cases):
        _refuse(["--answer-form"], f"no question of {path} is answered in that form")
    return cases


def _names(given: str | Sequence[str] | None) -> list[str]:
    return [name.strip() for name in (given.split(",") if isinstance(given, str) else given or ())]


def _noted(file: CaseFile, records: Iterable[NumberedRow]) -> Iterator[NumberedRow]:
    for line, row in records:
        with file.faults.at(line):
            file.slicing.note(line, row.items())
        yield line, row


def _are_a_sheet(head: list[JsonObject], wanted: CaseColumns, asked: QuestionOptions) -> bool:
    """Whether records are read by their columns, rather than each by its own keys."""
    if wanted != CaseColumns():
        return True
    names = [*map(fold, {key for row in head for key in row})]
    if _label_flags(wanted, asked) and "state" not in names and wanted.is_header(names):
        return True
    if any(map(fits_a_kind, head)) or _CLASSES.isdisjoint(names) or wanted.lists_documents(names):
        return False
    is_labelled = "label" in names and not {*names}.isdisjoint(TEXT_NAMES)
    with suppress(BadInput):
        if any(fits_a_kind(with_usual_names(row)) for row in head):
            return is_labelled or wanted.asks_questions(names)
    return wanted.is_header(names)


def _read_sheet(
    file: CaseFile,
    sheet: Sheet,
    wanted: CaseColumns,
    asked: QuestionOptions,
    conventions: Conventions,
) -> None:
    names, path = sheet.columns.names, file.path
    for line, cells in sheet.rows if file.slicing.names else ():
        file.slicing.note(line, zip(sheet.columns.headings, cells, strict=False))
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
        "--label-separator": asked.separator,
    }
    return [flag for flag, value in flags.items() if value is not None]


def _refuse(flags: Sequence[str], because: str) -> None:
    if flags:
        raise BadInput(f"{because}: leave out {', '.join(flags)}")
