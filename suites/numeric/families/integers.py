"""Number theory and recurrences."""

from itertools import product
from math import lcm, prod
from random import Random

from benchproof.suites.numeric.problem import Problem, series

_PRIMES = (2, 3, 5, 7, 11)


def shared_remainders(rng: Random) -> Problem | None:
    moduli = sorted(rng.sample(range(12, 46), 4))
    period = lcm(*moduli)
    if period == prod(moduli) or not 5000 < period < 90_000:
        return None
    smallest, floor = rng.randrange(period), rng.randint(100, 900) * 1000
    return Problem(
        f"What is the smallest integer greater than {floor} that leaves the remainders "
        f"{series(smallest % m for m in moduli)} when it is divided by {series(moduli)} "
        f"respectively?",
        smallest + ((floor - smallest) // period + 1) * period,
        slip=smallest,
    )


def power_tower(rng: Random) -> Problem:
    a, b, c = rng.randint(12, 98), rng.randint(3, 13), rng.randint(11, 60)
    modulus = prod(rng.sample((8, 9, 11, 13, 17, 19, 23, 25), 3))
    return Problem(
        f"What is the remainder when {a}^({b}^{c}) is divided by {modulus}? The sign ^ means "
        f"exponentiation.",
        pow(a, b**c, modulus),
        slip=pow(a, b * c, modulus),
    )


def trailing_zeros(rng: Random) -> Problem:
    top, bottom = rng.randint(1500, 4000), rng.randint(300, 1200)
    powers = {2: rng.randint(2, 6), 3: rng.randint(1, 3), rng.choice((5, 7)): rng.randint(0, 1)}
    allowed = {
        prime: sum(top // prime**k - bottom // prime**k for k in range(1, 13)) // power
        for prime, power in powers.items()
        if power
    }
    return Problem(
        f"The integer {top}! / {bottom}!, where ! is the factorial, is written in base "
        f"{prod(prime**power for prime, power in powers.items())}. With how many zeros does it "
        f"end? Give that count in base ten.",
        min(allowed.values()),
        slip=allowed[max(allowed)],
    )


def divisor_sum(rng: Random) -> Problem | None:
    powers = [rng.randint(low, high) for low, high in ((3, 6), (2, 4), (1, 3), (1, 2), (0, 1))]
    divisors = [
        prod(prime**k for prime, k in zip(_PRIMES, exponents, strict=True))
        for exponents in product(*(range(power + 1) for power in powers))
    ]
    wanted, unwanted = rng.choice((6, 10, 12, 14, 15, 18)), rng.choice((20, 28, 35, 36, 45, 63))
    if max(divisors) % unwanted:
        return None
    multiples = [d for d in divisors if d % wanted == 0]
    return Problem(
        f"What is the sum of all positive divisors of {max(divisors)} that are multiples of "
        f"{wanted} but not multiples of {unwanted}?",
        sum(d for d in multiples if d % unwanted),
        slip=sum(d for d in multiples if d % (wanted * unwanted)),
    )


def distant_term(rng: Random) -> Problem:
    first, second, p, q, constant = (rng.randint(2, 9) for _ in range(5))
    index, modulus = rng.randint(10_000, 60_000), prod(rng.sample((4, 5, 7, 9, 11), 3))
    # The matrix takes (a(n), a(n - 1), 1) one step on, and is raised by repeated squaring.
    step = ((p, q, constant), (1, 0, 0), (0, 0, 1))
    power: tuple[tuple[int, ...], ...] = ((1, 0, 0), (0, 1, 0), (0, 0, 1))
    for bit in f"{index - 1:b}":
        for factor in (power, step) if bit == "1" else (power,):
            power = tuple(
                tuple(sum(row[k] * factor[k][j] for k in range(3)) % modulus for j in range(3))
                for row in power
            )
    following, term = ((u * second + v * first + w) % modulus for u, v, w in power[:2])
    return Problem(
        f"A sequence has a(1) = {first} and a(2) = {second}, and every later term is a(n) = "
        f"{p} * a(n - 1) + {q} * a(n - 2) + {constant}. What is the remainder when a({index}) is "
        f"divided by {modulus}?",
        term,
        slip=following,
    )


def counting_out(rng: Random) -> Problem:
    people, step = rng.randint(60, 140), rng.randint(3, 7)
    start = rng.randint(2, people)
    offset = 0
    for size in range(2, people + 1):
        offset = (offset + step) % size
    return Problem(
        f"Tokens numbered 1 to {people} lie clockwise in a circle. Counting goes clockwise over "
        f"the tokens still there, and token {start} gets the first count. The token on which the "
        f"count reaches {step} is removed, and the next remaining token gets the first count of "
        f"the next round. What is the number of the last token left?",
        (offset + start - 1) % people + 1,
        slip=offset + 1,
    )


FAMILIES = (shared_remainders, power_tower, trailing_zeros, divisor_sum, distant_term, counting_out)
