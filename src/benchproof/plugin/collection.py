"""Parametrizes tests: by a suite's cases, by sample, and by model."""

from collections.abc import Generator
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import pytest

from benchproof import registry
from benchproof.core.cases import Case
from benchproof.core.downloads import MissingData
from benchproof.core.errors import BadInput, BenchError
from benchproof.core.json_types import encodable
from benchproof.core.terminal import printable
from benchproof.loaders.case_file import Cases
from benchproof.loaders.unread import note_on
from benchproof.plugin.entries import MODEL, SAMPLE, enter, parameters, uses_model
from benchproof.plugin.state import SKIPPED_SUITE, Bench, Collected, usage_errors
from benchproof.suite import Suite


@dataclass(frozen=True)
class _Unavailable:
    suite: str
    reason: str


class Collection:
    def __init__(self, bench: Bench) -> None:
        self.bench = bench
        self._load_faults: list[BenchError] = []
        self._loaded: dict[Suite, list[object]] = {}
        self._intros: list[str] = []
        self._resolved = cache(Path.resolve)
        self._folders = {path.resolve(): each for path, each in registry.suite_folders().items()}

    def pytest_report_collectionfinish(self) -> list[str]:
        return [printable(intro) for intro in dict.fromkeys(self._intros)]

    def pytest_ignore_collect(self, collection_path: Path) -> bool | None:
        """The tests of suites that are not selected are not even imported."""
        suites = self._folders.get(self._resolved(collection_path.parent), ())
        # A fault in the options is reported when the suite is loaded.
        with suppress(BenchError):
            if suites and not any(suite.is_selected(self.bench.settings) for suite in suites):
                self.bench.declared += [each for each in suites if each not in self.bench.declared]
                return True
        return None

    def pytest_make_parametrize_id(self, val: object) -> str | None:
        return val.id.encode("unicode_escape").decode() if isinstance(val, Case) else None

    # Last, so that the samples of one case are neighbours.
    @pytest.hookimpl(trylast=True)
    def pytest_generate_tests(self, metafunc: pytest.Metafunc) -> None:
        suite, kind = _declared(metafunc.definition)
        if suite:
            if suite not in self._loaded:
                suites = [suite, *suite.members(self.bench.settings.suite)]
                self._loaded[suite] = [case for each in suites for case in self._load(each)]
            loaded = self._loaded[suite]
            cases = [
                each for each in loaded if isinstance(each, kind) or not isinstance(each, Case)
            ]
            metafunc.parametrize("case", cases)
        if "bench_model" not in metafunc.fixturenames:
            return
        for mark in metafunc.definition.iter_markers("parametrize"):
            given = (*mark.args, *mark.kwargs.values())
            self._intros += [c.unread for c in given if isinstance(c, Cases) and c.unread]
        if (samples := self.bench.samples(suite)) > 1:
            metafunc.fixturenames.append(SAMPLE)
            metafunc.parametrize(SAMPLE, range(samples), ids=lambda sample: f"sample{sample}")
        if len(runs := self.bench.runs) > 1:
            names = [run.model.name for run in runs]
            metafunc.parametrize(MODEL, range(len(runs)), indirect=True, scope="session", ids=names)

    def _load(self, suite: Suite) -> list[object]:
        settings = self.bench.settings
        self.bench.declared.append(suite)
        is_asked_for = settings.suite or settings.own_data
        try:
            if not isinstance(settings, suite.settings):
                raise BadInput(f"suite {suite.name} has options, so it needs an entry point")
            if not suite.is_selected(settings):
                return []
            if suite.slow and not is_asked_for and any(run.is_model for run in self.bench.runs):
                self._intros.append(f"left out, as it can take hours: --suite={suite.name} runs it")
                return []
            loaded = registry.load(suite, settings)
        except MissingData as missing:
            unavailable = _Unavailable(suite.name, str(missing))
            skip = pytest.mark.skip(reason=f"{suite.name}: {missing}")
            return [pytest.param(unavailable, id=suite.name, marks=skip)]
        except BenchError as fault:
            # Raised from here, it would reach the user as a collection traceback.
            self._load_faults.append(fault)
            return []
        path, models = Path(settings.cases or ""), [run.model for run in self.bench.runs]
        spare = (name for name in loaded.spare if not any(m.reads(path, name) for m in models))
        self._intros += filter(None, [loaded.intro, note_on(path, spare)])
        for name in {case.suite for case in loaded.cases}:
            collected = self.bench.suites.setdefault(encodable(name), Collected())
            collected.declared, collected.notes, collected.facts = suite, loaded.notes, loaded.facts
        return list(loaded.cases)

    @pytest.hookimpl(tryfirst=True)
    def pytest_collection_modifyitems(self) -> None:
        if said := dict.fromkeys(map(str, self._load_faults)):
            with usage_errors():
                raise BadInput("\n".join(said)) if len(said) > 1 else self._load_faults[0]

    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_pycollect_makeitem(self) -> Generator[None, Any, Any]:
        made = yield
        if not uses_model(made):
            return made
        if _declared(made[0])[0]:
            skipped: dict[_Unavailable, pytest.Function] = {}
            for item in made:
                case = parameters(item).get("case")
                if isinstance(case, _Unavailable) and skipped.setdefault(case, item) is item:
                    item.stash[SKIPPED_SUITE] = (case.suite, case.reason)
            made = [item for item in made if isinstance(parameters(item).get("case"), Case)]
            enter(self.bench, made)
            return [*made, *skipped.values()]
        enter(self.bench, made)
        return made


def _declared(test: pytest.Item) -> tuple[Suite | None, type]:
    """What a test's `cases` mark asks for."""
    mark = test.get_closest_marker("cases")
    if mark and mark.args and isinstance(mark.args[0], Suite):
        return mark.args[0], mark.kwargs.get("kind", Case)
    return None, Case
