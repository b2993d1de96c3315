"""The process that holds the model's code for checks, or runs it as a program. Trust none of it."""

import atexit
import builtins
import gc
import os
import random
import signal
import sys
from collections.abc import Callable
from contextlib import suppress
from json import dumps, loads
from typing import Any, NoReturn

from benchproof.graders.sandbox.inside.refusals import CODE_FILE, refusal_in
from benchproof.graders.sandbox.inside.solution import new_module
from benchproof.graders.sandbox.inside.values import core_of
from benchproof.graders.sandbox.inside.wire import KILLED, STREAMS, Channel, Packer, Unpacker


def _pack_other(packer: Packer, value: Any) -> object:
    """A subclass of a class of data goes as that class. Anything else stays here."""
    core = core_of(type(value))
    return packer.pack_as(core, value) if core else ["handle", type(value).__name__]


def _describe(exception: BaseException) -> list[object]:
    """The names of its class and of its first built-in base, and its arguments."""
    if denied := refusal_in(exception):
        return ["denied", denied]
    kind = type(exception)
    base = next(k for k in kind.__mro__ if getattr(builtins, k.__name__, None) is k)
    args = exception.args
    if not all(type(arg) in (str, int, float, bool) for arg in args):
        args = (str(exception),)
    return ["raised", Packer([], _pack_other).pack((kind.__name__, base.__name__, args))]


def _run_program(source: str, text: str) -> list[object]:
    """In a process of its own, with real standard streams, to which /dev has links."""
    streams = [os.open(path, os.O_CREAT | os.O_TRUNC | os.O_RDWR) for path in STREAMS.values()]
    given, printed, report = *streams, os.open("/tmp", os.O_TMPFILE | os.O_RDWR, 0o600)
    os.pwrite(given, text.encode(), 0)
    if (pid := os.fork()) == 0:
        _be_program(source, given, printed, report)
    status = os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])
    output, raised = (os.pread(end, os.fstat(end).st_size, 0) for end in (printed, report))
    for end in (given, printed, report):
        os.close(end)
    if status == -signal.SIGKILL:
        return [KILLED, None]
    if raised:
        return list(loads(raised))
    return ["returned", ["tuple", status, output.decode(errors="replace")]]


def _be_program(source: str, given: int, printed: int, report: int) -> NoReturn:
    status = 1
    try:
        os.dup2(given, 0)
        os.dup2(printed, 1)
        sys.stdin = sys.__stdin__ = open(0, closefd=False)  # type: ignore[misc]  # noqa: SIM115
        sys.stdout = sys.__stdout__ = open(1, "w", closefd=False)  # type: ignore[misc]  # noqa: SIM115
        sys.argv = [CODE_FILE]
        random.seed(0)
        names = new_module("__main__")
        try:
            exec(compile(source, CODE_FILE, "exec"), names)
            status = 0
        except SystemExit as leaving:
            status = (
                leaving.code if isinstance(leaving.code, int) else int(leaving.code is not None)
            )
        except BaseException as exception:
            os.write(report, dumps(_describe(exception)).encode())
        _finish(names)
    finally:
        os._exit(status)


def _finish(names: dict[str, Any]) -> None:
    """What Python does on its way out: threads end, handlers run, and streams are flushed."""
    if threading := sys.modules.get("threading"):
        threading._shutdown()
    atexit._run_exitfuncs()
    for stream in (sys.stdout, sys.__stdout__):
        with suppress(Exception):
            stream.flush()  # type: ignore[union-attr]
    names.clear()
    gc.collect()


def serve(channel: Channel) -> None:
    names, pid = new_module(), os.getpid()

    def load(*sources: str) -> None:
        for source in sources:
            exec(compile(source, CODE_FILE, "exec"), names)

    operations: dict[str, Callable[..., object]] = {
        "load": load,
        "defines": names.__contains__,
        "run": lambda name, args: names[name](*args),
    }
    while True:
        operation, packed = channel.receive()
        args = Unpacker([], lambda *_: None).unpack(packed)
        answer = (
            _run_program(*args) if operation == "program" else _answer(operations[operation], args)
        )
        # A child that the code forked comes back here too.
        if os.getpid() != pid:
            return
        channel.send(answer)


def _answer(operation: Callable[..., object], args: Any) -> list[object]:
    try:
        result = operation(*args)
    except BaseException as exception:
        return _describe(exception)
    try:
        return ["returned", Packer([], _pack_other).pack(result)]
    except RecursionError:
        return ["denied", "the result is nested too deeply to be copied"]
