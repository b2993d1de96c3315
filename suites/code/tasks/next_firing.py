from calendar import monthrange
from datetime import date, datetime, timedelta

from hypothesis import strategies as st

from benchproof.suites.code.strategies import grammar
from benchproof.suites.code.task import Slip, Task, call

SPEC = """
Return the first minute strictly after `after` at which a schedule fires, or None if there is none
up to the end of the second calendar year after the year of `after` (for 2023, the end of 2025).
Times are written "YYYY-MM-DD HH:MM", in the Gregorian calendar with no time zones, and `after` is
in the years 1900 to 2200. Trying every minute in turn is too slow.

The schedule is valid. It has five fields, separated by single spaces: minute (0-59), hour (0-23),
day (1-31), month (1-12) and weekday (0-6, 0 is Sunday). A field is one or more items separated by
commas, and matches if any item does. An item lists values:
- `*`: the field's whole range, ascending. `A`: that value.
- `A-B`: from A up to B. If A > B it wraps: from A to the top of the field's range, and on from the
  bottom of the range to B. The range of the day field is 1-31 in every month.
- `*/S` and `A-B/S`, with S >= 1: the first value of that list and every S-th one after it, counting
  on across a wrap.
Only in the day field:
- `L`: the last day of the month.
- `AW`, such as `15W`: the Monday to Friday of the same month that is nearest to day A (day A itself
  if it is one). It matches nothing in a month that has no day A.
Only in the weekday field:
- `A#N`: the N-th weekday A of the month, if there is one. `AL`, such as `5L`: the last weekday A of
  the month.

The schedule fires when minute, hour, month and the date all match. If the day field or the weekday
field is exactly `*`, the date must match both fields. Otherwise it must match at least one of them.
"""


def _values(field: str, low: int, high: int) -> set[int]:
    values: set[int] = set()
    for item in field.split(","):
        if not set(item) & set("LW#"):
            span, _, step = item.replace("*", f"{low}-{high}").partition("/")
            first, last = int(span.split("-")[0]), int(span.split("-")[-1])
            size = high - low + 1
            offsets = range(0, (last - first) % size + 1, int(step or 1))
            values |= {low + (first - low + offset) % size for offset in offsets}
    return values


def _days(year: int, month: int, days: str, weekdays: str) -> list[int]:
    last = monthrange(year, month)[1]
    weekday = {day: date(year, month, day).isoweekday() % 7 for day in range(1, last + 1)}
    by_day = _values(days, 1, 31)
    for item in days.split(","):
        if item == "L":
            by_day.add(last)
        elif item.endswith("W") and int(item[:-1]) <= last:
            working = [day for day in weekday if 1 <= weekday[day] <= 5]
            by_day.add(min((abs(day - int(item[:-1])), day) for day in working)[1])
    plain, by_weekday = _values(weekdays, 0, 6), set()
    for day, number in weekday.items():
        names = {f"{number}#{(day + 6) // 7}", f"{number}L" if day + 7 > last else ""}
        if number in plain or names & set(weekdays.split(",")):
            by_weekday.add(day)
    chosen = by_day & by_weekday if "*" in (days, weekdays) else by_day | by_weekday
    return sorted(chosen & weekday.keys())


def next_firing(schedule: str, after: str) -> str | None:
    minutes, hours, days, months, weekdays = schedule.split()
    start = datetime.fromisoformat(after)
    times = sorted(
        timedelta(hours=hour, minutes=minute)
        for hour in _values(hours, 0, 23)
        for minute in _values(minutes, 0, 59)
    )
    for year in range(start.year, start.year + 3):
        for month in sorted(_values(months, 1, 12)):
            for day in _days(year, month, days, weekdays):
                midnight = datetime(year, month, day)
                if midnight + times[-1] > start:
                    moment = next(midnight + time for time in times if midnight + time > start)
                    return f"{moment:%Y-%m-%d %H:%M}"
    return None


_SCHEDULES = grammar(
    3,
    schedule=["<minute> <hour> <days> <month> <weekdays>"],
    minute=["*", "0", "59", "*/25", "50-10/7", "5,40-45"],
    hour=["*", "0", "23", "22-3/2", "*/7", "9-17,20"],
    days=["*", "<day>", "<day>", "<day>,<day>"],
    day=["31", "29", "L", "1W", "15W", "30W", "31W", "28-3/2", "*/10"],
    month=["*", "*", "2", "11-2", "*/5", "10-4/3", "4,6"],
    weekdays=["*", "*", "<weekday>", "<weekday>,<weekday>"],
    weekday=["0", "5-1/2", "1#5", "0#1", "3#2", "5L", "0L", "*/4"],
)
_MOMENTS = st.integers(0, 110 * 365 * 1440).map(
    lambda minutes: f"{datetime(1995, 1, 1) + timedelta(minutes=minutes):%Y-%m-%d %H:%M}"
)

TASK = Task(
    reference=next_firing,
    topic="scheduling",
    tier="hard",
    spec=SPEC,
    written=[
        call("30 9 L * *", "2024-02-10 12:00", gives="2024-02-29 09:30"),
        call("* * * * *", "2023-12-31 23:59", gives="2024-01-01 00:00"),
        call("50-10/7 * * * *", "2024-01-01 00:57", gives="2024-01-01 01:04"),
        call("0 0 30-4/3 * *", "2023-02-01 00:00", gives="2023-02-02 00:00"),
        call("0 0 29 2 *", "2022-01-01 00:00", gives="2024-02-29 00:00"),
        call("0 0 29 2 *", "2021-12-31 00:00", gives=None),
        call("0 0 29 2 *", "2099-01-01 00:00", gives=None),
        call("0 0 1W * *", "2024-05-02 00:00", gives="2024-06-03 00:00"),
        call("0 0 31W * *", "2024-02-01 00:00", gives="2024-03-29 00:00"),
        call("0 0 31W * *", "2024-04-01 00:00", gives="2024-05-31 00:00"),
        call("0 0 13 * 5", "2024-01-01 00:00", gives="2024-01-05 00:00"),
        call("0 0 */10 * 5", "2024-01-01 00:00", gives="2024-01-05 00:00"),
        call("0 0 1-31 * 5", "2024-01-01 00:00", gives="2024-01-02 00:00"),
        call("0 0 * * 1#5", "2024-01-29 00:00", gives="2024-04-29 00:00"),
        call("0 0 * * 0#1,3L", "2024-01-07 00:00", gives="2024-01-31 00:00"),
    ],
    inputs=st.tuples(_SCHEDULES, _MOMENTS),
    slips=(
        Slip("takes */10 for *", '"*" in (days, weekdays)', '"*" in (days[0], weekdays[0])'),
        Slip("moves 31W into a short month", " and int(item[:-1]) <= last", ""),
    ),
)
