"""Cases, and the function that reads them from a file."""

from benchproof.core.cases import Case, DecisionCase
from benchproof.loaders.load import load_cases

__all__ = ["Case", "DecisionCase", "load_cases"]
