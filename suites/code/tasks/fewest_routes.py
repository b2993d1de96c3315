from math import inf

from hypothesis import strategies as st

from benchproof.suites.code.strategies import spans
from benchproof.suites.code.task import Slip, Task, call

SPEC = """
Addresses are the integers from 0 to 2**bits - 1. Each entry (first, last, port) of `ranges` assigns
the addresses from first to last inclusive to a port, a non-empty string, overriding earlier
entries. An address in no range is unassigned.

A routing table is a set of rules. A rule is a bit prefix of length 0 to `bits` with a port, and no
two rules have the same prefix. A rule matches the addresses whose `bits`-digit binary form starts
with its prefix. An address goes to the port of the longest rule that matches it.

Return the fewest rules in a table that sends every assigned address to its port, and in which no
rule at all matches an unassigned address.

`bits` is from 1 to 32. There are at most 10 ranges, each with 0 <= first <= last < 2**bits.
"""


def fewest_routes(bits: int, ranges: list[tuple[int, int, str]]) -> int:
    ports = {port for _, _, port in ranges}

    def costs(start: int, size: int) -> dict[str, float]:
        """The fewest rules within a block, for each port that it may inherit; "" is none."""
        end = start + size - 1
        touching = [entry for entry in ranges if entry[0] <= end and entry[1] >= start]
        if not touching:
            return dict.fromkeys(ports, inf) | {"": 0}
        first, last, top = touching[-1]
        if first <= start and end <= last:
            return {port: int(port != top) for port in ["", *ports]}
        low, high = costs(start, size // 2), costs(start + size // 2, size // 2)
        without = {port: low[port] + high[port] for port in low}
        with_rule = 1 + min(without[port] for port in ports)
        return {port: min(cost, with_rule) for port, cost in without.items()}

    return int(costs(0, 2**bits)[""])


@st.composite
def _inputs(draw: st.DrawFn) -> tuple[object, ...]:
    bits = draw(st.sampled_from([3, 4, 5, 6, 8, 16, 32]))
    entries = st.tuples(spans(0, 2**bits - 1), st.sampled_from("abc"))
    ranges = [(*span, port) for span, port in draw(st.lists(entries, min_size=2, max_size=8))]
    return bits, [(0, 2**bits - 1, "a")] * draw(st.integers(0, 1)) + ranges


TASK = Task(
    reference=fewest_routes,
    topic="intervals",
    tier="hard",
    spec=SPEC,
    written=[
        call(3, [(0, 7, "a"), (5, 5, "b")], gives=2),
        call(4, [], gives=0),
        call(3, [(0, 6, "a")], gives=3),
        call(3, [(1, 6, "a")], gives=4),
        call(3, [(0, 7, "a"), (1, 7, "b")], gives=2),
        call(2, [(1, 1, "b"), (0, 1, "a"), (2, 3, "a")], gives=1),
        call(2, [(0, 0, "a"), (1, 2, "b"), (3, 3, "c")], gives=3),
        call(3, [(0, 7, "a"), (0, 3, "b"), (1, 1, "a")], gives=3),
        call(32, [(1, 2**32 - 1, "a")], gives=32),
        call(32, [(0, 2**32 - 1, "b"), (1, 2**32 - 2, "a")], gives=3),
    ],
    inputs=_inputs(),
    slips=(
        Slip(
            "lets a rule blank out addresses",
            "dict.fromkeys(ports, inf)",
            "dict.fromkeys(ports, 1)",
        ),
        Slip("lets the first range win", "touching[-1]", "touching[0]"),
    ),
)
