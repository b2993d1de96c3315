"""Turns a family's draws into cases, and draws again where one would measure nothing."""

import re
from decimal import Decimal
from fractions import Fraction
from random import Random

from benchproof.core.chat import Reply
from benchproof.core.chat_cases import NumberCase, Script
from benchproof.core.json_types import derive_seed
from benchproof.graders.number import NUMBER_INSTRUCTION
from benchproof.suites.numeric.problem import Family, Problem

_MOST_DRAWS = 10_000
# In units of the last place: below this an answer can be guessed.
_SMALLEST_ANSWER = 12
# In the same units: nearer to a tie than this, sound working could round the other way.
_TIE_MARGIN = Fraction(1, 10)


def draw_cases(family: Family, seed: int, count: int) -> list[NumberCase]:
    """Each family has a stream of its own, so adding one leaves the other items as they are."""
    name = family.__name__.replace("_", "-")
    rng = Random(derive_seed(seed, "numeric", name))
    problems: dict[Decimal, Problem] = {}
    for _ in range(_MOST_DRAWS):
        problem = family(rng)
        if problem and not is_degenerate(problem):
            problems.setdefault(problem.form.write(problem.value), problem)
        if len(problems) == count:
            return [_case(name, index, each) for index, each in enumerate(problems.values())]
    raise RuntimeError(f"{name} gave fewer than {count} usable problems in {_MOST_DRAWS} draws")


def is_degenerate(problem: Problem) -> bool:
    form = problem.form
    answer, in_last_places = form.write(problem.value), problem.value * 10**form.places
    printed = {Decimal(number) for number in re.findall(r"\d+(?:\.\d+)?", _prompt(problem))}
    return (
        answer in {1, form.write(problem.slip), *printed}
        or in_last_places < _SMALLEST_ANSWER
        or abs(in_last_places % 1 - Fraction(1, 2)) < _TIE_MARGIN
    )


def _prompt(problem: Problem) -> str:
    return f"{problem.statement}\n\n{problem.form.instruction} {NUMBER_INSTRUCTION}"


def _case(name: str, index: int, problem: Problem) -> NumberCase:
    form = problem.form
    answer = form.write(problem.value)
    last_digit_off = answer + Decimal(1).scaleb(-form.places)
    return NumberCase(
        id=f"{name}-{index}",
        suite="numeric",
        slices={"task": name},
        prompt=_prompt(problem),
        answer=answer,
        tolerance=form.tolerance,
        right=_says(answer),
        wrong=(_says(form.write(problem.slip)), _says(last_digit_off)),
    )


def _says(answer: Decimal) -> Script:
    return (Reply(f"Final answer: {answer:f}"),)
