"""The process that holds the model's code for asserts. It can rewrite all of this: trust none."""

import gc
import os
import sys
from _thread import get_ident
from contextlib import suppress
from importlib import import_module
from os import getpid
from types import CodeType, FunctionType, ModuleType
from typing import Any, NoReturn

from benchproof.graders.sandbox.inside import sharing
from benchproof.graders.sandbox.inside.link import RAISED, Link, Unsendable
from benchproof.graders.sandbox.inside.proxy import is_proxy
from benchproof.graders.sandbox.inside.refusals import CODE_FILE, refusal_in
from benchproof.graders.sandbox.inside.wire import Channel

MODULE = "solution"
# The built-ins that tests replace by assigning to them.
_STREAMS = ("input", "print", "open")


def new_module(name: str = MODULE) -> dict[str, Any]:
    sys.modules[name] = module = ModuleType(name)
    module.__file__ = CODE_FILE
    return vars(module)


class Host(Link):
    def __init__(self, channel: Channel) -> None:
        super().__init__(channel)
        self._names = new_module()
        self._codes: list[CodeType] = []
        self._pid, self._thread = getpid(), get_ident()
        self.operations |= {
            "load": self._load,
            "name": lambda name: (self._names[name],) if name in self._names else (),
            "set name": self._names.__setitem__,
            "delete name": self._names.__delitem__,
            "agrees": _agrees,
            "globals": self._globals,
        }

    def _load(self, shares: list[str], *sources: str) -> None:
        if shares:
            self.parts = sharing.of_solution(self, shares)
        for source in sources:
            self._codes.append(compile(source, CODE_FILE, "exec"))
            exec(self._codes[-1], self._names)

    def _globals(self, *names: str) -> tuple[tuple[str, object], ...]:
        """Those of these names that the code's functions use as the module's, with their values."""
        held = {name: self._names.get(name) for name in names if name in {*self._names, *_STREAMS}}
        used, waiting = set(), list(self._codes) if held else []
        while waiting:
            code = waiting.pop()
            waiting += [each for each in code.co_consts if isinstance(each, CodeType)]
            steps = import_module("dis").get_instructions(code)
            used |= {step.argval for step in steps if step.opname.endswith("_GLOBAL")}
        return tuple(each for each in held.items() if each[0] in used)

    def own_class(self, name: str) -> type | None:
        found = self._names.get(name)
        return found if isinstance(found, type) and not is_proxy(found) else None

    def named(self, packed: Any) -> object:
        return sharing.resolve(packed[1])

    def broken(self, fault: Exception) -> NoReturn:
        if isinstance(fault, Unsendable):
            self._channel.send(str(fault))
        os._exit(1)

    def ask(self, operation: str, *args: object) -> Any:
        if getpid() != self._pid:
            raise RuntimeError("only the code's first process can use an object of the tests")
        if get_ident() != self._thread:
            self.note_limit("a thread of the code used an object of the tests")
        return super().ask(operation, *args)

    def answer(self, operation: str, args: Any) -> list[Any]:
        message = super().answer(operation, args)
        if message[0] == RAISED and (denied := refusal_in(message[1])):
            self.note_limit(denied)
        # A child that the code forked comes back here too.
        if getpid() != self._pid:
            os._exit(1)
        return message

    def serve(self) -> NoReturn:
        message = self.receive()
        while True:
            message = self.answer(*message)
            with self.turn:
                self.send(message)
                message = self.receive()


def _agrees(value: object, deeply: bool) -> bool:
    """Whether it, or anything that it holds, claims to equal what it has never met."""
    seen, waiting = {id(value)}, [value]
    while waiting:
        each = waiting.pop()
        if is_proxy(each) or isinstance(each, type | ModuleType | FunctionType):
            continue
        with suppress(Exception):
            answer = each == object()
            if isinstance(answer, int | str) and answer:
                return True
        for part in gc.get_referents(each) if deeply else ():
            if id(part) not in seen:
                seen.add(id(part))
                waiting.append(part)
    return False


def serve(channel: Channel) -> None:
    Host(channel).serve()
