"""`benchproof run ARGS`: `pytest suites/ ARGS`, from any folder."""

import io
import re
import tempfile
from argparse import ArgumentParser
from contextlib import redirect_stderr, redirect_stdout

import pytest

from benchproof import registry
from benchproof.core.options import add_options
from benchproof.core.settings import ModelSettings, RunSettings
from benchproof.plugin.standalone import own_arguments


def main(words: list[str]) -> int:
    if {"--help", "-h"}.intersection(words) and "-v" not in words:
        print(_help({name for word in words for name in re.split("[=,:]", word)}))
        return 0
    return pytest.main([*own_arguments(), *words])


def run_unseen(tests: str | None, words: list[str], plugin: object) -> tuple[int, str]:
    """The suites or a user's tests, as a step of another command: the exit code and the output."""
    with (
        tempfile.TemporaryDirectory() as scratch,
        pytest.MonkeyPatch.context() as patch,
        redirect_stdout(io.StringIO()) as log,
        redirect_stderr(log),
    ):
        patch.delenv("GITHUB_STEP_SUMMARY", raising=False)
        start = [tests] if tests else own_arguments()
        code = pytest.main([*start, *words, "-o", f"cache_dir={scratch}"], [plugin])
    return code, log.getvalue().strip()


def _help(named: set[str]) -> str:
    """The options of the suites and backends that are named, or else the general ones."""
    parser = ArgumentParser(
        prog="benchproof run", usage="%(prog)s [--option=value ...]", add_help=False
    )
    owners: list[tuple[str, set[str], type]]
    owners = [(f"--suite={s.family or s.name}", s.names, s.settings) for s in registry.suites()]
    owners += [(f"--backend={n}", {n}, spec.settings) for n, spec in registry.backends().items()]
    owners = [owner for owner in owners if registry.own_options(owner[2])]
    shown = {table: title for title, names, table in owners if names & named}
    general = {ModelSettings: "who answers", RunSettings: "what is asked"}
    for table, title in (shown or general).items():
        only = registry.own_options(table) if shown else None
        add_options(parser.add_argument_group(title).add_argument, table, only=only)
    further = " ".join(dict.fromkeys(title for title, _, _ in owners))
    parser.epilog = (
        "`benchproof run --help` lists the general options."
        if shown
        else f"These have options of their own, which --help lists beside them: {further}. "
        "pytest's options work too, such as -k, -x, --lf, -n and --junitxml. "
        "`benchproof run -v --help` lists them."
    )
    return parser.format_help()
