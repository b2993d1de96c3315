"""Turns suites into parametrized cases, and gives each test that uses the model an identity."""

import functools
import inspect
from collections import Counter
from collections.abc import Generator
from dataclasses import dataclass
from typing import Any

import pytest

from benchproof.cases import Case
from benchproof.data import MissingData
from benchproof.errors import BenchError
from benchproof.plain import Json, digest
from benchproof.plugin.state import (
    ENTRY,
    SKIPPED_SUITE,
    Bench,
    Body,
    Collected,
    Entry,
    usage_errors,
)
from benchproof.scoreboard import printable
from benchproof.suite import Suite

_BODY = pytest.StashKey[Body]()
_NOT_ASYNC_IS_FINE = pytest.mark.filterwarnings("ignore:.*not an async function")
# Parameters that do not make a different case.
_NOT_IDENTITY = ("anyio_backend",)


@dataclass(frozen=True)
class _Unavailable:
    suite: str
    reason: str


class Collection:
    def __init__(self, bench: Bench) -> None:
        self.bench = bench
        self._load_fault: BenchError | None = None
        self._loaded: dict[Suite, list[object]] = {}
        self._intros: list[str] = []

    def pytest_report_collectionfinish(self) -> list[str]:
        return self._intros

    def pytest_make_parametrize_id(self, val: object) -> str | None:
        return val.id.encode("unicode_escape").decode() if isinstance(val, Case) else None

    def pytest_generate_tests(self, metafunc: pytest.Metafunc) -> None:
        if mark := metafunc.definition.get_closest_marker("cases"):
            suite = mark.args[0] if mark.args else None
            if isinstance(suite, Suite):
                if suite not in self._loaded:
                    self._loaded[suite] = self._load(suite)
                kind = mark.kwargs.get("kind", Case)
                cases = [
                    c for c in self._loaded[suite] if isinstance(c, kind) or not isinstance(c, Case)
                ]
                metafunc.parametrize("case", cases)

    def _load(self, suite: Suite) -> list[object]:
        self.bench.declared.append(suite)
        if not suite.is_selected(self.bench.settings):
            return []
        try:
            loaded = suite.load(self.bench.settings)
        except MissingData as missing:
            unavailable = _Unavailable(suite.name, str(missing))
            skip = pytest.mark.skip(reason=f"{suite.name}: {missing}")
            return [pytest.param(unavailable, id=suite.name, marks=skip)]
        except BenchError as fault:
            # Raised from here, it would reach the user as a collection traceback.
            self._load_fault = self._load_fault or fault
            return []
        if loaded.intro:
            self._intros.append(printable(loaded.intro))
        for name in {case.suite for case in loaded.cases}:
            collected = self.bench.suites.setdefault(name, Collected())
            collected.declared, collected.notes = suite, loaded.notes
        return list(loaded.cases)

    @pytest.hookimpl(tryfirst=True)
    def pytest_collection_modifyitems(self) -> None:
        if self._load_fault:
            with usage_errors():
                raise self._load_fault

    @pytest.hookimpl(specname="pytest_pycollect_makeitem", wrapper=True, trylast=True)
    def pytest_claim_async_bodies(self) -> Generator[None, Any, Any]:
        """Runs before pytest-asyncio sees the items, which would take every `async` one."""
        made = yield
        if not _uses_model(made):
            return made
        items = [item for item in made if not _is_repeat_for_anyio(item)]
        if inspect.iscoroutinefunction(items[0].obj) and not _has_async_fixture(items[0]):
            disguise = _as_plain_function(items[0].function)
            marked_asyncio = items[0].get_closest_marker("asyncio")
            for item in items:
                item.stash[_BODY], item.obj = item.obj, disguise
                if marked_asyncio:
                    item.add_marker(_NOT_ASYNC_IS_FINE)
        return items

    @pytest.hookimpl(specname="pytest_pycollect_makeitem", wrapper=True, tryfirst=True)
    def pytest_make_entries(self) -> Generator[None, Any, Any]:
        made = yield
        if not _uses_model(made):
            return made
        mark = made[0].get_closest_marker("cases")
        if mark and mark.args and isinstance(mark.args[0], Suite):
            case = _params(made[0]).get("case")
            if isinstance(case, _Unavailable):
                made[0].stash[SKIPPED_SUITE] = (case.suite, case.reason)
                return made[:1]
            if not isinstance(case, Case):
                return []
        self._enter(made)
        return made

    def _enter(self, items: list[pytest.Function]) -> None:
        """Give the items of one test function ids that no other item in their suite has."""
        entries = [self._entry(item) for item in items]
        suites = self.bench.suites
        clashing = {
            e.suite for e in entries if e.suite in suites and e.id in suites[e.suite].hashes
        }
        seen: Counter[tuple[object, ...]] = Counter()
        for entry in entries:
            if entry.suite in clashing:
                # The same cases put to the model in another way deserve a score of their own.
                entry.suite += f":{entry.item.path.stem}:{_function_name(entry.item)}"
            key = (entry.run, entry.suite, entry.id, entry.sample)
            seen[key] += 1
            if seen[key] > 1:
                entry.id += f"#{seen[key]}"
            if entry.suite not in suites:
                suites[entry.suite] = Collected()
            suites[entry.suite].hashes[entry.id] = entry.sha256
            entry.item.stash[ENTRY] = entry

    def _entry(self, item: pytest.Function) -> Entry:
        params = _params(item)
        case = next((value for value in params.values() if isinstance(value, Case)), None)
        others = {
            name: _plain(value)
            for name, value in params.items()
            if (case is None or value is not case) and name not in _NOT_IDENTITY
        }
        variant = f"[{'-'.join(map(_short, others.values()))}]" if others else ""
        if case is None:
            suite, base, group = item.path.stem.removeprefix("test_"), _function_name(item), None
            content: Json = base
        else:
            suite, base, content = case.suite, case.id, case.content()
            group = case.group or (case.id if others else None)
        return Entry(
            item=item,
            suite=suite,
            id=base + variant,
            sample=0,
            case=case,
            group=group,
            sha256=digest([content, others] if others else content),
            scored=item.get_closest_marker("scored") is not None,
            run=self.bench.runs[0] if self.bench.runs else None,
            body=item.stash.get(_BODY, None),
        )


def _uses_model(made: Any) -> bool:
    is_items = isinstance(made, list) and bool(made) and isinstance(made[0], pytest.Function)
    return is_items and "bench_model" in made[0].fixturenames


def _params(item: pytest.Function) -> dict[str, object]:
    return item.callspec.params if hasattr(item, "callspec") else {}


def _function_name(item: pytest.Function) -> str:
    return f"{item.cls.__name__}.{item.originalname}" if item.cls else item.originalname


def _is_repeat_for_anyio(item: pytest.Function) -> bool:
    """anyio runs a test once for each event loop it knows, which would ask the model twice."""
    return "anyio_backend" in _params(item) and item.callspec.indices["anyio_backend"] > 0


def _has_async_fixture(item: pytest.Function) -> bool:
    """Such a fixture lives on the host's event loop, so the body must run there too."""
    functions = [found[-1].func for found in item._fixtureinfo.name2fixturedefs.values()]
    return any(inspect.iscoroutinefunction(f) or inspect.isasyncgenfunction(f) for f in functions)


def _as_plain_function(body: Body) -> Any:
    @functools.wraps(body)
    def disguise(*args: object, **kwargs: object) -> object:
        return body(*args, **kwargs)

    return disguise


def _plain(value: object) -> Json:
    """A parameter as data that is the same in every process, which a default repr is not."""
    if value is None or isinstance(value, str | int | float):
        return value
    if isinstance(value, Case):
        return value.content()
    if isinstance(value, list | tuple):
        return [_plain(each) for each in value]
    if isinstance(value, set | frozenset):
        return sorted(map(_plain, value), key=str)
    if isinstance(value, dict):
        return {str(key): _plain(each) for key, each in value.items()}
    text = repr(value)
    return getattr(value, "__qualname__", type(value).__qualname__) if " at 0x" in text else text


def _short(value: Json) -> str:
    text = str(value)
    return text if len(text) <= 40 and not isinstance(value, list | dict) else digest(value)[:8]
