"""Benchmarks for decision models and local LLMs, run as pytest."""

from benchproof.cases import Case, DecisionCase, load_cases
from benchproof.chat import ChatRequest, Hints, Message, Reply, Tool, ToolCall
from benchproof.decisions import Decision, DecisionRequest
from benchproof.errors import BadInput, CallFailed, Unsupported, WrongAnswer
from benchproof.images import Image
from benchproof.questions import Question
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
