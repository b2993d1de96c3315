"""Which of the checks on users' own prompts failed, and how often."""

from collections import Counter

from benchproof.records import Remark, Row
from benchproof.stats.rows import GRADED

# By a check's name, and whether it passed.
Tally = Counter[tuple[str, bool]]


def checks_of(row: Row) -> list[tuple[str, bool]]:
    """A test of one's own may keep anything as `checks`, so the type is looked at too."""
    is_ours = row.slices.get("type") == "checks" and row.outcome in GRADED
    return list(row.facts.get("checks", {}).items()) if is_ours else []


def check_findings(tally: Tally) -> list[Remark]:
    failed = sorted((-n, name) for (name, passed), n in tally.items() if not passed)
    shown = [f"{name} {-n} of {tally[name, True] - n}" for n, name in failed]
    return [Remark(f"failed checks: {', '.join(shown)}")] if shown else []
