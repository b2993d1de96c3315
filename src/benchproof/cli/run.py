"""`benchproof run ARGS`: `pytest suites/ ARGS`, from any folder."""

import re
from argparse import ArgumentParser

import pytest

from benchproof import registry
from benchproof.core.options import add_options
from benchproof.core.settings import ModelSettings, RunSettings
from benchproof.plugin.standalone import own_arguments


def main(words: list[str]) -> int:
    if {"--help", "-h"}.intersection(words) and "-v" not in words:
        print(_help({name for word in words for name in re.split("[=,]", word)}))
        return 0
    return pytest.main([*own_arguments(), *words])


def _help(named: set[str]) -> str:
    """The options of the suites and backends that are named, or else the general ones."""
    parser = ArgumentParser(
        prog="benchproof run", usage="%(prog)s [--option=value ...]", add_help=False
    )
    owners: dict[type, str] = {}
    shown: dict[type, str] = {}
    for suite in registry.suites():
        # A family's name stands for its suites.
        title = f"--suite={suite.family or suite.name}"
        owners[suite.settings] = title
        if suite.names & named:
            shown[suite.settings] = title
    for name, spec in registry.backends().items():
        owners[spec.settings] = f"--backend={name}"
        if name in named:
            shown[spec.settings] = f"--backend={name}"
    shown = {table: title for table, title in shown.items() if registry.own_options(table)}
    general = {ModelSettings: "who answers", RunSettings: "what is asked"}
    for table, title in (shown or general).items():
        only = registry.own_options(table) if shown else None
        add_options(parser.add_argument_group(title).add_argument, table, only=only)
    further = " ".join(title for table, title in owners.items() if table not in general)
    parser.epilog = (
        "`benchproof run --help` lists the general options."
        if shown
        else f"These have options of their own, which --help lists beside them: {further}. "
        "pytest's options work too, such as -k, -x, --lf, -n and --junitxml. "
        "`benchproof run -v --help` lists them."
    )
    return parser.format_help()
