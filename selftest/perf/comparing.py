"""`compare` and `verify` on long runs, beside a bare parse of the same rows."""

import json
import sys

from benchproof.records.bundle import Bundle
from selftest.perf.decisions import decision_rows
from selftest.perf.harness import BENCHPROOF, report, side_by_side, target, timed, write_jsonl

_PARSE = "import json, sys\nfor name in sys.argv[1:]:\n for line in open(name): json.loads(line)"


def comparing(folder, rounds, count=100_000):
    cases = write_jsonl(folder / "cases.jsonl", decision_rows(count, 8, 40))
    for name in ("mock", "random"):
        run = ["run", f"--cases={cases}", f"--backend={name}", f"--label={name}", "-q"]
        timed([*BENCHPROOF, *run], folder)
    bundles = Bundle.all_in(folder / "results")
    compare = [*BENCHPROOF, "compare", "mock", "random"]
    commands = {
        "compare": [*compare, "--format=json"],
        "compare, each item as CSV": [*compare, "--table=items", "--format=csv"],
        "json.loads on both runs": [sys.executable, "-c", _PARSE, *(b.raw_path for b in bundles)],
        "verify, one run": [*BENCHPROOF, "verify", bundles[0].run_id],
    }
    timings = side_by_side(commands, folder, rounds)
    report(f"Two runs of {count:,} decisions", timings)
    [paired] = json.loads(timings["compare"].output)["paired"]
    return [
        target("items paired", paired["items"], at_least=count),
        target("seconds to compare", timings["compare"].seconds, at_most=10),
    ]
