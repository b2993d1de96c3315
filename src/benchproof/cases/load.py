"""Loading a case file of any format."""

from collections.abc import Sequence
from pathlib import Path

from benchproof.cases.case import Case
from benchproof.cases.columns import Wanted
from benchproof.cases.delimited import read_delimited
from benchproof.cases.files import check_file
from benchproof.cases.jabr import read_jabr
from benchproof.cases.labels import Asked
from benchproof.cases.reading import Reading
from benchproof.cases.rows import read_jsonl
from benchproof.cases.spreadsheet import read_spreadsheet
from benchproof.cases.xlsx import read_xlsx
from benchproof.errors import BadInput
from benchproof.questions import Question

_SPREADSHEETS = {".csv": read_delimited, ".tsv": read_delimited, ".xlsx": read_xlsx}
_WITH_QUESTIONS = {".jsonl": read_jsonl, ".ndjson": read_jsonl, ".toml": read_jabr}


def load_cases(
    path: Path | str,
    *,
    suite: str | None = None,
    question: str | Question | None = None,
    text_column: str | None = None,
    label_column: str | None = None,
    options: Sequence[str] | None = None,
    question_type: str | None = None,
) -> list[Case]:
    """All the cases of a file, in its order, or one `BadInput` that lists its bad lines.

    The suite is named after the file unless `suite` is given. The other keywords serve
    spreadsheets only: `question` is its instructions, or a whole `Question`.
    """
    path = Path(path).expanduser()
    check_file(path)
    reading = Reading(path, suite or path.stem)
    extension = path.suffix.lower()
    if extension in _SPREADSHEETS:
        sheet = _SPREADSHEETS[extension](reading, Wanted(text_column, label_column))
        read_spreadsheet(reading, sheet, Asked(question, options, question_type))
    elif extension in _WITH_QUESTIONS:
        flags = {
            "--question": question,
            "--text-column": text_column,
            "--label-column": label_column,
            "--options": options,
            "--question-type": question_type,
        }
        if given := [flag for flag, value in flags.items() if value is not None]:
            raise BadInput(
                f"{path} is not a spreadsheet and has its own questions: "
                f"leave out {', '.join(given)}"
            )
        _WITH_QUESTIONS[extension](reading)
    else:
        known = ", ".join([*_SPREADSHEETS, *_WITH_QUESTIONS])
        raise BadInput(f"{path} has an unknown extension: save it as one of {known}")
    return reading.finish()
