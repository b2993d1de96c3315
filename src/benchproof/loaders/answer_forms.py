"""`--answer-form`: what an answer such as `2` or `1,200` stands for, where that is open."""

import re
from collections.abc import Iterator
from string import ascii_uppercase

from benchproof.core.errors import BadInput
from benchproof.core.json_types import Json, JsonObject
from benchproof.loaders.files import Faults
from benchproof.loaders.quiz import option_keys
from benchproof.loaders.spelling import fold
from benchproof.loaders.unread import is_filled
from benchproof.loaders.xlsx import NumberCell

# What each form calls the first option, the second and so on.
_MARKS = {
    "0-based": [*map(str, range(1000))],
    "1-based": [*map(str, range(1, 1001))],
    "letter": [*ascii_uppercase.lower()],
}
OF_OPTIONS = (*_MARKS, "text")
_GROUPED = re.compile(r"-?[1-9]\d{0,2}([.,])\d{3}(?:\1\d{3})*")


def with_whole_answer(row: JsonObject) -> JsonObject:
    """In a whole number, a point or a comma can only group thousands."""
    if not is_filled(answer := row.get("answer")):
        return row
    text = str(answer).strip()
    if isinstance(answer, str) and not isinstance(answer, NumberCell) and _GROUPED.fullmatch(text):
        return row | {"answer": re.sub("[.,]", "", text)}
    if not re.fullmatch(r"[-+]?\d+(?:\.00?)?", text):
        raise BadInput(f"`answer` is {text!r:.80}, but --answer-form=whole means a whole number")
    return row


def lists_options(row: JsonObject) -> bool:
    return row.get("answer") is not None and "prompt" in row and _list_key(row) is not None


def as_listed(row: JsonObject) -> JsonObject:
    """A quiz row, with its options in one list."""
    keys = [*option_keys(row)]
    rest = {key: value for key, value in row.items() if key not in keys}
    while keys and not is_filled(row[keys[-1]]):
        keys.pop()
    return rest | {"options": [row[key] for key in keys]}


def with_options(
    rows: list[tuple[int, JsonObject]], form: str | None, faults: Faults
) -> Iterator[tuple[int, JsonObject]]:
    """Rows that `lists_options`, as choice rows. Options that are answered by place get letters."""
    listed = [(line, _renamed(row)) for line, row in rows]
    plain = [row for _, row in listed if isinstance(row["options"], list)]
    if plain and form not in OF_OPTIONS:
        try:
            form = _evident_form(plain, all(_list_key(row) == "options" for _, row in rows))
        except BadInput as fault:
            faults.add(rows[0][0], str(fault))
            return
    for line, row in listed:
        options = row["options"]
        if form not in _MARKS or not isinstance(options, list) or len(options) < 2:
            yield line, row
        elif (place := _place(row, form)) is None:
            marks = _MARKS[form][: len(options)]
            span = f"{marks[0]} to {marks[-1]}".replace("a to", "A to")
            faults.add(line, f"`answer` is {row['answer']!r:.80}, but {form} means {span}")
        elif len(options) > len(ascii_uppercase):
            yield line, row | {"answer": options[place]}
        else:
            lettered = dict(zip(ascii_uppercase, options, strict=False))
            yield line, row | {"options": lettered, "answer": ascii_uppercase[place]}


def _evident_form(rows: list[JsonObject], are_called_options: bool) -> str:
    """A number is never taken for a place: a list may be counted from 0 or from 1."""
    fitting = [form for form in _MARKS if all(_place(row, form) is not None for row in rows)]
    if not fitting:
        return "text"
    as_texts = [_place(row, "text") for row in rows]
    if fitting == ["letter"] and {*as_texts} == {None}:
        return "letter"
    if None not in as_texts:
        # Beside `options`, an answer that can be their text always is.
        fitting = [form for form in fitting if [_place(row, form) for row in rows] != as_texts]
        if are_called_options or not fitting:
            return "text"
        fitting.append("text")
    raise BadInput(
        f"`answer` is {_mark(rows[0]['answer']).upper()}, which may be an option's place in the "
        f"list or its text. Say which: the file fits --answer-form={' or '.join(fitting)}"
    )


def _place(row: JsonObject, form: str) -> int | None:
    options, mark = row["options"], _mark(row["answer"])
    marks = [*map(_mark, options)] if form == "text" else _MARKS[form][: len(options)]
    return marks.index(mark) if mark in marks else None


def _mark(answer: Json) -> str:
    return fold(str(answer)).removeprefix("(").removesuffix(")")


def _list_key(row: JsonObject) -> str | None:
    if row.get("options") is not None:
        return "options"
    return None if row.get("choices") is None else "choices"


def _renamed(row: JsonObject) -> JsonObject:
    key = _list_key(row) or ""
    options = row[key]
    if isinstance(options, dict) and options.keys() == {"label", "text"}:  # As ARC has them.
        labels, texts = options["label"], options["text"]
        are_lists = isinstance(labels, list) and isinstance(texts, list)
        if are_lists and len({*map(str, labels)}) == len(labels) == len(texts):
            options = dict(zip(map(str, labels), texts, strict=True))
    return row | {key: None} | {"options": options}
