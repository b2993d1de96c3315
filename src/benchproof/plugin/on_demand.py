"""Loads pytest-xdist and pytest-benchmark for a command that uses them, so others do not pay."""

import os
import re

import pytest

from benchproof.plugin import internals

# By entry point: the plugin's module, and the words that call for it.
_PLUGINS = {
    "xdist": ("xdist.plugin", r"-[qvsx]*[nd]|--(numprocesses|tx|dist|max-worker-restart|help)\b"),
    "benchmark": ("pytest_benchmark.plugin", r"--benchmark-|--help"),
}


def pytest_addoption(pluginmanager: pytest.PytestPluginManager) -> None:
    config = internals.config_of(pluginmanager)
    words = [
        *map(str, config.invocation_params.args),
        *config.getini("addopts"),
        *os.environ.get("PYTEST_ADDOPTS", "").split(),
    ]
    for name, (module, pattern) in _PLUGINS.items():
        # pytest refuses to register a plugin under its module's name as well as its own.
        is_named = any(word.endswith(module) for word in words)
        if not is_named and any(re.match(pattern, word) for word in words):
            pluginmanager.import_plugin(name, consider_entry_points=True)
