"""Rows of cases. The keys of each row say which kind it is."""

from collections.abc import Callable, Iterable
from itertools import chain

from benchproof.core.errors import BadInput
from benchproof.core.json_types import JsonObject
from benchproof.loaders import check_rows, code_rows, decision_rows, jevbench, mbpp, text_rows
from benchproof.loaders.answer_forms import (
    OF_OPTIONS,
    as_listed,
    lists_options,
    with_options,
    with_whole_answer,
)
from benchproof.loaders.case_file import CaseFile
from benchproof.loaders.conventions import Conventions
from benchproof.loaders.formats import NumberedRow, with_floats
from benchproof.loaders.prompts import (
    BEFORE_THE_PROMPT,
    IMAGES,
    MATERIAL,
    with_material,
    with_prompt,
    with_request,
)
from benchproof.loaders.quiz import as_choice_rows, option_keys
from benchproof.loaders.row_names import with_usual_names
from benchproof.loaders.row_values import check_keys, lacking


class RowKind:
    """`read` is None where the rows are read together, at the end.

    `material` are the keys that `with_material` reads for it. Under the `exact` keys it gets
    decimals as `Decimal`, since a float keeps only 17 digits.
    """

    def __init__(
        self,
        name: str,
        read: Callable[[CaseFile, int, JsonObject], None] | None,
        required: tuple[str, ...],
        optional: tuple[str, ...],
        material: tuple[str, ...] = (),
        exact: tuple[str, ...] = (),
    ) -> None:
        self.read, self.required, self.material, self.exact = read, required, material, exact
        self.optional = optional + material
        self.keys = frozenset(required + self.optional)
        self.title = f"{'an' if name[0] in 'aeiou' else 'a'} {name} row"
        self.advice = f"{self.title} takes only {', '.join(required + self.optional)}"


# A row is of the kind that it lacks the fewest keys of; the first of those on a tie.
KINDS = (
    RowKind(
        "decision",
        decision_rows.read_row,
        required=("state", "questions"),
        optional=("id", "labels", "expected", "model", "images", "group", "task"),
    ),
    RowKind(
        "JevBench",
        jevbench.read_row,
        required=("state", "question", "labels", "expected"),
        optional=("id", "family", "group", "provenance"),
    ),
    RowKind(
        "choice",
        text_rows.read_answer_row,
        required=("prompt", "options", "answer"),
        optional=("id", "group", "task"),
        material=MATERIAL,
        exact=("options", "answer"),
    ),
    RowKind(
        "number",
        text_rows.read_answer_row,
        required=("prompt", "answer"),
        # With `options` here, a misspelling of it is caught.
        optional=("id", "tolerance", "group", "task", "options"),
        material=MATERIAL,
        exact=("answer", "tolerance"),
    ),
    RowKind(
        "code",
        code_rows.read_code_row,
        required=("prompt", "tests"),
        optional=("id", "entry_point", "solution", "group", "task"),
        material=(*BEFORE_THE_PROMPT, *IMAGES),
    ),
    RowKind("MBPP", mbpp.read_row, required=("prompt", "test_list"), optional=mbpp.OPTIONAL),
    RowKind(
        "HumanEval",
        code_rows.read_humaneval_row,
        required=("task_id", "prompt", "test", "entry_point"),
        optional=("canonical_solution",),
    ),
    RowKind(
        "extraction",
        None,
        required=("prompt", "fields"),
        optional=("id", "images", "file", "group", "task"),
        material=BEFORE_THE_PROMPT,
        exact=("fields",),
    ),
)
# Known by any one of its checks, so it is not among the others.
_CHECKED = RowKind(
    "checked",
    check_rows.read_check_row,
    required=("prompt",),
    optional=(*check_rows.CHECK_KEYS, "answer", "options", "tolerance", "id", "group", "task"),
    material=MATERIAL,
)
_STORED_REPLIES = ("response", "completion", "reply")
_EXACT = frozenset(key for kind in KINDS for key in kind.exact)


def read_any_rows(
    file: CaseFile, records: Iterable[NumberedRow], conventions: Conventions, request: str | None
) -> None:
    if extractions := read_case_rows(file, records, request):
        from benchproof.loaders.extraction_rows import read_extraction_rows

        read_extraction_rows(file, extractions, conventions)
        file.sort()


def read_case_rows(
    file: CaseFile, records: Iterable[NumberedRow], request: str | None = None
) -> list[NumberedRow]:
    """Adds the rows' cases, and returns the rows of a kind that is read together.

    `request` goes before each prompt.
    """
    quizzes: list[NumberedRow] = []
    listed: list[NumberedRow] = []
    left: list[NumberedRow] = []
    form = file.answer_form

    def read(line: int, row: JsonObject) -> None:
        row = {k: v if k in _EXACT or type(v) is str else with_floats(v) for k, v in row.items()}
        kind = _kind_of(row)
        file.unread.check(line, row, kind.keys, kind.advice, _STORED_REPLIES, row.get("answer"))
        row = with_material(file, line, row, kind.material)
        if kind.read:
            kind.read(file, line, row)
        else:
            left.append((line, row))

    for line, row in records:
        with file.faults.at(line):
            row = with_prompt(with_usual_names(row))
            row = with_request(row, request) if request else row
            is_quiz = _is_quiz(row)
            if is_quiz and form not in OF_OPTIONS:
                quizzes.append((line, row))
            elif is_quiz or lists_options(row):
                listed.append((line, as_listed(row) if is_quiz else row))
            else:
                read(line, with_whole_answer(row) if form == "whole" else row)
    choices = chain(as_choice_rows(quizzes, file.faults), with_options(listed, form, file.faults))
    for line, row in choices:
        with file.faults.at(line):
            read(line, row)
    if quizzes or listed:
        file.sort()
    return left


def fits_a_kind(row: JsonObject) -> bool:
    return check_rows.has_checks(row) or any(row.keys() >= {*kind.required} for kind in KINDS)


def _is_quiz(row: JsonObject) -> bool:
    """Beside `options` that only list their letters, the keys A, B and so on hold the texts."""
    if "answer" not in row or not (keys := option_keys(row)):
        return False
    # Beside a number, `a` and `b` are more likely the terms of a sum.
    if "a" in keys and not any(map(str.isalpha, str(row["answer"]))):
        return False
    # Null is how a table of several kinds lacks them. A sheet's blank cells were not filled in.
    is_described = any(row[key] is not None for key in keys)
    if is_described and row.get("options") not in (None, [*keys.values()]):
        raise BadInput(f"both `options` and {', '.join(keys)} give the options: keep one")
    return is_described


def _kind_of(row: JsonObject) -> RowKind:
    # A table of several kinds is exported with nulls for the keys that a row does not use.
    whole = next((kind for kind in KINDS if None not in map(row.get, kind.required)), None)
    whole = _CHECKED if check_rows.has_checks(row) else whole
    kind = whole or min(
        KINDS,
        key=lambda kind: (
            sum(key not in row for key in kind.required),
            sum(row.get(key) is None for key in kind.required),
        ),
    )
    if not whole and any(key not in row for key in kind.required):
        kind = min((kind, *KINDS), key=lambda kind: lacking(row, kind.required))
    if not whole and lacking(row, kind.required) == len(kind.required):
        raise BadInput(
            f"no kind of row has the keys {', '.join(row):.120}: call them `prompt` and `answer` "
            "or a check such as `contains`, `prompt` and `tests`, `prompt` and `fields`, "
            "`state` and `questions`, or `text` and `label`. Rename with --columns=OLD=NEW"
        )
    try:
        check_keys(row, kind.required, kind.optional)
    except BadInput as fault:
        others = ", ".join(key for key in row if key not in kind.keys)
        hint = f" (it has {others:.120})" * bool(others and lacking(row, kind.required))
        raise BadInput(f"as {kind.title}: {fault}{hint}") from None
    return kind
