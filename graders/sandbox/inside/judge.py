"""The process that runs assert-style tests. It never holds any of the model's code."""

import builtins
import marshal
import os
from collections.abc import Callable
from importlib import import_module
from typing import Any, NoReturn

from benchproof.graders.sandbox.inside.proxy import Proxy
from benchproof.graders.sandbox.inside.remote import (
    Failed,
    Raised,
    Remote,
    built_in_base,
    refuse_argument,
)
from benchproof.graders.sandbox.inside.showing import show, show_call, show_mismatch
from benchproof.graders.sandbox.inside.wire import Channel, Packer, Unpacker

FILE = "tests.py"
# The tests call the first before each assert, and pass both sides of its `==` through the second.
ASSERTING, COMPARING = "__asserting__", "__comparing__"


class _Builtins(dict[str, Any]):
    """A name is the solution's only if nothing else has it, so no solution can replace `abs`."""

    def __init__(self, find: Callable[[str], object]) -> None:
        super().__init__(vars(builtins))
        self._find = find

    def __missing__(self, name: str) -> object:
        return self._find(name)


class Judge:
    def __init__(self, report: Channel, solution: Channel, job: dict[str, Any]) -> None:
        self.tests_a_class = False
        self._report = report
        self._job = job
        self._remote = Remote(solution, job["max_bytes"], self._proxy, _pack_proxy)
        self._proxies: dict[int, Proxy] = {}
        self._exceptions: dict[str, type[BaseException]] = {}
        self._names: dict[str, object] = {}
        self._sides: list[object] = []
        # The last thing that the tests asked of the solution, and what came of it.
        self._asked: tuple[str, str] | None = None
        self._sent: object = None
        self._got: object = None
        self._raised: tuple[BaseException, Raised] | None = None

    def run(self) -> NoReturn:
        scope: dict[str, Any] = {
            "__name__": "__main__",
            "__builtins__": _Builtins(self._find),
            ASSERTING: self._sides.clear,
            COMPARING: self._note,
        }
        try:
            exec(marshal.loads(bytes.fromhex(self._job["starter"])), scope)
            self._remote.load(self._job["sources"])
            if entry_point := self._job["entry_point"]:
                scope[entry_point] = self._find(entry_point)
            exec(marshal.loads(bytes.fromhex(self._job["tests"])), scope)
        except Failed as failed:
            self.end(failed)
        except BaseException as exception:
            self.end(self._explain(exception), _line_of(exception))
        self.end(None if self._asked else Failed("tests", "they never call the solution"))

    def end(self, failed: Failed | None, line: int | None = None) -> NoReturn:
        """Reports and exits without unwinding, so no `except` in the tests can undo a failure."""
        if failed is None:
            self._report.send({"reason": None})
        else:
            facts = {"message": str(failed), "call": self._last_call(), "line": line}
            self._report.send({"reason": failed.reason, **facts})
        os._exit(0)

    def ask(self, label: str, operation: str, *arguments: object) -> Any:
        known: list[Any] = []
        self._asked = self._got = self._raised = None
        try:
            self._sent = self._remote.pack(arguments, known)
            self._asked = (label, operation)
            self._got = self._remote.exchange(operation, self._sent, known)
        except Failed as failed:
            self.end(failed)
        except Raised as raised:
            self._raised = (self._rebuild(raised, operation), raised)
            raise self._raised[0] from None
        if operation == "getattr" and isinstance(self._got, Proxy):
            vars(self._got)["_label_"] = f"{label}.{arguments[1]}"
        return self._got

    def _find(self, name: str) -> object:
        if name in self._names:
            return self._names[name]
        if name in self._job["modules"]:
            return import_module(name)
        try:
            self._remote.require(name)
            value = self._remote.ask("name", name)
            if not isinstance(value, Proxy):
                self._asked, self._got = (name, "name"), value
                return value
            if value._kind_ == "exception class":
                self._names[name] = kind = self._exception_class(self._remote.ask("lineage", value))
                if issubclass(AssertionError, kind):
                    raise Failed("invalid", f"`{name}` would catch the tests' own failed asserts")
            else:
                vars(value)["_label_"] = name
                self._names[name] = value
                self.tests_a_class |= name[0].isupper()
        except Failed as failed:
            self._asked = None
            self.end(failed)
        except Raised as raised:
            self.end(Failed("invalid", f"reading `{name}` raised {raised}"))
        return self._names[name]

    def _proxy(self, number: int, kind: str) -> Proxy:
        return self._proxies.setdefault(number, Proxy(self, number, kind[:80]))

    def _exception_class(self, lineage: tuple[str, ...]) -> type[BaseException]:
        kind = built_in_base(lineage)
        for name in reversed(lineage[:-1]):
            kind = self._exceptions.setdefault(name, type(name, (kind,), {}))
        return kind

    def _rebuild(self, raised: Raised, operation: str) -> BaseException:
        # Out of a call, it would end `all(map(f, inputs))` early and with success.
        if issubclass(raised.built_in, StopIteration) and operation != "next":
            return RuntimeError("the solution raised StopIteration")
        kind = self._exception_class(raised.lineage)
        # Some built-in classes want other arguments than the ones that they keep.
        exception = kind.__new__(kind, *raised.arguments)
        vars(exception).update(raised.attributes)
        return exception

    def _note(self, side: object) -> object:
        self._sides.append(side)
        return side

    def _explain(self, exception: BaseException) -> Failed:
        text = f"{type(exception).__name__}({', '.join(map(show, exception.args))})"
        if self._raised and exception is self._raised[0]:
            return Failed("mismatch", f"raised {self._raised[1]}")
        if self._asked is None or isinstance(exception, ImportError | SystemExit):
            return Failed("tests", f"they raised {text}")
        outcome = f"raised {self._raised[1]}" if self._raised else f"got {show(self._got)}"
        if not isinstance(exception, AssertionError):
            return Failed("mismatch", f"{outcome}, and then the tests raised {text}")
        if len(self._sides) != 2:
            return Failed("mismatch", f"{outcome}, which fails an assert")
        got, expected = self._sides
        if expected is self._got and got is not self._got:
            got, expected = expected, got
        return Failed("mismatch", show_mismatch(expected, got))

    def _arguments(self) -> Any:
        """Those of the last operation, as they were before it."""
        return Unpacker([], self._proxy).unpack(self._sent)

    def _last_call(self) -> str | None:
        match self._asked:
            case (label, "call"):
                return show_call(label, *self._arguments()[1:])
            case (label, "getattr"):
                return f"{label}.{self._arguments()[1]}"
            case (label, _):
                return label
        return None


def _pack_proxy(packer: Packer, value: object) -> object:
    if isinstance(value, Proxy):
        return ["handle", value._number_, value._kind_]
    return refuse_argument(packer, value)


def _line_of(exception: BaseException) -> int | None:
    line, step = None, exception.__traceback__
    while step:
        if step.tb_frame.f_code.co_filename == FILE:
            line = step.tb_lineno
        step = step.tb_next
    return line


def serve(report: Channel, solution: Channel) -> None:
    Judge(report, solution, report.receive()).run()
