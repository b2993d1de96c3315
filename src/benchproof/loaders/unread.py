"""The keys and columns that a reader has no use for: refused if they matter, else named.

Every reader of a user's cases passes each row through `Unread.check`.
"""

import os
import re
from collections.abc import Collection, Iterable, Mapping
from functools import lru_cache
from pathlib import Path

from benchproof.core.errors import BadInput
from benchproof.core.json_types import Json
from benchproof.loaders.files import Faults
from benchproof.loaders.spelling import fold

AS_A_NOTE = "If it is only a note, begin its name with `_`"
_NAMES_SHOWN = 12

# As the last word of a name too: `retrieved_context`, `system_prompt`, `answer_regex`.
_ASKING = frozenset({
    *("prompt", "instruction", "context", "passage", "hint", "hypothesis", "premise", "shot"),
    *("fewshot", "image", "img", "photo", "picture", "screenshot", "audio", "video", "attachment"),
    *("option", "choice", "distractor", "regex", "regexp", "rubric", "tolerance"),
})  # fmt: skip
# Only as the whole name, since `operating_system` and `clean_text` are notes.
_ASKING_ALONE = frozenset({
    *("system", "system message", "message", "history", "chat history", "conversation", "turn"),
    *("question", "query", "input", "text", "content", "body", "sentence", "paragraph", "article"),
    *("state", "file", "document", "table", "example", "demonstration", "template", "var"),
    *("prefix", "suffix", "preamble", "tool", "function", "schema", "json schema", "criteria"),
    *("response format", "max token", "temperature", "stop", "stdin", "test", "test setup code"),
    *("assert", "field", "contain", "not contain", "must contain", "icontain", "pattern", "match"),
    *("grader", "answer", "aliase", "accepted answer", "alternative", "incorrect answer"),
    *("wrong answer", "rel tol", "abs tol", "rtol", "atol", "claim", "evidence"),
    *("response", "completion", "reply", "ctx", "kontext", "contexto", "contexte"),
})  # fmt: skip
# What only says in which form a thing is given, or which of several it is: `image_url`, `option_b`.
_FORM = re.compile(r"(?: (?:text|url|uri|path|file|filename|list|json|base|bytes|\d+|[a-z]))+$")
_REFERS_TO = (
    r"\b(?:(?:according to|based on|read|in|from) th(?:e|is)|following|above|attached|given) {0}\b"
    r"|\b{0} (?:above|below)\b"
)
_NO_FIELDS = ("prompt", "question", "system", "system prompt", "instruction", "context", "images")
_PICTURE = re.compile(r"\.(?:png|jpe?g|tiff?|webp|gif|bmp)\s*$", re.IGNORECASE)


def is_filled(value: Json) -> bool:
    """A table of several kinds of row is exported with blanks for the keys that one lacks."""
    return bool(value.strip()) if isinstance(value, str) else value not in (None, [], {})


@lru_cache(maxsize=1024)
def words_of(name: str) -> str:
    """`imageURL`, `Image-URL` and `image_url` are all "image url"."""
    return " ".join(re.findall(r"[^\W\d_]+|\d+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name))).lower()


@lru_cache(maxsize=1024)
def says_what_is_asked(name: str) -> bool:
    """Whether a name is one that case files give to a part of the question, or of its grading."""
    words = _FORM.sub("", words_of(name))
    if name.startswith("_") or words.startswith(("has ", "is ", "num ", "n ", "number of ")):
        return False
    if len(words) == 1 and "A" <= name.strip("().: ") <= "J":  # An option of a quiz.
        return True
    last = words.rpartition(" ")[2]
    return words.removesuffix("s") in _ASKING_ALONE or bool({last, last[:-1]} & _ASKING)


def check_fields(path: Path, headings: Iterable[str], typed: Iterable[str]) -> None:
    """Where every column is a field to extract, a prompt's column would be asked for and scored."""
    for heading in headings:
        if words_of(heading) in _NO_FIELDS and words_of(heading) not in map(words_of, typed):
            raise BadInput(
                f"{path}: the column `{heading}` would not reach the model, but be a field to "
                f'extract. If it is one, say --field-types="{heading}=text", or else =skip. '
                "For a prompt of its own with each document, use --cases with JSONL rows"
            )


def _holds_options(key: str, row: Mapping[str, Json], gold: str) -> bool:
    """One of a series, as `Antwort B` is where the gold is B; or a text for each bare letter."""
    value, letters = row[key], row.get("options")
    if len(gold) != 1:
        return False
    if isinstance(value, list):
        if not isinstance(letters, list) or any(len(str(each)) > 1 for each in letters):
            return False
        prompt = str(row.get("prompt"))
        unseen = (type(each) is str and each[1:] and each not in prompt for each in value)
        return len(value) == len(letters) and all(unseen)
    stem, mark = key[:-1], key[-1:]
    if mark.upper() != gold.upper() or (mark.islower() and stem[-1:].isalpha()):
        return False
    # Not a score for each class, or the vote of each annotator.
    is_text = str(value) != gold and any(map(str.isalpha, f"{value}{mark}"))
    return is_text and any(other != key and other[:-1] == stem for other in row)


def note_on(path: Path, spare: Iterable[str]) -> str | None:
    """For the user to see before the run."""
    names = [f"{name:.40}" for name in spare]
    if len(names) > _NAMES_SHOWN:
        names[_NAMES_SHOWN:] = [f"and {len(names) - _NAMES_SHOWN} more"]
    return f"not read from {path.name}: {', '.join(names)}" if names else None


class Unread:
    def __init__(self, faults: Faults, sliced: Collection[str] = ()) -> None:
        """`sliced` are the folded names of the columns that `--slice-by` reads."""
        self.faults = faults
        self._sliced = sliced
        self.spare: dict[str, None] = {}
        self._refused: set[str] = set()

    def check(
        self,
        line: int,
        row: Mapping[str, Json],
        read: Collection[str],
        advice: str,
        notes: Collection[str] = (),
        gold: Json = None,
    ) -> None:
        """A key that matters is a fault of the first line that has it.

        `advice` says where such a thing belongs. `notes` are names that are harmless here.
        The row's `gold` may show that a column holds an option.
        """
        for key, value in row.items():
            if key in read or key in self._refused or not is_filled(value):
                continue
            if self._sliced and fold(key) in self._sliced:
                continue
            is_named = says_what_is_asked(key) and words_of(key) not in notes
            if is_named or (
                not key.startswith("_")
                and (self._is_material(key, value, row) or _holds_options(key, row, str(gold)))
            ):
                self._refused.add(key)
                self.faults.add(
                    line, f"`{key}` would not reach the model or its grader: {advice}. {AS_A_NOTE}"
                )
            else:
                self.spare[key] = None

    def note(self) -> str | None:
        return note_on(self.faults.path, self.spare)

    def _is_material(self, key: str, value: Json, row: Mapping[str, Json]) -> bool:
        """Under any name: a conversation, a picture that is there, or what the prompt refers to."""
        first = value[0] if isinstance(value, list) else value
        if isinstance(first, dict):
            return {"role", "content"} <= first.keys()
        if isinstance(first, str) and _PICTURE.search(first[-20:]):
            return os.path.isfile(self.faults.path.parent / first.strip().replace("\\", "/"))
        prompt = row.get("prompt")
        if not isinstance(prompt, str):
            return False
        name = words_of(key)
        # A worked `solution` is a note, whatever a question of chemistry says.
        is_mentioned = name not in ("", "solution") and name in prompt.lower()
        if is_mentioned and re.search(_REFERS_TO.format(name), prompt, re.IGNORECASE):
            return isinstance(first, str) and first.count(" ") > 3 and first.strip() not in prompt
        # Not LaTeX's \text{level} or x^{n}.
        return "{" in prompt and bool(re.search(rf"(?<![\w^}}])\{{ ?{re.escape(key)} ?\}}", prompt))
