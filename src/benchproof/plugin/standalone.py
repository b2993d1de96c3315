"""What a run has when benchproof is the whole project: short options, and no model is an error.

A guest leaves this out, because `--seed` or `--backend` would clash with its host's options.
"""

import pytest

from benchproof.options import add_options
from benchproof.plugin.state import BENCH, ENTRY
from benchproof.settings import ModelSettings, RunSettings

pytest_plugins = ["benchproof.plugin"]


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("benchproof-short", "benchproof, short spellings", after="benchproof")
    for table in (ModelSettings, RunSettings):
        add_options(group.addoption, table)


@pytest.hookimpl(tryfirst=True)
def pytest_runtestloop(session: pytest.Session) -> None:
    config = session.config
    if config.stash[BENCH].runs or config.option.collectonly:
        return
    if any(ENTRY in item.stash or item.get_closest_marker("cases") for item in session.items):
        raise pytest.UsageError(
            "name a model with --model=NAME, or try the suites without one with --backend=mock"
        )
