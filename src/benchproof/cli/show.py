"""`benchproof show`: a stored run's scores, slices, metrics or misses; or several runs' table."""

import json
import re
from argparse import ArgumentParser, Namespace
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

from benchproof.audit.faults import LabelFaults, read_faults, reason_for, standing
from benchproof.audit.stored import current_manifest
from benchproof.core.errors import BadInput
from benchproof.core.json_types import JsonObject, as_text
from benchproof.core.options import add_options, flag_of, share
from benchproof.core.outputs import FAILURES, Output, writing
from benchproof.core.settings import RunSettings, run_settings
from benchproof.core.terminal import one_line, say
from benchproof.records import Manifest, Row
from benchproof.records.bundle import Bundle
from benchproof.registry import check_suite_names
from benchproof.render.bar_table import bars_parts
from benchproof.render.fields import field_parts, verdict_table
from benchproof.render.gate_cases import Reviewed, review_lines, review_table, reviews
from benchproof.render.labels import label_parts
from benchproof.render.lineup import lineup_parts
from benchproof.render.mistakes import mistake_lines, mistake_table, mistakes_of
from benchproof.render.pick import pick_parts
from benchproof.render.scoreboard import (
    compact_scores,
    metrics_table,
    models_parts,
    run_parts,
    title,
)
from benchproof.render.table import Part, Table, as_markdown, as_terminal
from benchproof.stats.figures import figures_of

_TARGET_ACCURACY = 0.95
_VIEWS = (
    *("slices", "metrics", "misses", "mistakes", "fields", "gate_cases", "faults", "calibration"),
    *("target_accuracy", "labels"),
)
_FOR_ONE_RUN = ("suite", *_VIEWS)


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("runs", nargs="*", help="ids or manifests (default: the latest run)")
    add_options(parser.add_argument, RunSettings, only=("results_dir",))
    parser.add_argument("--suite", help="only this suite")
    parser.add_argument(
        "--markdown", action="store_true", help="one table to post, with a row for each run"
    )
    parser.add_argument("--slices", action="store_true", help="scores by task, type and tier")
    parser.add_argument("--metrics", action="store_true", help="every metric")
    parser.add_argument("--labels", action="store_true", help="each label's precision and recall")
    parser.add_argument("--misses", action="store_true", help="wrong, unsupported and failed cases")
    parser.add_argument(
        "--mistakes", action="store_true", help="the most confident mistakes, with their texts"
    )
    parser.add_argument("--fields", action="store_true", help="verdicts of fields and line items")
    parser.add_argument(
        "--gate-cases", action="store_true", help="each case that a gate names, with its text"
    )
    parser.add_argument(
        "--csv", metavar="FILE", help="write all of --mistakes, --fields or --gate-cases here"
    )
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
    if (
        arguments.csv is not None
        and arguments.mistakes + arguments.fields + arguments.gate_cases != 1
    ):
        raise BadInput(
            "--csv writes one table: give either --mistakes or --fields, or --gate-cases"
        )
    folder = run_settings(arguments).results_folder
    bundles = [Bundle.find(run, folder) for run in arguments.runs] or Bundle.all_in(folder)[-1:]
    if not bundles:
        raise BadInput(f"there is no run in {folder}: name one, or give --results-dir")
    if len(bundles) > 1 and (given := [name for name in _FOR_ONE_RUN if getattr(arguments, name)]):
        raise BadInput(f"{flag_of(given[0])} is for one run at a time")
    if arguments.markdown and (given := [name for name in _VIEWS if getattr(arguments, name)]):
        raise BadInput(
            f"--markdown prints one table, with a row for each run: leave out {flag_of(given[0])}"
        )
    runs = _by_name([_narrowed(current_manifest(bundle), arguments.suite) for bundle in bundles])
    if arguments.markdown:
        print(as_markdown(lineup_parts(runs, bundles)))
    elif len(bundles) == 1:
        print(as_terminal(_one_run(bundles[0], next(iter(runs.values())), arguments)))
    else:
        parts = [*lineup_parts(runs, bundles), "", *models_parts(runs), *bars_parts(runs)]
        print(as_terminal(parts).rstrip())
    if arguments.csv is not None and arguments.gate_cases:
        shown = _gate_cases(bundles[0], next(iter(runs.values())))
        _write_csv(review_table(shown), Path(arguments.csv).expanduser())
    elif arguments.csv is not None:
        rows = _rows(bundles[0], next(iter(runs.values())))
        table = mistake_table(mistakes_of(rows)) if arguments.mistakes else verdict_table(rows)
        _write_csv(table, Path(arguments.csv).expanduser())
    if arguments.failures:
        path = Path(arguments.failures).expanduser()
        found = [
            json.dumps(_failure(name, row), ensure_ascii=False) + "\n"
            for (name, manifest), bundle in zip(runs.items(), bundles, strict=True)
            for row in _rows(bundle, manifest)
            if row.outcome in ("wrong", "error")
        ]
        with writing(path, FAILURES) as file:
            file.write("".join(found).encode(errors="backslashreplace"))
        say(f"\n{len(found):,} failures: {path}")
    return 0


def _write_csv(table: Table, path: Path) -> None:
    content = table.csv().encode(errors="backslashreplace")
    header = re.escape(content.partition(b"\n")[0])
    with writing(path, Output("table", "table.csv", header)) as file:
        file.write(content)
    say(f"\n{len(table.rows):,} rows: {path}")


def _narrowed(manifest: Manifest, suite: str | None) -> Manifest:
    if not suite:
        return manifest
    check_suite_names([suite], [], manifest.suites)
    bars = [bar for bar in manifest.bars if bar.suite == suite]
    return manifest.replace(suites={suite: manifest.suites[suite]}, bars=bars)


def _by_name(manifests: Sequence[Manifest]) -> dict[str, Manifest]:
    """What the user called each run, numbered where that does not tell them apart."""
    names = [
        str(each.label or each.invocation.get("profile") or each.backend.model or each.backend.name)
        for each in manifests
    ]
    unique = (f"{name} #{n}" if names.count(name) > 1 else name for n, name in enumerate(names, 1))
    return dict(zip(unique, manifests, strict=True))


def _rows(bundle: Bundle, manifest: Manifest) -> Iterator[Row]:
    return (row for row in bundle.rows() if row.suite in manifest.suites)


def _failure(run: str, row: Row) -> JsonObject:
    """With the whole of its gold, and of the reply that was graded."""
    gold = next((grade.gold for grade in row.grades if not grade.correct), None)
    replies = [call.chosen if call.reply is None else call.reply for call in row.own_calls]
    reply = replies[-1] if replies else None
    named = {key: getattr(row, key) for key in ("suite", "id", "sample", "outcome")}
    return {"lane": run, **named, "gold": gold, "reply": reply, "why": row.message}


def _one_run(bundle: Bundle, manifest: Manifest, arguments: Namespace) -> Iterator[Part]:
    faults = read_faults(arguments.faults) if arguments.faults else {}
    backend = manifest.backend
    yield f"{title(backend)}, run {bundle.run_id}"
    yield from run_parts(manifest, None if arguments.gate_cases else bundle, in_full=True)
    if manifest.pick:
        yield from ("", *pick_parts(manifest.pick))
    if not any(getattr(arguments, view) for view in _VIEWS):
        facts = backend.facts | {"observed": backend.observed}
        said = [f"  {key}: {as_text(value)}" for key, value in facts.items() if value]
        yield from ["", "who answered:", *said] if said else []
    for name, suite in manifest.suites.items():
        if arguments.metrics:
            yield from ("", name, metrics_table(suite.metrics))
        if arguments.labels:
            yield from label_parts(name, (row for row in bundle.rows() if row.suite == name))
        if arguments.slices:
            for kind, slices in suite.slices.items():
                yield from ("", compact_scores(slices, f"{name} by {kind}"))
    if arguments.faults:
        own = {key: each for key, each in faults.items() if arguments.suite in (None, each.suite)}
        yield from _without_faults(bundle, manifest, own)
    if arguments.calibration or arguments.target_accuracy is not None:
        yield from _calibration(bundle, manifest, arguments.target_accuracy)
    if arguments.fields:
        yield from field_parts(_rows(bundle, manifest))
    if arguments.mistakes:
        yield from ("", *mistake_lines(mistakes_of(_rows(bundle, manifest))))
    if arguments.gate_cases:
        shown = _gate_cases(bundle, manifest)
        yield from (
            "",
            f"cases that the gates name: {len(shown):,}",
            *map(one_line, review_lines(shown)),
        )
    if arguments.misses:
        misses = sorted(_miss(row, faults) for row in _rows(bundle, manifest) if row.message)
        yield from ("", Table(["suite", "id", "outcome", ""], misses))


def _gate_cases(bundle: Bundle, manifest: Manifest) -> list[Reviewed]:
    return [
        each for each in reviews(bundle, manifest.gates).values() if each.suite in manifest.suites
    ]


def _miss(row: Row, faults: LabelFaults) -> tuple[str, ...]:
    fault = reason_for(faults, row.suite, row.id, row.item_sha256)
    message = f"{row.message} [label fault: {fault}]" if fault else str(row.message)
    return row.suite, row.id, row.outcome, message


def _without_faults(bundle: Bundle, manifest: Manifest, faults: LabelFaults) -> Iterator[Part]:
    hashes = defaultdict(list)

    def sound_rows() -> Iterator[Row]:
        for row in _rows(bundle, manifest):
            if (row.suite, row.id) in faults:
                hashes[row.suite, row.id].append(row.item_sha256)
            if not reason_for(faults, row.suite, row.id, row.item_sha256):
                yield row

    figures, results = figures_of(sound_rows(), {}), {}
    for name, whole in manifest.suites.items():
        sound = whole.with_figures(figures.get(name))
        results[name] = whole.replace(counts=sound.counts, metrics=sound.metrics)
    table = Table(["suite", "id", "label fault", ""])
    for key, fault in faults.items():
        table.add(*key, standing(fault, hashes[key]), fault.reason)
    yield from ("", compact_scores(results, "without label faults"), "", table)


def _calibration(bundle: Bundle, manifest: Manifest, target: float | None) -> Iterator[str]:
    from benchproof.render.calibration import calibration_lines

    rows = defaultdict(list)
    for row in bundle.rows():
        rows[row.suite].append(row.replace(calls=[]))
    for name in manifest.suites:
        lines = calibration_lines(rows[name], _TARGET_ACCURACY if target is None else target)
        yield from ["", f"{name}: calibration", *(f"  {line}" for line in lines)]
