"""Repeated runs of one model and settings on the same items, read as a whole."""

import statistics
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence

from benchproof.audit.compare.candidates import Side
from benchproof.audit.compare.differences import identity
from benchproof.audit.compare.repeats import repeats, work_of
from benchproof.audit.compare.runs import StoredRun
from benchproof.core.json_types import JsonObject
from benchproof.render.warnings import warnings


def series(suite: str, sides: Sequence[Side], bar: float | None) -> Iterator[JsonObject]:
    """`bar` is a share. With one, a single run is a series too."""
    # By origin: a regraded run holds the same answers as its source, so only the later counts.
    groups: dict[tuple[str, ...], dict[str, StoredRun]] = defaultdict(dict)
    side_of = {run: side for side in sides for run in side.runs_of(suite)}
    for run in sorted(side_of, key=lambda run: run.origin != run.id):
        selection = run.manifest["suites"][suite]["selection_sha256"]
        groups[identity(run), work_of(run, suite), selection][run.origin] = run
    for runs in (each for group in groups.values() for each in _parted(group.values(), side_of)):
        is_scored = any(_accuracy(run, suite) is not None for run in runs)
        if is_scored and (len(runs) > 1 or bar is not None):
            first, *others = dict.fromkeys(side_of[run].name for run in runs)
            name = f"{first} and {len(others)} more" if others else first
            yield {"suite": suite, "series": name} | _read(runs, suite, bar)


def _parted(
    runs: Collection[StoredRun], side_of: Mapping[StoredRun, Side]
) -> list[list[StoredRun]]:
    """The runs of one side are known to be repeats, so their rows need not be read again."""
    is_one_side = len({side_of[run] for run in runs}) == 1
    return [list(runs)] if is_one_side else repeats(list(runs))


def _read(runs: Sequence[StoredRun], suite: str, bar: float | None) -> JsonObject:
    complete = [run for run in runs if _is_whole(run, suite)]
    scores = [score for run in complete if (score := _accuracy(run, suite)) is not None]
    notes = list(dict.fromkeys(mark for run in complete for mark in warnings(run.manifest, suite)))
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
