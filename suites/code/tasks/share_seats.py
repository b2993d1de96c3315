from fractions import Fraction

from hypothesis import strategies as st

from benchproof.suites.code.task import Slip, Task, call, refusal

SPEC = """
Share `total` seats among parties, and return each party's seats in order. A party is
(votes, least, most), with votes >= 1 and 0 <= least <= most.

The result must be that of this process. Each party starts with its `least` seats, which count
towards the total. The other seats are given one at a time. Each goes to the party with the largest
exact quotient votes / (2 * seats + 1), where `seats` is what it has so far, among the parties that
have fewer than their `most`. Among equal quotients it goes to the party with fewer seats so far,
and then to the one with the lower index.

Raise ValueError if `total` is below the sum of all `least` or above the sum of all `most`.

There are at most 8 parties. All numbers go up to 10**18, so giving seats one at a time is too slow.
"""


def share_seats(total: int, parties: list[tuple[int, int, int]]) -> list[int]:
    if not sum(party[1] for party in parties) <= total <= sum(party[2] for party in parties):
        raise ValueError("the bounds cannot be met")
    largest = max((votes for votes, _, _ in parties), default=1)

    def seats_at(level: int) -> list[int]:
        """With every quotient of at least largest / level. The next level adds at most one each."""
        return [
            min(max((level * votes // largest + 1) // 2, least), most)
            for votes, least, most in parties
        ]

    low, high = 0, (2 * total + 2) * largest
    while low < high:
        middle = (low + high + 1) // 2
        low, high = (middle, high) if sum(seats_at(middle)) <= total else (low, middle - 1)
    seats = seats_at(low)
    while sum(seats) < total:
        claims = [
            (-Fraction(votes, 2 * seats[index] + 1), seats[index], index)
            for index, (votes, _, most) in enumerate(parties)
            if seats[index] < most
        ]
        seats[min(claims)[-1]] += 1
    return seats


@st.composite
def _inputs(draw: st.DrawFn) -> tuple[object, ...]:
    unit = draw(st.sampled_from([1, 1, 10**15 + 1]))
    votes = st.sampled_from([1, 3, 3, 5, 9, 15, 21] + [10**17, 10**17 + 1] * (unit > 1))
    party = st.tuples(votes, st.sampled_from([0, 0, 1, 4]), st.sampled_from([0, 2, 6, 15, 15]))
    drawn = draw(st.lists(party, min_size=2, max_size=8))
    parties = [(count, least * unit, (least + room) * unit) for count, least, room in drawn]
    fewest, most = sum(party[1] for party in parties), sum(party[2] for party in parties)
    return draw(st.integers(max(fewest - 1, 0), most + 1)), parties


TASK = Task(
    reference=share_seats,
    topic="arithmetic",
    tier="hard",
    spec=SPEC,
    written=[
        call(7, [(53, 0, 9), (24, 0, 9), (23, 0, 9)], gives=[3, 2, 2]),
        call(0, [], gives=[]),
        call(2, [(3, 0, 9), (1, 0, 9)], gives=[1, 1]),
        call(3, [(5, 0, 9), (5, 0, 9)], gives=[2, 1]),
        call(6, [(100, 0, 2), (1, 3, 9), (2, 0, 9)], gives=[2, 3, 1]),
        call(1, [(9, 0, 0), (1, 0, 1), (1, 0, 1)], gives=[0, 1, 0]),
        call(1, [(10**17, 0, 1), (10**17 + 1, 0, 1)], gives=[0, 1]),
        call(10**18, [(1, 0, 10**18), (3, 0, 10**18)], gives=[25 * 10**16, 75 * 10**16]),
        call(10**18, [(10**18, 0, 5), (1, 0, 10**18)], gives=[5, 10**18 - 5]),
        refusal(1, []),
        refusal(3, [(1, 2, 5), (1, 2, 5)]),
        refusal(6, [(1, 0, 5)]),
    ],
    inputs=_inputs(),
    slips=(
        Slip("forgets the caps for the last seats", "if seats[index] < most", "if True"),
        Slip("breaks ties by index alone", " seats[index], index)", " index)"),
    ),
)
