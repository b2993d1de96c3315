from math import inf

from hypothesis import strategies as st

from benchproof.suites.code.strategies import joined
from benchproof.suites.code.task import Slip, Task, call

SPEC = """
Two players move a token along directed edges (a, b, cost), with cost >= 0. `owners[n]` says who
moves from node n: "m" for Min, "M" for Max, or "." if n is a goal. The game ends as soon as the
token is on a goal, and Min pays the sum of the costs of the edges that it has moved along. If the
token is on another node with no outgoing edge, or the game goes on for ever (even at no cost), Min
pays infinity. Min wants to pay as little as possible and Max wants her to pay as much as possible.
Both see everything.

Min also has `vetoes` vetoes for the whole game. When Max has named the edge that he wants to take,
Min may spend one to forbid it, unless it is the only edge from that node not yet forbidden in this
turn. Max then names another, which she may veto in the same way. A vetoed edge costs nothing, and
is allowed again as soon as the token has moved. Parallel edges are separate edges; an edge may be a
loop.

For each node, return what Min pays under best play when the game starts there with all her vetoes,
or None for infinity. There are at most 10 nodes, 4 edges from each node and 3 vetoes; costs go up
to 10**9.
"""


def veto_game(owners: str, edges: list[tuple[int, int, int]], vetoes: int) -> list[int | None]:
    # values[k][node], with k vetoes left. They fall from infinity, so endless play stays infinite.
    values: list[list[float]] = []

    def max_turn(options: list[tuple[int, int]], left: int) -> float:
        outcomes = []
        for at, (target, cost) in enumerate(options):
            outcome = cost + values[left][target]
            if left and len(options) > 1:
                outcome = min(outcome, max_turn(options[:at] + options[at + 1 :], left - 1))
            outcomes.append(outcome)
        return max(outcomes)

    for left in range(vetoes + 1):
        values.append([0 if owner == "." else inf for owner in owners])
        for _ in owners:
            for node, owner in enumerate(owners):
                options = [(target, cost) for source, target, cost in edges if source == node]
                if options and owner == "m":
                    values[left][node] = min(cost + values[left][to] for to, cost in options)
                elif options and owner == "M":
                    values[left][node] = max_turn(options, left)
    return [None if value == inf else int(value) for value in values[-1]]


@st.composite
def _inputs(draw: st.DrawFn) -> tuple[object, ...]:
    owners = "." + draw(joined("mMM", 4, 9))
    costs = st.sampled_from([0, 0, 1, 2, 3, 5, 8, 10**9])
    edges = []
    for node in range(len(owners)):
        targets = st.one_of(st.integers(0, max(node - 1, 0)), st.integers(0, len(owners) - 1))
        edges += [(node, draw(targets), draw(costs)) for _ in range(draw(st.integers(1, 4)))]
    return owners, edges, draw(st.integers(0, 3))


TASK = Task(
    reference=veto_game,
    topic="graphs",
    tier="hard",
    spec=SPEC,
    written=[
        call("mM.", [(0, 1, 1), (0, 2, 9), (1, 2, 2), (1, 2, 20)], 1, gives=[3, 2, 0]),
        call("mM.", [(2, 0, 1)], 2, gives=[None, None, 0]),
        call("m.", [(0, 0, 0), (0, 1, 4)], 0, gives=[4, 0]),
        call("M.", [(0, 0, 0), (0, 1, 4)], 0, gives=[None, 0]),
        call("M.", [(0, 0, 0), (0, 1, 4)], 1, gives=[4, 0]),
        call("M.", [(0, 1, 7)], 3, gives=[7, 0]),
        call("M.", [(0, 1, 9), (0, 1, 9), (0, 1, 1)], 1, gives=[9, 0]),
        call("M.", [(0, 1, 9), (0, 1, 9), (0, 1, 1)], 2, gives=[1, 0]),
        call("MM.", [(0, 1, 5), (0, 1, 0), (1, 2, 9), (1, 2, 1)], 1, gives=[6, 1, 0]),
        call("MM.", [(0, 2, 5), (0, 1, 0), (1, 2, 9), (1, 2, 1)], 1, gives=[5, 1, 0]),
        call("mmm.", [(0, 1, 10**9), (1, 2, 1), (2, 3, 1)], 0, gives=[10**9 + 2, 2, 1, 0]),
    ],
    inputs=_inputs(),
    slips=(
        Slip("never uses a veto up", "cost + values[left][target]", "cost + values[-1][target]"),
        Slip(
            "lets a zero-cost cycle count as free",
            '0 if owner == "." else inf for owner in owners',
            "0 for owner in owners",
        ),
    ),
)
