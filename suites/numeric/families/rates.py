"""Flows, speeds and mixtures."""

from fractions import Fraction
from itertools import combinations
from random import Random

from benchproof.suites.numeric.problem import Problem, bullets, rounded, series


def filling_tank(rng: Random) -> Problem | None:
    a, b, drain = rng.randint(50, 95), rng.randint(35, 80), rng.randint(100, 190)
    b_opens, drain_opens, a_closes = sorted(rng.sample(range(4, 28), 3))
    level = Fraction(a_closes, a) + Fraction(a_closes - b_opens, b)
    drained = Fraction(a_closes - drain_opens, drain)
    if level >= 1:
        return None
    net_rate = Fraction(1, b) - Fraction(1, drain)
    return Problem(
        f"Pipe A alone fills an empty tank in {a} minutes, and pipe B alone in {b} minutes. A "
        f"drain alone empties the full tank in {drain} minutes. All rates are constant. The tank "
        f"is empty and everything is closed when A is opened. Counting from that moment, B is "
        f"opened after {b_opens} minutes, the drain is opened after {drain_opens} minutes, and A "
        f"is closed after {a_closes} minutes. How long after A was opened is the tank full?",
        a_closes + (1 - level + drained) / net_rate,
        slip=a_closes + (1 - level) / net_rate,
        form=rounded("in minutes", 2),
    )


def meeting_trains(rng: Random) -> Problem | None:
    distance, first, second = rng.randint(420, 780), rng.randint(70, 110), rng.randint(85, 140)
    halt_at, halt, slowed = rng.randint(60, 130), rng.randint(11, 38), rng.randint(48, 68)
    delay = rng.randint(17, 55)
    restart = Fraction(halt_at, first) + Fraction(halt, 60)

    def meeting_point(restart: Fraction) -> Fraction:
        gap = distance - halt_at - second * (restart - Fraction(delay, 60))
        return halt_at + gap * slowed / (slowed + second)

    if restart < Fraction(delay, 60) or meeting_point(restart) <= halt_at:
        return None
    return Problem(
        f"Stations P and Q are {distance} km apart on a double track. A freight train leaves P "
        f"for Q at {first} km/h. After {halt_at} km it stands still for {halt} minutes, and then "
        f"goes on at {slowed} km/h. An express leaves Q for P {delay} minutes after the freight "
        f"train left P, and runs at {second} km/h without stopping. Treat the trains as points "
        f"that change speed instantly. How far from P do they meet?",
        meeting_point(restart),
        slip=meeting_point(Fraction(halt_at, first)),
        form=rounded("in kilometres", 2),
    )


def repeated_mixing(rng: Random) -> Problem:
    volume, strength = rng.randint(80, 160), rng.randint(25, 60)
    steps = [(rng.randint(8, 24), rng.randint(6, 35), rng.randint(2, 85)) for _ in range(4)]

    def final(*, pours_first: bool) -> Fraction:
        held, percent = volume, Fraction(strength)
        for drawn, poured, added in steps:
            old = held if pours_first else held - drawn
            percent = (old * percent + poured * added) / (old + poured)
            held += poured - drawn
        return percent

    return Problem(
        f"A vat holds {volume} litres of a solution that is {strength}% acid by volume. Volumes "
        f"add, the vat never overflows, and it is always perfectly mixed. In this order:"
        + bullets(
            f"{drawn} litres are drawn off, then {poured} litres of {added}% acid are poured in."
            for drawn, poured, added in steps
        )
        + "What share of the final solution is acid?",
        final(pours_first=False),
        slip=final(pours_first=True),
        form=rounded("as a percentage", 2),
    )


def track_meetings(rng: Random) -> Problem:
    length, seconds = rng.choice((240, 300, 360, 400)), rng.randint(1500, 4000)
    slow, fast, against = *sorted(rng.sample(range(3, 14), 2)), rng.randint(3, 12)
    closing = [abs(u - v) for u, v in combinations((slow, fast, -against), 2)]
    moments = [
        Fraction(lap * length, speed)
        for speed in closing
        for lap in range(1, seconds * speed // length + 1)
    ]
    return Problem(
        f"Three cyclists start together from one point of a circular track {length} m long. Two "
        f"ride clockwise, at {series((slow, fast))} m/s, and the third rides anticlockwise at "
        f"{against} m/s. At how many distinct moments after the start, up to and including "
        f"{seconds} seconds, are at least two of them at the same point of the track?",
        len(set(moments)),
        slip=len(moments),
    )


FAMILIES = (filling_tank, meeting_trains, repeated_mixing, track_meetings)
