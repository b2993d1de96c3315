"""`benchproof verify`: whether a stored run's figures follow from its rows."""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterator

from benchproof import registry
from benchproof.audit.verifying import Verification, verify
from benchproof.core.options import add_options
from benchproof.core.settings import RunSettings, run_settings
from benchproof.core.terminal import one_line, say
from benchproof.records.bundle import Bundle
from benchproof.render.scoreboard import title

_FAULTS_SHOWN = 10


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("runs", nargs="+", metavar="RUN", help="a run's id or manifest")
    add_options(parser.add_argument, RunSettings, only=("results_dir",))
    files = parser.add_argument_group("your own files, as the run was given them, if needed again")
    add_options(files.add_argument, registry.run_table(), only=registry.data_options())


def main(arguments: Namespace) -> int:
    folder = run_settings(arguments).results_folder
    failed = False
    for bundle in [Bundle.find(run, folder) for run in arguments.runs]:
        found = verify(bundle, arguments)
        for line in _lines(bundle, found):
            say(one_line(line))
        failed = failed or bool(found.failures)
    return int(failed)


def _lines(bundle: Bundle, found: Verification) -> Iterator[str]:
    if found.failures:
        yield f"{bundle.run_id}: FAILED"
    else:
        manifest = bundle.manifest()
        about = f"{manifest.status} run of {title(manifest.backend)}"
        yield f"{bundle.run_id}: verified, {found.rows:,} rows; {about}"
    for check, faults in found.failures.items():
        yield from (f"  FAILED {check}: {fault}" for fault in faults[:_FAULTS_SHOWN])
        if len(faults) > _FAULTS_SHOWN:
            yield f"  FAILED {check}: and {len(faults) - _FAULTS_SHOWN:,} more"
    if found.passed:
        yield f"  passed: {', '.join(found.passed)}"
    for what, rows in found.unchecked.items():
        yield f"  not checked: {what}" + (f" ({rows:,} rows)" if rows else "")
