"""`benchproof accept`: makes a run the baseline that later runs are gated on."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from benchproof.core.errors import BadInput
from benchproof.core.options import add_options
from benchproof.core.outputs import BASELINE, writing
from benchproof.core.settings import RunSettings, run_settings
from benchproof.core.terminal import one_line, printable, say
from benchproof.gates.baseline import baseline_of, read_baseline
from benchproof.gates.edits import EDITS
from benchproof.gates.judging import judge
from benchproof.records import Gating, Manifest
from benchproof.records.bundle import Bundle
from benchproof.render.scoreboard import run_parts, title
from benchproof.render.table import as_terminal

_DEFAULT_NAME = "main.baseline.jsonl"


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("run", help="a run's id or manifest")
    parser.add_argument("--reason", required=True, help="why these answers are the ones to keep")
    parser.add_argument(
        "--output", metavar="FILE", help=f"default: {_DEFAULT_NAME} in the results folder"
    )
    add_options(parser.add_argument, RunSettings, only=("results_dir",))


def main(arguments: Namespace) -> int:
    if not (reason := printable(arguments.reason.strip())):
        raise BadInput("--reason must say why these answers are the ones to keep")
    folder = run_settings(arguments).results_folder
    bundle = Bundle.find(arguments.run, folder)
    baseline = baseline_of(bundle, reason)
    path = Path(arguments.output).expanduser() if arguments.output else folder / _DEFAULT_NAME
    manifest = bundle.manifest()
    changes = _against(path, bundle, manifest)
    with writing(path, BASELINE) as file:
        file.write(baseline.encoded())
    print(as_terminal([f"accepted {title(manifest.backend)}", *run_parts(manifest), *changes]))
    say(f"commit {path}, and gate on it with --baseline={path}")
    return 0


def _against(path: Path, bundle: Bundle, manifest: Manifest) -> list[str]:
    """What the baseline that is replaced held: accepting must not drop hard cases in silence."""
    try:
        replaced = read_baseline(path)
    except BadInput:
        return []
    parity = judge(manifest.replace(gating=Gating()), bundle.rows, replaced)[0]
    tally = ", ".join(f"{count:,} {kind}" for kind, count in parity.facts["counts"].items())
    said = [f"against the baseline that it replaces: {tally or 'no case has changed'}"]
    return ["", *said, *(one_line(f"  {note}") for note in parity.notes if note.kind in EDITS)]
