"""Gates judged in this process, on bundles that no run made."""

import msgspec

from benchproof import registry
from benchproof.core.json_types import digest
from benchproof.gates.baseline import baseline_of, read_baseline
from benchproof.gates.judging import judge
from benchproof.gates.thresholds import Bar
from benchproof.records import Gating, Remark, ThresholdsFile, as_row
from benchproof.stats.figures import figures_of
from selftest.bundles import store


def whole(rows):
    return [{"item_sha256": digest(row["id"]), "calls": []} | row for row in rows]


def accepted(folder, rows, **sections):
    """A baseline as it is read back from its file."""
    path = folder / "accepted.jsonl"
    path.write_bytes(baseline_of(store(folder, "then", whole(rows), **sections), "why").encoded())
    return read_baseline(path)


def gates(folder, rows, baseline=None, skipped=(), reporters=None, **gating):
    manifest = store(folder, "now", [row | {"suite": "s"} for row in whole(rows[:1])]).manifest()
    rows, plan = list(map(as_row, whole(rows))), manifest.suites.pop("s")
    for name, figures in figures_of(rows, reporters or registry.reporters()).items():
        n = figures.counts.total
        manifest.suites[name] = plan.replace(planned=n, available=n).with_figures(figures)
    manifest.skipped = {suite: Remark(why) for suite, why in dict(skipped).items()}
    manifest.gating = Gating(**gating)
    return [gate.to_json() for gate in judge(manifest, lambda: rows, baseline)]


def thresholds(*bars):
    stored = msgspec.to_builtins([Bar(**bar) for bar in bars])
    commit = {"commit": "0" * 40, "committed": None, "changed": False}
    return ThresholdsFile(path="bars.toml", sha256="0" * 64, bars=stored, **commit)
