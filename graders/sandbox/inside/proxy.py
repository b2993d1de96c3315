"""What the tests hold in place of a solution's function, generator, class or instance."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, NoReturn

from benchproof.graders.sandbox.inside.remote import not_plain

if TYPE_CHECKING:
    from benchproof.graders.sandbox.inside.judge import Judge


def _forward(operation: str, *, of_objects: bool = False) -> Callable[..., Any]:
    def method(proxy: "Proxy", *arguments: object) -> Any:
        if of_objects and not proxy._judge_.tests_a_class:
            _refuse(proxy)
        return proxy._judge_.ask(proxy._label_, operation, proxy, *arguments)

    return method


def _refuse(proxy: "Proxy", *_: object) -> NoReturn:
    proxy._judge_.end(not_plain(proxy._kind_))


class Proxy:
    """It can be asked for data, but never whether it is the right answer.

    An object could agree to any `x.startswith(...)` or `1 in x` as it could to `==`. So those are
    put to it only by tests that name a class of the solution, where they are what is being tested.
    """

    _judge_: "Judge"
    _number_: int
    _kind_: str
    _label_: str

    def __init__(self, judge: "Judge", number: int, kind: str) -> None:
        vars(self).update(_judge_=judge, _number_=number, _kind_=kind, _label_=kind)

    def __call__(self, /, *args: object, **keywords: object) -> Any:
        return self._judge_.ask(self._label_, "call", self, args, keywords)

    def __contains__(self, value: object) -> Any:
        if self._judge_.tests_a_class:
            return self._judge_.ask(self._label_, "contains", self, value)
        return value in list(self)

    def __instancecheck__(self, value: object) -> bool:
        if not isinstance(value, Proxy):
            return False
        return bool(self._judge_.ask(self._label_, "isinstance", value, self))

    def __deepcopy__(self, _: object) -> NoReturn:
        _refuse(self)

    __iter__ = _forward("iter")
    __next__ = _forward("next")
    __len__ = _forward("len")
    __getitem__ = _forward("getitem")
    __str__ = _forward("str")
    __repr__ = _forward("repr")
    __bool__ = _forward("bool", of_objects=True)
    __getattr__ = _forward("getattr", of_objects=True)
    __setattr__ = _forward("setattr", of_objects=True)
    __setitem__ = _forward("setitem", of_objects=True)
    __delitem__ = _forward("delitem", of_objects=True)
    __eq__ = __ne__ = __lt__ = __le__ = __gt__ = __ge__ = __hash__ = _refuse
