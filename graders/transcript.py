"""Grades the transcription of a line of writing."""

import re

from benchproof.core.chat import Reply
from benchproof.core.errors import WrongAnswer
from benchproof.core.json_types import as_text
from benchproof.graders.structured import TEXT, grading_object, object_schema, read_object, required
from benchproof.graders.wording import token_f1
from benchproof.parsing.words import normalised

TRANSCRIPT_SCHEMA = object_schema({"text": TEXT})
# A mark that stands before a digit, and after no letter, is part of a number.
_PUNCTUATION = re.compile(r"""[;!?"]|[.,:](?!\d)|(?<=[^\W\d])[.,:]""")
_PIECE = re.compile(r"\d+|[^\W\d]+|\S")
_MARK_IN_A_NUMBER = re.compile(r"(?<=\d) ?([.,:]) ?(?=\d)")


def assert_transcript(reply: Reply | str, gold: str) -> None:
    """Grades `{"text": ...}`. Every word and number must be right, and in order.

    Case, spacing beside a sign or unit, and sentence punctuation do not matter, as a hand leaves
    them in doubt; but `12.50` is not `1250`, and `-5` is not `5`. The grade keeps `token_f1`,
    which is also the partial credit.
    """
    __tracebackhide__ = True
    if not _pieces(gold):
        raise ValueError(f"the gold line {gold!r} has no words")
    with grading_object("transcript", reply, TRANSCRIPT_SCHEMA, gold, token_f1=0.0) as facts:
        given = required(read_object(reply, facts), "text")
        if given is None:
            raise WrongAnswer("no answer", "the text is null")
        if isinstance(given, list | dict):
            raise WrongAnswer("invalid", "the text is not a string")
        text = as_text(given)
        is_right = _pieces(text) == _pieces(gold) or _closed_up(text) == _closed_up(gold)
        facts["token_f1"] = overlap = 1.0 if is_right else token_f1(text, gold)
        if not is_right:
            raise WrongAnswer("mismatch", "the line differs", overlap)


def _closed_up(text: str) -> list[str]:
    return _pieces(_MARK_IN_A_NUMBER.sub(r"\1", normalised(text)))


def _pieces(text: str) -> list[str]:
    return _PIECE.findall(_PUNCTUATION.sub(" ", normalised(text)))
