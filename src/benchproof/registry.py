"""The suites and backends that are installed, and the options that they add.

Built-in ones are found as an outside package's are, through entry points. An outside plug-in that
is broken, or that takes a name which another has, is left out with a warning.
"""

import sys
from argparse import ArgumentError, ArgumentParser, Namespace
from collections import defaultdict
from collections.abc import Callable, Container, Iterable, Iterator, Mapping
from dataclasses import dataclass, fields
from functools import cache
from importlib.metadata import EntryPoint, entry_points
from pathlib import Path
from typing import Any, NamedTuple

import msgspec

from benchproof.core.errors import BadInput, suggestion
from benchproof.core.json_types import JsonObject, as_on_disk
from benchproof.core.options import add_options, flag_of, given_options, options_with
from benchproof.core.settings import GOLD_OPTIONS, SPREADSHEET_OPTIONS, ModelSettings, RunSettings
from benchproof.core.terminal import printable
from benchproof.suite import Finding, Loaded, Reporter, Suite

SUITES_FOLDER = Path(__file__).with_name("suites")
_SUITES, _BACKENDS = "benchproof.suites", "benchproof.backends"


@dataclass(frozen=True)
class BackendSpec:
    """What is known of a backend without importing it. Its entry point gives it its name."""

    # `package.module:name` of what takes `settings`, and returns the model.
    factory: str
    # A subclass adds options, which are also keys of a profile.
    settings: type[ModelSettings] = ModelSettings
    is_model: bool = True
    # It takes `--base-url`.
    is_served: bool = False
    # What to do if a module that it imports is missing.
    install: str | None = None
    doctor: Callable[[], Iterable[Finding]] = tuple


class _Installed(NamedTuple):
    # By the folder that holds their tests.
    suites: dict[Path, tuple[Suite, ...]]
    backends: dict[str, BackendSpec]
    faults: list[str]


def suites() -> list[Suite]:
    return [suite for folder in suite_folders().values() for suite in folder]


def suite_folders() -> Mapping[Path, tuple[Suite, ...]]:
    return _installed().suites


def load(suite: Suite, settings: RunSettings) -> Loaded:
    """A stored run finds an installed suite's options and report by the name on its cases."""
    loaded = suite.load(settings)
    if suite in suites() and not suite.reads_user_file:
        for other in {case.suite for case in loaded.cases} - {suite.name}:
            raise BadInput(f"suite {suite.name} loads cases of {other!r}: give them its own name")
    return loaded


def reporters() -> dict[str, Reporter]:
    return {suite.name: suite.report for suite in suites() if suite.report}


def backends() -> Mapping[str, BackendSpec]:
    return _installed().backends


def faults() -> list[str]:
    """Why each plug-in that was left out cannot be used."""
    return _installed().faults


def check_name(kind: str, name: str, known: Iterable[str], more: str = "") -> None:
    if name not in (known := sorted(set(known))):
        listed = f"{suggestion(name, known)}{kind.title()}s: {', '.join(known)}{more}"
        raise BadInput("\n".join([f"there is no {kind} {name!r}. {listed}", *faults()]))


def check_suite_names(asked: Iterable[str], among: list[Suite], more: Iterable[str] = ()) -> None:
    known = [*more, *(name for each in among if not each.reads_user_file for name in each.names)]
    for name in asked:
        check_name("suite", name, known)


@cache
def run_table() -> type[RunSettings]:
    """`RunSettings` with every suite's options: a subclass of each suite's own class."""
    return _joined(RunSettings, (suite.settings for suite in suites()))


@cache
def model_table() -> type[ModelSettings]:
    return _joined(ModelSettings, (backend.settings for backend in backends().values()))


def _joined(general: type, tables: Iterable[type]) -> Any:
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
            _warn(f"{flag} is pytest's own option: a plug-in's is spelt --bench-{flag[2:]}")

    for table in (model_table(), run_table()):
        add_options(unless_taken, table, prefix, only)


def own_options(table: type) -> list[str]:
    """What a suite's or backend's settings add to the general ones."""
    general = vars(RunSettings) | vars(ModelSettings)
    return [each.name for each in fields(table) if each.name not in general]


def relevant(values: JsonObject, ran: Iterable[str], backend: str | None = None) -> JsonObject:
    """Recorded settings, without the options of other suites than `ran` and of other backends.

    Evidence of format 1 holds them all, so settings pass through here before they are compared.
    """
    foreign = _foreign(frozenset(ran), backend or values.get("backend"))
    return {
        name: value
        for name, value in values.items()
        if name not in foreign or (foreign[name] is not ... and value != foreign[name])
    }


@cache
def _foreign(ran: frozenset[str], backend: str | None) -> JsonObject:
    """Each option of another, with the one value that says nothing, or `...` where none does."""
    # A second test of the same cases is recorded as SUITE:MODULE:TEST.
    names = {name.partition(":")[0] for name in ran}
    tables = [suite.settings for suite in suites() if suite.name in names]
    found: JsonObject = dict.fromkeys(own_options(run_table()), ...)
    spec = backends().get(backend or "")
    # A factory of the user's own is handed every setting, so all that were set may count.
    found |= {n: ... if spec else getattr(model_table(), n) for n in own_options(model_table())}
    used = {
        name for t in (*tables, spec.settings if spec else ModelSettings) for name in own_options(t)
    }
    return {name: value for name, value in found.items() if name not in used}


def data_options() -> list[str]:
    """What says where cases are and how they are read, which may be told again for a stored run."""
    return [*options_with(run_table(), "locates"), *SPREADSHEET_OPTIONS, *GOLD_OPTIONS]


def case_options() -> list[str]:
    """What changes which cases a suite has, or what they ask."""
    table = run_table()
    own = [
        name for name in own_options(table) if options_with(table, "kept").get(name) == "settings"
    ]
    return ["suite", "seed", *own, *data_options()]


def stored_settings(stored: JsonObject, arguments: Namespace) -> RunSettings:
    """What loads a run's cases again, from its manifest's `settings | invocation`."""
    table = run_table()
    kept = ["suite", *(f.name for f in fields(table) if f.metadata["kept"] == "settings")]
    values = {name: stored.get(name) for name in kept}
    values |= {n: as_on_disk(stored[n]) for n in options_with(table, "locates") if stored.get(n)}
    values |= {k: v for k, v in given_options(arguments, table).items() if k in data_options()}
    try:
        return msgspec.convert({k: v for k, v in values.items() if v is not None}, table)
    except msgspec.ValidationError as fault:
        raise BadInput(f"the run's settings cannot be used: {fault}") from None


@cache
def _installed() -> _Installed:
    every, found = entry_points(), _Installed({}, {}, [])
    points = [point for group in (_SUITES, _BACKENDS) for point in every.select(group=group)]
    _check_up_to_date(points)
    loaded, unusable = {}, {}
    owners: dict[str, dict[object, EntryPoint | None]] = defaultdict(dict)
    for general in (RunSettings, ModelSettings):
        for name in vars(general):
            owners[f"the option {flag_of(name)}"][general] = None
    for point in sorted(points, key=lambda point: (not _is_built_in(point), point.name)):
        try:
            target = point.load()
            loaded[point] = target, dict(_claims(point, target))
        # Whatever a stranger's module does on import, the rest must run.
        except (Exception, SystemExit) as fault:
            if _is_built_in(point):
                raise _out_of_date(f"{point.value} does not load ({fault!r})") from fault
            unusable[point] = str(fault) if isinstance(fault, BadInput) else f"it raised {fault!r}"
        else:
            for claim, owner in loaded[point][1].items():
                owners[claim][owner] = point
    for point, (target, claims) in loaded.items():
        rivals = [(c, by) for c in claims for who, by in owners[c].items() if who is not claims[c]]
        if rivals and not _is_built_in(point):
            unusable[point] = f"{rivals[0][0]} also belongs to {_package(rivals[0][1])}"
        elif point.group == _BACKENDS:
            found.backends[point.name] = target
        else:
            folder = Path(str(sys.modules[point.module].__file__)).parent
            found.suites[folder] = (*found.suites.get(folder, ()), *target)
    for point, why in unusable.items():
        said = (
            f"{point.name} ({point.value}) is left out: {why}. Mend or uninstall {_package(point)}"
        )
        found.faults.append(printable(f"the plug-in {said}"))
        _warn(found.faults[-1])
    return found


def _claims(point: EntryPoint, target: Any) -> Iterator[tuple[str, object]]:
    """Each name that a plug-in takes, and for what. Raises if it is not well made."""
    general: type = ModelSettings if point.group == _BACKENDS else RunSettings
    if point.group == _BACKENDS:
        if not isinstance(target, BackendSpec):
            raise BadInput("it must name a BackendSpec")
        yield f"the name {point.name}", point
        tables = {target.settings}
    else:
        if not (isinstance(target, tuple | list) and all(isinstance(s, Suite) for s in target)):
            raise BadInput("it must name a tuple of Suite")
        if not sys.modules[point.module].__package__:
            raise BadInput("its module must be in a package, whose folder holds the tests")
        yield from ((f"the suite name {name}", point) for suite in target for name in suite.names)
        tables = {suite.settings for suite in target}
    for table in tables - {general}:
        is_declared = issubclass(table, general) and "__dataclass_fields__" in vars(table)
        if not (is_declared and all("kept" in each.metadata for each in fields(table))):
            raise BadInput(f"its settings must be a dataclass of option()s on {general.__name__}")
        add_options(ArgumentParser(add_help=False).add_argument, table, only=own_options(table))
        for owner in set(table.__mro__) - set(general.__mro__):
            yield from ((f"the option {flag_of(n)}", owner) for n in vars(owner) if n[0] != "_")


def _warn(text: str) -> None:
    print(f"benchproof: {text}", file=sys.stderr)


def _is_built_in(point: EntryPoint) -> bool:
    return point.module.startswith("benchproof.")


def _package(point: EntryPoint | None) -> str:
    return point.dist.name if point and point.dist else "benchproof"


def _check_up_to_date(points: list[EntryPoint]) -> None:
    """Entry points are copied from pyproject.toml by an install, and a `git pull` leaves them."""
    modules = {point.module for point in points}
    for path in sorted(SUITES_FOLDER.glob("*/suite.py")):
        if f"benchproof.suites.{path.parent.name}.suite" not in modules:
            raise _out_of_date(f"suites/{path.parent.name} has no entry point")


def _out_of_date(why: str) -> BadInput:
    return BadInput(
        f"{why}: if pyproject.toml is right, the installation is out of date, "
        "so run `pip install --editable .` in benchproof's folder"
    )
