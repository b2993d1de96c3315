"""`benchproof export`: a run's prompts and images, without gold, for a model that has no API."""

import shlex
from argparse import ArgumentParser, Namespace
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

import pytest

from benchproof import registry
from benchproof.cli.run import run_unseen
from benchproof.core.errors import BadInput
from benchproof.core.options import add_options, flag_of, given_options, options_with
from benchproof.core.terminal import say, with_command
from benchproof.export.prompts import Prompt, why_not_exportable
from benchproof.export.writing import TEMPLATES, prompt_count, write_export
from benchproof.gates.gate import some
from benchproof.plugin.state import ENTRY, SKIPPED_SUITE, Entry
from benchproof.render.table import Figures, Table, as_terminal


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--out", default="export", metavar="DIR", help="a new or empty folder (default: export)"
    )
    parser.add_argument("-k", dest="keyword", metavar="EXPRESSION", help="as in pytest")
    parser.add_argument("--tests", metavar="PATH", help="your own tests, in place of the suites")
    selecting = ("limit", "shard", *registry.case_options())
    add_options(parser.add_argument, registry.run_table(), only=selecting)


def main(arguments: Namespace) -> int:
    folder = Path(arguments.out).expanduser()
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise BadInput(f"{folder} is not an empty folder, and may hold answers: give another --out")
    selected = _Selected()
    selected.collect(arguments)
    prompts: dict[Prompt, str] = {}
    exported: dict[str, int] = defaultdict(int)
    left_out: dict[tuple[str, str], list[str]] = defaultdict(list)
    for entry in selected.entries:
        if why := why_not_exportable(entry.case, entry.timed):
            left_out[entry.suite, why].append(entry.id)
        elif entry.case:
            prompts.setdefault(Prompt.of(entry.case.first_request()), entry.suite)
            exported[entry.suite] += 1
    notes = [f"not exported from {s}, as {why}: {some(ids)}" for (s, why), ids in left_out.items()]
    notes += selected.skipped
    if not prompts:
        raise BadInput("\n".join(["no case that can be exported is selected", *notes]))
    commands = {name: _scoring_command(arguments, folder / name) for name in TEMPLATES}
    try:
        write_export(folder, prompts, commands)
    except OSError as fault:
        raise BadInput(f"cannot write in {folder}: {fault.strerror}") from None
    print(as_terminal([Table(["suite", Figures("cases")], list(exported.items()))]))
    said = f"{prompt_count(prompts)} in {folder}; README.txt there says how to answer"
    say("\n".join([*notes, said]))
    for name, command in commands.items():
        print(with_command(f"to score {name}:", shlex.split(command)))
    return 0


class _Selected:
    """A pytest plugin. The cases are collected as a run collects them, so they are the same."""

    def __init__(self) -> None:
        self.entries: list[Entry] = []
        self.skipped: list[str] = []

    def collect(self, arguments: Namespace) -> None:
        words = [*_selection(arguments, "bench-"), "--collect-only", "-qqq"]
        code, log = run_unseen(arguments.tests, words, self)
        if code not in (pytest.ExitCode.OK, pytest.ExitCode.NO_TESTS_COLLECTED):
            raise BadInput(log[-4000:].removeprefix("ERROR: "))

    def pytest_collection_finish(self, session: pytest.Session) -> None:
        for item in session.items:
            if ENTRY in item.stash:
                self.entries.append(item.stash[ENTRY])
            elif SKIPPED_SUITE in item.stash:
                self.skipped.append("skipped {}: {}".format(*item.stash[SKIPPED_SUITE]))


def _selection(arguments: Namespace, prefix: str) -> Iterator[str]:
    """The options that were given, as words again."""
    table = registry.run_table()
    specs = options_with(table, "spec")
    for name, value in given_options(arguments, table).items():
        flag = flag_of(name, prefix)
        if value is True:
            yield flag
        elif specs[name].get("action") == "append":
            yield from (f"{flag}={each}" for each in value)
        elif isinstance(value, list | tuple):
            yield f"{flag}={('/' if name == 'shard' else ',').join(map(str, value))}"
        else:
            yield f"{flag}={value}"
    if arguments.keyword:
        yield from ("-k", arguments.keyword)


def _scoring_command(arguments: Namespace, answers: Path) -> str:
    tests = arguments.tests
    start, prefix = (["pytest", tests], "bench-") if tests else (["benchproof", "run"], "")
    replay = [f"--{prefix}backend=replay", f"--{prefix}model={answers}"]
    return shlex.join([*start, *_selection(arguments, prefix), *replay])
