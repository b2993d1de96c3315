"""A server's output: kept without its keys, and its end at hand for an error."""

import os
from collections import deque
from contextlib import suppress
from typing import IO

from benchproof.backends.managed.plan import Launch
from benchproof.core.masking import MASK, named_as_keys, secrets_in

_TAIL_LINES, _TAIL_WIDTH = 20, 300
# Anything shorter is no key, and masking it would garble the log.
_SHORTEST_KEY = 6


class Log:
    def __init__(self, launch: Launch, sink: IO[bytes] | None) -> None:
        self._sink = sink
        self._keys = [os.fsencode(key) for key in _keys(launch)]
        self._tail: deque[bytes] = deque(maxlen=_TAIL_LINES)
        self._write(os.fsencode(f"$ {launch.shown()}\n"))

    def follow(self, output: IO[bytes]) -> None:
        with output:
            for line in output:
                self._write(line)

    def tail(self) -> str:
        lines = (line.decode(errors="replace").rstrip() for line in self._tail.copy())
        return "\n".join(f"  {line[:_TAIL_WIDTH].expandtabs()}" for line in lines)

    def _write(self, line: bytes) -> None:
        for key in self._keys:
            line = line.replace(key, MASK.encode())
        if line.strip():
            self._tail.append(line)
        # A full disk must not leave the server blocked on its output.
        with suppress(OSError, ValueError):
            if self._sink:
                self._sink.write(line)
                self._sink.flush()


def _keys(launch: Launch) -> list[str]:
    """Some servers print their arguments, their environment or the requests that they get."""
    variables = [f"{name}={value}" for name, value in launch.variables.items()]
    keys = {*secrets_in(launch.command[1:]), *secrets_in(variables)}
    keys |= {*named_as_keys(launch.environment.items())}
    keys |= {os.environ.get(launch.settings.key_env or "BENCH_KEY", "")}
    return sorted((key for key in keys if len(key) >= _SHORTEST_KEY), key=len, reverse=True)
