"""Finds the JSON value that a reply gives as its answer."""

import json
import math
import re
from collections.abc import Iterator
from typing import NamedTuple

from benchproof.core.errors import WrongAnswer
from benchproof.core.json_types import Json, JsonObject

MAX_DEPTH = 64

# Unlike "{name}", "[see below]", "rows[0]" and "[0, 1)", these set out to be JSON.
_OPENING = re.compile(
    r"""\{(?=\s*+(?:["'“{}]|\w++\s*+:|/[/*]|\Z))"""
    r"""|(?<![\w\]\\])\[(?![-\d., ]++\)| \]\s++\w|\d[\d:./-]*+ ?[A-Za-z]{2})"""
    r"""(?=\s*+(?:["'“{\[\]\d-]|true|false|null|//|\Z))"""
)
_TOKEN = re.compile(r'"(?:[^"\\\n]++|\\.)*+"?|[{\[]++|[}\]]|^[ \t]*+```', re.MULTILINE)
_SET_APART = re.compile(r"(?:\A|\n|[:>]|```\w*|\b(?:is|be))[ \t*`]*+\Z")
_OWN_LINE = re.compile(r"(?:\A|\n|```\w*)[ \t*`]*+\Z")
_IN_A_BULLET = re.compile(r"\n *+[-*] [^\n]*+\Z")
_EXAMPLE = re.compile(
    r"(?i)\b(?:for example|for instance|e\.g\.|example[*:]|if\b[^.{}]*\bwould)[^.{}]*+\Z"
)
_HEADLESS = re.compile(r'\s*+(?:```\w*+\s*+)?"[^"\n]*+" ?: ?[\[{"\d]')
_SIBLINGS = re.compile(r"(?i)(?:[\s,.`*:]|json|\b(?:or|maybe|perhaps|possibly|alternatively)\b)*+")
_FOOTNOTE = re.compile(r"\[\d{1,3}\](:? \w)?")
# GLM puts these around what it takes for the answer, also inside a value.
_BOX = re.compile(r"<\|(?:begin|end)_of_box\|>")
_FENCED_LINE = re.compile(r"```\w*+\s++([^\n`]++)\s++```")


class _Span(NamedTuple):
    start: int
    end: int
    fault: str | None = None


def read_json(text: str) -> Json:
    """The last value that is set apart from the prose, or else the last one within it.

    Nothing is repaired, and no part of a broken value stands in for it: that raises `WrongAnswer`,
    as no JSON does, and as two values side by side do.
    """
    if _HEADLESS.match(text):
        raise WrongAnswer("invalid", "the JSON lacks its opening brace")
    best, rival, best_rank = None, None, 0
    for span in _spans(text):
        if not (rank := _rank(text, span)):
            continue
        is_rival = best is not None and _side_by_side(text, best, span)
        is_remark = best is not None and best_rank == 3 and _is_remark(text, best, span)
        if is_rival or (rank >= best_rank and not is_remark):
            best, rival, best_rank = span, best if is_rival else None, max(rank, best_rank)
    if best is None:
        return _scalar(text)
    if best.fault:
        raise WrongAnswer("invalid", best.fault)
    source = text[best.start : best.end]
    if rival and "".join(text[rival.start : rival.end].split()) != "".join(source.split()):
        raise WrongAnswer("no answer", "the reply gives several JSON values side by side")
    return parse_json(_BOX.sub("", source))


def parse_json(source: str) -> Json:
    """Strict JSON. A key that is given twice is two answers, so it is refused too."""
    try:
        return _decode(source)
    except RecursionError:
        raise WrongAnswer("invalid", "the JSON is nested too deeply") from None
    except ValueError as fault:
        raise WrongAnswer("invalid", f"it is not valid JSON: {fault}") from None


def _spans(text: str) -> Iterator[_Span]:
    position = 0
    while opening := _OPENING.search(text, position):
        span = _extent(text, opening.start())
        yield span
        position = span.end


def _extent(text: str, start: int) -> _Span:
    """Only where a value ends is found here. What it holds is for the parser to say."""
    depth, end = 0, len(text)
    for token in _TOKEN.finditer(text, start):
        mark = text[token.start()]
        if mark in "{[":
            depth += token.end() - token.start()
            if depth > MAX_DEPTH:
                return _Span(start, end, f"the JSON is nested more than {MAX_DEPTH} deep")
        elif mark in "}]":
            if not (depth := depth - 1):
                return _Span(start, token.end())
        elif mark != '"':
            end = token.start()
            break
    return _Span(start, end, "the JSON is unfinished")


def _rank(text: str, span: _Span) -> int:
    """0 for a footnote such as [1]. Within prose, an object outranks a list."""
    before = text[max(0, span.start - 80) : span.start]
    is_footnote = _FOOTNOTE.match(text, span.start)
    if is_footnote and is_footnote[1]:
        return int(before.endswith(": "))
    is_object = text[span.start] == "{"
    if (_SET_APART.search(before) and not _EXAMPLE.search(before)) or (span.fault and is_object):
        return 3
    return 0 if is_footnote else 1 + is_object


def _is_remark(text: str, answer: _Span, later: _Span) -> bool:
    """Notes on an answer hold values too: "- tags: [] means none", "Sources: [1]"."""
    own, before = (text[max(0, each.start - 80) : each.start] for each in (answer, later))
    if later.fault or _OWN_LINE.search(before) or not _OWN_LINE.search(own):
        return False
    return text[answer.start] + text[later.start] == "{[" or bool(_IN_A_BULLET.search(before))


def _side_by_side(text: str, first: _Span, second: _Span) -> bool:
    if second.start - first.end > 60:
        return False
    gap = text[first.end : second.start]
    # A second block with nothing said of it replaces the first.
    is_next_block = "```" in gap and not gap.replace("json", "").strip("` \n\r")
    return bool(_SIBLINGS.fullmatch(gap)) and not is_next_block


def _scalar(text: str) -> Json:
    """A lone number, string, true, false or null."""
    fenced = _FENCED_LINE.search(text)
    try:
        return _decode(fenced[1] if fenced else text)
    except (ValueError, RecursionError):
        raise WrongAnswer("no answer", "the reply holds no JSON") from None


def _object(pairs: list[tuple[str, Json]]) -> JsonObject:
    found: JsonObject = {}
    for key, value in pairs:
        if key in found:
            raise ValueError(f"the key {key!r} appears twice")
        found[key] = value
    return found


def _finite(written: str) -> float:
    if not math.isfinite(value := float(written)):
        raise ValueError(f"{written} is not a finite number")
    return value


_decode = json.JSONDecoder(
    object_pairs_hook=_object, parse_float=_finite, parse_constant=_finite
).decode
