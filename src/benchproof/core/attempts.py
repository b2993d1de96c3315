from benchproof.records.attempts import Attempt, running  # noqa: F401
from benchproof.records.rows import LAYERED, SHARED  # noqa: F401
