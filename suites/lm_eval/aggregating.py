"""A task's aggregation functions, by names that a row can keep.

A name in a row can load lm-eval's own code and no other: a stored run may be a stranger's.
"""

import inspect
from collections.abc import Callable
from pathlib import Path
from typing import Any

from lm_eval.api import metrics
from lm_eval.api.registry import AGGREGATION_REGISTRY
from lm_eval.tasks._yaml_loader import _load_module_with_cache

from benchproof.core.errors import BadInput
from benchproof.core.json_types import digest
from benchproof.suites.lm_eval.index import SHIPPED, is_unsafe

Aggregation = Callable[[list[Any]], Any]

OWN = "own:"
# Those that no name can load, of the tasks that this process has loaded.
_loaded: dict[str, Aggregation] = {}


def source_of(code: Any) -> str:
    """What tells one function from another, in any process and folder."""
    try:
        return inspect.getsource(getattr(code, "func", code))
    except (OSError, TypeError):
        return str(getattr(code, "__qualname__", type(code).__qualname__))


def name_of(function: Aggregation, task: str, metric: str) -> str:
    known = [name for name, each in AGGREGATION_REGISTRY.items() if each is function]
    if known and function.__module__ == metrics.__name__:
        return str(known[0])
    if inspect.isfunction(function) and function.__globals__.get(function.__name__) is function:
        file = Path(function.__code__.co_filename).resolve()
        if file.is_relative_to(SHIPPED):
            return f"{file.relative_to(SHIPPED).as_posix()}:{function.__name__}"
    name = OWN + digest([task, metric, source_of(function)])[:16]
    _loaded[name] = function
    return name


def named(name: str) -> Aggregation:
    file, _, function = name.partition(":")
    path = (SHIPPED / file).resolve()
    if name in _loaded:
        return _loaded[name]
    if name.startswith(OWN):
        raise BadInput("a metric needs the task's own code, so its data and any --tasks-dir")
    if function and (not path.is_relative_to(SHIPPED) or is_unsafe(str(path))):
        raise BadInput(f"{name} is none of lm-eval's aggregations")
    found: Aggregation = (
        getattr(_load_module_with_cache(path), function) if function else AGGREGATION_REGISTRY[name]
    )
    return found
