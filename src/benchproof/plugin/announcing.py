"""Speaks to the user in mid-run, while pytest captures what is printed."""

from contextlib import AbstractContextManager, nullcontext

import pytest

from benchproof.terminal import printable


def uncaptured(config: pytest.Config) -> AbstractContextManager[None]:
    capture = config.pluginmanager.get_plugin("capturemanager")
    return capture.global_and_fixture_disabled() if capture else nullcontext()


def announce(config: pytest.Config, text: str) -> None:
    """On a line of its own."""
    if config.pluginmanager.get_plugin("terminalreporter") is not None:
        with uncaptured(config):
            writer, line = config.get_terminal_writer(), printable(f"benchproof: {text}")
            writer.line(f"\n{line}" if writer.width_of_current_line else line)
            writer.flush()
