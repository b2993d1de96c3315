"""Quiz rows, whose options each have a key or column of their own: `A`, `B`, or `option_1`."""

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from string import ascii_uppercase

from benchproof.core.errors import BadInput
from benchproof.core.json_types import JsonObject
from benchproof.loaders.files import Faults
from benchproof.loaders.spelling import fold
from benchproof.loaders.text_rows import option_text
from benchproof.loaders.unread import is_filled, words_of

_OPTION = re.compile(r"(?P<stem>(?:option|opt|op|choice|answer|alternative) ?)?(?P<mark>[a-z]|\d+)")


def option_keys(names: Iterable[str]) -> dict[str, str]:
    """The names that count up from A, 0 or 1, in that order, each with its letter or number."""
    return _option_keys(tuple(names))


@lru_cache(maxsize=64)
def _option_keys(names: tuple[str, ...]) -> dict[str, str]:
    series: dict[str, dict[str, str]] = {}
    for name in names:
        if not name.startswith("_") and (found := _OPTION.fullmatch(words_of(name))):
            series.setdefault(found["stem"] or "", {})[found["mark"].upper()] = name
    for marked in series.values():
        for marks in (ascii_uppercase, [*map(str, range(26))], [*map(str, range(1, 27))]):
            if marks[0] in marked and marks[1] in marked:
                # Past a gap, a lone `Q` or `N` is another column.
                end = next((n for n, mark in enumerate(marks) if mark not in marked), len(marks))
                return {marked[mark]: mark for mark in marks[:end]}
    return {}


def as_choice_rows(
    rows: list[tuple[int, JsonObject]], faults: Faults
) -> Iterator[tuple[int, JsonObject]]:
    """All at once: an answer that is one option's mark and another's text follows the rest."""
    read = []
    for line, row in rows:
        with faults.at(line):
            read.append((line, row, *_options_and_answers(row)))
    by_mark = all(marked for *_, marked, _ in read)
    by_text = all(written for *_, written in read)
    for line, row, options, marked, written in read:
        if marked and written and marked != written and by_mark == by_text:
            faults.add(
                line,
                f"`answer` is {row['answer']!r}, which may be the option {marked} or the text of "
                f"{written}: write both its mark and its text, as in `{marked}: {options[marked]}`",
            )
            continue
        spent = option_keys(row)
        rest = {key: value for key, value in row.items() if key not in spent}
        answer = (written if by_text else marked) or marked or written
        yield line, rest | {"options": options, "answer": answer}


def _options_and_answers(row: JsonObject) -> tuple[dict[str, str], str | None, str | None]:
    """The options by letter, the one whose mark the answer is, and the one whose text it is."""
    options, marked, written = {}, [], []
    if not is_filled(row["answer"]):
        raise BadInput("`answer` is empty")
    answer = option_text(row["answer"])
    for letter, (key, mark) in zip(ascii_uppercase, option_keys(row).items(), strict=False):
        if is_filled(row[key]):
            text = options[letter] = option_text(row[key])
            names = {mark, letter, key}
            spellings = [*names, *(f"{name} {text}" for name in names), f"option {mark}"]
            marked += [letter] * (_bare(answer) in map(_bare, spellings))
            written += [letter] * (fold(answer) == fold(text))
    if len(options) < 2:
        raise BadInput(f"fill in at least two of {', '.join(option_keys(row))}")
    written = [letter for letter in written if options[letter] == answer] or written
    if not marked and len(written) != 1:
        marks = [mark for key, mark in option_keys(row).items() if is_filled(row[key])]
        raise BadInput(
            f"`answer` is {answer!r:.80}: write one of {', '.join(marks)}, or one option's text"
        )
    return options, next(iter(marked), None), next(iter(written), None)


def _bare(answer: str) -> str:
    """`(B)`, `B.` and `b) Bern` without the marks around the letter."""
    return fold(re.sub(r"^[(\[]?(\w+)[)\].:](?= |$)", r"\1", answer))
