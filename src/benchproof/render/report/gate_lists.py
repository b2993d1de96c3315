"""The cases that stand under a gate's verdict."""

from benchproof.records import Gate, GateCase
from benchproof.render.gate_cases import Reviewed, reviews
from benchproof.render.report.privacy import shareable_case_text
from benchproof.render.report.runs import Shown

_LISTED = 10
_LONGEST = 140


def has_row(case: GateCase) -> bool:
    return case.kind not in ("vanished", "skipped")


def listed(run: Shown, gate: Gate, has_browser: bool) -> list[GateCase]:
    """The worst, and all that the case browser cannot list. Without it, no row's text is used."""
    if not has_browser:
        return gate.cases
    full = reviews(run.stored.bundle, [gate], _LISTED)
    first = (_in_full(c, full[c.kind, (c.suite, c.id, c.sample)]) for c in gate.cases[:_LISTED])
    return [*first, *(case for case in gate.cases[_LISTED:] if not has_row(case))]


def _in_full(case: GateCase, full: Reviewed) -> GateCase:
    return case.replace(label=_cut(full.label), before=_cut(full.before), after=_cut(full.after))


def _cut(text: str | None) -> str | None:
    """Masked first, or half a key would get through."""
    text = text and shareable_case_text(text)
    return f"{text[:_LONGEST]}…" if text and len(text) > _LONGEST else text
