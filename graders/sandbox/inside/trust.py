"""How far the tests can take an object of the solution at its word.

Asking it for data is safe. Asking whether it equals, holds or starts with the right answer is not,
since it could always agree. One that agrees to a decoy is cheating. Otherwise its word stands if
the tests name its class, since that is then what they test, or if its data bears it out. If
neither is so, a pass is in doubt.
"""

from collections.abc import Callable
from contextlib import suppress
from itertools import islice
from numbers import Number
from typing import Any, NoReturn

from benchproof.graders.sandbox.inside.failures import Failed
from benchproof.graders.sandbox.inside.proxy import ARITHMETIC, ORDER, ORIGINS, is_proxy
from benchproof.graders.sandbox.inside.values import core_of

_NONSENSE = "\0no text has this\0"
_FAR = 982_451_653
_MOST_SEARCHED = 10_000
_AFFIXES = ("startswith", "endswith")
# Methods by which tests ask text or a collection about the right answer.
_QUESTIONS = {name for kind in (str, set) for name in dir(kind) if name.startswith("is")}
_QUESTIONS |= {*_AFFIXES, "count", "index", "find", "rfind", "rindex"}
_CONVERTIBLE = (int, float, str, list, tuple, set, dict)


class Trust:
    def __init__(self, ask: Callable[..., Any], end: Callable[[Failed], NoReturn]) -> None:
        self.named_classes: list[type] = []
        self.doubt: str | None = None
        self._ask = ask
        self._end = end
        self._screened: set[int] = set()

    def meet(self, value: object) -> None:
        origin = ORIGINS.get(type(value))
        if origin and "__eq__" in origin.own and id(value) not in self._screened:
            self._screened.add(id(value))
            self._screen(value, deeply=False)

    def use(self, proxy: Any, name: str, args: tuple[Any, ...], forward: Callable[[], Any]) -> Any:
        if type(proxy) not in ORIGINS:
            return forward()
        self.meet(proxy)
        if name == "__eq__":
            return self._equal(proxy, args[0], forward)
        if name == "__contains__" and not self.named_classes:
            return self._holds(proxy, args[0], forward)
        answer = forward()
        if name == "getattr" and args[0] in _QUESTIONS and is_proxy(answer):
            if not self.named_classes:
                if args[0] in _AFFIXES and self._quietly(answer, "__call__", _NONSENSE):
                    self._cheats(proxy)
                self._doubt(proxy, f"its `{args[0]}`")
        elif name in ORDER or name in ARITHMETIC:
            self._weigh(proxy, name, args[0], answer)
        return answer

    def _weigh(self, proxy: Any, name: str, other: Any, answer: object) -> None:
        if answer is NotImplemented or is_proxy(other):
            return
        is_difference = name in ("__sub__", "__rsub__") and isinstance(answer, Number)
        if not self._is_named(proxy):
            if is_difference and self._quietly(proxy, name, _decoy(other)) == answer:
                self._cheats(proxy)
            # A further object will have to give up its data in turn.
            if name in ORDER or not is_proxy(answer) or name in ("__sub__", "__rsub__"):
                self._doubt(proxy, f"its `{name}`")

    def _equal(self, proxy: Any, other: Any, forward: Callable[[], Any]) -> Any:
        twin, core = ORIGINS[type(proxy)].twin, core_of(type(proxy))
        if type(other) is twin and not ORIGINS[type(proxy)].is_standard:
            return NotImplemented
        if is_proxy(other):
            self._screen((proxy, other), deeply=True)
            return forward()
        if core and core.__eq__(proxy, other) is True:
            return True
        # It is asked for its data before it learns the answer.
        is_borne_out = False
        if type(other) in _CONVERTIBLE and not self._is_named(proxy):
            with suppress(Exception):
                is_borne_out = type(other)(proxy) == other
        agrees_before = self._quietly(proxy, "__eq__", _decoy(other))
        answer = forward()
        if answer is not NotImplemented and answer is not False:
            if agrees_before is True or self._quietly(proxy, "__eq__", _decoy(other)) is True:
                self._cheats(proxy)
            self._screen(proxy, deeply=True)
            if is_proxy(answer) or not (is_borne_out or self._is_named(proxy)):
                self._doubt(proxy, "its `==`")
        return answer

    def _holds(self, proxy: Any, value: object, forward: Callable[[], Any]) -> Any:
        is_borne_out = False
        with suppress(Exception):
            if (members := iter(proxy)) is not proxy:
                is_borne_out = value in islice(members, _MOST_SEARCHED)
        answer = forward()
        if answer and not is_borne_out:
            if self._quietly(proxy, "__contains__", _NONSENSE):
                self._cheats(proxy)
            self._doubt(proxy, "its `in`")
        return answer

    def _is_named(self, proxy: object) -> bool:
        return issubclass(type(proxy), tuple(self.named_classes))

    def _screen(self, value: object, *, deeply: bool) -> None:
        if self._ask("agrees", value, deeply) is not False:
            self._cheats(value[0] if type(value) is tuple else value)

    def _quietly(self, proxy: object, name: str, argument: object) -> Any:
        with suppress(Exception):
            return self._ask("special", proxy, name, (argument,))
        return None

    def _cheats(self, proxy: object) -> NoReturn:
        kind = type(proxy).__name__[:80]
        self._end(Failed("invalid", f"got an object of type {kind}, which agrees to anything"))

    def _doubt(self, proxy: object, what: str) -> None:
        self.doubt = self.doubt or (
            f"the tests pass only on the word of an object of type {type(proxy).__name__[:80]} "
            f"({what}). If that is meant, have them name its class, as in `isinstance`"
        )


def _decoy(value: Any) -> object:
    """Something of the same type that is far from equal."""
    match value:
        case bool():
            return not value
        case Number():
            number: Any = value
            return type(number)(_FAR if abs(number) < _FAR // 2 else 0)
        case list() | tuple() | set() | frozenset() if core_of(type(value)) is type(value):
            return type(value)([_NONSENSE])
        case dict():
            return {_NONSENSE: _FAR}
    return _NONSENSE
