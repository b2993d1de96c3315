"""Repeated runs of one model and settings on the same items, read as a whole."""

import statistics
from collections import defaultdict
from collections.abc import Iterator, Sequence

from benchproof.comparison.differences import identity
from benchproof.comparison.runs import StoredRun
from benchproof.comparison.sides import Side, marks
from benchproof.plain import JsonObject, digest

_SAME_WORK = ("data_sha256", "selection_sha256", "scorer_version", "facts")


def series(suite: str, sides: Sequence[Side], bar: float | None) -> Iterator[JsonObject]:
    """`bar` is a share. With one, a single run is a series too."""
    # By origin: a regraded run holds the same answers as its source, so only the later counts.
    groups: dict[str, dict[str, tuple[Side, StoredRun]]] = defaultdict(dict)
    members = [(side, run) for side in sides for run in side.runs_of(suite)]
    for side, run in sorted(members, key=lambda member: member[1].origin != member[1].id):
        work = [run.manifest["suites"][suite].get(key) for key in _SAME_WORK]
        groups[digest([identity(run), work])][run.origin] = side, run
    for group in groups.values():
        runs = [run for _, run in group.values()]
        is_scored = any(_accuracy(run, suite) is not None for run in runs)
        if is_scored and (len(runs) > 1 or bar is not None):
            first, *others = dict.fromkeys(side.name for side, _ in group.values())
            name = f"{first} and {len(others)} more" if others else first
            yield {"suite": suite, "series": name} | _read(runs, suite, bar)


def _read(runs: Sequence[StoredRun], suite: str, bar: float | None) -> JsonObject:
    complete = [run for run in runs if _is_whole(run, suite)]
    scores = [score for run in complete if (score := _accuracy(run, suite)) is not None]
    notes = list(dict.fromkeys(mark for run in complete for mark in marks(run, suite)))
    if left_out := len(runs) - len(scores):
        notes.append(f"{left_out} INCOMPLETE, stopped early or unscored, left out")
    if declined := max(run.manifest["suites"][suite]["counts"]["unsupported"] for run in runs):
        notes.append(f"up to {declined} unsupported")
    line: JsonObject = {"runs": len(scores), "marks": "; ".join(notes)}
    if scores:
        line |= {"median": statistics.median(scores), "lowest": min(scores), "highest": max(scores)}
    if bar is not None:
        met = sum(_meets(score, bar) for score in scores)
        if declined or not scores:
            verdict = "invalid"
        else:
            verdict = "met" if _meets(line["median"], bar) else "miss"
        line |= {"bar": bar, "met": met, "below": len(scores) - met, "verdict": verdict}
    return line


def _is_whole(run: StoredRun, suite: str) -> bool:
    manifest = run.manifest
    return manifest["status"] == "complete" and "stopped_early" not in manifest["suites"][suite]


def _accuracy(run: StoredRun, suite: str) -> float | None:
    value: float | None = run.manifest["suites"][suite]["metrics"].get("accuracy", {}).get("value")
    return value


def _meets(score: float, bar: float) -> bool:
    # 82.9 / 100 is not the same float as 829 / 1000.
    return round(score - bar, 12) >= 0
