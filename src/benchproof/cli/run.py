"""`benchproof run ARGS`: `pytest suites/ ARGS`, from any folder."""

from argparse import ArgumentParser
from pathlib import Path

import pytest

from benchproof.core.options import add_options
from benchproof.core.settings import ModelSettings, RunSettings
from benchproof.core.suite import SUITES_FOLDER


def main(words: list[str]) -> int:
    if words in (["--help"], ["-h"]):
        print(_help())
        return 0
    return pytest.main([*own_arguments(), *words])


def _help() -> str:
    """pytest's own runs to 700 lines."""
    parser = ArgumentParser(
        prog="benchproof run",
        usage="%(prog)s [--option=value ...]",
        add_help=False,
        epilog="pytest's options work too, such as -k, -x, --lf, -n and --junitxml. "
        "`benchproof run -v --help` lists them.",
    )
    for title, table in (("who answers", ModelSettings), ("what is asked", RunSettings)):
        add_options(parser.add_argument_group(title).add_argument, table)
    return parser.format_help()


def own_arguments() -> list[str]:
    package = SUITES_FOLDER.parent
    return [
        str(SUITES_FOLDER),
        # A project's own pytest configuration and plugins have no say in these suites.
        f"--config-file={package / 'pytest.ini'}",
        f"--rootdir={package}",
        "--noconftest",
        "--import-mode=importlib",
        "--disable-plugin-autoload",
        *("-p", "benchproof.plugin.standalone"),
        *("-o", f"cache_dir={Path.cwd() / '.pytest_cache' / 'benchproof'}"),
    ]
