"""Combinatorics, by inclusion and exclusion or by symmetry."""

from collections.abc import Sequence
from functools import cache
from itertools import combinations, pairwise, product
from math import comb, factorial, gcd, prod
from random import Random

from benchproof.suites.numeric.problem import Problem, series


def blocked_paths(rng: Random) -> Problem:
    width, height = rng.randint(8, 12), rng.randint(7, 10)
    closed = sorted(rng.sample(list(product(range(1, width), range(1, height))), 4))

    def through(points: Sequence[tuple[int, int]]) -> int:
        legs = pairwise([(0, 0), *points, (width, height)])
        return prod(comb(u - x + v - y, u - x) if v >= y else 0 for (x, y), (u, v) in legs)

    terms = [(-1) ** k * sum(map(through, combinations(closed, k))) for k in range(5)]
    return Problem(
        f"A robot walks on a grid from (0, 0) to ({width}, {height}). Each step increases exactly "
        f"one coordinate by one. It may not visit the points {series(closed)}. How many different "
        f"paths can it take?",
        sum(terms),
        slip=abs(sum(terms[:2])),
    )


def bounded_shares(rng: Random) -> Problem:
    bounds = [(low := rng.randint(0, 4), low + rng.randint(4, 10)) for _ in range(5)]
    spans = [high - low + 1 for low, high in bounds]
    spare = sum(spans) // 2 - rng.randint(1, 6)
    terms = [
        (-1) ** k
        * sum(comb(spare - n + 4, 4) for n in map(sum, combinations(spans, k)) if n <= spare)
        for k in range(6)
    ]
    return Problem(
        f"All of {spare + sum(low for low, _ in bounds)} identical crates are to be shared among "
        f"five different shops. The shops must receive, in turn, "
        f"{series(f'{low} to {high}' for low, high in bounds)} crates, limits included. In how "
        f"many ways can this be done?",
        sum(terms),
        slip=abs(sum(terms[:2])),
    )


def digit_sums(rng: Random) -> Problem:
    low, high = rng.randint(1200, 9000), rng.randint(31_000, 79_000)
    total, banned = rng.randint(15, 27), rng.randint(1, 9)

    @cache
    def endings(length: int, needed: int, without: int | None) -> int:
        if length == 0:
            return int(needed == 0)
        return sum(endings(length - 1, needed - d, without) for d in range(10) if d != without)

    def below(limit: int, without: int | None) -> int:
        digits = [int(digit) for digit in str(limit)]
        return sum(
            endings(len(digits) - place - 1, total - sum(digits[:place]) - smaller, without)
            for place, digit in enumerate(digits)
            for smaller in range(digit)
            if without not in (*digits[:place], smaller)
        )

    return Problem(
        f"How many integers from {low} to {high} inclusive have decimal digits that add up to "
        f"{total} and do not contain the digit {banned}?",
        below(high + 1, banned) - below(low, banned),
        slip=below(high + 1, banned),
    )


def separated_letters(rng: Random) -> Problem:
    counts = [rng.randint(2, 4), *(rng.randint(1, 4) for _ in range(3)), rng.randint(1, 3)]
    letters = sorted(rng.sample("ABCDEFGHKMNPRSTU", 5))
    # Glue each letter's copies into blocks, with a sign for every join.
    separated = sum(
        (-1) ** (sum(counts) - sum(blocks))
        * prod(comb(n - 1, k - 1) for n, k in zip(counts, blocks, strict=True))
        * _orders(blocks)
        for blocks in product(*(range(1, n + 1) for n in counts))
    )
    glued = sum(_orders([*counts[:i], 1, *counts[i + 1 :]]) for i, n in enumerate(counts) if n > 1)
    word = "".join(letter * n for letter, n in zip(letters, counts, strict=True))
    return Problem(
        f"How many distinct strings can be made by rearranging all the letters of {word} so that "
        f"no two adjacent letters are the same?",
        separated,
        slip=abs(_orders(counts) - glued),
    )


def bracelets(rng: Random) -> Problem:
    counts = [rng.randint(2, 8), rng.randint(2, 7), rng.randint(2, 6), rng.randint(2, 6)]
    beads, common = sum(counts), gcd(*counts)
    periods = [beads // gcd(turn, beads) for turn in range(beads)]
    by_turns = sum(_orders([n // p for n in counts]) for p in periods if common % p == 0)
    # With at most two odd colours, the mirror lines fix this many arrangements on average.
    by_flips = beads * _orders([n // 2 for n in counts]) if sum(n % 2 for n in counts) < 3 else 0
    return Problem(
        f"A bracelet is a closed ring of {counts[0]} black, {counts[1]} white, {counts[2]} amber "
        f"and {counts[3]} green beads, evenly spaced and with no clasp. Beads of one colour are "
        f"identical. Two bracelets are the same if one can be rotated or turned over to match the "
        f"other. How many different bracelets are there?",
        (by_turns + by_flips) // (2 * beads),
        slip=by_turns // beads,
    )


def _orders(counts: Sequence[int]) -> int:
    return factorial(sum(counts)) // prod(map(factorial, counts))


FAMILIES = (blocked_paths, bounded_shares, digit_sums, separated_letters, bracelets)
