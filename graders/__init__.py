"""Assertion helpers. Each records its verdict in the running case, and raises `WrongAnswer`."""

from benchproof.graders.choice import assert_choice, assert_parity
from benchproof.graders.verdict import assert_true, record_score

__all__ = ["assert_choice", "assert_parity", "assert_true", "record_score"]
