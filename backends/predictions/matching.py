"""Which row of a file of predictions is about which case: never by its position alone."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

from benchproof.core.cases import DecisionCase, LabelSetCase
from benchproof.core.errors import BadInput
from benchproof.core.json_types import as_text
from benchproof.loaders.shots import letters_of
from benchproof.loaders.spelling import fold, tidy
from benchproof.loaders.spreadsheets import TEXT_NAMES

Labelled = DecisionCase | LabelSetCase


class Line(NamedTuple):
    number: int
    # By their folded headings.
    cells: dict[str, str]


class Matches(NamedTuple):
    by: str
    # A case's rows, by its id. It has several where a text or an id is repeated.
    lines: dict[str, list[Line]]


def is_own_file(path: Path, cases: Sequence[Labelled]) -> bool:
    files = {case.read_from and case.read_from.path for case in cases}
    return all(file and file.exists() and file.samefile(path) for file in files)


def match(path: Path, lines: list[Line], cases: Sequence[Labelled]) -> Matches:
    if is_own_file(path, cases):
        by_line = _index(lines, lambda line: str(line.number))
        found = {c.id: by_line[str(c.read_from.line)] for c in cases if c.read_from}
        return Matches("row", found)
    columns, texts = [*lines[0].cells], {case.id: tidy(as_text(case.state)) for case in cases}
    wanted = {*texts.values()}
    shared = {c: len(wanted & {tidy(line.cells[c]) for line in lines}) for c in columns}
    text = max(columns, key=lambda column: (shared[column], column in TEXT_NAMES))
    if "id" in columns:
        by_id = _index(lines, lambda line: tidy(line.cells["id"]))
        found = {case.id: by_id[case.id] for case in cases}
        if any(found.values()):
            if shared[text] or text in TEXT_NAMES:
                _check_texts(path, found, text, texts)
            return Matches("id", found)
    if not shared[text]:
        raise BadInput(
            f"no row of {path} has the id or the text of a case, such as {cases[0].id!r}: "
            "give both files a column `id`, or copy the texts beside the predictions"
        )
    by_text = _index(lines, lambda line: tidy(line.cells[text]))
    return Matches("text", {id: by_text[each] for id, each in texts.items()})


def _index(lines: list[Line], key: Callable[[Line], str]) -> dict[str, list[Line]]:
    found = defaultdict(list)
    for line in lines:
        found[key(line)].append(line)
    return found


def _check_texts(path: Path, found: dict[str, list[Line]], text: str, own: dict[str, str]) -> None:
    """Rows that were numbered again after a shuffle still find a case for every id."""
    others, agree = {*own.values()}, False
    for id, lines in found.items():
        for line in lines:
            given = tidy(line.cells[text])
            agree = agree or letters_of(given) in letters_of(own[id])
            if given in others and fold(given) != fold(own[id]):
                raise BadInput(
                    f"{path}:{line.number}: the id {id!r} has the text of another case: "
                    "correct the ids, or remove that column to match by text"
                )
    if not agree:
        raise BadInput(
            f"{path} has the cases' ids with other texts: is it of another set of cases? "
            f"If not, remove its column `{text}`"
        )
