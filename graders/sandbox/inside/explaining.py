"""Says whose fault it is that the tests raised, and what went wrong."""

from types import TracebackType
from typing import Any

from benchproof.graders.sandbox.inside import values
from benchproof.graders.sandbox.inside.failures import STUMBLED, Failed
from benchproof.graders.sandbox.inside.refusals import refusal_in, steps_of
from benchproof.graders.sandbox.inside.showing import show, show_exception, show_mismatch
from benchproof.graders.sandbox.inside.solution import MODULE

FILE = "tests.py"


def explain(
    exception: BaseException, last: tuple[object, BaseException | None] | None, sides: list[object]
) -> Failed:
    """`last` is what the solution last gave or raised, if it was used. `sides` are of an `==`."""
    text, (got, raised) = shown(exception), last or (None, None)
    if exception is raised:
        return Failed("mismatch", f"raised {text}")
    if isinstance(exception, ImportError) and exception.name == MODULE:
        return Failed("invalid", f"the tests raised {text}")
    # With any other status, the tests say that the code has failed.
    ends_early = isinstance(exception, SystemExit) and not exception.code
    is_own = ends_early or isinstance(exception, ImportError | MemoryError)
    if last is None or is_own or refusal_in(exception):
        return Failed("tests", f"they raised {text}")
    outcome = f"raised {shown(raised)}" if raised else f"got {show(got)}"
    if not isinstance(exception, AssertionError):
        return Failed(STUMBLED, f"{outcome}, and then the tests raised {text}")
    steps = steps_of(exception)
    in_unittest = [s.tb_frame.f_locals for s in steps if s.tb_frame.f_code.co_name == "assertIs"]
    if in_unittest and "expr2" in in_unittest[0]:
        sides = [in_unittest[0]["expr1"], in_unittest[0]["expr2"]]
    elif len(sides) != 2 or not _is_in_tests(steps[-1]):
        said = f": {str(exception).partition(chr(10))[0][:300]}" if exception.args else ""
        return Failed("mismatch", f"{outcome}, which fails an assert{said}")
    if _are_copies(*sides):
        return Failed("limit", "`is` cannot tell whether two equal values were one in the solution")
    if sides[1] is got and sides[0] is not got:
        sides.reverse()
    return Failed("mismatch", show_mismatch(sides[1], sides[0]))


def shown(exception: BaseException) -> str:
    return show_exception(type(exception).__name__, BaseException.args.__get__(exception))  # type: ignore[attr-defined]


def _are_copies(one: object, other: object) -> bool:
    kind: Any = type(one)
    is_copied = kind in values.BARE or values.is_value(kind)
    return is_copied and kind is type(other) and one == other


def line_of(exception: BaseException) -> int | None:
    return next((step.tb_lineno for step in steps_of(exception)[::-1] if _is_in_tests(step)), None)


def _is_in_tests(step: TracebackType) -> bool:
    return step.tb_frame.f_code.co_filename == FILE
