"""`evaluate` and `read_run`, for notebooks and training loops."""

from benchproof.api.evaluation import evaluate
from benchproof.api.result import RunResult, read_run

__all__ = ["RunResult", "evaluate", "read_run"]
