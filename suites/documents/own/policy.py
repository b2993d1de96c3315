"""The user's own policy: a table of labels and their meanings, beside the gold file."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace

from benchproof.core.errors import BadInput
from benchproof.loaders.files import Faults
from benchproof.loaders.spelling import fold
from benchproof.loaders.tabular import read_table
from benchproof.loaders.unread import Unread
from benchproof.suites.documents.own.files import file_named
from benchproof.suites.documents.own.rows import Gold, GoldRow

# By field, the meaning of each label.
Meanings = dict[str, dict[str, str]]


def read_policy(gold: Gold, test: str, fields: Sequence[str]) -> tuple[Meanings, list[str]] | None:
    """The meanings, and the rules that are about no one label. None if the user gave no policy."""
    path = file_named(gold.path.parent, f"{test}-policy")
    if path is None:
        gold.notes.append(f"by the shipped {test} policy")
        return None
    faults, has_several = Faults(path), len(fields) > 1
    columns = ("field",) * has_several + ("meaning", "label")
    table, unread = read_table(path, columns, ["field"], faults), Unread(faults)
    meanings: Meanings = defaultdict(dict)
    rules = []
    for line, cells in table.rows:
        row = GoldRow(replace(gold, conventions=replace(gold.conventions, blank=None)), line, cells)
        unread.check(line, cells, ("field", *columns), "put it in `meaning`")
        with faults.at(line):
            meaning = row.filled("meaning")
            if not (label := row.name("label")):
                rules.append(f"{row.cell('field')}: {meaning}".removeprefix(": "))
                continue
            labels = meanings[row.label("field", fields) if has_several else fields[0]]
            if fold(label) in map(fold, labels):
                raise BadInput(f"the label {label!r} is there twice: keep one")
            labels[label] = meaning.removesuffix(".")
    faults.raise_any()
    gold.unread_elsewhere = unread.note()
    for name in {fields[0]: None} | meanings:
        if len(meanings[name]) < 2:
            raise BadInput(f"{path} needs at least two labels for `{name}`: add a row for each")
    return dict(meanings), rules


def advice(test: str) -> str:
    return f"Your own labels go in {test}-policy.csv, beside this file"


def note_unused(
    gold: Gold, rows: Sequence[GoldRow], column: str, labels: Mapping[str, object]
) -> None:
    """Macro-F1 is over the labels that the gold has, so it says nothing of the others."""
    used = {fold(str(row.cells[column])) for row in rows}
    if unused := [label for label in labels if fold(label) not in used]:
        gold.notes.append(f"not tested, as no gold has it: {', '.join(unused):.200}")
