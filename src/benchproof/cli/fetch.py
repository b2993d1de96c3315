"""`benchproof fetch`: the only place where public data is downloaded."""

import sys
from argparse import ArgumentParser, Namespace

from benchproof.data import data_folder
from benchproof.errors import BadInput
from benchproof.options import names
from benchproof.suite import built_in_suites, check_suite_names


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("suites", nargs="*", type=names, help="suites or families (default: all)")
    parser.add_argument("--mirror", metavar="URL", help="a host that serves upstream's paths")


def main(arguments: Namespace) -> int:
    asked = [name for group in arguments.suites for name in group]
    suites = built_in_suites()
    check_suite_names(asked, suites)
    files = [file for s in suites if not asked or s.is_named_by(asked) for file in s.files]
    print(f"data folder: {data_folder()}" if files else "nothing to download")
    failures = 0
    for file in files:
        try:
            was_fetched = file.fetch(arguments.mirror)
        except BadInput as fault:
            failures += 1
            print(f"{file.name}: {fault}", file=sys.stderr)
        else:
            print(f"{file.name}: {'downloaded' if was_fetched else 'already here'}, hash checked")
    return 1 if failures else 0
