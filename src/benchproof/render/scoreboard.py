"""The tables that end a run, which `benchproof show` and a notebook also display."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence

from benchproof.core.terminal import one_line, percent_range
from benchproof.records import (
    BackendInfo,
    Gate,
    Manifest,
    Metric,
    Metrics,
    Remark,
    Scores,
    SuiteResult,
)
from benchproof.records.bundle import Bundle
from benchproof.render.table import Cell, Part, Table, as_parts, figures, written
from benchproof.stats.labels import is_of_labels
from benchproof.stats.remarks import OTHER_CORES, backend_remarks, suite_remarks

ABSENT = Metric(value=None)
_DETAILS_SHOWN = 10
_SUITES_IN_FULL = 4
_SHORT_REMARK = 24
_SCORES = ("n", "accuracy", "95% interval", "chance")
_OF_LABELS = {
    "majority_accuracy": "majority",
    "balanced_accuracy": "balanced",
    "macro_f1": "macro F1",
    "micro_f1": "micro F1",
    "auc": "auc",
    "out_of_scope_recall": "oos recall",
    "out_of_scope_auc": "oos auc",
}


def title(backend: BackendInfo) -> str:
    name = " ".join(filter(None, [backend.name, backend.model]))
    remarks = ", ".join(map(str, backend_remarks(backend)))
    return one_line(f"{name} ({remarks})" if remarks else name)


def run_parts(
    manifest: Manifest, bundle: Bundle | None = None, *, in_full: bool = False
) -> Iterator[Part]:
    """The verdict and the scores. Detail follows for a few suites, and for more only `in_full`."""
    tried = attempted(manifest)
    is_brief = not in_full and is_long(manifest)
    yield verdict(manifest)
    if manifest.gates:
        yield "\n".join(gate_lines(manifest.gates, bundle))
    if is_brief:
        yield from ("", _overview(tried))
    elif tried:
        yield from ["", compact_scores(tried), *_of_labels(tried)]
        yield from [*effort, *busy_lines(manifest)] if (effort := effort_parts(tried)) else []
    yield from _not_attempted(manifest)
    for name, suite in manifest.suites.items():
        if suite.findings and not is_brief:
            yield from ["", one_line(f"{name}:"), *as_parts(map(str, suite.findings))]
    if manifest.bars and is_brief:
        yield f"the shipped thresholds: {_tally(manifest.bars)}"
    elif manifest.bars:
        rows = [[bar_title(b), b.metric, b.verdict.upper(), b.summary] for b in manifest.bars]
        yield from ["", "the shipped thresholds (--thresholds=builtin enforces them):"]
        yield Table(["test", "metric", "verdict", ""], rows)


def attempted(manifest: Manifest) -> dict[str, SuiteResult]:
    """The suites in which the model was asked something."""
    return {n: s for n, s in manifest.suites.items() if s.counts.total > s.counts.unsupported}


def is_long(manifest: Manifest) -> bool:
    return len(attempted(manifest)) > _SUITES_IN_FULL


def verdict(manifest: Manifest) -> str:
    gates = manifest.gates
    if not manifest.is_complete:
        return f"{manifest.status.upper()}: {why_incomplete(manifest)}"
    if missed := sum(gate.verdict != "pass" for gate in gates):
        return f"FAILED: {missed} of {_counted(len(gates), 'gate')} did not pass."
    if gates:
        return f"PASSED: {len(gates)} of {_counted(len(gates), 'gate')}."
    counts = [suite.counts for suite in manifest.suites.values()]
    found = {
        kind: sum(getattr(each, kind) for each in counts)
        for kind in ("correct", "wrong", "measured", "unsupported")
    }
    said = ", ".join(f"{n:,} {kind}" for kind, n in found.items() if n) or "no case was run"
    return f"Complete, with no gate: {said}."


def _counted(n: int, noun: str) -> str:
    return f"{n:,} {noun}{'s' * (n != 1)}"


def _tally(gates: Sequence[Gate]) -> str:
    return ", ".join(f"{n} {said.upper()}" for said, n in Counter(g.verdict for g in gates).items())


def _not_attempted(manifest: Manifest) -> Iterator[str]:
    """The suites that share a cause share a line."""
    causes, tried = defaultdict(list), attempted(manifest)
    for name, suite in manifest.suites.items():
        if name not in tried and name not in manifest.skipped:
            reasons = ", ".join(sorted(suite.reasons.get("unsupported", ())))
            why = f"unsupported ({reasons})" if suite.counts.total else "not run"
            causes[why].append(f"{name} ({suite.counts.total or suite.planned:,})")
    lines = [f"{why}: {', '.join(names)}" for why, names in causes.items()]
    skipped = defaultdict(list)
    for name, remark in manifest.skipped.items():
        skipped[remark.text].append(name)
    lines += [f"skipped {', '.join(names)}: {why}" for why, names in skipped.items()]
    yield from ["", *lines] if lines else []


def models_parts(manifests: Mapping[str, Manifest]) -> Iterator[Part]:
    """Each suite, with a line for each model, and an empty line after it."""
    for suite in dict.fromkeys(name for each in manifests.values() for name in each.suites):
        results = {}
        for name, manifest in manifests.items():
            if result := manifest.suites.get(suite):
                results[name] = with_warnings(result, *run_caveats(manifest))
        yield from [compact_scores(results, suite), *_of_labels(results, suite)]
        yield from [*effort_parts(results, suite), ""]


def with_warnings(result: SuiteResult, *first: Remark) -> SuiteResult:
    """For a table that its findings do not follow."""
    found = [each for each in result.findings if each.is_warning]
    return result.replace(notes=[*first, *result.notes, *found])


def run_caveats(manifest: Manifest) -> list[Remark]:
    missed = sorted({gate.verdict for gate in manifest.gates} - {"pass"})
    said = ["INCOMPLETE"] * (not manifest.is_complete) + [f"GATE {v.upper()}" for v in missed]
    return [*backend_remarks(manifest.backend), *map(Remark.warning, said)]


def why_incomplete(manifest: Manifest) -> str:
    return manifest.status_reason or "it has not finished, or was killed"


def bar_title(bar: Gate) -> str:
    return bar.facts.get("test") or bar.title()


def gate_lines(gates: Sequence[Gate], bundle: Bundle | None) -> Iterator[str]:
    """A note that holds for several gates is given under the first. `bundle` has the texts."""
    from benchproof.render.gate_cases import case_lines, reviews

    noted, shown = set[Remark](), reviews(bundle, gates, _DETAILS_SHOWN) if bundle else {}
    for gate in gates:
        yield one_line(f"gate {gate.title()}: {gate.verdict.upper()}: {gate.summary}")
        yield from (one_line(f"  {note}") for note in gate.notes if note not in noted)
        noted.update(gate.notes)
        for first, *more in case_lines(gate, _DETAILS_SHOWN, shown):
            yield from map(one_line, [f"  {first}", *(f"      {each}" for each in more)])


def score_table(results: Mapping[str, Scores], heading: str = "suite") -> Table:
    table = Table([heading, *figures(*_SCORES, "brier", "ece", "unsupported", "errors"), ""])
    for name, result in results.items():
        counts, said = result.counts, "; ".join(map(str, suite_remarks(result)))
        table.add(name, *_scores(result, "brier", "ece"), counts.unsupported, counts.error, said)
    return table


def compact_scores(results: Mapping[str, Scores], heading: str = "suite") -> Table:
    """`score_table` for a terminal, without the columns and remarks that say nothing."""
    table = Table([heading, *figures(*_SCORES, "brier", "ece", "unsupported", "errors"), ""])
    for name, result in results.items():
        said = (r.text for r in suite_remarks(result) if r.is_warning or r.kind != "cut_off")
        table.add(name, *_scores(result, "brier", "ece"), *_lost(result), "; ".join(said))
    return table.without_empty_columns()


def _overview(results: Mapping[str, SuiteResult]) -> Table:
    """A line for each of many suites. Every warning is there, but a long one only by its name."""
    table = Table(["suite", *figures(*_SCORES, "unsupported", "errors"), ""])
    for name, result in results.items():
        remarks = suite_remarks(with_warnings(result))
        said = (_in_short(r.text) for r in remarks if r.is_warning or r.kind == "figure")
        table.add(name, *_scores(result), *_lost(result), "; ".join(dict.fromkeys(said)))
    return table.without_empty_columns()


def _in_short(text: str) -> str:
    capitals = re.search(r"\b[A-Z]{4,}(?: [A-Z]+\b)*", text)
    return capitals[0] if capitals and len(text) > _SHORT_REMARK else text


def _scores(result: Scores, *more: str) -> list[Cell]:
    counts, accuracy = result.counts, result.metrics.get("accuracy", ABSENT)
    low, high = accuracy.low, accuracy.high
    return [
        counts.graded or counts.measured,
        _cell(result.metrics, "accuracy"),
        None if low is None or high is None else percent_range(low, high),
        *(_cell(result.metrics, each) for each in ("chance", *more)),
    ]


def _lost(result: Scores) -> list[Cell]:
    return [result.counts.unsupported or "", result.counts.error or ""]


def _of_labels(results: Mapping[str, Scores], heading: str = "suite") -> list[Part]:
    """A classifier's figures, and whether it beats always giving the commonest label."""
    found, below = {}, []
    for name, result in results.items():
        metrics = result.metrics
        if any(is_of_labels(metrics.get(each)) for each in _OF_LABELS):
            found[name] = metrics
        majority = metrics.get("majority_accuracy", ABSENT)
        if is_of_labels(majority) and (metrics["accuracy"].low or 0) <= (majority.value or 0):
            below.append(one_line(f"{name}: not clearly above always giving the commonest label"))
    shown = [each for each in _OF_LABELS if any(each in metrics for metrics in found.values())]
    rows = [[name, *(_cell(metrics, each) for each in shown)] for name, metrics in found.items()]
    table = Table([heading, *figures(*(_OF_LABELS[each] for each in shown))], rows)
    return ["", table, *below] if found else []


def effort_parts(results: Mapping[str, Scores], heading: str = "suite") -> list[Part]:
    """What the answers took, as means for a case, where text was generated or paid for."""
    means = (f"mean {each}" for each in ("tokens", "output", "reasoning", "wall s"))
    titles = ("passed", *means, "decode/s", "total $", "mean $")
    table = Table([heading, *figures(*titles), ""])
    for name, result in results.items():
        counts, metrics = result.counts, result.metrics
        # A row that only measures may hold many calls, and its suite has figures of its own.
        is_generated = counts.graded and {"cut_off_rate", "mean_output_tokens"} <= metrics.keys()
        if not (is_generated or metrics.keys() & {"cost", "mean_calls"}):
            continue
        read, output, wall_ms = (
            metrics.get(f"mean_{each}", ABSENT).value
            for each in ("prompt_tokens", "output_tokens", "wall_ms")
        )
        table.add(
            name,
            f"{counts.correct}/{counts.graded}" if counts.graded else None,
            None if read is None or output is None else f"{read + output:,.0f}",
            _cell(metrics, "mean_output_tokens", ",.0f"),
            _cell(metrics, "mean_reasoning_tokens", ",.0f"),
            None if wall_ms is None else f"{wall_ms / 1000:.2f}",
            _cell(metrics, "decode_tokens_per_s", ".1f"),
            _cell(metrics, "cost", ".4f"),
            _cell(metrics, "cost_per_item", ".3g"),
            "; ".join(_effort_remarks(metrics)),
        )
    return ["", table.without_empty_columns()] if table.rows else []


def busy_lines(manifest: Manifest) -> list[str]:
    """For under figures of speed."""
    cores = manifest.backend.observed.get(OTHER_CORES)
    return [f"BUSY MACHINE: other processes used {cores} cores during the run"] if cores else []


def _effort_remarks(metrics: Metrics) -> Iterator[str]:
    timings = (metrics.get(name, ABSENT) for name in ("latency_p50_ms", "mean_wall_ms"))
    if (most := max(each.facts.get("concurrency") or 1 for each in timings)) > 1:
        yield f"timed with {most} at once"
    if (noisy := metrics.get("noisy_mean_wall_ms", ABSENT)).value is not None:
        yield f"{noisy.n} noisy took {noisy.value / 1000:.2f} s"
    if "mean_calls" in metrics:
        yield f"{_cell(metrics, 'mean_calls', '.2f')} calls a case"
    for name, metric in metrics.items():
        if name.startswith("steps_"):
            yield f"{name.removeprefix('steps_')} {metric.value}"


def _cell(metrics: Metrics, name: str, fixed: str = ".3f") -> str:
    metric = metrics.get(name, ABSENT)
    return written(metric.value, metric.unit, fixed)


def metrics_table(metrics: Metrics) -> Table:
    """As they are stored, which is how a threshold names them."""
    ends = ("value", "low", "high")
    table = Table(["metric", *figures(*ends, format=".6f"), ""])
    for name, metric in metrics.items():
        rest = (f"{k}={v}" for k, v in metric.to_json().items() if k not in (*ends, "unit"))
        table.add(name, metric.value, metric.low, metric.high, " ".join(rest))
    return table
