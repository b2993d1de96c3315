"""`benchproof show`: a stored run's scores, or its slices, metrics or missed cases."""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from pathlib import Path

from benchproof.errors import BadInput
from benchproof.evidence.bundle import Bundle, read_raw
from benchproof.evidence.figures import built_in_reporters, figures_of, with_figures
from benchproof.options import add_options
from benchproof.plain import JsonObject, as_text
from benchproof.scoreboard import metrics_table, printable, run_lines, score_table, table, title
from benchproof.settings import RunSettings, run_settings
from benchproof.suite import check_suite_names


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("run", nargs="?", help="a run's id or manifest (default: the latest run)")
    add_options(parser.add_argument, RunSettings, only=("results_dir",))
    parser.add_argument("--suite", help="only this suite")
    parser.add_argument("--slices", action="store_true", help="scores by task, type and tier")
    parser.add_argument("--metrics", action="store_true", help="every metric")
    parser.add_argument("--misses", action="store_true", help="wrong, unsupported and failed cases")


def main(arguments: Namespace) -> int:
    folder = Path(run_settings(arguments).results_dir).expanduser()
    bundle = Bundle.find(arguments.run, folder) if arguments.run else _latest(folder)
    manifest = bundle.read_manifest()
    if manifest["raw_sha256"] is None and bundle.raw_path.exists():
        # Still running, or killed: the rows know more than the manifest.
        manifest["suites"] = with_figures(
            manifest["suites"], figures_of(read_raw(bundle.raw_path), built_in_reporters())
        )
    if arguments.suite:
        check_suite_names([arguments.suite], [], manifest["suites"])
        manifest["suites"] = {arguments.suite: manifest["suites"][arguments.suite]}
    print("\n".join(_lines(bundle, manifest, arguments)))
    return 0


def _latest(folder: Path) -> Bundle:
    bundles = Bundle.all_in(folder)
    if not bundles:
        raise BadInput(f"there is no run in {folder}: name one, or give --results-dir")
    return bundles[-1]


def _lines(bundle: Bundle, manifest: JsonObject, arguments: Namespace) -> Iterator[str]:
    backend = manifest["backend"]
    yield f"{title(backend)}, run {printable(bundle.run_id)}"
    facts = {k: v for k, v in backend.items() if k not in ("name", "model", "is_model") and v}
    yield from (printable(f"  {key}: {as_text(value)}") for key, value in facts.items())
    yield ""
    yield from run_lines(manifest)
    for name, suite in manifest["suites"].items():
        if arguments.metrics:
            yield from ["", printable(name), *metrics_table(suite["metrics"])]
        if arguments.slices:
            for kind, slices in suite.get("slices", {}).items():
                yield from ["", *score_table(slices.items(), f"{name} by {kind}")]
    if arguments.misses:
        rows = [
            [row["suite"], row["id"], row["outcome"], row["message"]]
            for row in read_raw(bundle.raw_path)
            if row["suite"] in manifest["suites"] and row.get("message")
        ]
        yield from ["", *table([["suite", "id", "outcome", ""], *sorted(rows)], text_columns=3)]
