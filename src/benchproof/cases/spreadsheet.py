"""A spreadsheet's rows as cases: a text and a label each, all under one question."""

from functools import cache

from benchproof.cases.case import DecisionCase
from benchproof.cases.columns import Positions, Sheet
from benchproof.cases.labels import Asked, make_key
from benchproof.cases.reading import Reading
from benchproof.cases.spelling import tidy, usual_spellings
from benchproof.errors import BadInput


def read_spreadsheet(reading: Reading, sheet: Sheet, columns: Positions, asked: Asked) -> None:
    names, rows = sheet.columns.names, sheet.rows
    if not rows:
        return
    try:
        _check_no_question_column(names, columns, asked)
        key = make_key(asked, names[columns.label], (c[columns.label] for _, c in rows))
    except BadInput as fault:
        reading.faults.raise_any()  # The rows that were set aside may be the cause.
        raise BadInput(f"{reading.path}: {fault}") from None
    option_for = cache(key.option_for)
    tasks = usual_spellings(_cell(cells, columns.task) for _, cells in rows)

    for number, (line, cells) in enumerate(rows, 1):
        with reading.faults.at(line):
            text, task = _cell(cells, columns.text), tasks[_cell(cells, columns.task)]
            if not text:
                raise BadInput("the text is empty")
            if not task and len(tasks) > 1:
                raise BadInput("the task is empty, though other rows have one")
            case = DecisionCase(
                # Not from the line, which a title or a blank row would move.
                id=tidy(_cell(cells, columns.id)) or f"case-{number}",
                suite=reading.suite,
                group=tidy(_cell(cells, columns.group)) or None,
                slices=reading.slices(task or reading.suite, key.question.type),
                state=text,
                question=key.question,
                label=option_for(cells[columns.label]),
            )
            reading.add(line, case)


def _cell(cells: list[str], column: int | None) -> str:
    return "" if column is None else cells[column].strip()


def _check_no_question_column(names: tuple[str, ...], columns: Positions, asked: Asked) -> None:
    used = (names[columns.text], names[columns.label])
    if asked.question is None and "question" in names and "question" not in used:
        raise BadInput(
            "the column `question` would not reach the model: give one question for all rows "
            "with --question, or use JSONL rows for a question each"
        )
