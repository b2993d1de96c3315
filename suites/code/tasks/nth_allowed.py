from functools import cache

from hypothesis import strategies as st

from benchproof.suites.code.strategies import joined
from benchproof.suites.code.task import Slip, Task, call

SPEC = """
A positive integer is allowed if it is a multiple of `divisor` and its decimal form, without leading
zeros, contains none of the strings in `banned` as a substring. Return the n-th smallest allowed
integer that is greater than `above`, counting from n = 1. Only integers below 10**12 count: return
None if there are too few.

`above` is from 0 to 10**12 - 1, n from 1 to 10**12 and `divisor` from 1 to 12, so trying integers
in turn is too slow. `banned` holds at most 4 strings of 1 to 3 digits, which may start with 0,
overlap or repeat.
"""


def nth_allowed(above: int, n: int, divisor: int, banned: list[str]) -> int | None:
    prefixes = {"", *(word[:size] for word in banned for size in range(len(word)))}

    @cache
    def moves(tail: str, started: bool) -> list[tuple[int, str]]:
        """Each digit that may follow, with the longest ending that could still become banned."""
        found = []
        for digit in range(10):
            text = tail + str(digit) if started or digit else ""
            if not text.endswith(tuple(banned)):
                endings = (text[at:] for at in range(len(text) + 1))
                found.append((digit, next(ending for ending in endings if ending in prefixes)))
        return found

    @cache
    def count(places: int, tail: str, rest: int, started: bool, bound: int) -> int:
        """The ways to fill the last places with a number above `bound`, which may be -1."""
        if places == 0:
            return int(rest == 0 and bound < 0)
        return sum(count(*state) for _, state in branches(places, tail, rest, started, bound))

    def branches(
        places: int, tail: str, rest: int, started: bool, bound: int
    ) -> list[tuple[int, tuple[int, str, int, bool, int]]]:
        first, later = divmod(bound, 10 ** (places - 1))
        return [
            (
                d,
                (
                    places - 1,
                    end,
                    (rest * 10 + d) % divisor,
                    started or d > 0,
                    later if d == first else -1,
                ),
            )
            for d, end in moves(tail, started)
            if d >= first
        ]

    state, number = (12, "", 0, False, above), 0
    if count(*state) < n:
        return None
    for _ in range(12):
        for digit, following in branches(*state):
            if n <= count(*following):
                state, number = following, number * 10 + digit
                break
            n -= count(*following)
    return number


_MAGNITUDES = st.sampled_from([2, 3, 3, 7, 11]).flatmap(lambda digits: st.integers(1, 10**digits))
_BANNED = st.lists(joined("00112359", 2, 3) | joined("0129", 1, 2), min_size=1, max_size=3)

TASK = Task(
    reference=nth_allowed,
    topic="arithmetic",
    tier="hard",
    spec=SPEC,
    written=[
        call(10, 3, 3, ["5", "21"], gives=24),
        call(0, 1, 1, [], gives=1),
        call(7, 1, 7, [], gives=14),
        call(0, 10, 1, ["0"], gives=11),
        call(0, 1, 1, ["01", "00"], gives=1),
        call(1110, 2, 1, ["112"], gives=1113),
        call(119, 1, 1, ["123", "2"], gives=130),
        call(0, 1, 5, ["0", "5"], gives=None),
        call(0, 10**12 - 1, 1, [], gives=10**12 - 1),
        call(0, 10**12, 1, [], gives=None),
        call(10**12 - 1, 1, 1, [], gives=None),
        call(0, 9**11, 1, ["9"], gives=10**11),
    ],
    inputs=st.tuples(_MAGNITUDES, _MAGNITUDES, st.integers(1, 12), _BANNED),
    slips=(
        Slip("matches leading zeros", ' if started or digit else ""', ""),
        Slip("counts the bound itself", "rest == 0 and bound < 0", "rest == 0"),
    ),
)
