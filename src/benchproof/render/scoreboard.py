"""A manifest as text: the table that ends a run, and what `benchproof show` prints."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence

from benchproof.core.json_types import JsonObject
from benchproof.core.terminal import one_line, percent_range, printable, table

NOT_A_MODEL = "NOT A MODEL"
# A note that stands out wherever those in capitals do.
OWN_DOCUMENTS = "your own documents"
_DETAILS_SHOWN = 10
# An unread answer is always a lost point, while an inferred one is seldom misread.
_WORTH_SHOWING = {"unread": 0.01, "inferred": 0.05}


def title(backend: JsonObject) -> str:
    name = " ".join(filter(None, [backend["name"], backend["model"]]))
    remarks = backend_remarks(backend)
    return one_line(f"{name} ({', '.join(remarks)})" if remarks else name)


def score_table(results: Iterable[tuple[str, JsonObject]], heading: str = "suite") -> list[str]:
    return table(score_rows(results, heading))


def score_rows(
    results: Iterable[tuple[str, JsonObject]], heading: str = "suite"
) -> list[list[str]]:
    header = ["n", "accuracy", "95% interval", "chance", "brier", "ece", "unsupported", "errors"]
    rows = [[heading, *header, ""]]
    for name, result in results:
        counts, metrics = result["counts"], result["metrics"]
        accuracy = metrics.get("accuracy", {})
        has_interval = accuracy.get("low") is not None
        rows.append(
            [
                name,
                str(counts["correct"] + counts["wrong"] or counts["measured"]),
                _figure(metrics, "accuracy", ".1%"),
                percent_range(accuracy["low"], accuracy["high"]) if has_interval else "-",
                _figure(metrics, "chance", ".1%"),
                _figure(metrics, "brier", ".3f"),
                _figure(metrics, "ece", ".3f"),
                str(counts["unsupported"]),
                str(counts["error"]),
                "; ".join(suite_remarks(result)),
            ]
        )
    return rows


def run_lines(manifest: JsonObject) -> list[str]:
    """Scores, then whatever a reader must know before trusting them."""
    lines = score_table(manifest["suites"].items()) if manifest["suites"] else []
    lines += _effort_table(manifest["suites"])
    for name, suite in manifest["suites"].items():
        if findings := suite.get("findings"):
            lines += ["", *map(printable, [f"{name}:", *findings])]
    lines += bar_lines(manifest.get("bars", []))
    lines += [printable(f"skipped {name}: {why}") for name, why in manifest["skipped"].items()]
    if manifest["status"] != "complete":
        lines.append(printable(f"{manifest['status'].upper()}: {why_incomplete(manifest)}"))
    return lines + gate_lines(manifest["gates"])


def why_incomplete(manifest: JsonObject) -> str:
    return manifest.get("status_reason") or "it has not finished, or was killed"


def bar_lines(bars: Sequence[JsonObject]) -> list[str]:
    """Each is shaped like a gate, with the title of its `test`."""
    if not bars:
        return []
    rows = [
        [bar.get("test") or gate_name(bar), bar["metric"], bar["verdict"].upper(), bar["summary"]]
        for bar in bars
    ]
    heading = "the shipped bars (--thresholds=builtin enforces them):"
    return ["", heading, *table([["test", "metric", "verdict", ""], *rows], text_columns=3)]


def gate_name(gate: JsonObject, *more: str) -> str:
    """As a test is named: `threshold[triage:tier=hard:accuracy]`."""
    where = ",".join(f"{name}={value}" for name, value in gate.get("slice", {}).items())
    subject = ":".join(filter(None, [*more, gate.get("suite"), where, gate.get("metric")]))
    return f"{gate['name']}[{subject}]" if subject else str(gate["name"])


def gate_lines(gates: Sequence[JsonObject]) -> list[str]:
    """A note that holds for several gates is given under the first."""
    lines, noted = [], set[str]()
    for gate in gates:
        lines.append(f"gate {gate_name(gate)}: {gate['verdict'].upper()}: {gate['summary']}")
        remarks = [note for note in gate["notes"] if note not in noted]
        noted.update(remarks)
        remarks += gate["details"][:_DETAILS_SHOWN]
        if len(gate["details"]) > _DETAILS_SHOWN:
            remarks.append("and more, in the manifest")
        lines += [f"  {remark}" for remark in remarks]
    return ["", *map(one_line, lines)] if lines else []


def models_table(manifests: Mapping[str, JsonObject]) -> list[str]:
    """Each suite, with a line for each model."""
    lines = []
    for suite in dict.fromkeys(name for each in manifests.values() for name in each["suites"]):
        results = [
            (name, result | {"notes": _caveats(manifest) + result["notes"] + loud_findings(result)})
            for name, manifest in manifests.items()
            if (result := manifest["suites"].get(suite))
        ]
        lines += [*score_table(results, heading=suite), *_effort_table(dict(results), suite), ""]
    return lines[:-1]


def loud_findings(result: JsonObject) -> list[str]:
    """The lines of a suite's own report that warn, as OTHER COORDINATES? does."""
    loud = re.compile(r"[A-Z]{4,} [A-Z]{3,}|^[A-Z]{4,} \d")
    return list(filter(loud.search, result.get("findings", ())))


def _caveats(manifest: JsonObject) -> list[str]:
    is_complete = manifest["status"] == "complete"
    missed = {gate["verdict"] for gate in manifest["gates"]} - {"pass"}
    gates = [f"GATE {verdict.upper()}" for verdict in sorted(missed)]
    return backend_remarks(manifest["backend"]) + ([] if is_complete else ["INCOMPLETE"]) + gates


def backend_remarks(backend: JsonObject) -> list[str]:
    return [*([NOT_A_MODEL] if backend["is_model"] is False else []), *backend.get("remarks", [])]


def contention_marks(metrics: JsonObject) -> list[str]:
    """What the guard found that a reader of the timings must know."""
    marks = []
    for name, words in [
        ("noisy_samples", "NOISY, timed apart"),
        ("unknown_contention", "contention unknown"),
    ]:
        if (found := metrics.get(name, {})).get("value"):
            sources = f" ({', '.join(found['sources'])})" if found["sources"] else ""
            marks.append(f"{words}: {found['value']} of {found['n']}{sources}")
    return marks


def _effort_table(results: JsonObject, heading: str = "suite") -> list[str]:
    """What the answers took, as means for a case, where text was generated or paid for."""
    header = ["passed", "tokens", "output", "reasoning", "wall s", "decode/s", "cost $", "$/item"]
    rows = [[heading, *header, ""]]
    for name, result in results.items():
        counts, metrics = result["counts"], result["metrics"]
        graded = counts["correct"] + counts["wrong"]
        # A row that only measures may hold many calls, and its suite has figures of its own.
        is_generated = graded and {"cut_off_rate", "mean_output_tokens"} <= metrics.keys()
        if not (is_generated or metrics.keys() & {"cost", "mean_calls"}):
            continue
        read, written, wall_ms = (
            metrics.get(f"mean_{each}", {}).get("value")
            for each in ("prompt_tokens", "output_tokens", "wall_ms")
        )
        rows.append(
            [
                name,
                f"{counts['correct']}/{graded}" if graded else "-",
                "-" if read is None or written is None else f"{read + written:,.0f}",
                _figure(metrics, "mean_output_tokens", ",.0f"),
                _figure(metrics, "mean_reasoning_tokens", ",.0f"),
                "-" if wall_ms is None else f"{wall_ms / 1000:.2f}",
                _figure(metrics, "decode_tokens_per_s", ".1f"),
                _figure(metrics, "cost", ".4f"),
                _figure(metrics, "cost_per_item", ".3g"),
                "; ".join(_effort_remarks(metrics)),
            ]
        )
    return ["", *table(rows)] if len(rows) > 1 else []


def _effort_remarks(metrics: JsonObject) -> Iterator[str]:
    timings = ("latency_p50_ms", "mean_wall_ms")
    if (most := max(metrics.get(name, {}).get("concurrency") or 1 for name in timings)) > 1:
        yield f"timed with {most} at once"
    if noisy := metrics.get("noisy_mean_wall_ms"):
        yield f"{noisy['n']} noisy took {noisy['value'] / 1000:.2f} s"
    if "mean_calls" in metrics:
        yield f"{_figure(metrics, 'mean_calls', '.2f')} calls a case"
    for name, metric in metrics.items():
        if name.startswith("steps_"):
            yield f"{name.removeprefix('steps_')} {metric['value']}"


def metrics_table(metrics: JsonObject) -> list[str]:
    rows = [["metric", "value", "low", "high", ""]]
    for name, metric in metrics.items():
        bounds = [metric.get(key) for key in ("value", "low", "high")]
        rest = [f"{key}={value}" for key, value in metric.items() if key not in rows[0]]
        shown = ["-" if bound is None else f"{bound:.6f}" for bound in bounds]
        rows.append([name, *shown, " ".join(rest)])
    return table(rows)


def _figure(metrics: JsonObject, name: str, style: str) -> str:
    value = metrics.get(name, {}).get("value")
    return "-" if value is None else format(value, style)


def suite_remarks(result: JsonObject) -> list[str]:
    counts, metrics = result["counts"], result["metrics"]
    remarks = []
    if "stopped_early" in result:
        remarks.append(f"STOPPED EARLY, verdict sure: {counts['total']} of {result['planned']}")
    elif result.get("partial"):
        remarks.append(f"PARTIAL: {counts['total']} of {result['available']}")
    if counts["measured"]:
        remarks.append(f"{counts['measured']} measured")
    for name, words, style in [
        ("field_accuracy", "by field", ".1%"),
        ("measured_score", "mean score", ".4g"),
        ("parity_agreement", "parity", ".1%"),
        ("flip_rate", "flips when rotated", ".1%"),
        ("cut_off_rate", "cut off", ".1%"),
    ]:
        if (figure := _figure(metrics, name, style)) != "-":
            remarks.append(f"{words} {figure}")
    for name, least in _WORTH_SHOWING.items():
        if (rate := metrics.get(f"{name}_rate", {}).get("value") or 0) >= least:
            remarks.append(f"{name.upper()} {rate:.1%}")
    for name, words in [("pass_at_k", "pass@{}"), ("all_of_k", "all of {}")]:
        if (figure := _figure(metrics, name, ".1%")) != "-":
            remarks.append(f"{words.format(metrics[name]['k'])} {figure}")
    for name in ("brier", "ece"):
        if 0 < (n := metrics.get(name, {}).get("n", 0)) < counts["correct"] + counts["wrong"]:
            remarks.append(f"{name} of ONLY {n}")
    if filtered := result.get("reasons", {}).get("unsupported", {}).get("filtered"):
        remarks.append(f"{filtered} FILTERED")
    if low_mass := metrics.get("option_mass", {}).get("below_half"):
        remarks.append(f"LOW OPTION MASS in {low_mass} call{'s' * (low_mass > 1)}")
    return remarks + contention_marks(metrics) + list(result.get("notes", ()))
