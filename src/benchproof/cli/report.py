"""`benchproof report`: stored runs as one HTML file that works offline."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from benchproof.audit.compare.candidates import find_candidates
from benchproof.core.errors import BadInput
from benchproof.core.options import add_options, amount
from benchproof.core.settings import RunSettings, run_settings
from benchproof.core.terminal import printable
from benchproof.records.bundle import Bundle
from benchproof.render.report.page import write_report
from benchproof.render.report.pictures import BUDGET_MB


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "runs",
        nargs="*",
        metavar="RUN_OR_LABEL",
        help="the others are held to the first (default: the latest run)",
    )
    add("-o", "--output", default="report.html", metavar="FILE", help="(default: report.html)")
    add_options(add, RunSettings, only=("results_dir",))
    add("--without-cases", action="store_true", help="leave out every prompt, reply and image")
    add(
        "--pictures-mb",
        type=amount,
        default=BUDGET_MB,
        metavar="MB",
        help=f"room for images and replays, failures first (default: {BUDGET_MB})",
    )


def main(arguments: Namespace) -> int:
    folder = run_settings(arguments).results_folder
    names = arguments.runs or [str(each.manifest_path) for each in Bundle.all_in(folder)[-1:]]
    if not names:
        raise BadInput(f"there is no run in {folder}: name one, or give --results-dir")
    path = Path(arguments.output).expanduser()
    write_report(
        find_candidates(names, folder),
        path,
        with_cases=not arguments.without_cases,
        pictures_mb=arguments.pictures_mb,
    )
    print(printable(f"report: {arguments.output} ({path.stat().st_size / 1e6:.1f} MB)"))
    return 0
