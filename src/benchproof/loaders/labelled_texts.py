"""A text and a label in each row, all under one question."""

from benchproof.core.errors import BadInput
from benchproof.loaders.case_columns import CaseColumns, Positions
from benchproof.loaders.case_file import CaseFile
from benchproof.loaders.label_sets import read_labels
from benchproof.loaders.labels import QuestionOptions
from benchproof.loaders.prompts import CONTEXTS, IMAGES, read_images
from benchproof.loaders.question_sheet import read_list
from benchproof.loaders.spelling import tidy, usual_spellings
from benchproof.loaders.spreadsheets import (
    LABEL_NAMES,
    TEXT_NAMES,
    Sheet,
)

_ADVICE = (
    "name each column that the model is to read with a --text-column of its own, "
    "head a column of pictures `images`, or head the options of a quiz A, B and so on"
)
# In a table of records these are facts about the record, other forms of its text, or its source.
_NOTES = (
    *("state", "message", "content", "body", "sentence", "file", "file path"),
    *("temperature", "stop", "match", "test"),
)


def read_labelled_texts(
    file: CaseFile, sheet: Sheet, wanted: CaseColumns, asked: QuestionOptions
) -> None:
    names, rows = sheet.columns.names, sheet.rows
    columns = wanted.positions(names)
    if not rows:
        return
    labels = [cells[columns.label] for _, cells in rows]
    try:
        key = read_labels(asked, names[columns.label], labels)
    except BadInput as fault:
        file.faults.raise_any()  # The rows that were set aside may be the cause.
        raise BadInput(f"{file.path}: {fault}") from None
    tasks = usual_spellings(_cell(cells, columns.task) for _, cells in rows)
    spare = _other_columns(sheet, columns)
    texts = (*_taken(spare, sheet, CONTEXTS), *columns.texts)
    pictures = _taken(spare, sheet, IMAGES)
    questions = _taken(spare, sheet, ("question",)) if asked.question is None else []
    # A user who chose the text, the label or the question has set its rivals aside.
    rivals = {TEXT_NAMES: wanted.texts, LABEL_NAMES: wanted.label, ("question",): asked.question}
    notes = (*_NOTES, *(name for group, chosen in rivals.items() if chosen for name in group))

    for number, (line, cells) in enumerate(rows, 1):
        if spare:
            others = {heading: cells[at] for at, heading in spare.items()}
            file.unread.check(line, others, (), _ADVICE, notes, _cell(cells, columns.label))
        with file.faults.at(line):
            task = tasks[_cell(cells, columns.task)]
            files = [name for at in pictures for name in read_list(_cell(cells, at))]
            if not (files or any(_cell(cells, at) for at in columns.texts)):
                raise BadInput("the text is empty")
            if not task and len(tasks) > 1:
                raise BadInput("the task is empty, though other rows have one")
            question = "\n".join(_cell(cells, at) for at in questions)
            if questions and not question:
                raise BadInput("the question is empty, though other rows have one")
            case = key.case(
                cells[columns.label],
                question,
                # Not from the line, which a title or a blank row would move.
                id=tidy(_cell(cells, columns.id)) or f"case-{number}",
                suite=file.suite,
                group=tidy(_cell(cells, columns.group)) or None,
                slices=file.slices(task or file.suite, key.type),
                state=_state(sheet, cells, texts),
                images=read_images(file, files),
            )
            file.add(line, case)


def _cell(cells: list[str], column: int | None) -> str:
    return "" if column is None else cells[column].strip()


def _other_columns(sheet: Sheet, columns: Positions) -> dict[int, str]:
    """Their headings by position. The first may be the unnamed row numbers that pandas writes."""
    read = (*columns.texts, columns.label, columns.id, columns.group, columns.task)
    return {
        at: heading or f"column {at + 1}"
        for at, heading in enumerate(sheet.columns.headings)
        if at not in read and (heading or at) and any(_cell(cells, at) for _, cells in sheet.rows)
    }


def _taken(spare: dict[int, str], sheet: Sheet, names: tuple[str, ...]) -> list[int]:
    """The columns of these names, which are then no longer spare."""
    return [at for at in [*spare] if sheet.columns.names[at] in names and spare.pop(at)]


def _state(sheet: Sheet, cells: list[str], texts: tuple[int, ...]) -> str:
    """Of several texts, each follows its heading."""
    if len(texts) == 1:
        return _cell(cells, texts[0])
    headings = sheet.columns.headings
    return "\n\n".join(f"{headings[at]}: {_cell(cells, at)}" for at in texts if _cell(cells, at))
