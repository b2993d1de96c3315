"""Several runs against the shipped bars: a table of tests by lanes, and a log of what failed."""

from collections.abc import Iterator, Mapping, Sequence

from benchproof.core.json_types import JsonObject
from benchproof.core.terminal import one_line, table
from benchproof.gates.shipped import bars_of
from benchproof.gates.thresholds import Bar
from benchproof.records.bundle import Bundle, read_raw
from benchproof.records.calls import own_calls
from benchproof.render.scoreboard import backend_remarks, title
from benchproof.render.warnings import warnings


def lane_names(manifests: Sequence[JsonObject]) -> list[str]:
    """What the user called each run, numbered where that does not tell them apart."""
    given = [manifest["invocation"] | manifest["backend"] for manifest in manifests]
    names = [g.get("label") or g.get("profile") or g["model"] or str(g["name"]) for g in given]
    return [f"{name} #{n}" if names.count(name) > 1 else name for n, name in enumerate(names, 1)]


def lanes_table(lanes: Mapping[str, JsonObject]) -> list[str]:
    """Nothing if no lane has bars. Bars that differ get a line each."""
    cells: dict[tuple[str, str], dict[str, str]] = {}
    remarks = []
    for name, manifest in lanes.items():
        remarks.append(f"{name}: {title(manifest['backend'])}")
        said = (each for suite in manifest["suites"] for each in warnings(manifest, suite))
        in_title = backend_remarks(manifest["backend"])
        remarks += [f"  {each}" for each in dict.fromkeys(said) if each not in in_title]
        for bar, judged in zip(bars_of(manifest), manifest.get("bars", ()), strict=True):
            test = bar.test or f"{bar.suite}: {bar.metric}"
            cells.setdefault((test, _height(bar)), {})[name] = _cell(bar, judged)
            if judged["verdict"] == "invalid":
                remarks.append(f"  {test}: {judged['summary']}")
    if not cells:
        return []
    rows = [["test", "bar", *lanes]]
    rows += [[*key, *(row.get(n, "not run") for n in lanes)] for key, row in cells.items()]
    return [*table(rows, len(rows[0])), "", *map(one_line, remarks + _unlike_data(lanes))]


def _height(bar: Bar) -> str:
    ends = {">=": bar.min, "<=": bar.max}
    return ", ".join(f"{sign} {bar.shown(end)}" for sign, end in ends.items() if end is not None)


def _cell(bar: Bar, judged: JsonObject) -> str:
    if judged["verdict"] == "invalid":
        return "NO VERDICT"
    low, high = judged.get("low"), judged.get("high")
    interval = "" if low is None or high is None else f" ({bar.shown(low, 3)}-{bar.shown(high, 3)})"
    part = " PARTIAL" if judged.get("partial") else ""
    return f"{judged['verdict'].upper()} {bar.shown(judged['value'], 4)}{interval}{part}"


def _unlike_data(lanes: Mapping[str, JsonObject]) -> list[str]:
    data: dict[str, set[tuple[str, str]]] = {}
    for manifest in lanes.values():
        for name, suite in manifest["suites"].items():
            data.setdefault(name, set()).add((suite["data_sha256"], suite["selection_sha256"]))
    unlike = [name for name, hashes in data.items() if len(hashes) > 1]
    return [f"NOT THE SAME ITEMS in every lane: {', '.join(unlike)}"] if unlike else []


def failures(lane: str, bundle: Bundle) -> Iterator[JsonObject]:
    """Each wrong or failed case, with the whole of its gold and of the reply that was graded."""
    for row in read_raw(bundle.raw_path):
        if row["outcome"] in ("wrong", "error"):
            misses = [each for each in row.get("grades", ()) if not each["correct"]]
            grade = misses[0] if misses else {}
            named = {key: row[key] for key in ("suite", "id", "sample", "outcome")}
            said = {"gold": grade.get("gold"), "reply": _reply(row), "why": row.get("message")}
            yield {"lane": lane, **named, **said}


def _reply(row: JsonObject) -> object:
    last = calls[-1] if (calls := own_calls(row)) else {}
    return last.get("reply", last.get("answer"))
