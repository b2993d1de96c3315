"""A line now and then during a long run, with the running score and the time left."""

import time
from collections import Counter
from datetime import timedelta

from benchproof.plugin.announcing import announce
from benchproof.plugin.state import Bench, Entry, Run
from benchproof.records import Row
from benchproof.stats.remarks import NOT_A_MODEL

EVERY_S = 10.0


class Progress:
    def __init__(self, bench: Bench) -> None:
        self.bench = bench
        self._run: Run | None = None
        self._outcomes: Counter[tuple[str, str]] = Counter()
        self._shown = 0.0
        bench.listeners.append(self._count)

    def _count(self, entry: Entry, row: Row) -> None:
        now = time.monotonic()
        if entry.run is not self._run:
            self._run, self._shown = entry.run, now
            self._outcomes.clear()
        self._outcomes[entry.suite, row.outcome] += 1
        if now - self._shown >= EVERY_S:
            self._shown = now
            announce(self.bench.config, self._line(entry, now))

    def _line(self, entry: Entry, now: float) -> str:
        run = entry.run
        assert run is not None
        assert run.recorder is not None
        left = sum(not (each.verdict or each.skipped or each.dropped) for each in run.entries)
        time_left = timedelta(seconds=round((now - run.opened_at) / self._outcomes.total() * left))
        right, wrong = (self._outcomes[entry.suite, outcome] for outcome in ("correct", "wrong"))
        parts = [f"{len(run.entries) - left}/{len(run.entries)} cases"]
        if right + wrong:
            mark = "" if run.recorder.manifest.backend.is_model else f" ({NOT_A_MODEL})"
            parts.append(f"{entry.suite} {right / (right + wrong):.1%} of {right + wrong}{mark}")
        if errors := sum(n for (_, outcome), n in self._outcomes.items() if outcome == "error"):
            parts.append(f"{errors} errors")
        return f"{', '.join(parts)}, about {time_left} left"
