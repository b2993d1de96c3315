"""`benchproof show`: a stored run's scores, slices, metrics or misses; or several runs' bars."""

import json
from argparse import ArgumentParser, Namespace
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from benchproof.audit.faults import LabelFaults, read_faults, reason_for, standing
from benchproof.audit.stored import current_manifest
from benchproof.core.errors import BadInput
from benchproof.core.json_types import JsonObject, as_text
from benchproof.core.options import add_options, flag_of, share
from benchproof.core.outputs import FAILURES, writing
from benchproof.core.settings import RunSettings, run_settings
from benchproof.core.suite import check_suite_names
from benchproof.core.terminal import printable, table
from benchproof.records.bundle import Bundle, read_raw
from benchproof.render.bar_table import failures, lane_names, lanes_table
from benchproof.render.scoreboard import metrics_table, models_table, run_lines, score_table, title
from benchproof.stats.figures import figures_of, with_figures

_TARGET_ACCURACY = 0.95
_FOR_ONE_RUN = ("suite", "slices", "metrics", "misses", "faults", "calibration", "target_accuracy")


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("runs", nargs="*", help="ids or manifests (default: the latest run)")
    add_options(parser.add_argument, RunSettings, only=("results_dir",))
    parser.add_argument("--suite", help="only this suite")
    parser.add_argument("--slices", action="store_true", help="scores by task, type and tier")
    parser.add_argument("--metrics", action="store_true", help="every metric")
    parser.add_argument("--misses", action="store_true", help="wrong, unsupported and failed cases")
    parser.add_argument(
        "--failures", metavar="FILE", help="write each failure's id, gold and reply, as JSONL"
    )
    parser.add_argument(
        "--faults", metavar="FILE", help="known label faults: score without them too"
    )
    parser.add_argument(
        "--calibration", action="store_true", help="a temperature and a confidence threshold to use"
    )
    parser.add_argument(
        "--target-accuracy",
        type=share,
        metavar="SHARE",
        help=f"what that threshold must reach (default: {_TARGET_ACCURACY})",
    )


def main(arguments: Namespace) -> int:
    folder = run_settings(arguments).results_folder
    bundles = [Bundle.find(run, folder) for run in arguments.runs] or [_latest(folder)]
    manifests = [current_manifest(bundle) for bundle in bundles]
    lanes = dict(zip(lane_names(manifests), manifests, strict=True))
    if len(lanes) == 1:
        _show_one(bundles[0], manifests[0], arguments)
    elif given := [name for name in _FOR_ONE_RUN if getattr(arguments, name)]:
        raise BadInput(f"{flag_of(given[0])} is for one run at a time")
    else:
        print("\n".join([*models_table(lanes), "", *lanes_table(lanes)]).rstrip())
    if arguments.failures:
        _write_failures(Path(arguments.failures).expanduser(), lanes, bundles)
    return 0


def _write_failures(path: Path, lanes: dict[str, JsonObject], bundles: list[Bundle]) -> None:
    found = [
        json.dumps(failure, ensure_ascii=False) + "\n"
        for (lane, manifest), bundle in zip(lanes.items(), bundles, strict=True)
        for failure in failures(lane, bundle)
        if failure["suite"] in manifest["suites"]
    ]
    with writing(path, FAILURES) as file:
        file.write("".join(found).encode(errors="backslashreplace"))
    print(printable(f"\n{len(found):,} failures: {path}"))


def _show_one(bundle: Bundle, manifest: JsonObject, arguments: Namespace) -> None:
    faults = read_faults(arguments.faults) if arguments.faults else {}
    if arguments.suite:
        check_suite_names([arguments.suite], [], manifest["suites"])
        manifest["suites"] = {arguments.suite: manifest["suites"][arguments.suite]}
        manifest["bars"] = [
            b for b in manifest.get("bars", ()) if b.get("suite") == arguments.suite
        ]
        faults = {key: fault for key, fault in faults.items() if fault.suite == arguments.suite}
    print("\n".join(_lines(bundle, manifest, faults, arguments)))


def _latest(folder: Path) -> Bundle:
    bundles = Bundle.all_in(folder)
    if not bundles:
        raise BadInput(f"there is no run in {folder}: name one, or give --results-dir")
    return bundles[-1]


def _lines(
    bundle: Bundle, manifest: JsonObject, faults: LabelFaults, arguments: Namespace
) -> Iterator[str]:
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
    if arguments.faults:
        yield from _fault_lines(bundle, manifest, faults)
    if arguments.calibration or arguments.target_accuracy is not None:
        yield from _calibration(bundle, manifest, arguments.target_accuracy)
    if arguments.misses:
        rows = [
            [row["suite"], row["id"], row["outcome"], _message(row, faults)]
            for row in read_raw(bundle.raw_path)
            if row["suite"] in manifest["suites"] and row.get("message")
        ]
        yield from ["", *table([["suite", "id", "outcome", ""], *sorted(rows)], text_columns=3)]


def _fault(row: JsonObject, faults: LabelFaults) -> str | None:
    return reason_for(faults, row["suite"], row["id"], row["item_sha256"])


def _message(row: JsonObject, faults: LabelFaults) -> str:
    reason = _fault(row, faults)
    return f"{row['message']} [label fault: {reason}]" if reason else str(row["message"])


def _fault_lines(bundle: Bundle, manifest: JsonObject, faults: LabelFaults) -> Iterator[str]:
    named = defaultdict(list)

    def sound_rows() -> Iterator[JsonObject]:
        for row in read_raw(bundle.raw_path):
            if (key := (row["suite"], row["id"])) in faults:
                named[key].append(row["item_sha256"])
            if row["suite"] in manifest["suites"] and not _fault(row, faults):
                yield row

    without = with_figures(manifest["suites"], figures_of(sound_rows(), {}))
    scores = [
        (name, manifest["suites"][name] | {key: result[key] for key in ("counts", "metrics")})
        for name, result in without.items()
    ]
    yield from ["", *score_table(scores, "without label faults")]
    rows = [[f.suite, f.id, standing(f, named[key]), f.reason] for key, f in faults.items()]
    yield from ["", *table([["suite", "id", "label fault", ""], *rows], text_columns=3)]


def _calibration(bundle: Bundle, manifest: JsonObject, target: float | None) -> Iterator[str]:
    from benchproof.render.calibration import calibration_lines

    rows = defaultdict(list)
    for row in read_raw(bundle.raw_path):
        rows[row["suite"]].append(row | {"calls": ()})
    for name in manifest["suites"]:
        lines = calibration_lines(rows[name], _TARGET_ACCURACY if target is None else target)
        yield from ["", printable(f"{name}: calibration"), *(f"  {line}" for line in lines)]
