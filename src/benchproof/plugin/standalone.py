"""What a run has when benchproof is the whole project: short options, and no model is an error.

A guest leaves this out, because `--seed` or `--backend` would clash with its host's options.

PYTEST_DONT_REWRITE
"""

import gc
from collections.abc import Generator
from pathlib import Path

import pytest

from benchproof import registry
from benchproof.core.garbage import collect_seldom
from benchproof.plugin import internals
from benchproof.plugin.state import BENCH, ENTRY, usage_errors

pytest_plugins = [
    "benchproof.plugin",
    "benchproof.plugin.arguments",
    "benchproof.plugin.benchmarks",
    "benchproof.plugin.cold_start",
    "benchproof.plugin.console",
]


def own_arguments() -> list[str]:
    """What makes a pytest command `benchproof run`."""
    package = Path(__file__).parents[1]
    return [
        *map(str, registry.suite_folders()),
        # One package's broken tests fail the command, but cost no other suite its run.
        "--continue-on-collection-errors",
        # A project's own pytest configuration and plugins have no say in these suites.
        f"--config-file={package / 'pytest.ini'}",
        f"--rootdir={package}",
        "--noconftest",
        "--import-mode=importlib",
        "--disable-plugin-autoload",
        *("-p", __name__),
        *("-o", f"cache_dir={Path.cwd() / '.pytest_cache' / 'benchproof'}"),
    ]


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("benchproof-short", "benchproof, short spellings", after="benchproof")
    with usage_errors():
        registry.declare_options(group.addoption)
    if parser.prog == "pytest.main()":
        parser.prog = "benchproof run"


def pytest_sessionstart(session: pytest.Session) -> None:
    if session.config.stash[BENCH].runs:
        session.config.add_cleanup(collect_seldom())
        internals.remember_no_ids(session.config)
    _keep_for_good(session.config)


@pytest.hookimpl(wrapper=True)
def pytest_collection_modifyitems(
    config: pytest.Config, items: list[pytest.Item]
) -> Generator[None]:
    _keep_for_good(config)
    with internals.sparing_reordering(items):
        return (yield)


@pytest.hookimpl(wrapper=True)
def pytest_sessionfinish(session: pytest.Session) -> Generator[None]:
    _keep_for_good(session.config)
    return (yield)


@pytest.hookimpl(tryfirst=True)
def pytest_unconfigure(config: pytest.Config) -> None:
    _keep_for_good(config)


def _keep_for_good(config: pytest.Config) -> None:
    """What a phase has left lives until the process ends, so the collector need not look at it."""
    if BENCH in config.stash and config.stash[BENCH].runs and config.stash[BENCH].owns_process:
        gc.freeze()


@pytest.hookimpl(tryfirst=True)
def pytest_runtestloop(session: pytest.Session) -> None:
    config = session.config
    marks = {line.partition(":")[0].partition("(")[0] for line in config.getini("markers")}
    word = config.option.markexpr
    if word and " " not in word and word not in marks and not session.items:
        raise pytest.UsageError(f"-m takes one of pytest's marks: for a model, give --model={word}")
    if config.stash[BENCH].runs or config.option.collectonly:
        return
    if any(ENTRY in item.stash or item.get_closest_marker("cases") for item in session.items):
        if config.stash[BENCH].settings.resume is not None:
            raise pytest.UsageError("--resume needs the run's model and other options again")
        raise pytest.UsageError(
            "name a model with --model=NAME, or try the suites without one with --backend=mock"
        )
