"""Gives each item that uses the model its suite, id and content hash."""

from collections import Counter
from typing import Any

import pytest

from benchproof.core.cases import Case
from benchproof.core.json_types import Json, digest, encodable
from benchproof.plugin.state import BODY, ENTRY, Bench, Collected, Entry

# Parameters that do not make a different case.
SAMPLE, MODEL, ANYIO = "bench_sample", "bench_run", "anyio_backend"


def enter(bench: Bench, items: list[pytest.Function]) -> None:
    """Give the items of one test function ids that no other item in their suite has."""
    entries = [_entry(bench, item) for item in items]
    suites = bench.suites
    clashing = {e.suite for e in entries if e.suite in suites and e.id in suites[e.suite].hashes}
    seen: Counter[tuple[object, ...]] = Counter()
    for entry in entries:
        if entry.suite in clashing:
            # The same cases put to the model in another way deserve a score of their own.
            module = entry.item.nodeid.partition("::")[0].removesuffix(".py")
            entry.suite += encodable(f":{module}:{_function_name(entry.item)}")
        key = (entry.run, entry.suite, entry.id, entry.sample)
        seen[key] += 1
        if seen[key] > 1:
            entry.id += f"#{seen[key]}"
        if entry.suite not in suites:
            suites[entry.suite] = Collected()
        suites[entry.suite].hashes[entry.id] = entry.sha256
        suites[entry.suite].subjects[entry.id] = entry.subject
        entry.item.stash[ENTRY] = entry


def _entry(bench: Bench, item: pytest.Function) -> Entry:
    params = parameters(item)
    case = next((value for value in params.values() if isinstance(value, Case)), None)
    others = {
        name: _plain(value)
        for name, value in params.items()
        if (case is None or value is not case) and name not in (SAMPLE, MODEL, ANYIO)
    }
    variant = f"[{'-'.join(map(_short, others.values()))}]" if others else ""
    if case is None:
        suite, base, group = item.path.stem.removeprefix("test_"), _function_name(item), None
        content: Json = base
        subject = None
    else:
        suite, base, content = case.suite, case.id, case.content()
        group = case.group or (case.id if others else None)
        subject = digest([case.subject(content), others])[:12]
    marks = {mark.name for mark in item.iter_markers()}
    return Entry(
        item=item,
        suite=encodable(suite),
        id=encodable(base + variant),
        sample=params.get(SAMPLE, 0),
        case=case,
        group=group and encodable(group),
        sha256=digest([content, others] if others else content),
        subject=subject,
        scored="scored" in marks,
        timed="timed" in marks,
        run=bench.runs[params.get(MODEL, 0)] if bench.runs else None,
        body=item.stash.get(BODY, None),
    )


def uses_model(made: Any) -> bool:
    is_items = isinstance(made, list) and bool(made) and isinstance(made[0], pytest.Function)
    return is_items and "bench_model" in made[0].fixturenames


def parameters(item: pytest.Function) -> dict[str, Any]:
    return item.callspec.params if hasattr(item, "callspec") else {}


def _function_name(item: pytest.Function) -> str:
    return f"{item.cls.__name__}.{item.originalname}" if item.cls else item.originalname


def _plain(value: object, depth: int = 8) -> Json:
    """A parameter as data that is the same in every process, which a default repr is not."""
    if value is None or isinstance(value, str | int | float):
        return value
    if isinstance(value, Case):
        return value.content()
    if not depth:
        return type(value).__qualname__
    if isinstance(value, list | tuple):
        return [_plain(each, depth - 1) for each in value]
    if isinstance(value, set | frozenset):
        return sorted((_plain(each, depth - 1) for each in value), key=str)
    if isinstance(value, dict):
        return {str(key): _plain(each, depth - 1) for key, each in value.items()}
    if hasattr(value, "tolist") and not isinstance(value, type):
        # An array's repr leaves most of it out.
        return _plain(value.tolist(), depth)
    if " at 0x" not in (text := repr(value)):
        return text
    slots = {name: getattr(value, name, None) for name in getattr(value, "__slots__", ())}
    state = getattr(value, "__dict__", slots)
    name = getattr(value, "__qualname__", type(value).__qualname__)
    return [name, _plain(state, depth - 1)] if state else name


def _short(value: Json) -> str:
    text = str(value)
    return text if len(text) <= 40 and not isinstance(value, list | dict) else digest(value)[:8]
