"""A user's document as passages with ids, and the one that holds an answer."""

import re
from collections.abc import Mapping

from benchproof.core.errors import BadInput
from benchproof.loaders.documents import Document
from benchproof.loaders.gold_values import is_blank
from benchproof.loaders.spelling import fold
from benchproof.parsing.words import tokens
from benchproof.suites.documents.own.rows import GoldRow

_MARK = re.compile(r"^\[(\w[\w.-]{0,19})\][ \t]*", re.MULTILINE)


def passages_of(row: GoldRow) -> dict[str, str]:
    """By the ids that the user gave, or else as paragraphs P1, P2 and so on."""
    given = row.cells.get("passages")
    if not given:
        pairs = _split(row.text())
    elif row.cell("file") or row.cell("text"):
        raise BadInput("the row has both `passages` and a `file` or `text`: clear one")
    else:
        if isinstance(given, list):
            given = {f"P{n}": text for n, text in enumerate(given, 1)}
        pairs = list(given.items()) if isinstance(given, dict) else _split(str(given))
        if not all(isinstance(text, str) and text.strip() for _, text in pairs):
            raise BadInput("`passages` must be a list of texts, or an object of ids and texts")
        row.read.append((None, Document("text", text="\n\n".join(text for _, text in pairs))))
    if len({fold(name) for name, _ in pairs}) < len(pairs):
        raise BadInput("two passages have one id: give each its own")
    if len(pairs) < 2:
        raise BadInput(
            "the document is one passage, so its citation would be free: "
            "put a blank line between its passages"
        )
    return dict(pairs)


def cited_passage(row: GoldRow, passages: Mapping[str, str], answer: str | None) -> str | None:
    """A blank `passage` is the only one that has the answer's words."""
    cell = "" if is_blank(row.cell("passage")) else fold(row.cell("passage").strip("[]"))
    ids = {fold(name): name for name in passages}
    named = ids.get(cell) or ids.get(f"p{cell}")
    if answer is None:
        if named:
            raise BadInput("the row has a `passage` but no answer: fill that in, or clear this")
        return None
    holding = [name for name, text in passages.items() if _spaced(answer) in _spaced(text)]
    if not cell:
        if len(holding) != 1:
            where = f"in {', '.join(holding):.80}" if holding else "in no passage word for word"
            raise BadInput(f"the answer is {where}: give the id of its one passage as `passage`")
        return holding[0]
    if not named:
        raise BadInput(
            f"`passage` is {row.cell('passage')!r:.40}: give one of {', '.join(passages):.200}"
        )
    if holding and named not in holding:
        raise BadInput(
            f"`passage` is {named}, but the answer is in {', '.join(holding):.80}: mend it"
        )
    return named


def _split(text: str) -> list[tuple[str, str]]:
    before, *marked = _MARK.split(text)
    if len(marked) > 2 and len(before.strip().splitlines()) <= 1:
        # One line above the first id is a title.
        texts = [f"{before.strip()}\n{marked[1]}", *marked[3::2]]
        return list(zip(marked[::2], map(str.strip, texts), strict=True))
    paragraphs = filter(None, map(str.strip, re.split(r"\n\s*\n", text)))
    return [(f"P{n}", paragraph) for n, paragraph in enumerate(paragraphs, 1)]


def _spaced(text: str) -> str:
    return f" {' '.join(tokens(text))} "
