"""docs/options.md, from the commands' own help. `python -m selftest.options` writes it anew."""

import re
from argparse import SUPPRESS, ArgumentParser
from dataclasses import fields
from importlib import import_module

from benchproof import registry
from benchproof.cli import _COMMANDS
from benchproof.core.options import add_options
from benchproof.core.settings import ModelSettings, RunSettings
from selftest.project import ROOT

PAGE = ROOT / "docs/options.md"
_OPENING = """# Commands and options

This page is generated from the help texts by `python -m selftest.options`.

`benchproof run` also takes pytest's options, such as `-k`, `-x`, `--lf`, `-n` and `--junitxml`.
In [your own tests](your-tests.md) our options begin with `--bench-`. The other commands share
some options of `run`, such as `--results-dir`, and their `--help` lists those too.
"""


def _as_text(help):
    """What Markdown would read as markup stays as it is typed."""
    return re.sub(r"(`.*?`)|[*<$]", lambda found: found[1] or "\\" + found[0], help % {})


def _line(action):
    flag = action.option_strings[-1] if action.option_strings else ""
    value = "|".join(action.choices) if action.choices else action.metavar or action.dest.upper()
    if not flag:
        usage = value + "..." * (action.nargs in ("*", "+"))
    elif action.nargs == "?":
        usage = f"{flag}[={value}]"
    else:
        usage = flag if action.nargs == 0 else f"{flag}={value}"
    return f"- `{usage}`" + (f": {_as_text(action.help)}\n" if action.help else "\n")


def _section(title, actions, about=""):
    lines = "".join(_line(action) for action in actions if action.help != SUPPRESS)
    return "\n".join(filter(None, [f"## {title}\n", about, lines]))


def _declared(table, only=None):
    parser = ArgumentParser(add_help=False)
    add_options(parser.add_argument, table, only=only)
    return parser._actions


def _run_sections():
    yield _section("run: what is asked", _declared(RunSettings))
    yield _section("run: who answers", _declared(ModelSettings))
    owners = [("suite", each.family or each.name, each.settings) for each in registry.suites()]
    owners += [("backend", name, spec.settings) for name, spec in registry.backends().items()]
    for kind, name, table in sorted(set(owners), key=lambda owner: owner[:2]):
        if own := registry.own_options(table):
            yield _section(f"run --{kind}={name}", _declared(table, own))


def _command_sections():
    tables = (registry.run_table(), registry.model_table())
    of_run = {f"bench_{each.name}" for table in tables for each in fields(table)}
    for name, about in _COMMANDS.items():
        if name != "run":
            parser = ArgumentParser(add_help=False)
            import_module(f"benchproof.cli.{name}").add_arguments(parser)
            own = [a for a in parser._actions if not (a.option_strings and a.dest in of_run)]
            yield _section(name, own, f"{about[0].upper()}{_as_text(about[1:])}.\n")


def generated():
    return "\n".join([_OPENING, *_run_sections(), *_command_sections()])


if __name__ == "__main__":
    PAGE.write_text(generated())
