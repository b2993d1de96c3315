"""A line now and then during a long run, with the running score and the time left."""

import time
from collections import Counter
from contextlib import nullcontext
from datetime import timedelta

from benchproof.plain import JsonObject
from benchproof.plugin.state import Bench, Entry, Run
from benchproof.scoreboard import NOT_A_MODEL, printable

EVERY_S = 10.0


class Progress:
    def __init__(self, bench: Bench) -> None:
        self.bench = bench
        self._run: Run | None = None
        self._outcomes: Counter[tuple[str, str]] = Counter()
        self._shown = 0.0
        bench.listeners.append(self._count)

    def _count(self, entry: Entry, row: JsonObject) -> None:
        now = time.monotonic()
        if entry.run is not self._run:
            self._run, self._shown = entry.run, now
            self._outcomes.clear()
        self._outcomes[entry.suite, row["outcome"]] += 1
        if now - self._shown >= EVERY_S:
            self._shown = now
            self._show(self._line(entry, now))

    def _line(self, entry: Entry, now: float) -> str:
        run = entry.run
        assert run is not None
        assert run.recorder is not None
        left = sum(each.verdict is None and not each.skipped for each in run.entries)
        time_left = timedelta(seconds=round((now - run.opened_at) / self._outcomes.total() * left))
        right, wrong = (self._outcomes[entry.suite, outcome] for outcome in ("correct", "wrong"))
        parts = [f"{len(run.entries) - left}/{len(run.entries)} cases"]
        if right + wrong:
            mark = "" if run.recorder.manifest["backend"]["is_model"] else f" ({NOT_A_MODEL})"
            parts.append(f"{entry.suite} {right / (right + wrong):.1%} of {right + wrong}{mark}")
        if errors := sum(n for (_, outcome), n in self._outcomes.items() if outcome == "error"):
            parts.append(f"{errors} errors")
        return printable(f"benchproof: {', '.join(parts)}, about {time_left} left")

    def _show(self, line: str) -> None:
        plugins = self.bench.config.pluginmanager
        terminal, capture = map(plugins.get_plugin, ("terminalreporter", "capturemanager"))
        if terminal is not None:
            with capture.global_and_fixture_disabled() if capture else nullcontext():
                writer = self.bench.config.get_terminal_writer()
                writer.line(f"\n{line}" if writer.width_of_current_line else line)
                writer.flush()
