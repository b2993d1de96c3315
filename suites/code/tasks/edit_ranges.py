from itertools import groupby
from math import inf

from hypothesis import strategies as st

from benchproof.suites.code.strategies import spans
from benchproof.suites.code.task import Slip, Task, call

SPEC = """
Start with the empty set of real numbers, apply each step (action, interval) in order, and describe
the resulting set.

An interval is written without spaces as `[a,b]`, `[a,b)`, `(a,b]` or `(a,b)`. A square bracket
includes its end and a round one leaves it out. The ends are integers of up to 18 digits, possibly
negative; also, a may be `-inf` and b may be `inf`, always with a round bracket. An interval is
empty if a > b, or if a = b and it has a round bracket.

The actions: "add" is union with the interval, "remove" is difference, "keep" is intersection, and
"flip" is symmetric difference.

Return the set's maximal connected parts in ascending order, joined by single spaces. Write a part
that is a single number as `{a}`, and any other as an interval in the form above. The empty set is
"".
"""


def edit_ranges(steps: list[tuple[str, str]]) -> str:
    def ends(interval: str) -> list[float]:
        return [float(end) if "inf" in end else int(end) for end in interval[1:-1].split(",")]

    marks = sorted({-inf, inf, *(end for _, interval in steps for end in ends(interval))})
    # Place 2k is the k-th mark, and place 2k + 1 all that lies between it and the next.
    members: set[int] = set()
    for action, interval in steps:
        low, high = (2 * marks.index(end) for end in ends(interval))
        places = set(range(low + (interval[0] == "("), high + (interval[-1] == "]")))
        members = {
            "add": members | places,
            "remove": members - places,
            "keep": members & places,
            "flip": members ^ places,
        }[action]
    parts = []
    for inside, group in groupby(range(2 * len(marks) - 1), members.__contains__):
        run = list(group)
        first, last = marks[run[0] // 2], marks[(run[-1] + 1) // 2]
        if inside and first == last:
            parts.append(f"{{{first}}}")
        elif inside:
            parts.append(f"{'[('[run[0] % 2]}{first},{last}{'])'[run[-1] % 2]}")
    return " ".join(parts)


_INTERVALS = st.builds(
    lambda left, ends, right: f"{left}{ends[0]},{ends[1]}{right}",
    st.sampled_from("[("),
    spans(-4, 9),
    st.sampled_from("])"),
)
_UNUSUAL = st.sampled_from(["(-inf,2]", "(3,inf)", "(-inf,inf)", "[5,1]", "[0,0]"])
_ACTIONS = st.sampled_from(["add", "remove", "flip", "flip"] * 3 + ["keep"])
_STEPS = st.tuples(_ACTIONS, st.integers(0, 4).flatmap(lambda n: _INTERVALS if n else _UNUSUAL))

TASK = Task(
    reference=edit_ranges,
    topic="intervals",
    tier="moderate",
    spec=SPEC,
    written=[
        call([("add", "[1,5)"), ("remove", "(1,3]")], gives="{1} (3,5)"),
        call([], gives=""),
        call([("add", "[1,2)"), ("add", "[2,3]"), ("add", "[4,5]")], gives="[1,3] [4,5]"),
        call([("add", "(1,2)"), ("add", "(2,3)")], gives="(1,2) (2,3)"),
        call([("add", "[2,2)"), ("flip", "[3,1]"), ("add", "(4,4)")], gives=""),
        call([("add", "[0,9]"), ("keep", "[3,1]")], gives=""),
        call([("add", "[-1,-1]"), ("flip", "(-inf,inf)")], gives="(-inf,-1) (-1,inf)"),
        call([("add", "[0,2]"), ("flip", "(0,2)")], gives="{0} {2}"),
        call([("add", "(-inf,0]"), ("keep", "[0,inf)")], gives="{0}"),
        call([("add", f"({10**17},{10**17 + 1})")], gives=f"({10**17},{10**17 + 1})"),
    ],
    inputs=st.tuples(st.lists(_STEPS, min_size=3, max_size=9)),
    slips=(
        Slip("reads ends through floats", "else int(end)", "else int(float(end))"),
        Slip(
            "skips empty intervals", "members & places,", "members & places if places else members,"
        ),
    ),
)
