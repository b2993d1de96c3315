"""A manifest's gates against what its rows, its baseline and its bars give."""

import hashlib
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import msgspec

from benchproof.audit.row_checks import differences
from benchproof.core.errors import BadInput
from benchproof.core.json_types import JsonObject
from benchproof.core.suite import built_in_suites
from benchproof.gates.baseline import Baseline, load_baseline
from benchproof.gates.judging import judge
from benchproof.gates.shipped import awaiting_verdict, bars_of, shipped_with, with_verdicts
from benchproof.gates.thresholds import BUILT_IN, read_bars
from benchproof.records.bundle import Bundle, read_raw
from benchproof.render.scoreboard import gate_name

# Wording may change between versions; verdicts and figures may not.
_WORDING = ("summary", "details", "notes", "rules")


def check_gates(bundle: Bundle, manifest: JsonObject) -> tuple[list[str], list[str]]:
    """The faults found, and what could not be checked."""
    gating, stored = manifest.get("gating", {}), manifest["gates"]
    faults, unchecked = list(_against_options(manifest)), []
    baseline = _baseline(gating["baseline"]) if "baseline" in gating else None
    judged = today = judge(manifest, lambda: read_raw(bundle.raw_path), baseline)
    if _is_lenient(stored):
        judged = judge(manifest, lambda: read_raw(bundle.raw_path), baseline, is_lenient=True)
        unchecked += _overruled(judged, today)
    if "baseline" in gating and baseline is None:
        path = gating["baseline"]["path"]
        unchecked.append(f"the gates on the baseline, as {path} is missing or has changed")
        stored, judged = (
            [g for g in each if g["name"] == "threshold"] for each in (stored, judged)
        )
    if file := gating.get("thresholds"):
        if (bars := _bars(file)) is None:
            unchecked.append(f"the bars against {file['path']}, which is missing or has changed")
        elif bars != file["bars"]:
            faults.append(f"the bars are not those of {file['path']}")
    if len(stored) != len(judged):
        faults.append(f"the manifest has {len(stored)} gates, but the rows give {len(judged)}")
    else:
        for was, now in zip(stored, judged, strict=True):
            faults += differences(_figures(was), _figures(now), f"the {was['name']} gate's")
    return faults, unchecked


def check_bars(bundle: Bundle, manifest: JsonObject) -> tuple[list[str], list[str]]:
    """As `check_gates`, for the shipped bars."""
    stored, judged, unchecked = manifest["bars"], with_verdicts(manifest, bundle)["bars"], []
    if _is_lenient(stored):
        today, judged = judged, with_verdicts(manifest, bundle, is_lenient=True)["bars"]
        unchecked = _overruled(judged, today)
    faults = [
        fault
        for was, now in zip(stored, judged, strict=True)
        for fault in differences(_figures(was), _figures(now), f"the {was['metric']} bar's")
    ]
    shipped = {"bars": awaiting_verdict(built_in_suites(), manifest["suites"])}
    if bars_of(manifest) != bars_of(shipped):
        unchecked.append("the heights of the bars, which are not those shipped today")
    return faults, unchecked


def _is_lenient(stored: list[JsonObject]) -> bool:
    return bool(stored) and not any("rules" in gate for gate in stored)


def _overruled(first: list[JsonObject], today: list[JsonObject]) -> list[str]:
    """A pass that was right by the rules of its day must not be taken for one by today's."""
    missed = {(gate_name(gate), gate["summary"]) for gate in first if gate["verdict"] != "pass"}
    return [
        f"{gate_name(gate)} by today's stricter rules, under which it is {gate['verdict']}: "
        f"{gate['summary']}"
        for gate in today
        if gate["verdict"] != "pass" and (gate_name(gate), gate["summary"]) not in missed
    ]


def _against_options(manifest: JsonObject) -> Iterator[str]:
    gating = manifest.get("gating", {})
    for name in ("baseline", "thresholds", "margin"):
        given, used = manifest["invocation"].get(name), gating.get(name)
        if given != (used["path"] if isinstance(used, dict) else used):
            yield f"the gates were not judged by the run's own --{name}"
    if (manifest["invocation"].get("parity") == "text") != ("parity" in gating):
        yield "the gates were not judged by the run's own --parity"


def _baseline(described: JsonObject) -> Baseline | None:
    with suppress(BadInput):
        baseline = load_baseline(Path(described["path"]).expanduser())
        if baseline.sha256 == described["sha256"]:
            return baseline
    return None


def _bars(file: JsonObject) -> object:
    with suppress(OSError, BadInput):
        if file["path"] == BUILT_IN:
            bars, sha256 = shipped_with(built_in_suites())
        else:
            content = Path(file["path"]).expanduser().read_bytes()
            bars, sha256 = read_bars(content, file["path"]), hashlib.sha256(content).hexdigest()
        if sha256 == file["sha256"]:
            return msgspec.json.decode(msgspec.json.encode(bars))
    return None


def _figures(gate: JsonObject) -> JsonObject:
    return {key: value for key, value in gate.items() if key not in _WORDING}
