"""Assertion helpers. Each records its verdict in the running case, and raises `WrongAnswer`."""

import importlib
from typing import TYPE_CHECKING

from benchproof.graders.choice import assert_choice, assert_option, assert_parity
from benchproof.graders.code import assert_code
from benchproof.graders.fields import assert_fields
from benchproof.graders.json_reply import assert_json
from benchproof.graders.number import assert_number
from benchproof.graders.point import assert_point
from benchproof.graders.tools import assert_tool_calls
from benchproof.graders.verdict import assert_true, record_facts, record_score

if TYPE_CHECKING:
    from benchproof.graders.labels import assert_labels
    from benchproof.graders.short_answer import (
        assert_change,
        assert_cited_answer,
        assert_presence,
        assert_short_answer,
        assert_sighting,
    )
    from benchproof.graders.table import assert_table
    from benchproof.graders.transcript import assert_transcript

__all__ = [
    "assert_change",
    "assert_choice",
    "assert_cited_answer",
    "assert_code",
    "assert_fields",
    "assert_json",
    "assert_labels",
    "assert_number",
    "assert_option",
    "assert_parity",
    "assert_point",
    "assert_presence",
    "assert_short_answer",
    "assert_sighting",
    "assert_table",
    "assert_tool_calls",
    "assert_transcript",
    "assert_true",
    "record_facts",
    "record_score",
]
# Imported on first use, since every run imports this package.
_LAZY = {f"assert_{name}": name for name in ("labels", "table", "transcript")} | {
    f"assert_{name}": "short_answer"
    for name in ("change", "cited_answer", "presence", "short_answer", "sighting")
}

if not TYPE_CHECKING:  # Or mypy would take any misspelt name for a grader.

    def __getattr__(name: str) -> object:
        if name not in _LAZY:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(importlib.import_module(f"{__name__}.{_LAZY[name]}"), name)
