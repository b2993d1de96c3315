"""`--max-time` and `--max-cost`. Both count from the start of this command, over all its models."""

import time

from benchproof.core.errors import BadInput
from benchproof.plugin.state import Bench, Entry
from benchproof.records import Row


class Budget:
    def __init__(self, bench: Bench) -> None:
        self.bench = bench
        self._spent = 0.0
        if (seconds := bench.settings.max_time) is not None:
            self._deadline = time.monotonic() + seconds
            bench.loop.call_later(seconds, self._end_of_time)
            # The loop does not turn while a case that never waits is running.
            bench.listeners.append(self._check_time)
        if bench.settings.max_cost is not None:
            models = (run.model for run in bench.runs)
            if any(each.hourly_price is None and each.cost(1, 1) is None for each in models):
                raise BadInput(
                    "--max-cost needs --input-price and --output-price, or --hourly-price"
                )
            bench.listeners.append(self._check_cost)
            self._stop_if_spent()

    def _check_time(self, entry: Entry, row: Row) -> None:
        if time.monotonic() >= self._deadline:
            self._stop("--max-time was reached")

    def _end_of_time(self) -> None:
        """One long reply could far outlast the limit, so cases in flight are dropped."""
        self._stop("--max-time was reached")
        self.bench.cancel_all()

    def _check_cost(self, entry: Entry, row: Row) -> None:
        """Cases in flight are already being paid for, so they finish."""
        if isinstance(row.cost, int | float):
            self._spent += row.cost
            self._stop_if_spent()
        elif any(call.error is None for call in row.calls):
            is_hourly = entry.run and entry.run.model.hourly_price is not None
            lack = "has no timings of its own" if is_hourly else "does not count its tokens"
            self._stop(f"--max-cost cannot be kept, as the backend {lack}")

    def _stop_if_spent(self) -> None:
        if self._spent >= (self.bench.settings.max_cost or 0):
            self._stop(f"--max-cost was reached, at ${self._spent:.4f}")

    def _stop(self, why: str) -> None:
        for run in self.bench.runs:
            run.stopped = run.stopped or why
