"""The cases: the shipped prompts, the user's or a reference's, and the passages of a text."""

import re
import tomllib
from collections.abc import Iterator
from pathlib import Path

import msgspec

from benchproof.core.errors import BadInput
from benchproof.core.json_types import JsonObject, derive_seed
from benchproof.core.outputs import check_output
from benchproof.loaders.files import Faults, check_file, open_text
from benchproof.loaders.jsonl import read_rows
from benchproof.suite import Loaded
from benchproof.suites.fidelity.cases import PassageCase, PromptCase
from benchproof.suites.fidelity.reference import REFERENCE, Asked, Turn, read_reference
from benchproof.suites.fidelity.suite import NAME, FidelitySettings
from benchproof.suites.speed import prose

_LONG_PROMPTS = (1500, 3000, 6000)
_SHORTEST, _LONGEST = 1000, 10**6
_ABOUT_THE_START = "What is the first paragraph above about? Quote from it."
# Up to 2,000 characters, ending before a space where there is one in the second half.
_PASSAGE = re.compile(r"(?s).{1,2000}\Z|.{1000,2000}(?=\s)|.{2000}")
_PASSAGE_ID = "passage-"


class _Row(msgspec.Struct, forbid_unknown_fields=True):
    id: str | int | None = None
    kind: str = "own"
    prompt: str | None = None
    messages: tuple[Turn, ...] | None = None
    text: str | None = None


def load(settings: FidelitySettings) -> Loaded:
    passages = (
        list(_passages(Path(settings.perplexity).expanduser())) if settings.perplexity else []
    )
    if settings.reference:
        for name in ("prompts", "long_prompts", "save_reference"):
            if getattr(settings, name) is not None:
                flag = name.replace("_", "-")
                raise BadInput(
                    f"--{flag} is for making a reference, so leave out it or --reference"
                )
        stored = read_reference(Path(settings.reference).expanduser())
        return Loaded([*(PromptCase.of(*each) for each in stored), *passages])
    if settings.save_reference:
        if settings.shard:
            raise BadInput("a shard has only part of a reference: leave out --shard")
        check_output(Path(settings.save_reference).expanduser(), REFERENCE)
    asked = _own(Path(settings.prompts).expanduser()) if settings.prompts else _shipped()
    lengths = settings.long_prompts or (() if settings.prompts else _LONG_PROMPTS)
    asked += map(_long, sorted(set(lengths) - {0}))
    return Loaded([*map(PromptCase.of, asked), *passages])


def _shipped() -> list[Asked]:
    rows = tomllib.loads(Path(__file__).with_name("prompts.toml").read_text("utf-8"))
    return [_asked({"id": id, "kind": id.partition("-")[0], **row}, 0) for id, row in rows.items()]


def _own(path: Path) -> list[Asked]:
    check_file(path)
    faults, found = Faults(path), dict[str, Asked]()
    if path.suffix.lower() == ".txt":
        with open_text(path) as file:
            rows = [(n, {"prompt": line.strip()}) for n, line in enumerate(file, 1) if line.strip()]
    else:
        rows = list(read_rows(path, faults))
    for line, row in rows:
        with faults.at(line):
            asked = _asked(row, line)
            if re.fullmatch(rf"(long-|{_PASSAGE_ID})\d+", asked.id) or asked.id in found:
                raise BadInput(f"the id {asked.id!r} is taken")
            found[asked.id] = asked
    faults.raise_any()
    if not found:
        raise BadInput(f"{path} has no prompt")
    return list(found.values())


def _asked(given: JsonObject, line: int) -> Asked:
    try:
        row = msgspec.convert(given, _Row)
    except msgspec.ValidationError as fault:
        raise BadInput(f"{fault}. A row takes {', '.join(_Row.__struct_fields__)}") from None
    if [row.prompt, row.messages, row.text].count(None) != 2:
        raise BadInput("a row needs one of `prompt`, `messages` and `text`")
    turns = row.messages or (Turn("user", row.prompt or row.text or ""),)
    if turns[-1].role != "user" or not all(turn.content.strip() for turn in turns):
        raise BadInput("no message may be empty, and the last must be the user's")
    return Asked(f"line-{line}" if row.id is None else str(row.id), row.kind, row.text or turns)


def _long(tokens: int) -> Asked:
    """It asks about its start, which a short window or a cut prompt would have lost."""
    if not _SHORTEST <= tokens <= _LONGEST:
        raise BadInput(f"--long-prompts takes 0, or numbers from {_SHORTEST} to {_LONGEST}")
    text = "".join(prose.passage(derive_seed(NAME, tokens), tokens))
    return Asked(f"long-{tokens}", "long", (Turn("user", f"{text}\n\n{_ABOUT_THE_START}"),))


def _passages(path: Path) -> Iterator[PassageCase]:
    check_file(path)
    with open_text(path) as file:
        texts = [text for text in _PASSAGE.findall(file.read()) if text.strip()]
    if not texts:
        raise BadInput(f"{path} has no text")
    for number, text in enumerate(texts, 1):
        yield PassageCase(
            id=f"{_PASSAGE_ID}{number}", suite=NAME, slices={"task": "perplexity"}, text=text
        )
