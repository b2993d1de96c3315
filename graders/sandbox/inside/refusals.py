"""Tells the exceptions that the sandbox causes from those that the code would raise anywhere."""

import errno
import sys
from importlib import import_module
from types import TracebackType

CODE_FILE = "solution.py"
_NOT_ON_LINUX = {"msvcrt", "msilib", "nt", "winreg", "winsound"}


def refusal_in(exception: BaseException | None) -> str | None:
    """What the sandbox denied the code, if that led to this exception."""
    for _ in range(20):
        if exception is None:
            break
        for origin in steps_of(exception)[-1:]:
            if (denied := _denied(exception, origin)) and not _is_own_raise(origin):
                return denied
        exception = exception.__cause__ or exception.__context__
    return None


def steps_of(exception: BaseException) -> list[TracebackType]:
    """Its way from where it was caught to where it was raised."""
    steps, step = [], exception.__traceback__
    while step:
        steps.append(step)
        step = step.tb_next
    return steps


def _denied(exception: BaseException, origin: TracebackType) -> str | None:
    name = type(exception).__name__
    match exception:
        case OSError() if exception.errno == errno.EPERM or name == "gaierror":
            return "the code needs the network, or a system call that the sandbox refuses"
        case FileNotFoundError() if origin.tb_frame.f_globals.get("__name__") == "subprocess":
            return "the code starts a program, and the sandbox has none but Python"
        case BlockingIOError(errno=errno.EAGAIN) | RuntimeError(args=("can't start new thread",)):
            return "the code needs more processes or threads than the sandbox allows"
        case ImportError(name=str(module)) if module in sys.stdlib_module_names - _NOT_ON_LINUX:
            if module not in sys.modules:
                return f"the standard module `{module}` does not load in the sandbox"
        case Exception(args=("unsupported locale setting",)):
            return "the code needs a locale that this system does not have"
        case KeyError() if name == "ZoneInfoNotFoundError":
            if not sys.modules["zoneinfo"].available_timezones():
                return "this system has no time zone data: install its `tzdata` package"
    return None


def _is_own_raise(origin: TracebackType) -> bool:
    """A simulated file system, say, raises the same exceptions as the real one."""
    code, raising = origin.tb_frame.f_code, import_module("opcode").opmap["RAISE_VARARGS"]
    return code.co_filename == CODE_FILE and code.co_code[origin.tb_lasti] == raising
