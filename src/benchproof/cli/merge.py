"""`benchproof merge`: the shards of a run as one bundle. Its exit code is that of the gates."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from benchproof.errors import BadInput
from benchproof.evidence.bundle import Bundle
from benchproof.evidence.merging import merge
from benchproof.gates.job_summary import append_job_summary
from benchproof.options import add_options
from benchproof.scoreboard import printable, run_lines, title
from benchproof.settings import RunSettings, run_settings


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("shards", nargs="+", help="runs' ids or manifests, or folders of shards")
    add_options(parser.add_argument, RunSettings, only=("results_dir", "label", "job_summary"))


def main(arguments: Namespace) -> int:
    settings = run_settings(arguments)
    folder = Path(settings.results_dir).expanduser()
    shards = [bundle for named in arguments.shards for bundle in _named(named, folder)]
    bundle = merge(shards, folder, settings.label)
    manifest = bundle.read_manifest()
    lines = [title(manifest["backend"]), *run_lines(manifest)]
    print("\n".join([*lines, printable(f"evidence: {bundle.manifest_path}")]))
    append_job_summary(settings.job_summary, Path.cwd(), manifest, "", manifest["gates"])
    has_passed = all(gate["verdict"] == "pass" for gate in manifest["gates"])
    return int(not has_passed or manifest["status"] != "complete")


def _named(named: str, results: Path) -> list[Bundle]:
    path = Path(named).expanduser()
    if not path.is_dir():
        return [Bundle.find(named, results)]
    # A CI job's artifacts arrive in a folder each.
    folders = [path, *sorted(each for each in path.rglob("*") if each.is_dir())]
    bundles = [bundle for each in folders for bundle in Bundle.all_in(each)]
    if shards := [bundle for bundle in bundles if "shard" in bundle.read_manifest()]:
        return shards
    raise BadInput(f"there is no shard in {named}")
