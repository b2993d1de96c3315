"""Grades the number that a reply gives."""

from fractions import Fraction

from benchproof.core.chat import Reply
from benchproof.core.chat_cases import Number
from benchproof.core.errors import BadInput, WrongAnswer
from benchproof.graders.reply import answer_text, ending, grading
from benchproof.parsing.instructions import NUMBER_INSTRUCTION

__all__ = ["NUMBER_INSTRUCTION", "assert_number"]


def assert_number(reply: Reply | str, answer: Number, tolerance: Number = 0) -> None:
    """The reply's final number must be within `tolerance` of `answer`, in exact arithmetic.

    The tolerance is absolute. A float counts as the decimal that it prints as, so `0.1` is one
    tenth. A unit is left off and never converted: `60%` is 60, not 0.6.
    """
    from benchproof.parsing.number import find_number
    from benchproof.parsing.numerals import as_numeral, rounded

    __tracebackhide__ = True
    gold, slack = _exact(answer, "answer"), _exact(tolerance, "tolerance")
    if slack < 0:
        raise BadInput(f"the tolerance must not be negative, but it is {tolerance}")
    expected = as_numeral(gold) + (f" ± {as_numeral(slack)}" if slack else "")
    with grading("number", expected, gold=as_numeral(gold), tolerance=as_numeral(slack)) as facts:
        text = answer_text(reply)
        answer_given = find_number(text)
        facts["reading"] = answer_given.reading
        if (found := answer_given.value) is None:
            raise WrongAnswer("no answer", f"the reply commits to no one number; {ending(text)}")
        facts["answer"] = as_numeral(found)
        if (off := abs(found - gold)) > slack:
            raise WrongAnswer("mismatch", f"it is off by {rounded(off, 6):g}")


def _exact(number: Number, name: str) -> Fraction:
    try:
        if not isinstance(number, bool | str):
            return Fraction(str(number) if not isinstance(number, int | Fraction) else number)
    except ValueError:
        pass
    raise BadInput(
        f"the {name} must be a finite int, float, Decimal or Fraction, not {number!r:.80}"
    )
