"""How the tests reach the solution's names: bare, or through a module that they import or patch."""

from collections.abc import Callable
from types import ModuleType
from typing import Any


class Builtins(dict[str, Any]):
    """A name is the solution's only if nothing else has it, so no solution can replace `abs`."""

    find: Callable[[str], object]

    def __missing__(self, name: str) -> object:
        return self.find(name)


# The server fills it. In a cell, that would copy every page that holds a built-in.
BUILTINS = Builtins()


def module(
    name: str,
    scope: dict[str, Any],
    find: Callable[[str], tuple[object, ...]],
    change: Callable[..., object],
) -> ModuleType:
    """It has the names of `scope`, and then the solution's. Setting one sets the solution's."""

    class Names(ModuleType):
        __all__ = ()

        def __getattr__(self, name: str) -> object:
            if name in scope:
                return scope[name]
            is_hook = name.startswith("__") or name.endswith(("Module", "load_tests"))
            if is_hook or not (found := find(name)):
                raise AttributeError(f"the code does not define `{name}`")
            return found[0]

        def __setattr__(self, name: str, value: object) -> None:
            if name in scope:
                scope[name] = value
            change("set name", name, value)

        def __delattr__(self, name: str) -> None:
            scope.pop(name, None)
            change("delete name", name)

        def __dir__(self) -> list[str]:
            return list(scope)

    return Names(name)
