"""Format 1 had no units and no typed remarks. Only here are they read from names and wording.

Its rows are rows of today that share nothing.
"""

import re

from benchproof.core.json_types import JsonObject
from benchproof.records.manifest import Manifest, Metric
from benchproof.records.remarks import BEFORE_RESUMING, Remark

# The first that matches.
_UNITS = {
    "tokens/s": r"tokens_per_s(?:_|$)",
    "/s": r"_per_s(?:_|$)",
    "ms": r"_ms(?:_|$)",
    "share": r"accuracy|^chance$|_rate$|agreement|^coverage|_f1$|^found_|^format_valid$"
    r"|^largest_drop$|^pass_at_k$|^all_of_k$|^(?:mean|citation|routing)_score$"
    r"|^within_one_level$",
    "0-1": r"^(?:(?:smooth_|rule_)?ece|top_brier|auc|noul_mae|gold_distance|option_mass)$",
    "s": r"^mean_guard_wait_s$|seconds_per",
    "tokens": r"^mean_\w+_tokens$",
    "dollars": r"^cost(?:_per_item)?$",
    "count": r"^(?:steps|fields|cells)_|_(?:documents|samples|contention)$"
    r"|^(?:invalid_actions|mean_calls)$"
    r"|^(?:invented|missed)_per_\d+$",
}
_LOUD_NOTE = re.compile(r"\b(?!JSON)[A-Z]{4,}|^generated|^your own documents$")
_LOUD_FINDING = re.compile(r"[A-Z]{4,} [A-Z]{3,}|^[A-Z]{4,} \d")
_COUNTED = re.compile(r"(|.* in )(\d+)( .*)", re.DOTALL)


def with_todays_keys(manifest: JsonObject) -> JsonObject:
    for suite in manifest["suites"].values() if isinstance(manifest["suites"], dict) else ():
        if isinstance(suite, dict):
            absent = {
                "slices": {},
                "reasons": {},
                "findings": [],
                "has_report": "findings" in suite,
            }
            suite |= absent | suite
    return manifest


def migrated(manifest: Manifest) -> Manifest:
    manifest.backend.remarks = list(map(_of_backend, manifest.backend.remarks))
    manifest.skipped = {name: _counted(why, "skipped") for name, why in manifest.skipped.items()}
    for gate in (*manifest.gates, *manifest.bars):
        gate.notes = _warning_if(_LOUD_NOTE, gate.notes)
    for suite in manifest.suites.values():
        suite.notes = _warning_if(_LOUD_NOTE, suite.notes)
        suite.findings = _warning_if(_LOUD_FINDING, suite.findings)
        for scores in (suite, *(part for each in suite.slices.values() for part in each.values())):
            for name, metric in scores.metrics.items():
                if metric.unit == "number":
                    metric.unit = _unit(name, metric)
    return manifest


def _unit(name: str, metric: Metric) -> str:
    unit = next((unit for unit, names in _UNITS.items() if re.search(names, name)), "number")
    # A user's `token_rate` of 42 is no share.
    return "number" if unit == "share" and (metric.value or 0) > 1 else unit


def _warning_if(loud: re.Pattern[str], remarks: list[Remark]) -> list[Remark]:
    return [Remark.warning(each.text) if loud.search(each.text) else each for each in remarks]


def _of_backend(remark: Remark) -> Remark:
    if "regraded from " in remark.text:
        return Remark(remark.text, "regraded")
    if (text := remark.text.removeprefix(f"{BEFORE_RESUMING}: ")) != remark.text:
        return _counted(Remark(text), "count").before_resuming()
    return _counted(remark, "count")


def _counted(remark: Remark, kind: str) -> Remark:
    if not (counted := _COUNTED.fullmatch(remark.text)):
        return Remark(remark.text, kind) if kind == "skipped" else remark
    before, count, after = counted.groups()
    if after in (" reply", " replies"):
        many, one = f"{before}{{n}} replies", f"{before}{{n}} reply"
        return Remark.counting(many, kind, singular=one, n=int(count))
    return Remark.counting(f"{before}{{n}}{after}", kind, n=int(count))
