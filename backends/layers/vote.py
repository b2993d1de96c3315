"""`vote`: several ballots, and the answer that most of them give.

Repeats of one request are equal unless they are sampled. So a choice is asked with its options in
other orders, and at temperature 0 a prompt is asked with other closing words.
"""

import json
import re
from collections import Counter
from collections.abc import Hashable, Sequence
from dataclasses import replace
from itertools import chain
from statistics import fmean

from benchproof.backends.base import Backend
from benchproof.backends.layers.layer import Inner, Layer, whole_argument, with_note
from benchproof.backends.layers.replies import object_in, said, saying, schema_of
from benchproof.core.chat import ChatRequest, Reply
from benchproof.core.decisions import Decision, DecisionRequest
from benchproof.core.json_types import Json
from benchproof.core.settings import ModelSettings
from benchproof.core.workload import Request
from benchproof.parsing.number import read_number
from benchproof.parsing.words import normalised

_CLOSING_WORDS = (
    "Read everything again with care before you answer.",
    "Check each detail against what you were given.",
    "Rely only on what is in front of you.",
    "Take care not to confuse things that look alike.",
    "Be exact, and keep to the form that was asked for.",
    "Do not assume that the first thing that fits is the right one.",
    "Make sure that you answer just what was asked.",
    "Answer as someone would whose work will be checked.",
)
_MARKED = re.compile(r"answer[*_ ]*+[:=](.++)", re.IGNORECASE)
_NUMERAL = re.compile(r"\W{0,3}\d[\d.,/ ]*+\W{0,3}")
_LEFT_OUT = object()


class Vote(Layer):
    name = "vote"
    verbs = ("chat", "decide")

    def __init__(self, argument: str | None, settings: ModelSettings) -> None:
        most = len(_CLOSING_WORDS) + 1
        given = "3" if argument is None else argument
        self._ballots = whole_argument(self.name, given, "a number of ballots", 3, most)
        self.argument = str(self._ballots)
        self._samples = settings.temperature > 0
        # A decision is sampled only where it is written out.
        self._samples_decisions = self._samples and (
            settings.decide_by == "label" or settings.thinking == "on"
        )
        self._has_reworded = False

    async def chat(self, model: Inner, request: ChatRequest) -> Reply:
        self._has_reworded = not self._samples
        replies = await model.together(model.chat(r, "ballot") for r in self._chats(request))
        cast = [reply for reply in replies if said(reply) or _has_called(reply)]
        wants_json = schema_of(request) is not None or all(map(_is_only_json, cast))
        objects = [(r, value) for r in cast if wants_json and (value := object_in(r)) is not None]
        if objects and not any(map(_has_called, cast)):
            values = [value for _, value in objects]
            _count(model, list(map(_key, values)), len(replies))
            return saying(objects[0][0], _by_field(values))
        keys = list(map(_gist, cast))
        _count(model, keys, len(replies))
        return cast[_winner(keys)] if cast else replies[0]

    async def decide(self, model: Inner, request: DecisionRequest) -> Decision:
        asked = self._decisions(request)
        if len(asked) == 1:
            return await model.skip(request)  # type: ignore[no-any-return]
        ballots = await model.together(model.decide(each, "ballot") for each in asked)
        cast = [ballot for ballot in ballots if ballot.answer is not None]
        _count(model, [ballot.answer for ballot in cast], len(ballots))
        return _tally(request, cast) if cast else ballots[0]

    def foresee(self, backend: Backend, request: Request) -> list[Request]:
        is_chat = isinstance(request, ChatRequest)
        return [*(self._chats(request) if is_chat else self._decisions(request))]  # type: ignore[arg-type]

    def remarks(self) -> list[str]:
        return ["ballots reworded, as temperature is 0"] * self._has_reworded

    def _chats(self, request: ChatRequest) -> list[ChatRequest]:
        if self._samples:
            return [request] * self._ballots
        return [request, *(with_note(request, n) for n in _CLOSING_WORDS[: self._ballots - 1])]

    def _decisions(self, request: DecisionRequest) -> list[DecisionRequest]:
        question, options = request.question, request.question.options
        orders = min(len(options), self._ballots) if question.type == "choice" else 1
        turns = (n * len(options) // orders for n in range(orders))
        asked = [
            replace(request, question=question.reordered(options[k:] + options[:k])) for k in turns
        ]
        ballots = self._ballots if self._samples_decisions else orders
        return [asked[n % orders] for n in range(ballots)]


def _count(model: Inner, keys: Sequence[Hashable], ballots: int) -> None:
    for _ in range(ballots - len(keys)):
        model.count("spoilt")
    if len(set(keys)) > 1:
        model.count("split")


def _winner(keys: Sequence[Hashable]) -> int:
    """The first ballot with the commonest key, so that a tie goes to the earliest."""
    return keys.index(Counter(keys).most_common(1)[0][0])


def _by_field(values: Sequence[Json]) -> Json:
    """An object is voted on field by field, at any depth. A list is one value."""
    objects = [value for value in values if isinstance(value, dict)]
    if 2 * len(objects) <= len(values):
        return values[_winner(list(map(_key, values)))]
    names = dict.fromkeys(name for each in objects for name in each)
    voted = {name: _by_field([each.get(name, _LEFT_OUT) for each in objects]) for name in names}
    return {name: value for name, value in voted.items() if value is not _LEFT_OUT}


def _key(value: Json) -> Hashable:
    """Equal for 1 and 1.0, and whatever the case and spacing of text, but not for 1 and true."""
    if isinstance(value, dict):
        return frozenset((name, _key(each)) for name, each in value.items())
    if isinstance(value, list):
        return tuple(map(_key, value))
    return normalised(value) if isinstance(value, str) else (isinstance(value, bool), value)


def _gist(reply: Reply) -> Hashable:
    """Its tool calls, else its last marked answer, else all its text."""
    if reply.tool_calls:
        return tuple((call.name, _arguments(call.arguments)) for call in reply.tool_calls)
    marked = _MARKED.findall(said(reply))
    answer = normalised(marked[-1] if marked else said(reply)).strip("*_`. ")
    number = read_number(answer) if _NUMERAL.fullmatch(answer) else None
    return (answer or normalised(said(reply))) if number is None else number


def _arguments(written: str) -> Hashable:
    try:
        return _key(json.loads(written))
    except (ValueError, RecursionError):
        return written


def _has_called(reply: Reply) -> bool:
    return bool(reply.tool_calls) and not reply.cut_off


def _is_only_json(reply: Reply) -> bool:
    """Code and prose can hold an object too, which is not their answer."""
    text = said(reply).removeprefix("```json").strip("`\n ")
    return text.startswith("{") and text.endswith("}")


def _tally(request: DecisionRequest, cast: Sequence[Decision]) -> Decision:
    """Most votes win, then the higher mean probability. The probabilities agree with the winner."""
    question, votes = request.question, Counter(ballot.answer for ballot in cast)
    if any(ballot.distribution is None for ballot in cast):
        winner, count = votes.most_common(1)[0]
        return Decision(question, choice=winner, confidence=count / len(cast))

    def mean(ballots: Sequence[Decision]) -> dict[str, float]:
        given = [ballot.distribution or {} for ballot in ballots]
        names = dict.fromkeys(chain(question.options, *given))
        return {name: fmean(each.get(name, 0) for each in given) for name in names}

    overall = mean(cast)
    winner = max(votes, key=lambda name: (votes[name], overall[str(name)]))
    if Decision(question, overall).answer != winner:
        overall = mean([ballot for ballot in cast if ballot.answer == winner])
    return Decision(question, overall, choice=winner)
