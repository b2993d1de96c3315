"""`benchproof merge`: the shards of a run as one bundle. Its exit code is that of the gates."""

import shutil
from argparse import ArgumentParser, Namespace
from collections import defaultdict
from pathlib import Path

from benchproof.audit.merging import merge
from benchproof.core.errors import BadInput
from benchproof.core.options import add_options
from benchproof.core.settings import RunSettings, run_settings
from benchproof.core.terminal import say
from benchproof.records.bundle import Bundle
from benchproof.render.job_summary import append_job_summary
from benchproof.render.report.image_store import ImageStore
from benchproof.render.scoreboard import run_parts, title
from benchproof.render.table import as_terminal


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("shards", nargs="+", help="runs' ids or manifests, or folders of shards")
    add_options(
        parser.add_argument,
        RunSettings,
        only=("results_dir", "label", "job_summary", "job_summary_text"),
    )


def main(arguments: Namespace) -> int:
    settings = run_settings(arguments)
    folder = settings.results_folder
    shards = [bundle for named in arguments.shards for bundle in _named(named, folder)]
    verdicts = [_merge(group, folder, settings) for group in _by_model(shards)]
    return int(not all(verdicts))


def _by_model(shards: list[Bundle]) -> list[list[Bundle]]:
    """A run of several models leaves a set of shards for each."""
    groups, count = defaultdict(list), 0
    for shard in shards:
        manifest = shard.manifest()
        count = max(count, manifest.shard.count if manifest.shard else 0)
        given = manifest.settings | manifest.invocation
        groups[given.get("profile") or given.get("model")].append(shard)
    return list(groups.values()) if len(shards) > count else [shards]


def _merge(shards: list[Bundle], folder: Path, settings: RunSettings) -> bool:
    bundle = merge(shards, folder, settings.label)
    manifest = bundle.manifest()
    evidence = f"evidence: {bundle.manifest_path}"
    print(as_terminal([title(manifest.backend), *run_parts(manifest), evidence]))
    try:
        _gather_pictures(shards, bundle)
    except OSError as fault:
        say(f"not every picture was kept for the report: {fault}")
    append_job_summary(settings, Path.cwd(), (bundle, manifest), "", manifest.gates)
    return manifest.is_complete and all(gate.verdict == "pass" for gate in manifest.gates)


def _gather_pictures(shards: list[Bundle], whole: Bundle) -> None:
    for shard in shards:
        images = (ImageStore(shard.folder).folder, ImageStore(whole.folder).folder)
        for source, target in (images, (shard.videos_folder, whole.videos_folder)):
            if source.is_dir() and source.resolve() != target.resolve():
                shutil.copytree(source, target, copy_function=_copy_if_new, dirs_exist_ok=True)


def _copy_if_new(source: str, target: str) -> None:
    if not Path(target).exists():
        shutil.copy2(source, target)


def _named(named: str, results: Path) -> list[Bundle]:
    path = Path(named).expanduser()
    if not path.is_dir():
        return [Bundle.find(named, results)]
    # A CI job's artifacts arrive in a folder each.
    folders = [path, *sorted(each for each in path.rglob("*") if each.is_dir())]
    bundles = [bundle for each in folders for bundle in Bundle.all_in(each)]
    if shards := [bundle for bundle in bundles if bundle.manifest().shard]:
        return shards
    raise BadInput(f"there is no shard in {named}")
