"""Assertion helpers. Each records its verdict in the running case, and raises `WrongAnswer`."""

from benchproof.graders.choice import assert_choice, assert_parity
from benchproof.graders.code import assert_code
from benchproof.graders.fields import assert_fields
from benchproof.graders.json_reply import assert_json
from benchproof.graders.number import assert_number
from benchproof.graders.point import assert_point
from benchproof.graders.text_choice import assert_option
from benchproof.graders.tools import assert_tool_calls
from benchproof.graders.verdict import assert_true, record_facts, record_score

__all__ = [
    "assert_choice",
    "assert_code",
    "assert_fields",
    "assert_json",
    "assert_number",
    "assert_option",
    "assert_parity",
    "assert_point",
    "assert_tool_calls",
    "assert_true",
    "record_facts",
    "record_score",
]
