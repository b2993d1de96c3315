"""`benchproof compare`: stored runs side by side, on the items that they share."""

import gc
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Sequence

from benchproof.audit.compare.candidates import Candidate, find_candidates, suites_of
from benchproof.audit.compare.results import TABLES
from benchproof.audit.compare.tables import Comparison
from benchproof.audit.faults import APPLIES, read_faults
from benchproof.core.errors import BadInput, suggestion
from benchproof.core.options import add_options, amount, count, names
from benchproof.core.settings import RunSettings, run_settings
from benchproof.core.terminal import say
from benchproof.render.comparison import FORMATS, as_csv, as_json, as_lines

_LONG_TABLES = ("items", "samples")


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("runs", nargs="+", metavar="RUN_OR_LABEL", help="the others are held to the first")
    add_options(add, RunSettings, only=("results_dir",))
    add("--format", choices=FORMATS, default="table")
    add("--table", type=names, action="extend", help=f"only these: {', '.join(TABLES)}")
    add("--bar", type=_percent, metavar="PERCENT", help="the main score that a series must meet")
    add("--volume", type=count, metavar="N", help="cases a month, for the monthly cost")
    add(
        "--hourly",
        type=_hourly,
        action="append",
        default=[],
        metavar="RUN=DOLLARS",
        help="an hour's price of a run's machine (default: its --hourly-price)",
    )
    add("--faults", metavar="FILE", help="known label faults: score with and without them")


def main(arguments: Namespace) -> int:
    wanted = _tables(arguments.table, arguments.format)
    if arguments.volume is None and (arguments.hourly or arguments.table == ["monthly"]):
        raise BadInput("a monthly cost needs --volume=N, in cases a month")
    candidates = find_candidates(arguments.runs, run_settings(arguments).results_folder)
    if sum(len(candidate.runs) for candidate in candidates) < 2 and not (
        arguments.bar or arguments.volume
    ):
        raise BadInput("there is only one run: name another, or see it with `benchproof show`")
    comparison = Comparison(
        candidates,
        read_faults(arguments.faults) if arguments.faults else {},
        arguments.bar,
        arguments.volume,
        {
            candidate.name: price
            for name, price in arguments.hourly
            for candidate in _named(candidates, name)
        },
    )
    # Every row lives until the end, so looking for garbage would only take time.
    gc.disable()
    try:
        tables = {name: list(getattr(comparison, name)()) for name in wanted}
    finally:
        gc.enable()
    if "faults" not in tables:
        for fault in comparison.faults():
            if fault.state != APPLIES:
                said = f"{arguments.faults}: {fault.suite} {fault.id} {fault.state}"
                say(said, is_error=True)
    if not any("marks" in TABLES[name].__struct_fields__ and tables[name] for name in wanted):
        for suite, having in suites_of(candidates).items():
            for mark in (mark for candidate in having for mark in candidate.marks(suite)):
                say(f"{suite}: {mark}", is_error=True)
    if arguments.format == "csv":
        print(as_csv(wanted[0], tables[wanted[0]]), end="")
    elif arguments.format == "json":
        print(as_json(tables), end="")
    else:
        is_markdown = arguments.format == "markdown"
        lines = as_lines(tables, is_markdown=is_markdown, is_brief=not arguments.table)
        print("\n".join(lines), end="")
    return 0


def _tables(asked: list[str] | None, form: str) -> list[str]:
    for name in asked or ():
        if name not in TABLES:
            hint = suggestion(name, TABLES)
            raise BadInput(f"there is no table {name!r}. {hint}Tables: {', '.join(TABLES)}")
    if form != "csv":
        return asked or [name for name in TABLES if name not in _LONG_TABLES]
    if asked and len(asked) > 1:
        raise BadInput("a CSV file holds one table: name one with --table")
    return asked or ["paired"]


def _named(candidates: Sequence[Candidate], name: str) -> list[Candidate]:
    found = [
        candidate
        for candidate in candidates
        if name == candidate.name
        or any(name in (run.id, run.manifest.label) for run in candidate.runs)
    ]
    if not found:
        known = ", ".join(candidate.name for candidate in candidates)
        raise BadInput(f"--hourly names {name!r}, which is not compared here. Runs: {known}")
    return found


def _percent(text: str) -> float:
    if not 1 < float(text.removesuffix("%")) <= 100:
        raise ArgumentTypeError(f"needs a percentage above 1, such as 85, not {text!r}")
    return float(text.removesuffix("%")) / 100


def _hourly(text: str) -> tuple[str, float]:
    name, _, price = text.rpartition("=")
    if not name:
        raise ArgumentTypeError(f"needs a run and a price, such as local=0.80, not {text!r}")
    return name, amount(price)
