"""Gates judged in this process, on bundles that no run made."""

import msgspec

from benchproof.core.json_types import digest
from benchproof.gates.baseline import baseline_of, read_baseline
from benchproof.gates.judging import judge
from benchproof.gates.thresholds import Bar
from benchproof.stats.figures import built_in_reporters, figures_of, with_figures
from selftest.bundles import store


def whole(rows):
    return [{"item_sha256": digest(row["id"]), "calls": []} | row for row in rows]


def accepted(folder, rows, **sections):
    """A baseline as it is read back from its file."""
    path = folder / "accepted.jsonl"
    path.write_bytes(baseline_of(store(folder, "then", whole(rows), **sections), "why").encoded())
    return read_baseline(path)


def gates(folder, rows, baseline=None, skipped=None, **gating):
    rows = whole(rows)
    bundle = store(folder, "now", [row | {"suite": "s"} for row in rows[:1]])
    manifest = bundle.read_manifest()
    figures = figures_of(rows, built_in_reporters())
    sizes = {name: each["counts"]["total"] for name, each in figures.items()}
    plan = {key: manifest["suites"]["s"][key] for key in ("scorer_version", "notes")}
    plans = {name: plan | {"planned": n, "available": n} for name, n in sizes.items()}
    manifest |= {"suites": with_figures(plans, figures), "skipped": skipped or {}}
    return judge(manifest | {"gating": {"narrowed_by": []} | gating}, lambda: rows, baseline)


def thresholds(*bars):
    stored = msgspec.to_builtins([Bar(**bar) for bar in bars])
    return {"path": "bars.toml", "commit": "0" * 40, "changed": False, "bars": stored}
