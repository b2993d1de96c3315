"""What is decided from the words of the command, apart from pytest's own parsing of them.

PYTEST_DONT_REWRITE
"""

import os
import re
import shlex
from argparse import ArgumentError
from collections import Counter
from collections.abc import Sequence
from importlib.util import find_spec

import pytest

from benchproof.core.errors import BadInput
from benchproof.core.masking import shown_arguments
from benchproof.core.options import StrictParser
from benchproof.plugin import internals
from benchproof.plugin.slips import slips
from benchproof.plugin.state import as_refusal, usage_errors
from benchproof.registry import declare_options

# By entry point: the plugin's package, and the words that call for it.
_ON_DEMAND = {
    "xdist": ("xdist", r"-[qvsx]*[nd]|--(numprocesses|tx|dist|max-worker-restart|help)\b"),
    "benchmark": ("pytest_benchmark", r"--benchmark-|--help"),
}


def _sources(config: pytest.Config) -> list[list[str]]:
    from_environment = shlex.split(os.environ.get("PYTEST_ADDOPTS", ""))
    return [config.getini("addopts"), from_environment, [*map(str, config.invocation_params.args)]]


def pytest_addoption(pluginmanager: pytest.PytestPluginManager) -> None:
    """Loads pytest-xdist and pytest-benchmark for a command that uses them, so no other pays."""
    sources = _sources(internals.config_of(pluginmanager))
    _refuse_slips(sources[-1])
    words = [word for source in sources for word in source]
    for name, (package, pattern) in _ON_DEMAND.items():
        asking = [word for word in words if re.match(pattern, word)]
        # pytest refuses to register a plugin under its module's name as well as its own.
        if not asking or any(word.endswith(f"{package}.plugin") for word in words):
            continue
        if find_spec(package):
            pluginmanager.import_plugin(name, consider_entry_points=True)
        elif "--help" not in asking:
            raise pytest.UsageError(f"{asking[0]} needs a plugin: pip install pytest-{name}")


def _refuse_slips(words: Sequence[str]) -> None:
    """`benchproof run` mends these. Under `pytest` they have been parsed before we see them."""
    with usage_errors():
        for place, meant in slips(words):
            typed = shlex.join(shown_arguments(words[place]))
            advice = f"write {shlex.join(shown_arguments(meant))} in place of {typed}"
            raise BadInput(as_refusal(advice))


def check_repeats(config: pytest.Config, is_standalone: bool) -> None:
    """Refuse an option that is given twice, of which pytest would keep only the last.

    Each source is checked alone, since the command line is meant to outrank `addopts`.
    """
    for words in _sources(config):
        _check(words, is_standalone)


def _check(words: Sequence[str], is_standalone: bool) -> None:
    flags = (word.partition("=")[0] if word[:2] == "--" else word[:2] for word in words)
    counts = Counter(flag.lstrip("-").removeprefix("bench-").replace("-", "_") for flag in flags)
    if not (repeated := [name for name, count in counts.items() if count > 1]):
        return
    parser = StrictParser(add_help=False, allow_abbrev=False, exit_on_error=False)
    for prefix in ("bench-", "") if is_standalone else ("bench-",):
        declare_options(parser.add_argument, prefix, only=repeated)
    # These choose cases too. A guest leaves them to its host.
    for letter in {"k", "m"}.intersection(repeated) if is_standalone else ():
        parser.add_argument(f"-{letter}")
    try:
        parser.parse_known_args(words)
    except ArgumentError as fault:
        raise BadInput(f"{fault.argument_name} {fault.message}") from None
