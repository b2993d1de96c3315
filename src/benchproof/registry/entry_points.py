"""Loads the entry points, benchproof's own as an outside package's.

An outside plug-in that is broken, or that takes another's name, is left out with a warning.
"""

import sys
from argparse import ArgumentParser
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, fields
from functools import cache
from importlib.metadata import EntryPoint, entry_points
from pathlib import Path
from typing import Any, NamedTuple

import msgspec

from benchproof.core.errors import BadInput
from benchproof.core.options import add_options, flag_of
from benchproof.core.settings import ModelSettings, RunSettings
from benchproof.core.terminal import printable
from benchproof.suite import Finding, Suite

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
    # Whether a `--model` path is its kind of file, which then needs no `--backend`.
    reads: Callable[[Path], bool] | None = None
    # It gets any other model: one backend does so for servers, and one for the rest.
    is_default: bool = False
    # Frees what it keeps loaded from one run for the next.
    release: Callable[[], object] = tuple
    # What to do if a module that it imports is missing.
    install: str | None = None
    doctor: Callable[[], Iterable[Finding]] = tuple


class Installed(NamedTuple):
    # By the folder that holds their tests.
    suites: dict[Path, tuple[Suite, ...]]
    backends: dict[str, BackendSpec]
    faults: list[str]


@cache
def installed() -> Installed:
    every, found = entry_points(), Installed({}, {}, [])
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
        advice = f"Mend or uninstall {_package(point)}"
        said = f"the plug-in {point.name} ({point.value}) is left out: {why}. {advice}"
        found.faults.append(printable(said))
        warn(found.faults[-1])
    return found


def own_options(table: type) -> list[str]:
    """What a suite's or backend's settings add to the general ones."""
    general = vars(RunSettings) | vars(ModelSettings)
    return [each.name for each in fields(table) if each.name not in general]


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
        if not _is_built_in(point):
            # What fails here would fail for all, once the tables are joined.
            add_options(ArgumentParser().add_argument, table, only=own_options(table))
            msgspec.convert({}, table)
        for owner in set(table.__mro__) - set(general.__mro__):
            yield from ((f"the option {flag_of(n)}", owner) for n in vars(owner) if n[0] != "_")


def warn(text: str) -> None:
    print(f"benchproof: {text}", file=sys.stderr)


def _is_built_in(point: EntryPoint) -> bool:
    return point.module.startswith("benchproof.")


def _package(point: EntryPoint | None) -> str:
    return point.dist.name if point and point.dist else "benchproof"


def _check_up_to_date(points: list[EntryPoint]) -> None:
    """Entry points are copied from pyproject.toml by an install, and a `git pull` leaves them."""
    modules, package = {point.module for point in points}, Path(__file__).parents[1]
    for path in sorted([*package.glob("suites/*/suite.py"), *package.glob("backends/*/spec.py")]):
        kind, name = path.parts[-3:-1]
        if f"benchproof.{kind}.{name}.{path.stem}" not in modules:
            raise _out_of_date(f"{kind}/{name} has no entry point")


def _out_of_date(why: str) -> BadInput:
    return BadInput(
        f"{why}: if pyproject.toml is right, the installation is out of date, "
        "so run `pip install --editable .` in benchproof's folder"
    )
