"""What a solution may do with an object that the tests hand it.

It may call it, and use its operators and its ordinary attributes. It must never get from there to
the tests' variables, to their code, or to the line on which they report.
"""

import sys
from types import BuiltinFunctionType, FunctionType, ModuleType
from typing import Any

from benchproof.graders.sandbox.inside.proxy import SPECIAL

TESTS = "__main__"
PRYING = frozenset({"__globals__", "__closure__", "__builtins__", "__subclasses__", "co_consts"})
PRYING |= {f"{kind}_{part}" for kind in ("gi", "cr", "ag") for part in ("frame", "code")}
# What decorators and `inspect.signature` read, and the methods of generators.
_HARMLESS = frozenset(
    "__name__ __qualname__ __doc__ __module__ __annotations__ __type_params__ __defaults__ "  # noqa: SIM905
    "__kwdefaults__ __code__ __func__ __wrapped__ co_argcount co_posonlyargcount co_kwonlyargcount "
    "co_varnames co_flags co_name send throw close asend athrow aclose".split()
)
# Modules whose classes have no public method that reads an attribute by name, or runs text.
_OPEN = frozenset(
    "io _io tempfile _csv csv random _random queue _queue threading _thread sqlite3 re "  # noqa: SIM905
    "asyncio.queues asyncio.locks collections collections.abc enum".split()
)
_LOGGING = ("debug", "info", "warning", "error", "exception", "critical", "log", "isEnabledFor")
_CLOSED = frozenset({"load_extension", "enable_load_extension", "format", "format_map"})


def may_read(value: object, name: str) -> bool:
    if name in _HARMLESS:
        return True
    kind = value if isinstance(value, type) else type(value)
    if (kind.__module__, kind.__name__) == ("argparse", "Namespace") and kind is not value:
        return name == "__dict__" or not name.startswith("_")
    if kind.__module__ == "logging" and name in _LOGGING:
        return True
    if name == "__dict__":
        return kind is FunctionType or (kind.__module__ == TESTS and _is_wholly_own(kind))
    if name.startswith("__"):
        return name in SPECIAL and kind is not value and _home(kind, name) in (TESTS, *_OPEN)
    if (home := _home(kind, name)) is None:
        # It is kept on the instance, or made on demand as a mock's are.
        home = kind.__module__
        if kind is FunctionType or (home == "unittest.mock" and not name.startswith("_")):
            return name != "method_calls"
        if home == TESTS:
            return _is_wholly_own(kind) or not name.startswith("_")
    return home == TESTS or (home in _OPEN and not name.startswith("_") and name not in _CLOSED)


def may_write(value: object, name: str) -> bool:
    is_label = name in ("__name__", "__qualname__", "__doc__")
    is_ordinary = not name.startswith("__") and may_read(value, name)
    return not isinstance(value, type) and (is_label or is_ordinary)


def may_call(value: object) -> bool:
    """A standard class, reached as the type of an instance, could open any descriptor."""
    return not isinstance(value, type) or value.__module__ == TESTS


def _home(kind: type, name: str) -> str | None:
    return next((base.__module__ for base in kind.__mro__ if name in vars(base)), None)


def _is_wholly_own(kind: type) -> bool:
    return all(base.__module__ in (TESTS, "builtins", "abc", "typing") for base in kind.__mro__)


def standard_name(value: Any) -> str | None:
    """A standard module, class or function is not lent: the solution has its own."""
    if type(value) is ModuleType:
        return value.__name__
    if not issubclass(type(value), type | FunctionType | BuiltinFunctionType):
        if type(value).__name__ in ("method_descriptor", "wrapper_descriptor"):
            return f"{value.__objclass__.__module__}.{value.__qualname__}"
        return None
    module = str(value.__module__)
    if module.partition(".")[0] not in sys.stdlib_module_names:
        return None
    is_there = getattr(sys.modules.get(module), value.__name__, None) is value
    return f"{module}.{value.__name__}" if is_there else None
