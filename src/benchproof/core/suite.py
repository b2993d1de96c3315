"""Moved to `benchproof.suite` and `benchproof.registry`."""

from benchproof.registry import check_suite_names  # noqa: F401
from benchproof.registry import suites as built_in_suites  # noqa: F401
from benchproof.suite import LeftOut, Loaded, Report, Reporter, Suite  # noqa: F401

BESIDE_DOCUMENTS = "throughput"
