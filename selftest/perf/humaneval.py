"""Sandboxed grading beside human-eval, which runs the same samples with no isolation."""

import json
import os
import sys
from pathlib import Path

from benchproof.records.bundle import Bundle
from selftest.perf.harness import BENCHPROOF, report, side_by_side, target, write_jsonl
from selftest.project import read_raw

HUMAN_EVAL = Path(sys.executable).with_name("evaluate_functional_correctness")


def distinct_samples(count):
    """Canonical solutions, each with a statement of its own, so that no verdict can be reused."""
    from human_eval.data import read_problems

    problems = list(read_problems().values())
    for index in range(count):
        problem = problems[index % len(problems)]
        body = f"    _sample = {index}\n{problem['canonical_solution']}"
        yield problem | {"task_id": f"{problem['task_id']}.{index}"}, body


def humaneval(folder, rounds, count=1640):
    samples = list(distinct_samples(count))
    problems = write_jsonl(folder / "humaneval.jsonl", (problem for problem, _ in samples))
    replies, completions = (
        write_jsonl(folder / f"{key}.jsonl", ({id: p["task_id"], key: b} for p, b in samples))
        for id, key in (("id", "reply"), ("task_id", "completion"))
    )
    workers = len(os.sched_getaffinity(0))
    ours = [*BENCHPROOF, "run", f"--cases={problems}", "--backend=replay", f"--model={replies}"]
    theirs = [HUMAN_EVAL, completions, f"--problem_file={problems}", f"--n_workers={workers}"]
    timings = side_by_side({"benchproof": ours, "human-eval": theirs}, folder, rounds)
    report(f"{count} HumanEval samples, {workers} workers", timings)

    rows = read_raw(Bundle.all_in(folder / "results")[-1].raw_path)
    their_rows = Path(f"{completions}_results.jsonl").read_text().splitlines()
    passed = sum(row["outcome"] == "correct" for row in rows)
    they_passed = sum(json.loads(row)["passed"] for row in their_rows)
    speedup = timings["human-eval"].seconds / timings["benchproof"].seconds
    return [
        target("samples that either failed", 2 * count - passed - they_passed, at_most=0),
        target("speed-up", speedup, at_least=2.5),
    ]
