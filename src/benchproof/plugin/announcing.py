"""Speaks to the user in mid-run, while pytest captures what is printed."""

from functools import partial

import pytest

from benchproof.core import notices
from benchproof.core.terminal import printable, say, wrapped
from benchproof.plugin.internals import uncaptured


def announce(config: pytest.Config, text: str) -> None:
    """On a line of its own."""
    if config.pluginmanager.get_plugin("terminalreporter") is not None:
        with uncaptured(config):
            writer, line = config.get_terminal_writer(), wrapped(printable(f"benchproof: {text}"))
            writer.line(f"\n{line}" if writer.width_of_current_line else line)
            writer.flush()


def pass_notices_on(config: pytest.Config, *, is_worker: bool) -> None:
    listener = partial(_tell_from_worker if is_worker else announce, config)
    notices.listeners.append(listener)
    config.add_cleanup(partial(notices.listeners.remove, listener))


def _tell_from_worker(config: pytest.Config, text: str) -> None:
    """Of an xdist worker's output, only this stream reaches the user."""
    with uncaptured(config):
        say(f"benchproof: {text}", is_error=True)
