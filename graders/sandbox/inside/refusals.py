"""Tells the exceptions that the sandbox causes from those that the code would raise anywhere."""

import errno
import sys


def refusal_in(exception: BaseException | None) -> str | None:
    """What the sandbox denied the code, if that led to this exception."""
    for _ in range(20):
        if exception is None:
            break
        if denied := _denied(exception):
            return denied
        exception = exception.__cause__ or exception.__context__
    return None


def _denied(exception: BaseException) -> str | None:
    name = type(exception).__name__
    match exception:
        case OSError() if exception.errno == errno.EPERM or name == "gaierror":
            return "the code needs the network, or a system call that the sandbox refuses"
        case FileNotFoundError() if _raiser(exception) == "subprocess":
            return "the code starts a program, and the sandbox has none but Python"
        case BlockingIOError(errno=errno.EAGAIN) | RuntimeError(args=("can't start new thread",)):
            return "the code needs more processes or threads than the sandbox allows"
        case ImportError(name=str(module)) if _is_missing(module):
            return f"the standard module `{module}` does not load in the sandbox"
        case KeyError() if name == "ZoneInfoNotFoundError" and not _has_time_zones():
            return "this system has no time zone data: install `tzdata` with its package manager"
    return None


def _raiser(exception: BaseException) -> object:
    """The name of the module in which it was raised."""
    step = exception.__traceback__
    while step and step.tb_next:
        step = step.tb_next
    return step and step.tb_frame.f_globals.get("__name__")


def _is_missing(module: str) -> bool:
    return module in sys.stdlib_module_names and module not in sys.modules


def _has_time_zones() -> bool:
    return bool(sys.modules["zoneinfo"].available_timezones())
