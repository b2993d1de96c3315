"""Benchmarks for decision models and local LLMs, run as pytest."""

from importlib import import_module
from typing import TYPE_CHECKING

from benchproof.core.cases import Case, DecisionCase
from benchproof.core.chat import ChatRequest, Hints, Message, Reply, Tool, ToolCall
from benchproof.core.completions import (
    CompletionRequest,
    Likelihood,
    LikelihoodRequest,
    Likelihoods,
)
from benchproof.core.decisions import Decision, DecisionRequest
from benchproof.core.errors import BadInput, CallFailed, Unsupported, WrongAnswer
from benchproof.core.images import Image
from benchproof.core.questions import Question
from benchproof.version import __version__

if TYPE_CHECKING:
    from benchproof.api import RunResult, evaluate, read_run
    from benchproof.loaders.load import load_cases
else:

    def __getattr__(name: str) -> object:
        """These bring pytest or every file reader with them, so they are imported on first use."""
        if name not in __all__:
            raise AttributeError(f"module 'benchproof' has no attribute {name!r}")
        home = "loaders.load" if name == "load_cases" else "api"
        return getattr(import_module(f"benchproof.{home}"), name)


__all__ = [
    "BadInput",
    "CallFailed",
    "Case",
    "ChatRequest",
    "CompletionRequest",
    "Decision",
    "DecisionCase",
    "DecisionRequest",
    "Hints",
    "Image",
    "Likelihood",
    "LikelihoodRequest",
    "Likelihoods",
    "Message",
    "Question",
    "Reply",
    "RunResult",
    "Tool",
    "ToolCall",
    "Unsupported",
    "WrongAnswer",
    "__version__",
    "evaluate",
    "load_cases",
    "read_run",
]
