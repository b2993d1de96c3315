"""Stops a run in which most of a suite's answers are invalid for one cause.

Counts only grow, and are set against all the answers that the suite can still get. So the verdict
does not depend on the order in which rows arrive: not on concurrency, workers or a resume.
"""

from collections import Counter, defaultdict
from collections.abc import Generator
from dataclasses import dataclass, field

import pytest

from benchproof.core.terminal import one_line
from benchproof.plugin.state import Bench, Entry, Run
from benchproof.records import Row
from benchproof.stats.causes import Cause, are_mixed_up, cause_of

# If this many cases at a suite's start all have one cause, the rest is not worth paying for.
_OPENING = 50
_MIXED_UP = (
    "most answers would be right if the list of probabilities were read in another order. "
    "Name each probability, as with dict(zip(model.classes_, row))"
)


@dataclass
class _Tally:
    # Cases that have been answered, or may yet be.
    possible: int = 0
    opening: set[Entry] = field(default_factory=set)
    causes: Counter[Cause] = field(default_factory=Counter)
    causes_in_opening: Counter[Cause] = field(default_factory=Counter)
    examples: dict[Cause, tuple[int, str]] = field(default_factory=dict)
    # For each set of options that was answered by a bare list: how often each gold got each answer.
    listed: dict[tuple[str, ...], Counter[tuple[str, str]]] = field(
        default_factory=lambda: defaultdict(Counter)
    )

    def add(self, entry: Entry, row: Row) -> None:
        self.possible -= row.outcome == "unsupported"
        if cause := cause_of(row):
            self.causes[cause] += 1
            self.causes_in_opening[cause] += entry in self.opening
            example = entry.position, f"{entry.suite} {entry.id}: {row.message or 'no answer'}"
            self.examples[cause] = min(self.examples.get(cause, example), example)
        elif any((call.extra or {}).get("by_position") for call in row.calls):
            for grade in row.grades:
                if grade.type == "choice" and grade.options and grade.answer:
                    self.listed[tuple(grade.options)][grade.gold, grade.answer] += 1

    def prevailing(self) -> Cause | None:
        for cause, count in self.causes.items():
            is_most = count > cause.share * self.possible and count >= cause.fewest
            if is_most or (cause.shows_early and self.causes_in_opening[cause] == _OPENING):
                return cause
        return None


class InvalidAnswers:
    def __init__(self, bench: Bench) -> None:
        self.bench = bench
        self._tallies: dict[tuple[Run, str], _Tally] = defaultdict(_Tally)
        self._examples: list[str] = []
        bench.listeners.append(self._read)

    # Innermost, so that each run has its cases and its bundle.
    @pytest.hookimpl(wrapper=True, trylast=True)
    def pytest_runtestloop(self) -> Generator[None, object, object]:
        for run in filter(_is_watched, self.bench.runs):
            self._begin(run)
        result = yield
        for run in filter(_is_watched, self.bench.runs):
            self._end(run)
        return result

    def _begin(self, run: Run) -> None:
        for entry in run.entries:
            if not entry.timed:
                tally = self._tallies[run, entry.suite]
                tally.possible += 1
                if tally.possible <= _OPENING:
                    tally.opening.add(entry)
        restored = {entry.key: entry for entry in run.entries if entry.restored}
        if restored and run.recorder:
            for row in run.recorder.bundle.rows():
                if row.key in restored:
                    self._read(restored[row.key], row)

    def _read(self, entry: Entry, row: Row) -> None:
        if entry.run and not entry.timed and (tally := self._tallies.get((entry.run, entry.suite))):
            tally.add(entry, row)
            self._judge(entry.run, tally)

    def _end(self, run: Run) -> None:
        """Only now is it known which cases will never be answered."""
        for entry in run.entries:
            if (entry.skipped or entry.dropped) and not entry.timed:
                self._tallies[run, entry.suite].possible -= 1
        for tally in (tally for (of, _), tally in self._tallies.items() if of is run):
            self._judge(run, tally)
            if not run.stopped and any(map(are_mixed_up, tally.listed.values())):
                _void(run, _MIXED_UP)

    def _judge(self, run: Run, tally: _Tally) -> None:
        if not run.is_void and (cause := tally.prevailing()):
            many = "most" if cause.share >= 0.5 else "many"
            _void(run, f"{many} answers are invalid for one cause: {cause.said}")
            self._examples.append(f"{run.model.name}, {tally.examples[cause][1]}")

    def pytest_terminal_summary(self, terminalreporter: pytest.TerminalReporter) -> None:
        for example in self._examples:
            terminalreporter.line(one_line(f"an invalid answer of {example}"))


def _is_watched(run: Run) -> bool:
    """Stand-ins are meant to be bad, and a stored run is graded again as it was."""
    is_from_file = bool(run.model.model) and not str(run.model.model).endswith(".raw")
    return run.is_model or is_from_file


def _void(run: Run, why: str) -> None:
    run.is_void = True
    run.stopped = f"{why}. To count these answers as wrong, add --allow-invalid"
