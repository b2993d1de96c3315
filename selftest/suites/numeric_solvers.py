"""A second method for each family of the numeric suite, named after it. Each reads the prompt."""

import math
import re
from collections import Counter, deque
from datetime import date, datetime, timedelta
from decimal import ROUND_HALF_UP, Decimal
from functools import cache
from itertools import combinations, pairwise, product

import numpy as np


def numbers(text, kind=int):
    return [kind(number) for number in re.findall(r"\d+(?:\.\d+)?", text)]


def groups(values, size):
    return list(zip(*[iter(values)] * size, strict=True))


def cents(amount):
    return amount.quantize(Decimal("0.01"), ROUND_HALF_UP)


def first_root(function, high):
    """Where a function that starts below zero crosses it."""
    low = 0
    for _ in range(60):
        middle = (low + high) / 2
        low, high = (middle, high) if function(middle) < 0 else (low, middle)
    return low


def filling_tank(text):
    a, b, drain, b_opens, drain_opens, a_closes = numbers(text)
    level = 0
    for minute in range(2000):
        flow = (minute < a_closes) / a + (minute >= b_opens) / b - (minute >= drain_opens) / drain
        if level + flow >= 1:
            return minute + (1 - level) / flow
        level += flow
    raise AssertionError("the tank never fills")


def meeting_trains(text):
    distance, first, halt_at, halt, slowed, delay, second = numbers(text)

    def freight(t):
        return min(first * t, halt_at) + slowed * max(t - halt_at / first - halt / 60, 0)

    return freight(
        first_root(lambda t: freight(t) + second * max(t - delay / 60, 0) - distance, 99)
    )


def repeated_mixing(text):
    volume, strength, *steps = numbers(text)
    parts = np.array([strength, 100 - strength]) * volume / 100
    for drawn, poured, added in groups(steps, 3):
        parts += np.array([added, 100 - added]) * poured / 100 - parts / parts.sum() * drawn
        assert parts.min() > 0
    return 100 * parts[0] / parts.sum()


def track_meetings(text):
    length, a, b, c, seconds = numbers(text)
    ticks_a_second = math.lcm(b - a, a + c, b + c)
    # Every meeting falls on a whole multiple of `length` ticks.
    ticks = np.arange(length, seconds * ticks_a_second + 1, length)
    x, y, z = (speed * ticks % (length * ticks_a_second) for speed in (a, b, -c))
    return int(((x == y) | (y == z) | (x == z)).sum())


def loan_balance(text):
    owed, rate, payment, missed, fee, months = numbers(text, Decimal)
    for month in range(1, int(months) + 1):
        owed += cents(owed * rate / 1200)
        owed += fee if month == missed else -payment
    return owed


def tiered_bill(text):
    low, first, middle, second, high, threshold, rebate, standing, tax, *used = numbers(
        text, Decimal
    )
    total = 0
    for units in used:
        meter = range(1, int(units) + 1)
        prices = (low if n <= first else middle if n <= first + second else high for n in meter)
        due = cents(sum(prices) / 100)
        due += standing - cents(max(due - threshold, 0) * rebate / 100)
        total += due + cents(due * tax / 100)
    return total


def fifo_profit(text):
    shelf, profit, fee = deque(), 0, numbers(text, Decimal)[-1]
    for verb, units, price in re.findall(r"(buys|sells) (\d+) at \$([\d.]+)", text):
        if verb == "buys":
            shelf += [Decimal(price)] * int(units)
        else:
            profit += sum(Decimal(price) - shelf.popleft() for _ in range(int(units))) - fee
    return profit


def shift_pay(text):
    rate, plain_hours, factor, dusk, _, dawn, _, premium = numbers(text, Decimal)[:8]
    total = 0
    for start, end in re.findall(r"- (\S+) to (\S+)", text):
        now, minutes = datetime.strptime(start, "%H:%M"), 0
        while f"{now:%H:%M}" != end:
            total += rate * (factor if minutes >= plain_hours * 60 else 1)
            total += premium * (not dawn <= now.hour < dusk)
            now, minutes = now + timedelta(minutes=1), minutes + 1
    return cents(total / 60)


def conditional_dice(text):
    *sides, face, target = numbers(text)
    rolls = [roll for roll in product(*(range(1, n + 1) for n in sides)) if face in roll]
    return sum(sum(roll) >= target for roll in rolls) / len(rolls)


def urn_draw(text):
    *urn, drawn = numbers(text)
    hands = {(0, 0, 0): 1.0}
    for taken in range(drawn):
        before, hands = hands, Counter()
        for (hand, chance), colour in product(before.items(), range(3)):
            grown = tuple(n + (i == colour) for i, n in enumerate(hand))
            hands[grown] += chance * (urn[colour] - hand[colour]) / (sum(urn) - taken)
    seen = {hand: chance for hand, chance in hands.items() if all(hand)}
    return sum(chance for hand, chance in seen.items() if hand[0] > hand[1]) / sum(seen.values())


def repeated_tests(text):
    *plants, hit, false_alarm, tests, alarms = numbers(text)
    weights = [
        sum(
            share * prior * math.prod(flag if flagged else 100 - flag for flagged in results)
            for prior, flag in ((rate, hit), (100 - rate, false_alarm))
            for results in product((0, 1), repeat=tests)
            if sum(results) == alarms
        )
        for share, rate in groups(plants, 2)
    ]
    return weights[1] / sum(weights)


def pattern_wait(text):
    [heads], pattern = numbers(text), re.search(r"spell (\w+)", text)[1]
    moves = np.zeros((len(pattern), len(pattern) + 1))
    for matched, (side, percent) in product(
        range(len(pattern)), (("H", heads), ("T", 100 - heads))
    ):
        tail = pattern[:matched] + side
        while not pattern.startswith(tail):
            tail = tail[1:]
        moves[matched, len(tail)] += percent / 100
    return np.linalg.solve(np.eye(len(pattern)) - moves[:, :-1], np.ones(len(pattern)))[0]


def streaky_series(text):
    needed, opening, after_win, after_loss = numbers(text)
    total = 0
    # Playing on after the series is decided changes no winner.
    for games in product((0, 1), repeat=2 * needed - 1):
        odds = [opening, *(after_win if won else after_loss for won in games)]
        chance = math.prod(p if won else 100 - p for p, won in zip(odds, games, strict=False))
        total += chance * (sum(games) >= needed)
    return total / 100 ** (2 * needed - 1)


def blocked_paths(text):
    start, end, *closed = groups(numbers(text), 2)
    paths = Counter({start: 1})
    for x, y in product(range(end[0] + 1), range(end[1] + 1)):
        if (x, y) not in closed:
            paths[x, y] += paths[x - 1, y] + paths[x, y - 1]
    return paths[end]


def bounded_shares(text):
    crates, *bounds = numbers(text)
    shares = product(*(range(low, high + 1) for low, high in groups(bounds, 2)))
    return list(map(sum, shares)).count(crates)


def digit_sums(text):
    low, high, total, banned = numbers(text)
    digits = np.arange(low, high + 1)[:, None] // 10 ** np.arange(6) % 10
    return int(((digits.sum(1) == total) & (digits != banned).all(1)).sum())


def separated_letters(text):
    @cache
    def ways(left, last):
        options = set(left) - {last}
        return sum(ways(left.replace(each, "", 1), each) for each in options) if left else 1

    return ways(re.search(r"letters of (\w+)", text)[1], "")


def bracelets(text):
    """Too many to list: each symmetry is built as a permutation, and its cycles are painted."""

    @cache
    def paintings(cycles, left):
        if not cycles:
            return 1
        spent = ([n - cycles[0] * (i == colour) for i, n in enumerate(left)] for colour in range(4))
        return sum(paintings(cycles[1:], tuple(sorted(rest))) for rest in spent if min(rest) >= 0)

    beads, fixed = tuple(numbers(text)), []
    size = sum(beads)
    for sign, shift in product((1, -1), range(size)):
        orbits = set()
        for spot in range(size):
            orbit = set()
            while spot not in orbit:
                orbit.add(spot)
                spot = (sign * spot + shift) % size
            orbits.add(frozenset(orbit))
        fixed.append(paintings(tuple(sorted(map(len, orbits))), beads))
    return sum(fixed) / Decimal(len(fixed))


def shared_remainders(text):
    floor, *rest = numbers(text)
    candidates = np.arange(floor + 1, floor + 100_000)
    return int(candidates[(candidates[:, None] % rest[4:] == rest[:4]).all(1)][0])


def power_tower(text):
    value, b, c, modulus = numbers(text)
    for _ in range(c):
        value = math.prod([value] * b) % modulus
    return value


def trailing_zeros(text):
    top, bottom, base = numbers(text)
    value, zeros = math.prod(range(bottom + 1, top + 1)), 0
    while value % base == 0:
        value, zeros = value // base, zeros + 1
    return zeros


def divisor_sum(text):
    n, wanted, unwanted = numbers(text)
    divisors = {d for k in range(1, math.isqrt(n) + 1) if n % k == 0 for d in (k, n // k)}
    return sum(d for d in divisors if d % wanted == 0 and d % unwanted != 0)


def distant_term(text):
    _, a, _, b, p, _, q, _, constant, index, modulus = numbers(text)
    for _ in range(index - 1):
        a, b = b, (p * b + q * a + constant) % modulus
    return a


def counting_out(text):
    first, last, start, step = numbers(text)
    circle = deque([*range(start, last + 1), *range(first, start)])
    while len(circle) > 1:
        circle.rotate(1 - step)
        circle.popleft()
    return circle[0]


def lattice_points(text):
    corners = groups(numbers(text), 2)
    px, py = np.mgrid[0:41, 0:41]
    inside, on_edge = np.zeros((2, 41, 41), bool)
    for (x, y), (u, v) in pairwise([*corners, corners[0]]):
        side = (u - x) * (py - y) - (v - y) * (px - x)
        on_edge |= (side == 0) & ((px - x) * (px - u) + (py - y) * (py - v) <= 0)
        inside ^= ((y > py) != (v > py)) & (side * (v - y) > 0)
    return int((inside & ~on_edge).sum())


def single_cover(text):
    layers = np.zeros((40, 40))
    for x, y, u, v in groups(numbers(text), 4):
        layers[x:u, y:v] += 1
    return int((layers == 1).sum())


def inner_triangle(text):
    area, bd, dc, ce, ea, af, fb = numbers(text)
    a, b, c = np.array([[0, 0, 1], [area, 0, 1], [0, 2, 1]], float)
    lines = np.cross(a, dc * b + bd * c), np.cross(b, ea * c + ce * a), np.cross(c, fb * a + af * b)
    crossings = np.array([np.cross(one, other) for one, other in combinations(lines, 2)])
    return abs(np.linalg.det(crossings / crossings[:, 2:])) / 2


def water_level(text):
    (length, width, depth), *blocks = groups(numbers(text), 3)
    assert sum(a for a, _, _ in blocks) < length
    assert max(b for _, b, _ in blocks) < width

    def surplus(level):
        return length * width * (level - depth) - sum(a * b * min(h, level) for a, b, h in blocks)

    return first_root(surplus, 999)


def critical_path(text):
    tasks, ends = re.findall(r"- (\w) takes (\d+) h(.*)", text), {}
    for hour in range(2000):
        for name, hours, rest in tasks:
            waits = re.findall(r"(\d+) h after (\w)", rest)
            if name not in ends and all(ends.get(b, math.inf) + int(w) <= hour for w, b in waits):
                ends[name] = hour + int(hours)
        if len(ends) == len(tasks):
            break
    return max(ends.values())


def queue_waits(text):
    customers, queue, busy, waited = groups(numbers(text), 2), deque(), [], 0
    for minute in range(500):
        queue += [service for arrival, service in customers if arrival == minute]
        busy = [left - 1 for left in busy if left > 1]
        while queue and len(busy) < 3:
            busy.append(queue.popleft())
        waited += len(queue)
    return waited


def round_robin(text):
    *needs, quantum, switch = numbers(text)
    queue, now, total = deque(needs), 0, 0
    while queue:
        left = queue.popleft()
        now += min(left, quantum)
        if left > quantum:
            queue.append(left - quantum)
        else:
            total += now
        now += switch
    return total


def working_days(text):
    *closed, first, last = map(date.fromisoformat, re.findall(r"\d+-\d+-\d+", text))
    assert f"{first}, a {first:%A}," in text
    return int(np.busday_count(first, last + timedelta(1), holidays=closed))


def flight_times(text):
    zones = dict(re.findall(r"(\w) is at UTC([+-]\d\d:\d\d)", text))
    times = [
        datetime.fromisoformat(f"2031-03-{day:0>2}T{time}{zones[airport]}")
        for airport, day, time in re.findall(r"(\w) on March (\d+) at (\d\d:\d\d)", text)
    ]
    assert times == sorted(times)
    flights = [landing - departure for departure, landing in groups(times, 2)]
    return (max(flights) - min(flights)) // timedelta(minutes=1)
