"""The process that runs the tests. It never holds any of the model's code."""

import marshal
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from importlib import import_module
from os import _exit
from typing import Any, NoReturn

from benchproof.graders.sandbox.inside import failures, lending, names, sharing
from benchproof.graders.sandbox.inside.explaining import explain, line_of, shown
from benchproof.graders.sandbox.inside.failures import ENDED, OVERSIZED, STUMBLED, Failed
from benchproof.graders.sandbox.inside.link import RAISED, Link, Unsendable
from benchproof.graders.sandbox.inside.proxy import ORIGINS, Mirror, is_proxy
from benchproof.graders.sandbox.inside.showing import show_call
from benchproof.graders.sandbox.inside.solution import MODULE
from benchproof.graders.sandbox.inside.trust import Trust
from benchproof.graders.sandbox.inside.wire import Channel, Unpacker

# The tests call the first before each assert, and pass both sides of its `==` through the second.
ASSERTING, COMPARING = "__asserting__", "__comparing__"
# Beyond this many, crossing between the processes may be what uses up the time.
_MANY_CALLBACKS = 50_000
_ASIDES = ("await", "__eq__", "__hash__", "__bool__")
_VERDICTS = ("mismatch", "invalid", "tests", ENDED, STUMBLED, OVERSIZED)


class Judge(Link):
    def __init__(self, report: Channel, solution: Channel, job: dict[str, Any]) -> None:
        super().__init__(solution, job["max_bytes"])
        self.limit = job["limit"]
        self._report = report
        self._job = job
        self._trust = Trust(self.ask, self.end)
        self._scope: dict[str, Any] = {}
        self._found: dict[str, object] = {}
        self._labels: dict[int, str] = {}
        self._sides: list[object] = []
        self._callbacks = 0
        self._is_cut = False
        # The last thing that the tests asked of the solution, and what came of it.
        self._asked: tuple[str, str, Any] | None = None
        self._got: object = None
        self._raised: BaseException | None = None

    def run(self) -> NoReturn:
        job, scope = self._job, self._scope
        names.BUILTINS.find = self._find
        scope |= {
            "__name__": lending.TESTS,
            "__builtins__": names.BUILTINS,
            ASSERTING: self._sides.clear,
            COMPARING: self._note,
        }
        try:
            exec(marshal.loads(bytes.fromhex(job["starter"])), scope)
            self._load()
            if entry_point := job["entry_point"]:
                scope[entry_point] = self._find(entry_point)
            finish = self._prepare()
            exec(marshal.loads(bytes.fromhex(job["tests"])), scope)
            finish()
        except BaseException as exception:
            self._fail(exception)
        if not self._asked:
            self.end(Failed("tests", "they never call the solution"))
        self.end(Failed("limit", self._trust.doubt) if self._trust.doubt else None)

    def _load(self) -> None:
        try:
            failures.await_start(self._channel)
        except Failed as failed:
            self.end(failed)
        if self._job["shares"]:
            self.parts = sharing.of_tests(self, self._job)
        try:
            self.ask("load", tuple(self._job["shares"]), *self._job["sources"])
        except BaseException as error:
            self._raised = error
            self.end(failures.not_loaded(type(error), shown(error)))

    def _prepare(self) -> Callable[[], object]:
        """Sets up what these tests need, and gives what is left to do after them."""
        if self._job["modules_of_solution"]:
            for name, scope in ((MODULE, {}), (lending.TESTS, self._scope)):
                sys.modules[name] = names.module(name, scope, self._look_up, self._change)
        if self._job["draws_with_numpy"]:
            import_module("numpy.random").seed(0)
        if "threading" in self._job["modules"]:
            import_module("threading").excepthook = self._fail_in_thread  # type: ignore[attr-defined]
        if not self._job["has_units"]:
            return lambda: None
        from benchproof.graders.sandbox.inside.units import Units

        return Units(self._scope, self._fail).run_the_rest

    def _fail(self, exception: BaseException) -> NoReturn:
        call = self._last_call()
        last = (self._got, self._raised) if self._asked else None
        self.end(explain(exception, last, self._sides[:]), line_of(exception), call)

    def _fail_in_thread(self, raised: Any) -> None:
        """Python would only print a failed assert, and the tests would pass."""
        if isinstance(raised.exc_value, AssertionError):
            self._fail(raised.exc_value)

    def end(
        self, failed: Failed | None, line: int | None = None, call: str | None = None
    ) -> NoReturn:
        """Reports and exits without unwinding, so no `except` in the tests can undo a failure."""
        if failed is None:
            self._report.send({"reason": None})
            _exit(0)
        facts = {"message": str(failed), "call": call or self._last_call(), "line": line}
        if failed.reason in _VERDICTS:
            with suppress(Exception):
                self._look_for_limits()
            facts["limit"] = self.limit
        self._report.send({"reason": failed.reason, **facts})
        _exit(0)

    def _look_for_limits(self) -> None:
        """In one process, the code would have seen the names that the tests set."""
        missed = self._raised.args if isinstance(self._raised, NameError | ImportError) else ()
        for name in self._job["provided"]:
            if missed == (f"name {name!r} is not defined",):
                self.note_limit(f"the code uses `{name}`, which only the tests define")
        if self._job["has_numpy"] and missed == ("No module named 'numpy'",):
            self.note_limit("the code imports numpy, which only the tests have")
        assigned = [name for name in self._job["variables"] if name in self._scope]
        assigned = [name for name in assigned if not self.own_class(name)]
        if self._is_cut or not (assigned or self.objects.lent):
            return
        # Its answer also brings any limit that one of its threads has met.
        for name, theirs in self.ask("globals", *assigned):
            if name in assigned and theirs != self._scope[name]:
                self.note_limit(
                    f"the tests and the code each have a variable `{name}` of their own"
                )

    def broken(self, fault: Exception) -> NoReturn:
        if self._is_cut:
            raise ConnectionError
        self._is_cut = True
        if isinstance(fault, Unsendable):
            self.end(Failed("limit", f"a value cannot be copied between the processes: {fault}"))
        self.end(failures.unreadable(fault, self._max_bytes))

    def own_class(self, name: str) -> type | None:
        found = self._scope.get(name)
        return found if issubclass(type(found), type) and not is_proxy(found) else None

    def standard_class(self, module: str, name: str) -> type | None:
        root = module.partition(".")[0]
        # With `SkipTest`, a solution could leave out the tests that it fails.
        if root == "unittest":
            return None
        if root in self._job["modules"]:
            import_module(root)
        return super().standard_class(module, name)

    def name_for(self, value: object) -> object:
        if type(value).__module__ == "numpy":
            self.note_limit("the tests pass a numpy value, and the code does not have numpy")
        name = lending.standard_name(value)
        return None if name is None else ["named", name]

    def answer(self, operation: str, args: Any) -> list[Any]:
        self._callbacks += operation != "loop"
        if self._callbacks > _MANY_CALLBACKS:
            self.note_limit("the code used the tests' objects more often than the sandbox keeps up")
        match operation, args:
            case "getattr", (_, str(name)) if name in lending.PRYING:
                return [RAISED, AttributeError(f"the tests' `{name}` is private")]
            case "getattr", (value, str(name)):
                is_allowed = lending.may_read(value, name) or not hasattr(value, name)
            case "setattr" | "delattr", (value, str(name), *_):
                is_allowed = lending.may_write(value, name)
            case "special", (value, str(name), *_):
                is_allowed = lending.may_call(value)
            case (("copy" | "deepcopy" | "fields" | "loop" | "warn"), _):
                is_allowed = True
            case _:
                self.broken(ValueError())
        if is_allowed:
            return super().answer(operation, args)
        reason = f"the code may not use `{name[:80]}` of the tests' {type(value).__name__}"
        self.note_limit(reason)
        return [RAISED, AttributeError(reason)]

    def forward(self, proxy: object, name: str, args: tuple[Any, ...], keywords: Any) -> Any:
        # With these, numpy would read this process's memory at an address of the solution's choice.
        if name == "getattr" and args[0].startswith("__array"):
            raise AttributeError(args[0])
        ask = partial(super().forward, proxy, name, args, keywords)
        origin = ORIGINS.get(type(proxy))
        if name == "__call__" and (origin is None or "__eq__" not in origin.own):
            return self._noted(proxy, name, ask)
        got = self._trust.use(proxy, name, args, partial(self._noted, proxy, name, ask))
        if name == "getattr" and is_proxy(got):
            self._labels[id(got)] = f"{self._label(proxy)}.{args[0]}"[-200:]
        return got

    def outcome(self, awaitable: object, task: int) -> Any:
        return self._noted(awaitable, "await", partial(super().outcome, awaitable, task))

    def _noted(self, proxy: object, name: str, ask: Callable[[], Any]) -> Any:
        """Keeps what was asked and what came of it, for the message."""
        label = self._label(proxy)
        # These follow from the call before them, which says more.
        is_aside = name in _ASIDES and self._asked is not None
        self._asked = asked = self._asked if is_aside else (label, name, None)
        if name == "await" or not is_aside:
            self._got = self._raised = None
        try:
            got = ask()
        except BaseException as error:
            self._raised = self._admitted(error, label, name)
            raise self._raised from self._raised.__cause__
        finally:
            self._asked = asked if is_aside else (label, name, self._request)
        if name == "await" or not is_aside:
            self._got = got
        self._trust.meet(got)
        return got

    def _admitted(self, error: BaseException, label: str, name: str) -> BaseException:
        """The exception, unless it could end the tests early and with success."""
        expected = self._job["exits"]
        if isinstance(error, StopIteration) and name != "__next__":
            is_method = "." in label and "StopIteration" in expected
            if not (is_method or label.endswith((".send", ".throw"))):
                return RuntimeError("the solution raised StopIteration")
        is_named = any(kind.__name__ in expected for kind in type(error).__mro__)
        is_cancelled = name == "await" and type(error).__name__ == "CancelledError"
        if not (is_named or is_cancelled) and (failed := failures.fatal(type(error), shown(error))):
            self.end(failed)
        return error

    def _label(self, proxy: object) -> str:
        return self._labels.get(id(proxy)) or type(proxy).__name__[:80]

    def _find(self, name: str) -> object:
        if name in self._found:
            return self._found[name]
        if name in self._job["modules"]:
            return import_module(name)
        if not (found := self._look_up(name)):
            self._asked = None
            self.end(failures.not_defined(name))
        return found[0]

    def _look_up(self, name: str) -> tuple[object, ...]:
        try:
            found = tuple(self.ask("name", name))
        except BaseException:
            self.broken(ValueError())
        for value in found:
            if issubclass(type(value), type) and issubclass(AssertionError, value):
                self.end(Failed("invalid", f"`{name}` would catch the tests' own failed asserts"))
            # Tests can judge data, and the bases of a class, without a call.
            if type(value) not in ORIGINS:
                self._asked, self._got = (name, "name", None), value
            if is_proxy(value) and callable(value):
                self._found[name] = value
            self._labels[id(value)] = name
            if type(value) is Mirror and name[0].isupper():
                self._trust.named_classes.append(value)
        return found

    def _change(self, operation: str, name: str, *value: object) -> None:
        self._found.pop(name, None)
        self.ask(operation, name, *value)

    def _note(self, side: object) -> object:
        self._sides.append(side)
        return side

    def _last_call(self) -> str | None:
        if self._asked is None:
            return None
        label, name, request = self._asked
        # The arguments as they were before the call.
        packed, known = request or self._request
        with suppress(Exception):
            args = Unpacker(known[:], self._stand_in).unpack(packed)
            if name == "__call__":
                return show_call(label, args[2], dict(args[3:]))
            if name == "getattr":
                return f"{label}.{args[1]}"
        return label

    def _stand_in(self, _: Unpacker, packed: Any) -> object:
        is_theirs = packed[0] == "yours"
        return self.objects.borrowed[packed[1]] if is_theirs else _OwnObject()


class _OwnObject:
    def __repr__(self) -> str:
        return "<an object of the tests>"


def serve(report: Channel, solution: Channel) -> None:
    Judge(report, solution, report.receive()).run()
