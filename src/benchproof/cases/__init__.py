"""Cases, and the function that reads them from a file."""

from benchproof.core.cases import Case, DecisionCase
from benchproof.core.code_cases import Check, CodeCase
from benchproof.loaders.load import load_cases

__all__ = ["Case", "Check", "CodeCase", "DecisionCase", "load_cases"]
