"""Projects, queues, calendars and clocks."""

import heapq
from datetime import date, timedelta
from itertools import accumulate
from random import Random

from benchproof.suites.numeric.problem import Problem, bullets, clock, series

_DAY = 24 * 60


def critical_path(rng: Random) -> Problem:
    names = "ABCDEFGHJKLM"
    hours = {name: rng.randint(3, 29) for name in names}
    waits = {
        name: {before: rng.randint(0, 7) for before in sorted(rng.sample(names[:i], 2))}
        for i, name in enumerate(names)
        if i > 2
    }

    def finish(*, with_waits: bool) -> int:
        ends: dict[str, int] = {}
        for name in names:
            ready = (ends[b] + wait * with_waits for b, wait in waits.get(name, {}).items())
            ends[name] = max(ready, default=0) + hours[name]
        return max(ends.values())

    def describe(name: str) -> str:
        after = [f"{wait} h after {before} ends" for before, wait in waits.get(name, {}).items()]
        start = f"starts no sooner than {' and '.join(after)}" if after else "can start at once"
        return f"{name} takes {hours[name]} h and {start}."

    return Problem(
        "A project has these tasks. Any number of them can run at the same time, and every "
        f"condition on a task's start must hold:{bullets(map(describe, rng.sample(names, 12)))}"
        "What is the least number of hours in which all the tasks can be finished?",
        finish(with_waits=True),
        slip=finish(with_waits=False),
    )


def queue_waits(rng: Random) -> Problem:
    arrivals = list(accumulate(rng.randint(1, 5) for _ in range(14)))
    customers = [(arrival, rng.randint(6, 21)) for arrival in arrivals]
    free_at, waited = [0, 0, 0], 0
    for arrival, service in customers:
        start = max(arrival, free_at[0])
        heapq.heapreplace(free_at, start + service)
        waited += start - arrival
    return Problem(
        "An office has three identical counters, all free at first, and a single first-come, "
        "first-served queue. A free counter takes the next customer instantly. The customers are:"
        + bullets(f"arrives at minute {at}, needs {service} minutes" for at, service in customers)
        + "How many minutes do the customers spend waiting in total, not counting their service?",
        waited,
        slip=waited + sum(service for _, service in customers),
    )


def round_robin(rng: Random) -> Problem:
    needs, quantum, switch = rng.sample(range(9, 70), 6), rng.randint(5, 9), rng.randint(1, 3)

    def total(switch: int) -> int:
        ends = 0
        for job, need in enumerate(needs):
            turns = -(-need // quantum)
            ran = [min(other, (turns - (i > job)) * quantum) for i, other in enumerate(needs)]
            ends += sum(ran) + switch * (sum(-(-time // quantum) for time in ran) - 1)
        return ends

    return Problem(
        f"Six jobs wait in a queue at time zero and need, from front to back, {series(needs)} ms "
        f"of processor time. In each turn the front job runs for {quantum} ms, or until it is "
        f"done if that is sooner; an unfinished job then goes to the back. The first turn starts "
        f"at time zero. Between any two consecutive turns, even of the same job, the processor "
        f"idles for {switch} ms. What is the sum of the six completion times, in ms?",
        total(switch),
        slip=total(0),
    )


def working_days(rng: Random) -> Problem:
    first = date(2030, 1, 1) + timedelta(rng.randrange(2500))
    span = rng.randint(420, 900)
    closed = sorted(first + timedelta(day) for day in rng.sample(range(span), 5))
    weeks, rest = divmod(span, 7)
    weekdays = 5 * weeks + sum((first.weekday() + day) % 7 < 5 for day in range(rest))
    weekday = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")
    return Problem(
        f"A workshop is open every Monday to Friday and never at weekends. Its only other closures "
        f"are on {series(closed)} (dates are year-month-day); a closure that falls on a weekend is "
        f"not moved. On how many days is it open from {first}, a {weekday[first.weekday()]}, to "
        f"{first + timedelta(span - 1)}, both included?",
        weekdays - sum(day.weekday() < 5 for day in closed),
        slip=weekdays - len(closed),
    )


def flight_times(rng: Random) -> Problem:
    offsets = rng.sample((-480, -300, -210, -180, 60, 180, 270, 330, 345, 480, 570, 720), 5)
    flights = [rng.randrange(190, 860, 5) for _ in range(4)]
    now, lines = rng.randrange(3 * _DAY, 15 * _DAY, 5), []

    def local(airport: int) -> str:
        time = now + offsets[airport]
        return f"{'VWXYZ'[airport]} on March {time // _DAY} at {clock(time)}"

    for leg, flight in enumerate(flights):
        departure = local(leg)
        now += flight
        lines.append(f"leaves {departure}, lands at {local(leg + 1)}")
        now += rng.randrange(65, 700, 5)
    by_the_clocks = [flight + offsets[i + 1] - offsets[i] for i, flight in enumerate(flights)]
    zones = (
        f"{airport} is at UTC{'-' if offset < 0 else '+'}{clock(abs(offset))}"
        for airport, offset in zip("VWXYZ", offsets, strict=True)
    )
    return Problem(
        f"Five airports keep fixed time zones: {series(zones)}. All times below are local. A "
        f"courier:{bullets(lines)}By how many minutes does the longest of the four flights exceed "
        f"the shortest?",
        max(flights) - min(flights),
        slip=max(by_the_clocks) - min(by_the_clocks),
    )


FAMILIES = (critical_path, queue_waits, round_robin, working_days, flight_times)
