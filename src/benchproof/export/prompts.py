"""A request as a person would paste it. It is named by its hash, which says nothing of the gold."""

import re
from dataclasses import dataclass
from functools import cached_property

from benchproof.core.cases import Case
from benchproof.core.chat import ChatRequest
from benchproof.core.chat_cases import ChatCase
from benchproof.core.completions import CompletionRequest, LikelihoodRequest
from benchproof.core.decisions import DecisionRequest
from benchproof.core.images import Image
from benchproof.core.json_types import as_text, digest
from benchproof.core.predictions import PredictionRequest
from benchproof.core.workload import Request

# The letter keeps a spreadsheet from reading it as a number.
PROMPT_ID = re.compile(r"p-[0-9a-f]{16}")


@dataclass(frozen=True)
class Prompt:
    text: str
    images: tuple[Image, ...]

    @classmethod
    def of(cls, request: Request) -> "Prompt":
        if isinstance(request, ChatRequest):
            return cls(_chat(request), request.images)
        if isinstance(request, DecisionRequest):
            return cls(_decision(request), request.images)
        asked = request.context or "" if isinstance(request, LikelihoodRequest) else request.prompt
        return cls(asked if isinstance(asked, str) else _chat(ChatRequest(asked)), ())

    @cached_property
    def id(self) -> str:
        return f"p-{digest([self.text, [image.sha256 for image in self.images]]):.16}"


def why_not_exportable(case: Case | None, is_timed: bool) -> str | None:
    if case is None:
        return "its test has no Case, so its prompts are not known beforehand"
    if is_timed and not (isinstance(case, ChatCase) and case.right):
        return "it measures speed"
    if case.turns > 1:
        return "it takes several turns"
    request = case.first_request()
    if isinstance(request, LikelihoodRequest | PredictionRequest):
        return "it needs the likelihoods of given text"
    if isinstance(request, CompletionRequest):
        if isinstance(request.prompt, str):
            return "it is raw text to go on from, and no message"
        request = ChatRequest(request.prompt)
    if isinstance(request, ChatRequest):
        if request.tools:
            return "it needs tool calls"
        if any(message.role in ("assistant", "tool") for message in request.messages):
            return "it continues a conversation"
    return None


def _chat(request: ChatRequest) -> str:
    parts = [message.content for message in request.messages]
    if request.schema is not None:
        parts.append(f"Reply with JSON that follows this schema: {as_text(request.schema)}")
    return "\n\n".join(parts)


def _decision(request: DecisionRequest) -> str:
    question = request.question
    options = [
        f"- {name}: {as_text(description)}" if description else f"- {name}"
        for name, description in zip(question.options, question.descriptions, strict=True)
    ]
    named = "number" if question.type == "score" else "name"
    return "\n\n".join(
        [
            as_text(question.instructions or "Which option fits the input best?"),
            "\n".join(["Options:", *options]),
            *(f"Input: {as_text(state)}\nAnswer: {label}" for state, label in question.examples),
            f"Input: {as_text(request.state)}",
            f"Answer with the {named} of one option, and nothing else.",
        ]
    )
