"""Calls the user's code, and says where it failed."""

import asyncio
import inspect
import traceback
from collections.abc import AsyncIterator, Callable, Iterator
from contextlib import asynccontextmanager, contextmanager
from inspect import Parameter
from pathlib import Path
from typing import Any

from benchproof.core.errors import BenchError, CallFailed
from benchproof.core.masking import scrubbed

Function = Callable[..., Any]

_POSITIONAL = (Parameter.POSITIONAL_ONLY, Parameter.POSITIONAL_OR_KEYWORD)
_VARIADIC = (Parameter.VAR_POSITIONAL, Parameter.VAR_KEYWORD)
_FRAMES_SHOWN = 20
_OWN_FOLDER = str(Path(__file__).parent)


async def call(function: Function, *arguments: object, **keywords: object) -> Any:
    """A plain function runs right here and holds up the event loop, on purpose.

    So its calls never overlap, none is timed while it waits for another, all run on the thread
    that loaded the model, and Ctrl-C and --pdb reach them.
    """
    result = function(*arguments, **keywords)
    return await result if inspect.isawaitable(result) else result


@contextmanager
def crashes_as(error: type[BenchError], what: str) -> Iterator[None]:
    """The user's code may raise benchproof's own errors, which pass as they are."""
    try:
        yield
    except BenchError:
        raise
    except (Exception, SystemExit) as crash:
        frames = [
            frame
            for frame in traceback.extract_tb(crash.__traceback__)
            if not frame.filename.startswith((_OWN_FOLDER, "<frozen importlib"))
            and not frame.filename.endswith(("contextlib.py", "importlib/__init__.py"))
        ]
        *place, said = _summary(crash)
        where = "".join([*traceback.format_list(frames[-_FRAMES_SHOWN:]), *place])
        raise error(scrubbed(f"{what}: {said.strip()}\n{where}".rstrip())) from crash


@asynccontextmanager
async def within(seconds: float | None) -> AsyncIterator[None]:
    """Only code that awaits can be stopped at the deadline."""
    try:
        async with asyncio.timeout(seconds):
            yield
    except TimeoutError:
        raise CallFailed(f"no answer within {seconds:g} s (--timeout)") from None


def parameters(function: Function) -> dict[str, Parameter]:
    """Those that have a name. Compiled code may not tell."""
    if hasattr(function, "forward") and not inspect.isclass(function):
        # A torch module's own signature is (*args, **kwargs).
        function = function.forward
    try:
        found = inspect.signature(function).parameters
    except (TypeError, ValueError):
        return {}
    return {name: each for name, each in found.items() if each.kind not in _VARIADIC}


def positional(function: Function) -> list[Parameter]:
    return [each for each in parameters(function).values() if each.kind in _POSITIONAL]


def _summary(crash: BaseException) -> list[str]:
    """The exception's own line comes last; only a syntax error has lines before it."""
    lines = traceback.format_exception_only(crash)
    return lines if isinstance(crash, SyntaxError) else ["".join(lines)]
