"""What a gate says about one case."""

from collections.abc import Sequence
from typing import NamedTuple

from benchproof.gates.baseline_rows import BaselineRow
from benchproof.gates.option_names import OptionNames
from benchproof.records import GateCase

_MEANINGS = {
    "vanished": "the baseline has it, and this run does not",
    "skipped": "it was skipped",
    "edited": "its content is not what the baseline answered",
    "unsupported": "the baseline attempted it, and this model does not",
    "now supported": "the baseline could not attempt it",
    "new": "not in the baseline, so not judged",
}


class Change(NamedTuple):
    case: GateCase
    what: str

    @property
    def kind(self) -> str:
        return self.case.kind

    def __str__(self) -> str:
        case = self.case
        sample = "" if case.sample is None else f" (sample {case.sample})"
        return f"{case.kind}: {case.suite} {case.id}{sample}: {self.what}"


def change_of(
    kind: str,
    then: BaselineRow | None,
    now: BaselineRow | None,
    names: OptionNames,
    what: str | None = None,
    *,
    is_of_a_sample: bool = False,
) -> Change:
    """One of the rows may be absent. Without `what`, the kind's meaning is given."""
    row = now or then
    assert row is not None
    case = GateCase(
        kind=kind,
        suite=row.suite,
        id=row.id,
        sample=row.sample if is_of_a_sample else None,
        label=names.plain(now, row.label),
        before=names.plain(now, then.said) if then else None,
        after=names.plain(now, now.said) if now else None,
    )
    if kind == "vanished" and row.outcome == "wrong":
        what = "the baseline had it wrong, and this run does not have it"
    return Change(case, what or _MEANINGS[kind])


def in_order(changes: Sequence[Change], kinds: Sequence[str]) -> list[Change]:
    """The worst kind first, so that a list that is cut short keeps it."""

    def place(change: Change) -> tuple[int, str, int, str, int]:
        case = change.case
        return kinds.index(case.kind), case.suite, len(case.id), case.id, case.sample or 0

    return sorted(changes, key=place)
