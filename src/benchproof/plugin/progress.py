"""A line during a run, with the running score and the time left for all of its models."""

import time
from collections import Counter, defaultdict
from collections.abc import Generator, Mapping
from dataclasses import dataclass

import pytest

from benchproof.core.terminal import broken, duration, one_line, terminal_width
from benchproof.plugin.announcing import announce
from benchproof.plugin.internals import uncaptured
from benchproof.plugin.state import Bench, Entry, Run
from benchproof.records import Row
from benchproof.stats.remarks import NOT_A_MODEL

# A log gets a new line each time. On a terminal one line is written over.
EVERY_S = 10.0
_IN_PLACE_EVERY_S = 0.5

# A model, and a suite.
Stretch = tuple[object, str]


@dataclass
class Spent:
    seconds: float = 0.0
    cases: int = 0


def seconds_left(spent: Mapping[Stretch, Spent], left: Mapping[Stretch, int]) -> float:
    """At this model's pace in that suite, or else any model's in it, or else the whole run's."""

    def pace(stretch: Stretch) -> float:
        own = [spent[stretch]] if stretch in spent else []
        known = own or [each for (_, suite), each in spent.items() if suite == stretch[1]]
        known = known or list(spent.values())
        return sum(each.seconds for each in known) / sum(each.cases for each in known)

    return sum(pace(stretch) * cases for stretch, cases in left.items())


class Progress:
    def __init__(self, bench: Bench) -> None:
        self.bench = bench
        self._outcomes: Counter[tuple[Run, str, str]] = Counter()
        self._spent: dict[Stretch, Spent] = defaultdict(Spent)
        self._opening_s: dict[Run, float] = {}
        self._began = self._last = self._shown = time.monotonic()
        self._is_in_place = self._has_written = False
        bench.listeners.append(self._count)

    @pytest.hookimpl(wrapper=True)
    def pytest_runtestloop(self) -> Generator[None, object, object]:
        terminal = self.bench.config.pluginmanager.get_plugin("terminalreporter")
        self._is_in_place = bool(terminal and terminal.isatty() and self.bench.is_terse)
        self._last = self._shown = time.monotonic()
        result = yield
        if self._has_written:
            self._write_in_place("")
        return result

    def _count(self, entry: Entry, row: Row) -> None:
        now, run = time.monotonic(), entry.run
        assert run is not None
        self._opening_s.setdefault(run, max(run.opened_at - self._last, 0))
        spent = self._spent[run, entry.suite]
        spent.seconds += now - max(self._last, run.opened_at)
        spent.cases += 1
        self._last = now
        self._outcomes[run, entry.suite, row.outcome] += 1
        if now - self._shown < (_IN_PLACE_EVERY_S if self._is_in_place else EVERY_S):
            return
        # The replies of a batch grow side by side, so the first to end say nothing of the pace.
        is_early = spent.cases < min(run.concurrency, len(run.entries)) / 2 and any(
            call.batched and call.output_tokens for call in row.calls
        )
        self._shown, line = now, self._line(run, entry.suite, now, has_pace=not is_early)
        if self._is_in_place:
            self._write_in_place(line)
        else:
            announce(self.bench.config, line)

    def _write_in_place(self, line: str) -> None:
        room, self._has_written = terminal_width() - 1, True
        with uncaptured(self.bench.config):
            shown = next(broken(one_line(line), room)).ljust(room)
            self.bench.config.get_terminal_writer().write(f"\r{shown}", flush=True)

    def _line(self, run: Run, suite: str, now: float, *, has_pace: bool) -> str:
        runs = self.bench.runs
        left: Counter[Stretch] = Counter(
            (each, entry.suite)
            for each in runs
            if not each.stopped
            for entry in each.entries
            if not (entry.verdict or entry.skipped or entry.dropped)
        )
        unopened = len({each for each, _ in left} - self._opening_s.keys())
        opening_s = sum(self._opening_s.values()) / len(self._opening_s)
        seconds = seconds_left(self._spent, left) + unopened * opening_s
        if (most := self.bench.settings.max_time) is not None:
            seconds = min(seconds, max(self._began + most - now, 0))
        total = sum(len(each.entries) for each in runs)
        parts = [f"model {runs.index(run) + 1} of {len(runs)}"] * (len(runs) > 1)
        parts.append(f"{total - left.total()}/{total} cases")
        parts += [f"about {duration(seconds)} left"] * bool(left and has_pace)
        if errors := sum(n for (*_, outcome), n in self._outcomes.items() if outcome == "error"):
            parts.append(f"{errors} errors")
        right, wrong = (self._outcomes[run, suite, outcome] for outcome in ("correct", "wrong"))
        if right + wrong:
            assert run.recorder is not None
            # Before the score, which a narrow terminal must never show without it.
            mark = "" if run.recorder.manifest.backend.is_model else f"{NOT_A_MODEL}: "
            parts.append(f"{mark}{suite} {right / (right + wrong):.1%} of {right + wrong}")
        return ", ".join(parts)
