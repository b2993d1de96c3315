"""Answers from a file: a run's `.raw`, JSONL rows of `id` and an answer, or an export's."""

import json
from collections import defaultdict
from functools import lru_cache
from pathlib import Path
from typing import cast

import msgspec

from benchproof.backends.base import Backend, StandIn
from benchproof.backends.systemone.answers import by_option
from benchproof.backends.systemone.values import part
from benchproof.core.chat import ChatRequest, Reply, ToolCall
from benchproof.core.completions import (
    CompletionRequest,
    Likelihood,
    LikelihoodRequest,
    Likelihoods,
)
from benchproof.core.decisions import Decision, DecisionRequest
from benchproof.core.downloads import file_sha256
from benchproof.core.errors import BadInput, CallFailed, Unsupported, UnsupportedReason
from benchproof.core.finishes import ended_with
from benchproof.core.json_types import JsonObject
from benchproof.core.questions import Question
from benchproof.core.settings import ModelSettings
from benchproof.core.thinking import split_thinking
from benchproof.core.trace import Trace
from benchproof.core.workload import Request, Workload
from benchproof.export.answers import Answers, answers_an_export
from benchproof.export.prompts import Prompt, why_not_exportable
from benchproof.loaders.jsonl import read_rows
from benchproof.loaders.row_values import is_number
from benchproof.parsing.choice import read_choice
from benchproof.records import RowKey
from benchproof.records.attempts import Attempt, running
from benchproof.records.raw import StoredRows

_FIGURES = ("latency_ms", "option_mass", "prompt_tokens", "output_tokens", "reasoning_tokens")
_ROWS_AT_HAND = 16
_ANSWER_KEYS = ("reply", "probabilities", "noul", "choice", "likelihoods")


class Replay(StandIn):
    name = "replay"

    def __init__(self, file: str) -> None:
        self.model = file
        self.path = Path(file).expanduser()

    def identity(self) -> JsonObject:
        return {"file_sha256": file_sha256(self.path)}

    async def decide(self, request: DecisionRequest) -> Decision:
        stored = self.find(_attempt(), request)
        return ended_with(_decision(request.question, stored), _finish_reason(stored))

    async def chat(self, request: ChatRequest) -> Reply:
        stored = self.find(_attempt(), request)
        if not isinstance(stored.get("reply"), str):
            raise CallFailed("this case needs a `reply`, as text")
        thinking, text = split_thinking(stored["reply"])
        calls = tuple(ToolCall(**call) for call in stored.get("tool_calls", ()))
        reasoning = stored.get("reasoning") or thinking
        return Reply(text, reasoning, calls, _finish_reason(stored), _trace(stored))

    async def complete(self, request: CompletionRequest) -> Reply:
        stored = self.find(_attempt(), request)
        if not isinstance(stored.get("reply"), str):
            raise CallFailed("this case needs a `reply`, as text")
        text = request.before_stop(stored["reply"])
        finish = _finish_reason(stored) if text == stored["reply"] else "stop"
        return Reply(text, finish_reason=finish, trace=_trace(stored))

    async def likelihoods(self, request: LikelihoodRequest) -> Likelihoods:
        stored = self.find(_attempt(), request)
        try:
            each = msgspec.convert(stored.get("likelihoods"), tuple[Likelihood, ...])
        except msgspec.ValidationError as fault:
            raise CallFailed(f"this case needs a list of `likelihoods`: {fault}") from None
        return Likelihoods(each, _trace(stored))

    def find(self, attempt: Attempt, request: Request) -> JsonObject:
        raise NotImplementedError


class RawReplay(Replay):
    """A stored call answers only the very request that it was made with.

    Where layers stood, it is their answer that is given again, so they need not be at hand.
    """

    def __init__(self, file: str) -> None:
        super().__init__(file)
        self.rows = StoredRows(self.path)
        steps = {s for row in self.rows.values() if row.layered for s in row.steps}
        self.stored_layers = sorted({step.rpartition(".")[0] for step in steps})
        # For each row, the places of the calls that have been given again.
        self.used: dict[RowKey, list[int]] = defaultdict(list)
        self._row = lru_cache(maxsize=_ROWS_AT_HAND)(self.rows.get)

    def remarks(self) -> list[str]:
        return [f"as answered behind {' and '.join(self.stored_layers)}"] * bool(self.stored_layers)

    def find(self, attempt: Attempt, request: Request) -> JsonObject:
        key = (attempt.suite, attempt.id, attempt.sample)
        if (row := self._row(key)) is None:
            raise CallFailed(f"{self.path.name} has no row for {attempt.suite} {attempt.id}")
        # As text, because equal objects can hold their options in different orders.
        asked = json.dumps(request.record())
        taken = set(self.used[key])
        for index, call in enumerate([*row.fixture_calls, *row.asked_calls]):
            if index not in taken and call.error is None and json.dumps(call.request) == asked:
                self.used[key].append(index)
                ran_alone = call.concurrency == 1 and call.attempts in (None, 1)
                is_timed = ran_alone and not call.batched
                return (call if is_timed else call.replace(latency_ms=None)).to_json()
        if row.outcome == "unsupported":
            raise Unsupported(cast(UnsupportedReason, row.reason), row.message or "")
        if row.outcome == "error":
            raise CallFailed(f"the stored case ended in an error: {row.message}")
        raise CallFailed(
            f"{self.path.name} answers another request for {attempt.id}: the case changed"
        )


class RowReplay(Replay):
    def __init__(self, file: str) -> None:
        super().__init__(file)
        self._rows: dict[str, JsonObject] = {}
        for line, row in read_rows(self.path):
            if fault := self._fault(row):
                raise BadInput(f"{self.path}:{line}: {fault}")
            self._rows[str(row["id"])] = row

    def _fault(self, row: JsonObject) -> str | None:
        if not isinstance(row.get("id"), str | int):
            return "the row has no `id`"
        if str(row["id"]) in self._rows:
            return f"the id {row['id']!r} is there twice"
        if not any(key in row for key in _ANSWER_KEYS):
            return f"the row has none of {', '.join(_ANSWER_KEYS)}"
        if not isinstance(row.get("probabilities"), dict | None):
            return "`probabilities` must map each option to a number"
        for name in _FIGURES:
            if row.get(name) is not None and not (is_number(row[name]) and row[name] >= 0):
                return f"`{name}` must be a number from 0"
        return None

    def find(self, attempt: Attempt, request: Request) -> JsonObject:
        if attempt.id not in self._rows:
            raise CallFailed(f"{self.path.name} has no row with the id {attempt.id!r}")
        _check_first_call(attempt, self.path)
        return self._rows[attempt.id]


class ExportReplay(Replay):
    """A model did give these answers, but where nothing timed it."""

    is_model = True
    answers_live = False

    def __init__(self, file: str) -> None:
        super().__init__(file)
        self._answers = Answers(self.path)

    async def open(self, workload: Workload) -> None:
        prompts = [Prompt.of(request) for request in workload.requests()]
        if prompts and not any(prompt in self._answers for prompt in prompts):
            raise BadInput(
                f"{self.path.name} answers none of these prompts: select the cases as the export "
                "did, with the command in its README.txt"
            )

    def remarks(self) -> list[str]:
        return ["answered elsewhere", "speed not measured"]

    def find(self, attempt: Attempt, request: Request) -> JsonObject:
        if why := why_not_exportable(attempt.case, attempt.is_timed):
            raise Unsupported("type", f"it cannot be exported, as {why}")
        _check_first_call(attempt, self.path)
        reply = self._answers.reply_to(Prompt.of(request))
        if not isinstance(request, DecisionRequest):
            return {"reply": reply}
        question, text = request.question, split_thinking(reply)[1]
        return {"choice": question.find_option(text) or read_choice(text, question.options) or text}


def _check_first_call(attempt: Attempt, path: Path) -> None:
    if len(attempt.calls) > 1 or attempt.sample > 0:
        raise CallFailed(
            f"{path.name} holds one answer a case, so it cannot answer "
            "a rotation, a repeat or a second call"
        )


def _attempt() -> Attempt:
    if (attempt := running.attempt()) is None:
        raise CallFailed("replay answers only inside a case")
    return attempt


def _finish_reason(stored: JsonObject) -> str:
    """A decision that was read from a label has it in `extra`."""
    return str(stored.get("finish_reason") or part(stored, "extra", "finish_reason") or "stop")


def _trace(stored: JsonObject) -> Trace:
    # A point in the pixels of a resized image cannot be graded without its size.
    sizes = part(stored, "extra", "image_sizes")
    figures: JsonObject = {name: stored.get(name) for name in _FIGURES}
    return Trace(**figures, extra={"replayed": True} | ({"image_sizes": sizes} if sizes else {}))


def _decision(question: Question, stored: JsonObject) -> Decision:
    trace = _trace(stored)
    probabilities = stored.get("probabilities")
    if probabilities is None and "noul" in stored:
        if question.type != "noul":
            raise CallFailed(f"the stored answer is a noul, but the question is a {question.type}")
        return Decision.of_noul(question, stored["noul"], trace)
    if probabilities is not None:
        probabilities = by_option(probabilities, question)
    choice = stored.get("choice")
    if choice is None and isinstance(stored.get("reply"), str):
        choice = split_thinking(stored["reply"])[1]
    cut_off = bool(stored.get("cut_off"))
    return Decision(question, probabilities, choice, stored.get("confidence"), cut_off, trace)


def create(settings: ModelSettings) -> Backend:
    if not settings.model:
        raise BadInput("the replay backend needs --model=FILE: a .raw file, or answers")
    if not settings.model.endswith(".raw"):
        is_of_export = answers_an_export(Path(settings.model).expanduser())
        if is_of_export and settings.layer:
            raise BadInput(
                f"{settings.model} answers the exported prompts as they were: leave out --layer"
            )
        return (ExportReplay if is_of_export else RowReplay)(settings.model)
    replay = RawReplay(settings.model)
    if replay.stored_layers and settings.layer:
        raise BadInput(
            f"{settings.model} holds the answers that its layers gave: leave out --layer"
        )
    return replay
