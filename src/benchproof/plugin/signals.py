"""SIGTERM and SIGHUP, from a scheduler or a closed terminal, end a run as Ctrl-C does."""

import signal
import threading
from collections.abc import Callable, Generator
from functools import partial

import pytest

from benchproof.plugin import internals
from benchproof.plugin.state import Bench


class Signals:
    """A signal that the project handles is left alone, and so is a hang-up under `nohup`."""

    def __init__(self, bench: Bench) -> None:
        self.bench = bench
        self._taken: list[signal.Signals] = []

    def pytest_collection_finish(self, session: pytest.Session) -> None:
        def interrupt(number: int, _: object) -> None:
            # Raised inside a finalizer the exception is lost, and the flag still ends the run.
            session.shouldstop = "interrupted"
            self._handle_with(interrupt, hang_up=_do_nothing)
            raise KeyboardInterrupt

        # A remote worker may run on another thread, where no handler can be set.
        if threading.current_thread() is not threading.main_thread():
            return
        for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
            before = signal.getsignal(number)
            is_free = before in (signal.SIG_DFL, signal.default_int_handler)
            if is_free or (before == signal.SIG_IGN and number != signal.SIGHUP):
                self._taken.append(number)
                self.bench.config.add_cleanup(partial(_restore, number, before))
        self._handle_with(interrupt, hang_up=interrupt)

    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_sessionfinish(self) -> Generator[None]:
        """Closing takes moments, and saves the run; a second interruption still ends it."""

        def put_off(*_: object) -> None:
            self.bench.has_deferred_signal = True
            self._handle_with(signal.default_int_handler, hang_up=_do_nothing)

        self._handle_with(put_off, hang_up=_do_nothing)
        # A failed write would cost the report and the job summary.
        internals.mute_closed_terminal(self.bench.config)
        return (yield)

    def _handle_with(self, handler: Callable[..., object], hang_up: Callable[..., object]) -> None:
        """A terminal and its shell may each send a hang-up, which is no sign of impatience."""
        for number in self._taken:
            signal.signal(number, hang_up if number == signal.SIGHUP else handler)


def _restore(number: signal.Signals, handler: "signal._HANDLER") -> None:
    signal.signal(number, handler)


def _do_nothing(*_: object) -> None:
    """Unlike SIG_IGN, it is not handed down to child processes."""
