"""A manifest's gates against what its rows, its baseline and its bars give."""

import hashlib
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path

import msgspec

from benchproof import registry
from benchproof.audit.row_checks import differences
from benchproof.audit.stored import gating_baseline
from benchproof.core.errors import BadInput
from benchproof.gates.gate import RULES
from benchproof.gates.judging import judge
from benchproof.gates.shipped import awaiting_verdict, bars_of, shipped_with, with_verdicts
from benchproof.gates.thresholds import BUILT_IN, read_bars
from benchproof.records import Gate, Gating, Manifest, ThresholdsFile
from benchproof.records.bundle import Bundle

# Wording may change between versions; verdicts and figures may not.
_WORDING = ("summary", "details", "cases", "notes", "notes_typed", "rules", "unit")
# It gives the faults found, and what could not be checked.
GateCheck = Callable[[Bundle, Manifest], tuple[list[str], list[str]]]


def check_gates(bundle: Bundle, manifest: Manifest) -> tuple[list[str], list[str]]:
    gating, stored, baseline = manifest.gating or Gating(), manifest.gates, None
    faults = list(_against_options(gating, manifest))
    with suppress(BadInput):
        baseline = gating_baseline(manifest)
    judged, unchecked = _judged_again(stored, partial(judge, manifest, bundle.rows, baseline))
    if gating.baseline and baseline is None:
        path = gating.baseline.path
        unchecked.append(f"the gates on the baseline, as {path} is missing or has changed")
        stored, judged = ([g for g in each if g.name == "threshold"] for each in (stored, judged))
    if file := gating.thresholds:
        if (bars := _bars(file)) is None:
            unchecked.append(f"the thresholds against {file.path}, which is missing or has changed")
        elif bars != file.bars:
            faults.append(f"the thresholds are not those of {file.path}")
    return faults + list(_differences(stored, judged)), unchecked


def check_bars(bundle: Bundle, manifest: Manifest) -> tuple[list[str], list[str]]:
    """As `check_gates`, for the shipped bars."""
    stored = manifest.bars
    judged, unchecked = _judged_again(
        stored, lambda rules: with_verdicts(manifest, bundle, rules < 2).bars
    )
    shipped = manifest.replace(bars=awaiting_verdict(registry.suites(), manifest.suites))
    if stored and bars_of(manifest) != bars_of(shipped):
        unchecked.append("the heights of the thresholds, which are not those shipped today")
    return list(_differences(stored, judged)), unchecked


def _differences(stored: list[Gate], judged: list[Gate]) -> Iterator[str]:
    if len(stored) != len(judged):
        yield f"the manifest has {len(stored)} gates, but the rows give {len(judged)}"
        return
    for was, now in zip(stored, judged, strict=True):
        whose = f"the {was.metric} threshold's" if was.name == "bar" else f"the {was.name} gate's"
        yield from differences(was.to_json(), now.to_json(), whose, _WORDING)


def _judged_again(
    stored: list[Gate], judge_by: Callable[[int], list[Gate]]
) -> tuple[list[Gate], list[str]]:
    """By the rules of their day. A pass by those must not be taken for one by today's."""
    today = judge_by(RULES)
    if (rules := max((gate.rules for gate in stored), default=RULES)) >= RULES:
        return today, []
    first = judge_by(rules)
    missed = {(gate.title(), gate.summary) for gate in first if gate.verdict != "pass"}
    return first, [
        f"{gate.title()} by today's stricter rules, under which it is {gate.verdict}: "
        f"{gate.summary}"
        for gate in today
        if gate.verdict != "pass" and (gate.title(), gate.summary) not in missed
    ]


def _against_options(gating: Gating, manifest: Manifest) -> Iterator[str]:
    given = manifest.invocation
    is_as_given = {
        "baseline": given.get("baseline") == (gating.baseline and gating.baseline.path),
        "thresholds": given.get("thresholds") == (gating.thresholds and gating.thresholds.path),
        "margin": given.get("pick_best") or given.get("margin") == gating.margin,
        "parity": (given.get("parity") == "text") == (gating.parity == "text"),
    }
    for name, is_so in is_as_given.items():
        if not is_so:
            yield f"the gates were not judged by the run's own --{name}"


def _bars(file: ThresholdsFile) -> object:
    with suppress(OSError, BadInput):
        if file.path == BUILT_IN:
            bars, sha256 = shipped_with(registry.suites())
        else:
            content = Path(file.path).expanduser().read_bytes()
            bars, sha256 = read_bars(content, file.path), hashlib.sha256(content).hexdigest()
        if sha256 == file.sha256:
            return msgspec.json.decode(msgspec.json.encode(bars))
    return None
