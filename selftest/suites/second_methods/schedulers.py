"""Second methods for the schedulers and allocators."""

import re
from collections import Counter
from copy import deepcopy
from datetime import datetime, timedelta
from functools import cache
from itertools import accumulate, count, product
from math import inf


def feedback_queues(jobs, quanta):
    """No queues: a job's level follows from its CPU time, and its place is a ticket."""
    plans = ["".join("cs"[n % 2] * size for n, size in enumerate(bursts)) for _, bursts in jobs]
    renewals = list(accumulate(quanta + quanta[-1:] * 50))
    done, tickets, finished = [0] * len(jobs), {}, [0] * len(jobs)

    def used(job):
        return plans[job][: done[job]].count("c")

    def rank(job):
        return min(sum(used(job) >= total for total in renewals), len(quanta) - 1), tickets[job]

    for now in range(300):
        live = [j for j, job in enumerate(jobs) if job[0] <= now and done[j] < len(plans[j])]
        asleep = [job for job in live if plans[job][done[job]] == "s"]
        tickets = {job: tickets.get(job, (now, job)) for job in live if job not in asleep}
        running = sorted(tickets, key=rank)[:1]
        for job in asleep + running:
            done[job], finished[job] = done[job] + 1, now + 1
            if job in running and used(job) in renewals:
                tickets[job] = now + 1, inf
    return finished


def inherit_priority(tasks):
    """No table of locks: who holds what follows from each task's place in its script."""
    places, finished, turns, waiting, clock = [0] * len(tasks), [None] * len(tasks), [], [], 0

    def holders(lock):
        done = [script[:place] for (*_, script), place in zip(tasks, places, strict=True)]
        return [n for n, steps in enumerate(done) if steps.count(lock) > steps.count(lock.lower())]

    def step(task):
        return tasks[task][2][places[task]]

    while clock < 200:
        urgency = [priority for _, priority, _ in tasks]
        for task in waiting * len(tasks):
            [holder] = holders(step(task))
            urgency[holder] = max(urgency[holder], urgency[task])
        order = [*reversed(turns), *range(len(tasks))]
        ready = [
            n for n in order if tasks[n][0] <= clock and finished[n] is None and n not in waiting
        ]
        if not ready:
            clock += 1
            continue
        turns.append(task := max(ready, key=urgency.__getitem__))
        if holders(step(task)):
            waiting.append(task)
            continue
        if heirs := [other for other in waiting if step(other).lower() == step(task)]:
            waiting.remove(heir := max(heirs, key=urgency.__getitem__))
            places[heir] += 1
        clock += step(task) == "."
        places[task] += 1
        finished[task] = clock if places[task] == len(tasks[task][2]) else None
    return finished


def next_firing(schedule, after):
    minutes, hours, days, months, weekdays = schedule.split()

    @cache
    def listed(item, low, high):
        span, _, step = item.replace("*", f"{low}-{high}").partition("/")
        twice = [str(n) for n in range(low, high + 1)] * 2
        twice = twice[twice.index(span.split("-")[0]) :]
        return twice[: twice.index(span.split("-")[-1]) + 1 : int(step or 1)]

    def matches(field, value, low, high):
        plain = (item for item in field.split(",") if item[-1] not in "LW" and "#" not in item)
        return any(str(value) in listed(item, low, high) for item in plain)

    def fires(day):
        def inside(offset):
            return (day + timedelta(offset)).month == day.month

        weekday = int(f"{day:%w}")
        offsets = [0] * (1 <= weekday <= 5)
        if weekday == 1:
            offsets += [-1] + [-2] * (day.day == 3)
        if weekday == 5:
            offsets += [1] + [2] * (not inside(3))
        names = {f"{day.day + offset}W" for offset in offsets if inside(offset)}
        by_day = matches(days, day.day, 1, 31) or {*days.split(",")} & (names | {inside(1) or "L"})
        nth = sum(inside(-7 * weeks) for weeks in range(5))
        names = {f"{weekday}#{nth}", inside(7) or f"{weekday}L"}
        by_weekday = matches(weekdays, weekday, 0, 6) or names & {*weekdays.split(",")}
        return (all if "*" in (days, weekdays) else any)([by_day, by_weekday])

    day = datetime.fromisoformat(after[:10])
    while day.year <= int(after[:4]) + 2:
        if matches(months, day.month, 1, 12) and fires(day):
            for hour, minute in product(range(24), range(60)):
                moment = f"{day.date()} {hour:02}:{minute:02}"
                if (
                    moment > after
                    and matches(hours, hour, 0, 23)
                    and matches(minutes, minute, 0, 59)
                ):
                    return moment
        day += timedelta(1)
    return None


def backfill(cores, jobs):
    if any(max(job) > 100 for job in jobs):
        return NotImplemented
    starts = {}

    def free(starts, now, later):
        live = [j for j, start in starts.items() if start + jobs[j][3] > now]
        return cores - sum(jobs[j][1] for j in live if starts[j] + jobs[j][2] > later)

    for now in range(200):
        if now in [job[0] for job in jobs] + [start + jobs[j][3] for j, start in starts.items()]:
            queue = [j for at, j in sorted((job[0], j) for j, job in enumerate(jobs)) if at <= now]
            for head in (j for j in queue if j not in starts):
                if jobs[head][1] > free(starts, now, now):
                    promised = next(t for t in count(now) if free(starts, now, t) >= jobs[head][1])
                    for j in sorted(queue, key=lambda j: jobs[j][2]):
                        trial = {j: now} | starts
                        if (
                            free(trial, now, now) >= 0
                            and free(trial, now, promised) >= jobs[head][1]
                        ):
                            starts = trial
                    break
                starts[head] = now
    return [starts[j] for j in range(len(jobs))]


def match_orders(orders):
    """One unit at a time, with a queue of visible units for each side and price."""
    queues, reserve, units = {}, {}, []

    def show(number, queue):
        shown = min(orders[number][4], reserve[number])
        reserve[number] -= shown
        queue += [number] * shown

    for index, (trader, side, price, quantity, _, kind) in enumerate(orders):
        before = deepcopy((queues, reserve, units))
        for level in range(1, price + 1) if side == "buy" else range(100, price - 1, -1):
            queue = queues.get((side != "buy", level), [])
            while queue and quantity:
                other = queue.pop(0)
                if orders[other][0] == trader:
                    queue[:] = [each for each in queue if each != other]
                    continue
                units.append((index, other, level))
                quantity -= 1
                if other not in queue:
                    show(other, queue)
        if quantity and kind == "fok":
            queues, reserve, units = before
        elif quantity and kind == "limit":
            reserve[index] = quantity
            show(index, queues.setdefault((side == "buy", price), []))
    return [(*trade, amount) for trade, amount in Counter(units).items()]


def place_blocks(capacity, requests):
    if capacity > 100:
        return NotImplemented
    memory, results = "." * capacity, []
    for name, size, align in requests:
        old, cleared = memory.find(name), memory.replace(name, ".")
        fits = [
            n for n in range(0, capacity, align) if size and cleared[n : n + size] == "." * size
        ]
        firsts = [n for n in fits if n < align or cleared[n - align : n] != "." * align]
        spare = {n: len(re.match(r"\.*", cleared[n:])[0]) for n in firsts}
        start = old if old in fits else min(spare, key=spare.get, default=None)
        if start is not None:
            memory = cleared[:start] + name * size + cleared[start + size :]
        elif not size:
            memory = cleared
        results.append(start)
    return results
