"""Benchmarks for decision models and local LLMs, run as pytest."""

from benchproof.core.cases import Case, DecisionCase
from benchproof.core.chat import ChatRequest, Hints, Message, Reply, Tool, ToolCall
from benchproof.core.decisions import Decision, DecisionRequest
from benchproof.core.errors import BadInput, CallFailed, Unsupported, WrongAnswer
from benchproof.core.images import Image
from benchproof.core.questions import Question
from benchproof.loaders.load import load_cases
from benchproof.version import __version__

__all__ = [
    "BadInput",
    "CallFailed",
    "Case",
    "ChatRequest",
    "Decision",
    "DecisionCase",
    "DecisionRequest",
    "Hints",
    "Image",
    "Message",
    "Question",
    "Reply",
    "Tool",
    "ToolCall",
    "Unsupported",
    "WrongAnswer",
    "__version__",
    "load_cases",
]
