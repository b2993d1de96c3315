"""A new bundle from a stored run and the replay of its answers to today's tests."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import closing
from pathlib import Path

from benchproof.core.attempts import LAYERED
from benchproof.core.json_types import JsonObject, as_text
from benchproof.core.suite import Reporter
from benchproof.gates.shipped import with_verdicts
from benchproof.records.bundle import Bundle, RawWriter, RowKey, read_raw
from benchproof.records.calls import has_failed_call, layered
from benchproof.stats.figures import figures_of, report_faults, with_figures

Rows = Mapping[RowKey, JsonObject]
_PLAN = (
    "data_sha256",
    "source_sha256",
    "selection_sha256",
    "scorer_version",
    "available",
    "planned",
    "notes",
    "facts",
)
_SELECTION = ("planned", "selection_sha256", "stopped_early")
_HASH = "item_sha256"
_OF_CASE = (_HASH, "group", "slices")
_REMARK = "regraded from "


def has_answers_to_grade(row: JsonObject) -> bool:
    """An episode's or a timing's score is no grader's, and a replay would measure itself."""
    if row["outcome"] == "measured":
        return row["score"] is None and row.get("facts", {}).keys() <= {LAYERED}
    # A layer that crashed leaves calls that went well, and no answer.
    is_lost = row["outcome"] == "error" and "steps" in row and not layered(row)
    return row["outcome"] != "unsupported" and not (has_failed_call(row) or is_lost)


def regraded_rows(stored: Rows, replayed: Rows, today: Rows) -> Iterator[JsonObject]:
    """`today` holds each case's hash, group and slices. A case that is gone has no row."""
    suites = {suite for suite, _, _ in replayed}
    for key, row in stored.items():
        if key in replayed:
            yield _with_own_calls(replayed[key], row)
        elif key[0] not in suites:
            yield row
        elif key in today and not has_answers_to_grade(row):
            is_stale = row["outcome"] == "measured" and row[_HASH] != today[key][_HASH]
            if not is_stale:
                yield {k: v for k, v in row.items() if k not in _OF_CASE} | today[key]


def write_regraded(
    source: JsonObject,
    replay: JsonObject,
    rows: Iterable[JsonObject],
    folder: Path,
    label: str | None,
    reporters: Mapping[str, Reporter],
) -> Bundle:
    """The model, settings and hardware stay the source's, because the answers and timings do."""
    bundle = Bundle.new(folder, label or f"regraded-{source['run_id'][16:].rpartition('-')[0]}")
    with bundle.claimed(), bundle.writing():
        with closing(RawWriter(bundle.raw_path)) as raw:
            for row in rows:
                raw.append(row)
        bundle.write_manifest(
            with_verdicts(_manifest(source, replay, bundle, label, reporters), bundle)
        )
    return bundle


def _manifest(
    source: JsonObject,
    replay: JsonObject,
    bundle: Bundle,
    label: str | None,
    reporters: Mapping[str, Reporter],
) -> JsonObject:
    plans = {name: _plan(was, replay["suites"].get(name)) for name, was in source["suites"].items()}
    failed: dict[str, str] = {}
    suites = with_figures(plans, figures_of(read_raw(bundle.raw_path), reporters, failed))
    faults = _shortfalls(source, suites) + report_faults(failed)
    remarks = [each for each in source["backend"].get("remarks", []) if _REMARK not in each]
    return {key: value for key, value in source.items() if key not in ("resumed", "gating")} | {
        "run_id": bundle.run_id,
        "status": "incomplete" if faults else "complete",
        "status_reason": "; ".join(faults) or None,
        "started": replay["started"],
        "finished": replay["finished"],
        "backend": source["backend"] | {"remarks": [*remarks, _REMARK + source["run_id"]]},
        "invocation": _invocation(source, replay, label),
        "raw_sha256": bundle.raw_sha256(),
        "gates": [],
        "suites": suites,
    }


def _plan(stored: JsonObject, today: JsonObject | None) -> JsonObject:
    """Today's data and scorer, with the selection that the model was given."""
    plan = {key: value for key, value in (today or stored).items() if key in _PLAN}
    selection = {key: value for key, value in stored.items() if key in _SELECTION}
    return plan | selection | {"available": max(plan["available"], stored["planned"])}


def _invocation(source: JsonObject, replay: JsonObject, label: str | None) -> JsonObject:
    # Under its source's label it would pass for a repeat of it; and no gate has judged it.
    dropped = ("label", "baseline", "margin", "tolerance", "parity", "thresholds", "job_summary")
    kept = {key: value for key, value in source["invocation"].items() if key not in dropped}
    regraded_from = {
        "run_id": source["run_id"],
        "raw_sha256": source["raw_sha256"],
        "origin": kept.get("regraded_from", {}).get("origin", source["run_id"]),
        "graded_by": {"git": replay["git"], "benchproof": replay["packages"].get("benchproof")},
    }
    given = {"label": label} | {
        key: replay["invocation"].get(key) for key in ("cases", "documents")
    }
    return kept | {"regraded_from": regraded_from} | {k: v for k, v in given.items() if v}


def _shortfalls(source: JsonObject, regraded: JsonObject) -> list[str]:
    suites, faults = source["suites"].values(), []
    recorded = sum(suite["counts"]["total"] for suite in suites)
    rows, errors = (sum(s["counts"][key] for s in regraded.values()) for key in ("total", "error"))
    if errors:
        faults.append(f"{errors} of {rows} cases ended in an error")
    if rows < recorded:
        faults.append(f"{recorded - rows} stored cases are gone or were skipped")
    needed = sum(s["planned"] - s.get("stopped_early", {}).get("not_run", 0) for s in suites)
    if source["status"] != "complete" and recorded != needed:
        faults.append("its source did not run every case")
    return faults


def _with_own_calls(replayed: JsonObject, stored: JsonObject) -> JsonObject:
    """Today's verdict, on the calls as the model answered them, with their timings and tokens."""
    unused, calls = [*(c for c in stored["calls"] if "step" not in c), *layered(stored)], []
    given: list[JsonObject] = []
    for call in replayed["calls"]:
        if "error" in call:
            calls.append(call)
            continue
        # As text, because equal objects can hold their options in different orders.
        asked = [as_text(each["request"]) for each in unused]
        own = unused.pop(asked.index(as_text(call["request"])))
        answered = own | ({"answer": call["answer"]} if "answer" in call else {})
        (given if any(own is each for each in layered(stored)) else calls).append(answered)
    # They are sums over every stored call.
    sums = {key: stored[key] for key in ("wall_ms", "cost") if key in stored and not unused}
    verdict = {key: value for key, value in replayed.items() if key not in ("wall_ms", "cost")}
    if given:
        verdict["facts"] = verdict.get("facts", {}) | {LAYERED: given}
        calls += [call for call in stored["calls"] if "step" in call]
    steps = {"steps": stored["steps"]} if "steps" in stored else {}
    return verdict | steps | {"calls": calls} | sums
