"""Repeated runs of one model and settings on the same items, read as a whole."""

import statistics
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

from benchproof.audit.compare.candidates import Candidate
from benchproof.audit.compare.differences import identity, work_of
from benchproof.audit.compare.repeats import repeats
from benchproof.audit.compare.results import Series
from benchproof.audit.compare.runs import StoredRun
from benchproof.stats.main_score import ACCURACY
from benchproof.stats.remarks import warnings


def series(suite: str, candidates: Sequence[Candidate], bar: float | None) -> Iterator[Series]:
    """`bar` is a share. With one, a single run is a series too."""
    # By origin: a regraded run holds the same answers as its source, so only the later counts.
    groups: dict[tuple[str, ...], dict[str, StoredRun]] = defaultdict(dict)
    owner = {run: candidate for candidate in candidates for run in candidate.runs_of(suite)}
    for run in sorted(owner, key=lambda run: run.origin != run.id):
        selection = run.manifest.suites[suite].selection_sha256
        groups[identity(run), work_of(run, suite), selection][run.origin] = run
    for runs in (each for group in groups.values() for each in _parted([*group.values()], owner)):
        is_scored = any(_score(run, suite) is not None for run in runs)
        if is_scored and (len(runs) > 1 or bar is not None):
            first, *others = dict.fromkeys(owner[run].name for run in runs)
            name = f"{first} and {len(others)} more" if others else first
            yield _line(suite, name, runs, bar)


def _parted(runs: list[StoredRun], owner: Mapping[StoredRun, Candidate]) -> list[list[StoredRun]]:
    """The runs of one candidate are known to be repeats, so their rows need not be read again."""
    return [runs] if len({owner[run] for run in runs}) == 1 else repeats(runs)


def _line(suite: str, name: str, runs: Sequence[StoredRun], bar: float | None) -> Series:
    complete = [run for run in runs if _is_whole(run, suite)]
    scores = [score for run in complete if (score := _score(run, suite)) is not None]
    notes = list(dict.fromkeys(m.text for run in complete for m in warnings(run.manifest, suite)))
    notes += sorted({f"by {main}" for run in runs if (main := run.main_score(suite)) != ACCURACY})
    if left_out := len(runs) - len(scores):
        notes.append(f"{left_out} INCOMPLETE, stopped early or unscored, left out")
    if declined := max(run.manifest.suites[suite].counts.unsupported for run in runs):
        notes.append(f"up to {declined} unsupported")
    line = Series(suite, name, len(scores), marks="; ".join(notes), bar=bar)
    if scores:
        line.median, line.lowest, line.highest = statistics.median(scores), min(scores), max(scores)
    if bar is not None:
        line.met = sum(_meets(score, bar) for score in scores)
        line.below = len(scores) - line.met
        if declined or line.median is None:
            line.verdict = "invalid"
        else:
            line.verdict = "met" if _meets(line.median, bar) else "miss"
    return line


def _is_whole(run: StoredRun, suite: str) -> bool:
    return run.manifest.is_complete and not run.manifest.suites[suite].stopped_early


def _score(run: StoredRun, suite: str) -> float | None:
    metric = run.manifest.suites[suite].metrics.get(run.main_score(suite))
    return metric.value if metric else None


def _meets(score: float, bar: float) -> bool:
    # 82.9 / 100 is not the same float as 829 / 1000.
    return round(score - bar, 12) >= 0
