"""Grades by checks, or a program by its output. Only inputs enter the sandbox."""

import builtins
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from benchproof.core.code_cases import Check, ProgramRun
from benchproof.graders.sandbox.cells import Cells
from benchproof.graders.sandbox.inside import failures, wire
from benchproof.graders.sandbox.inside.failures import Failed
from benchproof.graders.sandbox.inside.showing import show, show_call, show_exception, show_mismatch
from benchproof.graders.sandbox.inside.wire import Channel, Packer, Unpacker


class Raised(Exception):
    """The solution raised: the names of the class and of its built-in base, and its arguments."""

    def __init__(self, name: str, base: str, arguments: tuple[object, ...]) -> None:
        super().__init__(show_exception(name, arguments))
        built_in = getattr(builtins, base, None)
        if not (isinstance(built_in, type) and issubclass(built_in, BaseException)):
            raise Failed("invalid", "the code sent an exception that cannot be read")
        self.built_in = built_in


def refuse_handle(_: Unpacker, packed: object) -> object:
    match packed:
        case ["handle", str(kind)]:
            raise Failed("invalid", f"got an object of type {kind[:80]}, and only data counts")
    raise ValueError("not data")


def refuse_argument(_: Packer, value: object) -> object:
    kind = type(value).__name__
    raise Failed("tests", f"a check passes a {kind} to the solution, and can pass only data")


class Remote:
    """The line to a solution. Only data crosses, and whatever comes back may be forged."""

    def __init__(self, channel: Channel, max_bytes: int) -> None:
        self._channel = channel
        self._max_bytes = max_bytes

    def ask(self, operation: str, *arguments: object) -> Any:
        try:
            packed = Packer([], refuse_argument).pack(arguments)
        except RecursionError:
            raise Failed("tests", "they pass an argument that is nested too deeply") from None
        try:
            self._channel.send([operation, packed])
            ending, packed = self._channel.receive(self._max_bytes)
            result = Unpacker([], refuse_handle).unpack(packed)
        except (ConnectionError, wire.TooLarge, *wire.GARBLED) as fault:
            raise failures.unreadable(fault, self._max_bytes) from None
        match ending, result:
            case "returned", _:
                return result
            case "raised", (str(name), str(base), tuple(details)):
                raised = Raised(name, base, details)
                raise failures.fatal(raised.built_in, str(raised)) or raised
            case "denied", str(reason):
                raise Failed("limit", reason[:300])
        raise (
            failures.killed()
            if ending == wire.KILLED
            else failures.unreadable(ValueError(), self._max_bytes)
        )


def run_checks(sources: list[str], entry_point: str, checks: Sequence[Check], cells: Cells) -> None:
    remote = Remote(cells.channel(cells.start(wire.CHECKED)), cells.max_bytes)
    try:
        remote.ask("load", *sources)
        if remote.ask("defines", entry_point) is not True:
            raise failures.not_defined(entry_point)
    except Raised as raised:
        raise failures.not_loaded(raised.built_in, str(raised)) from None
    for check in checks:
        try:
            _run(remote, entry_point, check)
        except Failed as failed:
            call = show_call(entry_point, check.args, {})
            raise Failed(failed.reason, f"{call}: {failed}") from None


def _run(remote: Remote, entry_point: str, check: Check) -> None:
    try:
        got = remote.ask("run", entry_point, check.args)
    except Raised as raised:
        if check.raises and issubclass(raised.built_in, getattr(builtins, check.raises)):
            return
        expected = check.raises or show(check.expected)
        raise Failed("mismatch", f"expected {expected}, raised {raised}") from None
    if check.raises:
        raise Failed("mismatch", f"expected {check.raises}, got {show(got)}")
    # A signalling NaN raises when it is compared.
    with suppress(ArithmeticError):
        if got == check.expected:
            return
    raise Failed("mismatch", show_mismatch(check.expected, got))


def run_program(source: str, runs: Sequence[ProgramRun], cells: Cells) -> None:
    remote = Remote(cells.channel(cells.start(wire.CHECKED)), cells.max_bytes)
    for run in runs:
        try:
            _judge(run, remote.ask("program", source, run.input))
        except Raised as raised:
            reason = (
                "invalid" if issubclass(raised.built_in, SyntaxError | ImportError) else "mismatch"
            )
            raise Failed(reason, f"input {show(run.input)}: raised {raised}") from None
        except Failed as failed:
            raise Failed(failed.reason, f"input {show(run.input)}: {failed}") from None


def _judge(run: ProgramRun, answer: object) -> None:
    match answer:
        case (0, str(output)):
            if (got := _tidy(output)) != (expected := _tidy(run.output)):
                raise Failed("mismatch", show_mismatch(expected, got))
        case (int(status), _):
            raise Failed("mismatch", f"the program ended with status {show(status)}")
        case _:
            raise Failed("invalid", "the code sent something that is not its output")


def _tidy(output: str) -> str:
    """Without what nobody can see: space at the end of a line, and blank lines at the end."""
    return "\n".join(line.rstrip() for line in output.rstrip().split("\n"))
