"""Refuses an option that is given twice, of which pytest would keep only the last."""

import os
import shlex
from argparse import ArgumentError
from collections import Counter
from collections.abc import Sequence

import pytest

from benchproof.core.errors import BadInput
from benchproof.core.options import StrictParser
from benchproof.registry import declare_options


def check_repeats(config: pytest.Config, is_standalone: bool) -> None:
    """Each source is checked alone, since the command line is meant to outrank `addopts`."""
    from_environment = shlex.split(os.environ.get("PYTEST_ADDOPTS", ""))
    for words in (config.getini("addopts"), from_environment, config.invocation_params.args):
        _check([str(word) for word in words], is_standalone)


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
