"""Cases, and the files they are read from."""

from benchproof.cases.case import Case, DecisionCase
from benchproof.cases.load import load_cases

__all__ = ["Case", "DecisionCase", "load_cases"]
