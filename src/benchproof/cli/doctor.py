"""`benchproof doctor`: what can run here, and how to get the rest. It contacts nothing."""

import asyncio
import os
import platform
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from contextlib import aclosing
from dataclasses import replace
from importlib import metadata
from pathlib import Path
from typing import Literal

from benchproof import registry
from benchproof.backends.extras import how_to_install
from benchproof.backends.managed.plan import plan_launch
from benchproof.backends.naming import needs_managed_server
from benchproof.backends.profiles import FILE_NAME, GuardSettings, read_profiles
from benchproof.backends.resolving import resolve_models
from benchproof.core.downloads import data_folder
from benchproof.core.errors import BadInput
from benchproof.core.settings import ModelSettings
from benchproof.fixtures.contention.machine import Machine
from benchproof.fixtures.contention.reading import Reading
from benchproof.fixtures.guard import guard_settings
from benchproof.graders.sandbox import sandbox_fault
from benchproof.render.table import Table, as_terminal
from benchproof.suite import Finding
from benchproof.version import __version__

# Those that no suite or backend checks.
_EXTRAS = {
    "parquet": ("pyarrow", "Parquet files need it"),
    "math": ("math-verify", "math500 needs it"),
    "benchmark": ("pytest-benchmark", "the --benchmark- options need it"),
    "nvidia": ("nvidia-ml-py", "the guard needs it to read an NVIDIA GPU"),
}


def add_arguments(parser: ArgumentParser) -> None:
    """It takes none."""


def main(arguments: Namespace) -> int:
    machine = f"{platform.system()} {platform.machine()}"
    print(f"benchproof {__version__}, Python {platform.python_version()}, {machine}")
    checks = (_plug_ins, _sandbox, _data, _extras, _guard, _profiles, _variables)
    found = [finding for check in checks for finding in check()]
    print(as_terminal([Table(["", "", ""], found)]))
    return int(any(finding.state == "broken" for finding in found))


def _sandbox() -> Iterator[Finding]:
    fault = sandbox_fault()
    yield Finding("missing" if fault else "ok", "sandbox", fault or "a model's code can be graded")


def _data() -> Iterator[Finding]:
    yield Finding("-", "data folder", f"{data_folder()} (BENCHPROOF_DATA names another)")
    for suite in registry.suites():
        if not suite.files:
            continue
        subject, fetch = f"suite {suite.name}", f"run `benchproof fetch {suite.name}`"
        absent = [file for file in suite.files if not file.path.exists()]
        changed = [f for f in suite.files if f not in absent and not f.is_intact(f.path)]
        if changed:
            yield Finding("broken", subject, f"{changed[0].name} is not the pinned file: {fetch}")
        elif absent:
            more = f" and {len(absent) - 1} more" if len(absent) > 1 else ""
            yield Finding("missing", subject, f"lacks {absent[0].name}{more}: {fetch}")
        else:
            yield Finding("ok", subject, "hashes checked")
    yield Finding("ok", "other suites", "need no data files")


def _plug_ins() -> Iterator[Finding]:
    yield from (Finding("broken", "plug-in", fault) for fault in registry.faults())
    owners = {suite.name: suite.doctor for suite in registry.suites()}
    owners |= {f"backend {name}": spec.doctor for name, spec in registry.backends().items()}
    for check, name in {check: name for name, check in owners.items()}.items():
        try:
            yield from check()
        except Exception as fault:
            yield Finding("broken", name, f"its check raised {fault!r}")


def _extras() -> Iterator[Finding]:
    for extra, (package, use) in _EXTRAS.items():
        try:
            yield Finding("ok", f"extra {extra}", f"{package} {metadata.version(package)}")
        except metadata.PackageNotFoundError:
            yield Finding("missing", f"extra {extra}", f"{use}: {how_to_install(extra)}")


def _guard() -> Iterator[Finding]:
    try:
        settings = guard_settings(Path.cwd())
    except BadInput as fault:
        yield Finding("broken", "guard", str(fault))
        return
    for each in asyncio.run(_readings(replace(settings, routers=()))):
        state: Literal["missing", "ok"] = "missing" if each.state == "unknown" else "ok"
        yield Finding(state, f"guard {each.source}", f"{each.state}: {each.summary}")
    if settings.routers:
        yield Finding("-", "guard routers", f"{', '.join(settings.routers)} (not contacted)")


async def _readings(settings: GuardSettings) -> list[Reading]:
    async with aclosing(Machine(settings, ModelSettings())) as machine:
        return await machine.read()


def _profiles() -> Iterator[Finding]:
    try:
        profiles = read_profiles(Path.cwd())
    except BadInput as fault:
        yield Finding("broken", FILE_NAME, str(fault))
        return
    if not profiles:
        yield Finding("-", FILE_NAME, "no profiles in or above this folder; they are optional")
    for name in profiles:
        try:
            [settings] = resolve_models(Namespace(bench_model=[name]), Path.cwd())
            lacks = _lacks(settings)
        except BadInput as fault:
            yield Finding("broken", f"profile {name}", str(fault))
        else:
            detail = "; ".join(lacks) or f"backend {settings.backend}"
            yield Finding("missing" if lacks else "ok", f"profile {name}", detail)


def _lacks(settings: ModelSettings) -> list[str]:
    lacks: list[str] = []
    if needs_managed_server(settings):
        plan_launch(settings, Path.cwd(), missing=lacks.append)
    if settings.key_env and not os.environ.get(settings.key_env):
        lacks.append(f"its key: set {settings.key_env}")
    return lacks


def _variables() -> Iterator[Finding]:
    """Neither value is shown: an address can hold a password too."""
    for name, use in [("BENCH_URL", "a running server's address"), ("BENCH_KEY", "its key")]:
        yield Finding("-", name, "set" if os.environ.get(name) else f"not set ({use})")
