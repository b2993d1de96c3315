"""EvalPlus's rows as cases. The files are pinned, so their 15 MB of tests are not checked here."""

import gzip
import re
from pathlib import Path

import msgspec

from benchproof.core.code_cases import CodeCase
from benchproof.core.json_types import JsonObject
from benchproof.loaders.code_rows import completion_case, function_case
from benchproof.suite import Loaded

# Faults of the released tests: what stands there, and what was meant.
_MENDS = {
    # It unpacks a float, so every solution fails.
    "assert _poly(*candidate(*inp), inp) <=": "assert abs(_poly(*inp, candidate(*inp))) <=",
    # It asserts nothing, so every solution passes.
    "exact_match = exp == (out is not None)\n": (
        "exact_match = exp == (out is not None)\n    assert exact_match\n"
    ),
    # Five of its 112 inputs ask for 6 to 128 million values, which is past the sandbox's limits.
    "    assertion(combinations_colors(": (
        "    if len(inp[0]) < 4 or inp[1] < 76: assertion(combinations_colors("
    ),
}


def load(suite: str, path: Path) -> Loaded:
    rows = msgspec.json.Decoder().decode_lines(gzip.decompress(path.read_bytes()))
    cases = [_case(suite, row) for row in rows]
    mended = [case.id for case, row in zip(cases, rows, strict=True) if case.tests != row["test"]]
    return Loaded(cases, [f"tests mended: {', '.join(mended)}"])


def _case(suite: str, row: JsonObject) -> CodeCase:
    tests = row["test"]
    for faulty, meant in _MENDS.items():
        tests = tests.replace(faulty, meant)
    named = {"suite": suite, "slices": {"task": "code", "type": "code"}}
    if "entry_point" in row:
        return completion_case(
            row["prompt"],
            row["entry_point"],
            tests,
            row["canonical_solution"],
            id=row["task_id"],
            **named,
        )
    entry_point = re.findall(r"assertion\((\w+)\(", tests)[-1]
    # As in EvalPlus's prompt, the first assert tells the function's name and arguments.
    task = f"{row['prompt']}\n{row['test_list'][0]}"
    return function_case(
        task, entry_point, tests, row["code"], id=f"Mbpp/{row['task_id']}", **named
    )
