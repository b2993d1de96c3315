"""Which of several runs is best on a suite, and whether its lead is more than noise."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from typing import NamedTuple

from benchproof.audit.compare.candidates import Candidate, suites_of
from benchproof.audit.compare.pairing import Pair
from benchproof.audit.compare.results import Paired
from benchproof.gates.gate import some
from benchproof.records import Pick, Remark
from benchproof.render.report.runs import Shown
from benchproof.render.report.verdict import Reading


class Ranking(NamedTuple):
    reading: Reading
    leader: str | None = None
    is_real: bool = False
    # Each rival before, and the leader after. The closest comes first.
    leads: Sequence[Pair] = ()


def rankings(candidates: Sequence[Candidate]) -> dict[str, Ranking]:
    """By suite, where several candidates have right and wrong answers."""
    found = {suite: _ranking(suite, having) for suite, having in suites_of(candidates).items()}
    return {suite: each for suite, each in found.items() if each}


def further_pairs(ranked: Iterable[Ranking], shown: Iterable[Paired]) -> list[Pair]:
    """The leaders' pairs that are not `shown`, either way round."""
    held = {(line.suite, *sorted([line.base, line.run])) for line in shown}
    pairs = (pair for each in ranked for pair in each.leads)
    return [pair for pair in pairs if (pair.suite, *sorted(pair.names[1:])) not in held]


def marks(line: Paired, of_runs: Iterable[Remark]) -> Iterator[Remark]:
    """What holds for both runs is said once. All are warnings, unless `of_runs` say otherwise."""
    said = list(filter(None, line.marks.split("; ")))
    calm = tuple(f": {each.text}" for each in of_runs if not each.is_warning)
    for mark in said:
        before, after = mark.removeprefix(f"{line.base}: "), mark.removeprefix(f"{line.run}: ")
        if before != mark and f"{line.run}: {before}" in said:
            yield Remark(f"both: {before}", is_warning=not mark.endswith(calm))
        elif f"{line.base}: {after}" not in said:
            yield Remark(mark, is_warning=not mark.endswith(calm))


def _ranking(suite: str, candidates: Sequence[Candidate]) -> Ranking | None:
    """The highest of many is partly lucky, so a lead is real only if it is over every rival."""
    results = [run.manifest.suites[suite] for each in candidates for run in each.runs_of(suite)]
    if len(candidates) < 2 or not any(result.counts.graded for result in results):
        return None
    if any(result.stopped_early for result in results):
        return Ranking(("Not ranked, as a run stopped on its results.", "unsure"))

    @cache
    def paired(before: Candidate, after: Candidate) -> tuple[Pair, Paired | None]:
        pair = Pair(suite, before, after, {})
        return pair, None if pair.why_not_scores else next(pair.differences(), None)

    # On shared cases, as a run of only the easy ones may have the highest figure.
    leader = candidates[0]
    for rival in candidates[1:]:
        if (line := paired(leader, rival)[1]) and (line.difference or 0) > 0:
            leader = rival
    leads = {}
    for pair, line in (paired(rival, leader) for rival in candidates if rival is not leader):
        if line is None:
            why = pair.why_not_scores or "no case was graded on both sides"
            return Ranking((f"Not ranked: for {pair.before.name}, {why}.", "unsure"))
        leads[pair] = line
    ordered = sorted(leads, key=lambda pair: leads[pair].difference or 0)
    lines = [leads[pair] for pair in ordered]
    if (lines[0].difference or 0) < 0:
        return Ranking(("Not ranked, as the order depends on which cases are shared.", "unsure"))
    is_real = all(line.reading == "better" for line in lines)
    said = _in_words(leader.name, lines), "good" if is_real else "unsure"
    return Ranking(said, leader.name if lines[0].difference else None, is_real, ordered)


def _in_words(leader: str, lines: Sequence[Paired]) -> str:
    closest = lines[0]
    if level := [line.base for line in lines if not line.difference]:
        return f"No run leads: {leader} is level with {some(level)}."
    if declined := [line.base for line in lines if line.reading not in ("better", "unsettled")]:
        doubt = "depends on cases that one of them did not attempt"
        return f"{leader} scores highest, but its lead over {some(declined)} {doubt}."
    if close := [line.base for line in lines if line.reading != "better"]:
        return f"{leader} scores highest, but its lead over {some(close)} is within noise."
    value, low, high = (
        (each or 0) * 100 for each in (closest.difference, closest.low, closest.high)
    )
    ahead = f"{value:.1f} points ({low:.1f} to {high:.1f}) ahead of {closest.base}"
    return f"{leader} is best, and its lead is real: {ahead}{', the next' * (len(lines) > 1)}."


def overall(rankings: Sequence[Ranking]) -> Reading | None:
    """Suites are not pooled: they differ in size, and in what they matter."""
    if len(rankings) < 2:
        return rankings[0].reading if rankings else None
    winners = [each.leader for each in rankings if each.is_real]
    if not winners:
        return f"No run has a real lead on any of {len(rankings)} suites.", "unsure"
    first, *others = sorted(dict.fromkeys(winners), key=winners.count, reverse=True)
    said = f"{first} has a real lead on {winners.count(first)} of {len(rankings)} suites"
    said += "".join(f", {name} on {winners.count(name)}" for name in others)
    return f"{said}.", "unsure" if others else "good"


def picks(runs: Sequence[Shown]) -> list[Pick]:
    """Each candidate's manifest holds the same one."""
    found = [run.manifest.pick for run in runs if run.manifest.pick]
    return [pick for place, pick in enumerate(found) if pick not in found[:place]]
