"""Conditional chances and expectations."""

from collections import Counter
from fractions import Fraction
from math import comb, prod
from random import Random

from benchproof.suites.numeric.problem import PROBABILITY, Problem, bullets, rounded, series


def conditional_dice(rng: Random) -> Problem:
    sides = sorted(rng.choices((4, 6, 8, 10, 12), k=4))
    target, face = sum(sides) // 2 + rng.randint(1, 6), rng.randint(1, 4)

    def rolls_reaching_target(*, without: int | None) -> int:
        totals = Counter({0: 1})
        for die in sides:
            before, totals = totals, Counter()
            for shown in range(1, die + 1):
                if shown != without:
                    totals.update({total + shown: ways for total, ways in before.items()})
        return sum(ways for total, ways in totals.items() if total >= target)

    both = rolls_reaching_target(without=None) - rolls_reaching_target(without=face)
    return Problem(
        f"Four fair dice with {series(sides)} faces, each numbered from one upwards, are rolled. "
        f"Given that at least one die shows {face}, what is the probability that the total is at "
        f"least {target}?",
        Fraction(both, prod(sides) - prod(die - 1 for die in sides)),
        slip=Fraction(both, prod(sides)),
        form=PROBABILITY,
    )


def urn_draw(rng: Random) -> Problem:
    red, blue, green = (rng.randint(4, 14) for _ in range(3))
    drawn = rng.randint(6, 8)
    ways = {
        (r, b): comb(red, r) * comb(blue, b) * comb(green, drawn - r - b)
        for r in range(1, drawn)
        for b in range(1, drawn - r)
    }
    favourable = sum(count for (r, b), count in ways.items() if r > b)
    return Problem(
        f"An urn holds {red} red, {blue} blue and {green} green balls, of which {drawn} are drawn "
        f"at random without replacement. Given that all three colours were drawn, what is the "
        f"probability that strictly more red than blue balls were drawn?",
        Fraction(favourable, sum(ways.values())),
        slip=Fraction(favourable, comb(red + blue + green, drawn)),
        form=PROBABILITY,
    )


def repeated_tests(rng: Random) -> Problem:
    shares = [rng.randint(15, 40), rng.randint(15, 40)]
    shares.append(100 - sum(shares))
    faulty = rng.sample(range(2, 16), 3)
    hit, false_alarm = rng.randint(72, 94), rng.randint(6, 19)
    tests = rng.randint(3, 5)
    alarms = rng.randint(2, tests - 1)
    if_faulty, if_sound = (p**alarms * (100 - p) ** (tests - alarms) for p in (hit, false_alarm))
    priors = [share * rate for share, rate in zip(shares, faulty, strict=True)]
    evidence = sum(priors) * if_faulty + (100 * 100 - sum(priors)) * if_sound
    return Problem(
        "Three plants make all of a company's sensors:"
        + bullets(
            f"Plant {plant} makes {share}% of them, and {rate}% of its sensors are faulty."
            for plant, share, rate in zip("ABC", shares, faulty, strict=True)
        )
        + f"A test flags a faulty sensor with probability {hit}% and a sound one with probability "
        f"{false_alarm}%, whatever its plant. Given a sensor's condition, repeats of the test are "
        f"independent. A random sensor is tested {tests} times and is flagged exactly {alarms} "
        f"times. What is the probability that it comes from plant B?",
        Fraction(priors[1] * if_faulty + (shares[1] * 100 - priors[1]) * if_sound, evidence),
        slip=Fraction(priors[1], sum(priors)),
        form=PROBABILITY,
    )


def pattern_wait(rng: Random) -> Problem:
    pattern, percent = "".join(rng.choices("HT", k=rng.randint(5, 8))), rng.randrange(30, 75, 5)
    chance = {"H": Fraction(percent, 100), "T": Fraction(100 - percent, 100)}
    # Each prefix that is also a suffix adds the reciprocal of its chance.
    waits = [
        1 / prod((chance[side] for side in pattern[:length]), start=Fraction(1))
        for length in range(1, len(pattern) + 1)
        if pattern.endswith(pattern[:length])
    ]
    return Problem(
        f"A coin shows heads (H) with probability {percent}% and tails (T) otherwise. It is tossed "
        f"until the latest tosses spell {pattern}, in that order. What is the expected total "
        f"number of tosses?",
        sum(waits),
        slip=waits[-1],
        form=rounded("in tosses", 2),
    )


def streaky_series(rng: Random) -> Problem:
    opening, after_win, after_loss = (rng.randrange(a, a + 30) for a in (40, 55, 25))
    needed = rng.randint(3, 4)

    def chance(wins: int, losses: int, percent: int, on_win: int, on_loss: int) -> Fraction:
        if needed in (wins, losses):
            return Fraction(wins == needed)
        won = chance(wins + 1, losses, on_win, on_win, on_loss)
        lost = chance(wins, losses + 1, on_loss, on_win, on_loss)
        return (percent * won + (100 - percent) * lost) / 100

    return Problem(
        f"Two teams play until one has won {needed} games; there are no draws. The Herons win the "
        f"first game with probability {opening}%. They win any later game with probability "
        f"{after_win}% if they won the game just before it, and {after_loss}% if they lost that "
        f"one. What is the probability that the Herons win the series?",
        chance(0, 0, opening, after_win, after_loss),
        slip=chance(0, 0, opening, opening, opening),
        form=PROBABILITY,
    )


FAMILIES = (conditional_dice, urn_draw, repeated_tests, pattern_wait, streaky_series)
