"""The `benchproof` command. Each subcommand is a module with `add_arguments` and `main`."""

import gc
import importlib
import io
import os
import sys
from collections.abc import Sequence
from typing import NoReturn

from benchproof.core.errors import BenchError
from benchproof.core.garbage import collect_seldom
from benchproof.core.options import StrictParser
from benchproof.core.terminal import say, wrapped
from benchproof.version import __version__

_COMMANDS = {
    "run": "run benchmarks; takes the options of pytest and of benchproof",
    "list": "list the suites, and what a model cannot attempt",
    "fetch": "download public data and check it",
    "show": "print a stored run",
    "accept": "make a run the baseline that later runs are gated on",
    "compare": "compare stored runs on the cases that they share",
    "verify": "check that a stored run's figures follow from its rows",
    "regrade": "apply today's graders to a run's stored answers, with no model",
    "export": "write the prompts and images, without gold, for a model with no API",
    "report": "write stored runs as one HTML file",
    "merge": "join the shards of a run into one bundle",
    "doctor": "say what can run on this machine, and how to get the rest",
    "serve": "run a profile's or a GGUF file's server in the foreground",
}
_NAME_MODELS = ("run", "list", "serve")
_USAGE_ERROR = 4  # as in pytest


class _Parser(StrictParser):
    def exit(self, status: int = 0, message: str | None = None) -> NoReturn:
        """argparse's own code for bad usage is 2, which to pytest means an interruption."""
        super().exit(_USAGE_ERROR if status else 0, message and wrapped(message))


def main(argv: Sequence[str] | None = None) -> int:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    words = [*(sys.argv[1:] if argv is None else argv)]
    parser = _Parser(
        prog="benchproof", description="Benchmarks for decision models and local LLMs."
    )
    parser.add_argument("--version", action="version", version=f"benchproof {__version__}")
    subparsers = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")
    parsers = {
        name: subparsers.add_parser(name, help=about, description=about)
        for name, about in _COMMANDS.items()
    }
    if not words or words[0] not in _COMMANDS:
        parser.parse_args(words or ["--help"])
    collect_seldom()
    # Only the command that runs is imported.
    command = importlib.import_module(f"benchproof.cli.{words[0]}")
    if argv is None:
        # The process is ours, so what has been imported lives until its end.
        gc.freeze()
    try:
        if words[0] in _NAME_MODELS:
            from benchproof.plugin.slips import mended

            words = mended(words)
        if words[0] == "run":
            return int(command.main(words[1:]))
        command.add_arguments(parsers[words[0]])
        return int(command.main(parser.parse_args(words)))
    except BenchError as fault:
        say(f"benchproof: {fault}", is_error=True)
        return _USAGE_ERROR
    except KeyboardInterrupt:
        return 130
    except BrokenPipeError:
        # As after `| head`. Python flushes once more as it exits, which must not fail again.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
