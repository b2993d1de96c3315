"""Every answer is found again from the prompt's text alone, by brute force or simulation."""

import json
import re
from collections import Counter
from dataclasses import replace
from decimal import Decimal
from fractions import Fraction
from itertools import permutations

import pytest

from benchproof.core.json_types import digest
from benchproof.core.settings import RunSettings
from benchproof.suites.numeric.families import FAMILIES
from benchproof.suites.numeric.items import draw_cases, is_degenerate
from benchproof.suites.numeric.problem import Problem, rounded
from benchproof.suites.numeric.suite import NUMERIC
from selftest.suites import numeric_solvers

SEEDS = range(15)


@pytest.mark.parametrize("beads", ["aabbccdd", "aaabbcd", "aaabbbcc", "aaabbbcd"])
def test_the_bracelet_solver_agrees_with_listing_them(beads):
    rings = set(map("".join, permutations(beads)))
    turned = ([r[k:] + r[:k] for r in (ring, ring[::-1]) for k in range(len(r))] for ring in rings)
    counts = " ".join(str(beads.count(colour)) for colour in "abcd")
    assert numeric_solvers.bracelets(counts) == len(set(map(min, turned)))


@pytest.mark.parametrize("family", FAMILIES, ids=lambda family: family.__name__)
def test_a_second_method_finds_the_same_answer_from_the_prompt(family):
    cases = [case for seed in SEEDS for case in draw_cases(family, seed, 2)]
    for case in cases:
        statement, instruction = case.prompt.rsplit("\n\n", 1)
        found = Decimal(getattr(numeric_solvers, family.__name__)(statement))
        if asked := re.search(r"rounded to (\d) decimal places", instruction):
            last_place = Decimal(10) ** -int(asked[1])
            assert case.tolerance == last_place / 2
            assert abs(found - case.answer) < last_place * Decimal("0.401"), case.prompt
            assert found.quantize(last_place) == case.answer
        else:
            assert (found, 0) == (case.answer, case.tolerance), case.prompt
        assert case.answer not in (0, 1, *numeric_solvers.numbers(case.prompt, Decimal))
    assert len({case.prompt for case in cases}) >= 0.9 * len(cases)


def test_the_items_follow_from_the_seed_alone():
    first, again, other = (NUMERIC.load(RunSettings(seed=seed)).cases for seed in (1, 1, 2))
    assert first == again
    assert [case.id for case in first] == [case.id for case in other]
    assert not {digest(c.content()) for c in first} & {digest(c.content()) for c in other}
    tasks = Counter(case.slices["task"] for case in first)
    assert len(tasks) >= 24
    assert set(tasks.values()) == {2}


@pytest.mark.parametrize(
    "change",
    [
        {"slip": Fraction(12_341, 1000)},
        {"value": 0},
        {"value": 1},
        {"value": Fraction(3, 100)},
        {"value": Fraction(15, 2)},
        {"value": Fraction(12_345, 1000)},
        {"value": Fraction(123_446, 10_000)},
    ],
    ids=["slip is right", "zero", "one", "tiny", "printed", "tie", "near a tie"],
)
def test_a_degenerate_draw_is_recognised(change):
    sound = Problem("A rod is 7.5 m long.", Fraction(12_342, 1000), 15, rounded("in metres", 2))
    assert not is_degenerate(sound)
    assert is_degenerate(replace(sound, **change))


def test_a_family_that_never_gives_a_problem_is_an_error_and_not_a_hang():
    def barren(rng):
        return None

    with pytest.raises(RuntimeError, match="barren gave fewer than 2"):
        draw_cases(barren, 0, 2)


def test_more_digits_pass_and_a_wrong_last_digit_does_not(project):
    cases = [case for case in NUMERIC.load(RunSettings(seed=7)).cases if case.tolerance]
    replies, wanted = [], {}
    for index, case in enumerate(cases):
        # The two items of a family take one side each.
        off, wanted[case.id] = [("0.7", "correct"), ("-2", "wrong")][index % 2]
        said = case.answer + case.tolerance * Decimal(off)
        replies.append({"id": case.id, "reply": f"So we get it.\n\n**Final answer:** {said}"})
    project.write("replies.jsonl", "\n".join(map(json.dumps, replies)))
    result = project.run(
        "--suite=numeric", "--seed=7", "--model=replies.jsonl", "-k", " or ".join(wanted)
    )
    assert result.outcomes == wanted
