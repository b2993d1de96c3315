"""What `--pick-best` decided, and what that cost."""

from collections.abc import Iterator

from benchproof.core.terminal import one_line
from benchproof.records import Candidate, Pick
from benchproof.render.table import Figures, Part, Table, figures


def decision(pick: Pick) -> str:
    if not any(each.run for each in pick.candidates):
        return "No pick: the run stopped before its first case."
    within = f"within {pick.margin:g} point{'s' * (pick.margin != 1)} of the best"
    said = {
        "sure": f"Pick: {pick.leader}. It is {within}, at {pick.confidence:.0%} confidence.",
        "too close": f"No sure pick. {pick.leader} leads, but the cases cannot show it {within}.",
        "unfinished": f"No pick: the run stopped while {pick.leader} led.",
    }
    return one_line(said[pick.verdict])


def pick_parts(pick: Pick) -> Iterator[Part]:
    table = Table(["model", *figures("cases run"), Figures("score", ".1%"), *figures("loads"), ""])
    for each in sorted(pick.candidates, key=lambda c: (c.name != pick.leader, -c.run)):
        table.add(each.name, each.run, each.score, each.loads, _fate(each, pick))
    run, planned, loads, seconds = (
        sum(getattr(each, name) for each in pick.candidates)
        for name in ("run", "planned", "loads", "load_seconds")
    )
    yield decision(pick)
    yield table
    yield f"It ran {run:,} of {planned:,} cases, and {loads} loads took {seconds:.1f} s."
    if run < planned:
        yield "Where a model stopped on its results, its score is not for quoting."


def _fate(candidate: Candidate, pick: Pick) -> str:
    if candidate.beaten_by:
        return f"surely worse than {candidate.beaten_by}"
    return "leads" if candidate.run and candidate.name == pick.leader else "not ruled out"
