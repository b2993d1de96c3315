"""The suites and backends that are installed, and the options that they add."""

from argparse import ArgumentError, Namespace
from collections.abc import Callable, Container, Iterable, Mapping
from dataclasses import dataclass, fields
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

import msgspec

from benchproof.core.errors import BadInput, suggestion
from benchproof.core.json_types import JsonObject, as_on_disk
from benchproof.core.options import add_options, given_options, options_with
from benchproof.core.settings import (
    FILE_OPTIONS,
    GOLD_OPTIONS,
    SPREADSHEET_OPTIONS,
    ModelSettings,
    RunSettings,
)
from benchproof.registry.entry_points import BackendSpec as BackendSpec
from benchproof.registry.entry_points import installed, warn
from benchproof.registry.entry_points import own_options as own_options
from benchproof.suite import Loaded, Reporter, Suite

T = TypeVar("T")


def suites(named: Iterable[str] = ()) -> list[Suite]:
    """Those that can be listed, and the members that are `named`."""
    listed, named = [s for folder in suite_folders().values() for s in folder], list(named)
    return listed + [member for suite in listed for member in suite.members(named)]


def suite_folders() -> Mapping[Path, tuple[Suite, ...]]:
    return installed().suites


def load(suite: Suite, settings: RunSettings) -> Loaded:
    """A stored run finds an installed suite's options and report by the name on its cases."""
    loaded = suite.load(settings)
    if suite in suites() and not suite.reads_user_file:
        for other in {case.suite for case in loaded.cases} - {suite.name}:
            raise BadInput(f"suite {suite.name} loads cases of {other!r}: give them its own name")
    return loaded


class _Reporters(dict[str, Reporter]):
    """It finds a member's too, when asked for it by name."""

    def __missing__(self, name: str) -> Reporter:
        return {suite.name: suite.report for suite in suites([name]) if suite.report}[name]

    def __contains__(self, name: object) -> bool:
        if super().__contains__(name) or ":" not in str(name):
            return super().__contains__(name)
        return any(suite.name == name and suite.report for suite in suites([str(name)]))


def reporters() -> dict[str, Reporter]:
    return _Reporters({suite.name: suite.report for suite in suites() if suite.report})


def backends() -> Mapping[str, BackendSpec]:
    return installed().backends


def release_backends(but: str | None = None) -> None:
    for name in backends().keys() - {but}:
        backends()[name].release()


def faults() -> list[str]:
    """Why each plug-in that was left out cannot be used."""
    return installed().faults


def check_name(kind: str, name: str, known: Iterable[str], more: str = "") -> None:
    if name not in (known := sorted(set(known))):
        listed = f"{suggestion(name, known)}{kind.title()}s: {', '.join(known)}{more}"
        raise BadInput("\n".join([f"there is no {kind} {name!r}. {listed}", *faults()]))


def check_suite_names(asked: Iterable[str], among: list[Suite], more: Iterable[str] = ()) -> None:
    known = [*more, *(name for each in among if not each.reads_user_file for name in each.names)]
    for name in asked:
        if not any(each.members([name]) for each in among):
            check_name("suite", name, known)


@cache
def run_table() -> type[RunSettings]:
    """`RunSettings` with every suite's options: a subclass of each suite's own class."""
    return _joined(RunSettings, (suite.settings for suite in suites()))


@cache
def model_table() -> type[ModelSettings]:
    return _joined(ModelSettings, (backend.settings for backend in backends().values()))


def _joined(general: type[T], tables: Iterable[type[T]]) -> type[T]:
    bases = sorted(dict.fromkeys([*tables, general]), key=lambda table: -len(table.__mro__))
    return dataclass(frozen=True, kw_only=True)(type(general.__name__, tuple(bases), {}))


def declare_options(
    add: Callable[..., object], prefix: str = "", only: Container[str] | None = None
) -> None:
    """The options of a run: the general ones, and those of every suite and backend."""

    def unless_taken(flag: str, **spec: Any) -> None:
        try:
            add(flag, **spec)
        except (ArgumentError, ValueError):
            warn(f"{flag} is pytest's own option: a plug-in's is spelt --bench-{flag[2:]}")

    for table in (model_table(), run_table()):
        add_options(unless_taken, table, prefix, only)


def relevant(values: JsonObject, ran: Iterable[str], backend: str | None = None) -> JsonObject:
    """Recorded settings, without the options of other suites than `ran` and of other backends.

    Evidence of format 1 holds them all, so settings pass through here before they are compared.
    """
    by_name = {suite.name: suite for suite in suites()}
    # A second test of the same cases is recorded as SUITE:MODULE:TEST.
    of_suites = [by_name.get(name.partition(":")[0]) for name in ran]
    of_backend = [backends().get(backend or values.get("backend", ""))]
    kept = dict(values)
    for table, owners in ((run_table(), of_suites), (model_table(), of_backend)):
        for name in own_options(table):
            is_read = any(owner and hasattr(owner.settings, name) for owner in owners)
            # A suite or factory of the user's own is handed every setting, and may read any.
            may_be_read = None in owners and values.get(name) != getattr(table, name)
            if not (is_read or may_be_read):
                kept.pop(name, None)
    return kept


def data_options() -> list[str]:
    """What says where cases are and how they are read, which may be told again for a stored run."""
    return [*options_with(run_table(), "locates"), *SPREADSHEET_OPTIONS, *GOLD_OPTIONS]


def case_options() -> list[str]:
    """What changes which cases a suite has, or what they ask."""
    kept = options_with(run_table(), "kept")
    own = [name for name in own_options(run_table()) if kept.get(name) == "settings"]
    return ["suite", "seed", *(["shots"] * ("shots" in kept)), *own, *data_options()]


def stored_settings(stored: JsonObject, arguments: Namespace) -> RunSettings:
    """What loads a run's cases again, from its manifest's `settings | invocation`."""
    table = run_table()
    kept = ["suite", *FILE_OPTIONS]
    kept += [f.name for f in fields(table) if f.metadata["kept"] == "settings"]
    values = {name: stored.get(name) for name in kept}
    for name in options_with(table, "locates").keys() - options_with(table, "runs_code"):
        if given := stored.get(name):
            values[name] = as_on_disk(given) if isinstance(given, str) else given
    values |= {k: v for k, v in given_options(arguments, table).items() if k in data_options()}
    try:
        return msgspec.convert({k: v for k, v in values.items() if v is not None}, table)
    except msgspec.ValidationError as fault:
        raise BadInput(f"the run's settings cannot be used: {fault}") from None
