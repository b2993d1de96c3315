from benchproof.records import OUTCOMES, Outcome  # noqa: F401
from benchproof.records.verdicts import Verdict, judge, unwrapped  # noqa: F401
