"""`--resume`: a case that already has a row is reported from it, and not run again."""

import sys
from itertools import pairwise
from pathlib import Path

from benchproof.audit.resuming import (
    carry_gates_over,
    check_rows_unaltered,
    check_same_work,
    refuse,
)
from benchproof.core.errors import BadInput
from benchproof.core.masking import MASK, shown_arguments
from benchproof.core.terminal import with_command
from benchproof.plugin.state import Bench, Entry, Run
from benchproof.records import Manifest, Row
from benchproof.records.bundle import Bundle
from benchproof.records.raw import decode_row, encode_row
from benchproof.records.verdicts import Verdict


def restore(run: Run, bundle: Bundle, plan: Manifest) -> Manifest:
    """Returns the earlier manifest."""
    earlier = bundle.manifest()
    kept = {k: v for k, v in earlier.invocation.items() if k in ("label", "regraded_from")}
    plan.invocation = kept | plan.invocation
    check_same_work(earlier, plan.settings, plan.suites)
    carry_gates_over(earlier, plan)
    check_rows_unaltered(bundle, earlier)
    entries = {entry.key: entry for entry in run.entries}
    for row in bundle.rows():
        entry = entries.pop(row.key, None)
        if entry is None or entry.sha256 != row.item_sha256:
            raise BadInput(
                f"cannot resume {bundle.run_id}: its row {row.id!r} is not one of its cases"
            )
        if row.outcome != "error":
            if _is_regrouped(entry, row):
                refuse(earlier, [f"{row.suite} {row.id} now has another group or other slices"])
            entry.verdict, entry.restored = Verdict.of_row(row), True
    return earlier


def _is_regrouped(entry: Entry, row: Row) -> bool:
    """No hash covers these, yet intervals and the accuracy of each task rest on them."""
    today = row.replace(
        group=entry.group or None, slices=dict(entry.case.slices) if entry.case else {}
    )
    if (today.group, today.slices) != (row.group, row.slices):
        # A value that is not text changes as it is stored.
        today = decode_row(encode_row(today))
    return (today.group, today.slices) != (row.group, row.slices)


def how_to_resume(bench: Bench) -> str:
    """With the command that is running, and its runs named."""
    ids = ",".join(run.recorder.bundle.run_id for run in bench.runs if run.recorder)
    if bench.is_embedded:
        return f"to resume: call evaluate again with resume={ids!r}"
    if bench.config.getoption("lf", False) or bench.config.getoption("stepwise", False):
        return "to go on, run the same command: --lf and --sw choose other cases each time"
    is_module = Path(sys.argv[0]).name == "__main__.py"
    words = sys.orig_argv if is_module else sys.argv
    flags = ("--resume", "--bench-resume")
    kept = [
        word
        for before, word in pairwise(["", *words])
        if word.partition("=")[0] not in flags and (before not in flags or word.startswith("-"))
    ]
    flag = "--resume" if bench.is_standalone else "--bench-resume"
    command = [*shown_arguments(kept), f"{flag}={ids}"]
    masked = f", with the key in place of {MASK}" * any(MASK in word for word in command)
    return with_command(f"to resume{masked}:", command)
