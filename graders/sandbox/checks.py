"""Grades by checks. Only their arguments enter the sandbox; results are compared out here."""

import builtins
from collections.abc import Sequence

from benchproof.core.code_cases import Check
from benchproof.graders.sandbox.cells import Cells
from benchproof.graders.sandbox.inside.remote import Failed, Raised, Remote, not_defined, not_loaded
from benchproof.graders.sandbox.inside.showing import show, show_call, show_mismatch


def run_checks(sources: list[str], entry_point: str, checks: Sequence[Check], cells: Cells) -> None:
    remote = cells.remote()
    try:
        remote.ask("load", *sources)
        if remote.ask("defines", entry_point) is not True:
            raise not_defined(entry_point)
    except Raised as raised:
        raise not_loaded(raised.built_in, str(raised)) from None
    for check in checks:
        try:
            _run(remote, entry_point, check)
        except Failed as failed:
            call = show_call(entry_point, check.args, {})
            raise Failed(failed.reason, f"{call}: {failed}") from None


def _run(remote: Remote, entry_point: str, check: Check) -> None:
    try:
        got = remote.ask("run", entry_point, check.args)
    except Raised as raised:
        if check.raises and issubclass(raised.built_in, getattr(builtins, check.raises)):
            return
        expected = check.raises or show(check.expected)
        raise Failed("mismatch", f"expected {expected}, raised {raised}") from None
    if check.raises:
        raise Failed("mismatch", f"expected {check.raises}, got {show(got)}")
    if got != check.expected:
        raise Failed("mismatch", show_mismatch(check.expected, got))
