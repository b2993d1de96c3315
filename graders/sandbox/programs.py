"""Grades a program by what it prints. Only its input enters the sandbox."""

from collections.abc import Sequence

from benchproof.core.code_cases import ProgramRun
from benchproof.graders.sandbox.cells import Cells
from benchproof.graders.sandbox.inside.remote import Failed, Raised
from benchproof.graders.sandbox.inside.showing import show, show_mismatch


def run_program(source: str, runs: Sequence[ProgramRun], cells: Cells) -> None:
    remote = cells.remote()
    for run in runs:
        try:
            _judge(run, remote.ask("program", source, run.input))
        except Raised as raised:
            reason = (
                "invalid" if issubclass(raised.built_in, SyntaxError | ImportError) else "mismatch"
            )
            raise Failed(reason, f"input {show(run.input)}: raised {raised}") from None
        except Failed as failed:
            raise Failed(failed.reason, f"input {show(run.input)}: {failed}") from None


def _judge(run: ProgramRun, answer: object) -> None:
    match answer:
        case (0, str(output)):
            if (got := _tidy(output)) != (expected := _tidy(run.output)):
                raise Failed("mismatch", show_mismatch(expected, got))
        case (int(status), _):
            raise Failed("mismatch", f"the program ended with status {show(status)}")
        case _:
            raise Failed("invalid", "the code sent something that is not its output")


def _tidy(output: str) -> str:
    """Without what nobody can see: space at the end of a line, and blank lines at the end."""
    return "\n".join(line.rstrip() for line in output.rstrip().split("\n"))
