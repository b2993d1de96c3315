from heapq import heappop, heappush

from hypothesis import strategies as st

from benchproof.suites.code.task import Slip, Task, call

SPEC = """
An electric van is in town 0 at time 0, with a full battery of `capacity` units (1 to 12). Return
(time, charge): the earliest time at which it can be in town `goal`, and the most charge that it can
have in that town at that time. Return None if it can never get there.

There are len(chargers) towns, at most 8, and at most 25 roads. A road
(a, b, minutes, energy, period) goes one way, from a to b, which may be the same town. It takes
`minutes` >= 1, and can be entered only at times that are multiples of `period` >= 1, 0 included.
The van needs a charge of at least `energy` to enter it, and arrives with its charge less `energy`.
Energy may be 0 or negative, but the charge never rises above `capacity`: any excess is lost.

The van may wait in any town for any time. If chargers[town] is not 0, it can charge there, one
whole unit at a time, up to `capacity`; each unit takes that many minutes, and an unfinished unit
gives nothing. Towns and roads may be used more than once. Minutes, periods and charging times go up
to 10**9.
"""


def earliest_arrival(
    chargers: list[int], roads: list[tuple[int, int, int, int, int]], capacity: int, goal: int
) -> tuple[int, int] | None:
    heap = [(0, -capacity, 0)]
    settled = set()
    while heap:
        time, negated, town = heappop(heap)
        charge = -negated
        if town == goal:
            return time, charge
        if (town, charge) in settled:
            continue
        settled.add((town, charge))
        if chargers[town] and charge < capacity:
            heappush(heap, (time + chargers[town], -charge - 1, town))
        for source, target, minutes, energy, period in roads:
            if source == town and charge >= energy:
                arrival = time + -time % period + minutes
                heappush(heap, (arrival, -min(capacity, charge - energy), target))
    return None


@st.composite
def _inputs(draw: st.DrawFn) -> tuple[object, ...]:
    towns, unit = draw(st.integers(4, 8)), draw(st.sampled_from([1, 1, 1, 10**8]))
    roads = []
    for source in range(towns):
        for hop in (1, draw(st.integers(1, 2)), draw(st.integers(-2, 1))):
            minutes, period = draw(st.integers(1, 6)), draw(st.sampled_from([1, 1, 3, 5, 8]))
            target = min(max(source + hop, 0), towns - 1)
            roads.append((source, target, minutes * unit, draw(st.integers(-2, 6)), period * unit))
    chargers = [draw(st.integers(0, 3)) * unit for _ in range(towns)]
    return chargers, roads, draw(st.integers(3, 7)), towns - 1


TASK = Task(
    reference=earliest_arrival,
    topic="graphs",
    tier="moderate",
    spec=SPEC,
    written=[
        call([0, 2, 0], [(0, 1, 3, 4, 1), (1, 2, 1, 3, 1)], 5, 2, gives=(8, 0)),
        call([0], [], 3, 0, gives=(0, 3)),
        call([1, 1], [(1, 0, 1, 0, 1), (0, 1, 1, 4, 1)], 3, 1, gives=None),
        call([0, 0], [(0, 1, 2, -5, 7)], 3, 1, gives=(2, 3)),
        call([0, 0], [(0, 1, 2, 3, 1), (0, 1, 2, 1, 1), (0, 1, 3, 0, 1)], 3, 1, gives=(2, 2)),
        call([0, 2, 0], [(0, 1, 1, 5, 1), (1, 2, 1, 1, 8)], 5, 2, gives=(9, 2)),
        call([0, 0, 0], [(0, 1, 1, 3, 1), (1, 1, 2, -1, 1), (1, 2, 1, 3, 1)], 3, 2, gives=(8, 0)),
        call([0, 0, 0], [(0, 1, 1, 0, 1), (1, 2, 1, 0, 10**9)], 1, 2, gives=(10**9 + 1, 1)),
    ],
    inputs=_inputs(),
    slips=(
        Slip(
            "lets the battery overfill",
            "-min(capacity, charge - energy)",
            "energy - charge",
        ),
        Slip("waits a period when already on time", "-time % period", "period - time % period"),
    ),
)
