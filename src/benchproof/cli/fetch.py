"""`benchproof fetch`: the only place where public data is downloaded."""

from argparse import ArgumentParser, Namespace

from benchproof import registry
from benchproof.core.downloads import data_folder
from benchproof.core.errors import BadInput, BenchError
from benchproof.core.options import add_options, names, options_with
from benchproof.core.settings import run_settings
from benchproof.core.terminal import say
from benchproof.suite import Suite


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "suites", nargs="*", type=names, help="suites or families (default: all but the large ones)"
    )
    parser.add_argument("--mirror", metavar="URL", help="a host that serves upstream's paths")
    table = registry.run_table()
    add_options(parser.add_argument, table, only=options_with(table, "runs_code"))


def main(arguments: Namespace) -> int:
    asked = [name for group in arguments.suites for name in group]
    suites = registry.suites(asked)
    registry.check_suite_names(asked, suites)
    if asked:
        wanted, left_out = [suite for suite in suites if suite.is_named_by(asked)], {}
    else:
        wanted = [suite for suite in suites if not _large_size(suite)]
        left_out = {s.family or s.name: size for s in suites if (size := _large_size(s))}
    # The suites of a family can share their files.
    files = dict.fromkeys(file for suite in wanted for file in suite.files)
    own = {suite.name: suite.fetch for suite in wanted if suite.fetch and asked}
    say(f"data folder: {data_folder()}" if files or own else "nothing to download")
    failures = 0
    for name, fetch in own.items():
        try:
            said = fetch(run_settings(arguments, registry.run_table()), arguments.mirror)
            say(f"{name}: {said}")
        except BenchError as fault:
            failures += 1
            say(f"{name}: {fault}", is_error=True)
    for file in files:
        if file.large_size and not file.path.exists():
            say(f"{file.name}: downloading {_gigabytes(file.large_size)}")
        try:
            was_fetched = file.fetch(arguments.mirror)
        except BadInput as fault:
            failures += 1
            say(f"{file.name}: {fault}", is_error=True)
        else:
            state = "downloaded" if was_fetched else "already here"
            say(f"{file.name}: {state}, hash checked")
    for name, size in left_out.items():
        say(f"{name}: left out, as it is {_gigabytes(size)}: `benchproof fetch {name}` gets it")
    return 1 if failures else 0


def _large_size(suite: Suite) -> int:
    return sum(file.large_size or 0 for file in suite.files)


def _gigabytes(size: int) -> str:
    return f"{size / 1e9:.1f} GB"
