"""The answers to an export, as they come back in its JSONL file or its spreadsheet."""

import re
from dataclasses import dataclass
from pathlib import Path

from benchproof.core.errors import BadInput, CallFailed, Unsupported, UnsupportedReason
from benchproof.core.json_types import Json, as_text
from benchproof.export.prompts import PROMPT_ID, Prompt
from benchproof.loaders.files import Faults
from benchproof.loaders.jsonl import read_rows
from benchproof.loaders.tabular import JSON_LINES, SPREADSHEETS, read_table
from benchproof.parsing.words import tokens

CELL_LENGTH = 32_767
IN_FILE = "(no cell can hold this prompt: it is in prompts/{}.txt)"
NO_ANSWER = "(no answer)"
REFUSALS: dict[str, UnsupportedReason] = {"(too long)": "context", "(no images)": "image"}
_CELL_ERROR = re.compile(r"#(?:NAME\?|(?:VALUE|REF|NUM|NULL|SPILL|CALC|ERROR|DIV/0)!)")


@dataclass(frozen=True)
class _Answer:
    line: int
    reply: str
    # As the row shows it, if it does.
    prompt: str


class Answers:
    def __init__(self, path: Path) -> None:
        self._path = path
        self._by_id: dict[str, _Answer] = {}
        faults = Faults(path)
        for line, row in read_table(path, ("reply", "id"), ("prompt",)).rows:
            with faults.at(line):
                self._add(line, _id(row["id"]), _text(row["reply"]), _text(row.get("prompt")))
        faults.raise_any()
        if not any(answer.reply.strip() for answer in self._by_id.values()):
            raise BadInput(f"{path} has no reply filled in: is it the file that was answered?")

    def __contains__(self, prompt: Prompt) -> bool:
        return prompt.id in self._by_id

    def reply_to(self, prompt: Prompt) -> str:
        """A reply that is lacking is an error, and so never a wrong answer."""
        if (answer := self._by_id.get(prompt.id)) is None:
            raise CallFailed(
                f"{self._path.name} has no row {prompt.id}: the row was removed, "
                "or this prompt is not one that was exported"
            )
        where, word = f"{self._path.name}:{answer.line}", answer.reply.strip().lower()
        shown = tokens(answer.prompt)
        if shown and shown not in (tokens(prompt.text), tokens(IN_FILE.format(prompt.id))):
            raise CallFailed(f"{where}: the prompt was edited, or the row's cells were moved apart")
        if not word:
            raise CallFailed(f"{where}: the reply is blank: fill it in, or write {NO_ANSWER}")
        if word in REFUSALS:
            raise Unsupported(REFUSALS[word], f"{where} says {word}")
        return "" if word == NO_ANSWER else answer.reply

    def _add(self, line: int, id: str, reply: str, prompt: str) -> None:
        if not id:
            raise BadInput(
                "the row has no id. If a reply spilled into it, paste that into its own cell"
            )
        if not PROMPT_ID.fullmatch(id):
            raise BadInput(f"{id!r} is not an id that `benchproof export` wrote")
        if id in self._by_id:
            raise BadInput(f"the id {id} is on line {self._by_id[id].line} too")
        if self._path.suffix.lower() in SPREADSHEETS:
            if _CELL_ERROR.fullmatch(reply):
                raise BadInput(f"the reply became {reply}: format the cell as text and paste again")
            if len(reply.encode("utf-16-le", "replace")) // 2 == CELL_LENGTH:
                raise BadInput("the reply fills its cell, so it was cut: use answers.jsonl")
        self._by_id[id] = _Answer(line, reply, prompt)


def answers_an_export(path: Path) -> bool:
    """Rather than naming cases by their own ids, as other JSONL answers do."""
    if path.suffix.lower() not in JSON_LINES:
        return path.suffix.lower() in SPREADSHEETS
    return any(PROMPT_ID.fullmatch(_id(row.get("id"))) for _, row in read_rows(path))


def _id(cell: Json) -> str:
    return _text(cell).strip().lower()


def _text(cell: Json) -> str:
    """A script may have stored a JSON reply as the value itself."""
    return "" if cell is None else str(as_text(cell))
