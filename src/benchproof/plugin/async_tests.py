"""Keeps the `async` tests that use the model from pytest-asyncio and anyio."""

import functools
import inspect
from collections.abc import Generator
from typing import Any

import pytest

from benchproof.plugin import internals
from benchproof.plugin.entries import ANYIO, parameters, uses_model
from benchproof.plugin.state import BODY, Body

_NOT_ASYNC_IS_FINE = pytest.mark.filterwarnings("ignore:.*not an async function")


class AsyncTests:
    @pytest.hookimpl(wrapper=True, trylast=True)
    def pytest_pycollect_makeitem(self) -> Generator[None, Any, Any]:
        """Runs before pytest-asyncio sees the items, which would take every `async` one."""
        made = yield
        if not uses_model(made):
            return made
        items = [item for item in made if not _is_repeat_for_anyio(item)]
        if inspect.iscoroutinefunction(items[0].obj) and not _has_async_fixture(items[0]):
            disguise = _as_plain_function(items[0].function)
            function = None if items[0].cls else items[0].obj
            marked_asyncio = items[0].get_closest_marker("asyncio")
            for item in items:
                # Each case of a class has an instance, and so a method, of its own.
                item.stash[BODY], item.obj = function or item.obj, disguise
                if marked_asyncio:
                    item.add_marker(_NOT_ASYNC_IS_FINE)
        return items


def _is_repeat_for_anyio(item: pytest.Function) -> bool:
    """anyio runs a test once for each event loop it knows, which would ask the model twice."""
    return ANYIO in parameters(item) and item.callspec.indices[ANYIO] > 0


def _has_async_fixture(item: pytest.Function) -> bool:
    """Such a fixture lives on the host's event loop, so the body must run there too."""
    functions = [found[-1].func for found in internals.fixture_definitions(item).values()]
    return any(inspect.iscoroutinefunction(f) or inspect.isasyncgenfunction(f) for f in functions)


def _as_plain_function(body: Body) -> Any:
    @functools.wraps(body)
    def disguise(*args: object, **kwargs: object) -> object:
        return body(*args, **kwargs)

    return disguise
