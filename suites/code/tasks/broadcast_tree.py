from hypothesis import strategies as st

from benchproof.suites.code.task import Slip, Task, call

SPEC = """
A network has nodes 0 to size - 1 and one-way links (a, b, cost). Choose exactly size - 1 links so
that every node can be reached from node 0 along chosen links, at the least total cost. Return the
chosen links' indices in ascending order. If several choices cost the least, return the one whose
list is smallest in Python's list order. Return None if there is no such choice.

Costs are integers from -1000 to 1000. Links may be parallel, may be loops and may lead into node 0.
`size` is from 1 to 24 and there are up to 100 links, so trying all choices is too slow.
"""


def _cheapest(nodes: set[int], links: list[tuple[int, int, int]]) -> int | None:
    """The least total, by contracting one cycle of cheapest incoming links at a time."""
    best = {}
    for source, target, cost in sorted(links, key=lambda link: -link[2]):
        if target not in (0, source):
            best[target] = source, cost
    if len(best) < len(nodes) - 1:
        return None
    for node in best:
        path = []
        while node != 0 and node not in path:
            path.append(node)
            node = best[node][0]
        if node != 0:
            cycle = set(path[path.index(node) :])
            merged = [
                (node if a in cycle else a, node, cost - best[b][1])
                if b in cycle
                else (node if a in cycle else a, b, cost)
                for a, b, cost in links
            ]
            rest = _cheapest(nodes - cycle | {node}, merged)
            return None if rest is None else rest + sum(best[each][1] for each in cycle)
    return sum(cost for _, cost in best.values())


def broadcast_tree(size: int, links: list[tuple[int, int, int]]) -> list[int] | None:
    # Each link gets a discount of one bit, which breaks ties and shows in the total who was chosen.
    scale = 2 ** len(links)
    bits = [scale >> (index + 1) for index in range(len(links))]
    priced = [(a, b, cost * scale - bit) for (a, b, cost), bit in zip(links, bits, strict=True)]
    total = _cheapest(set(range(size)), priced)
    if total is None:
        return None
    return [index for index, bit in enumerate(bits) if -total & bit]


@st.composite
def _inputs(draw: st.DrawFn) -> tuple[object, ...]:
    size = draw(st.sampled_from([3, 4, 5, 5, 6, 6, 12, 24]))
    links = [
        (source, target, draw(st.integers(-1, 2)) + (3 if source == 0 else 0))
        for target in range(size)
        for source in draw(st.lists(st.integers(0, size - 1), min_size=3, max_size=4))
    ]
    return size, draw(st.permutations(links))


TASK = Task(
    reference=broadcast_tree,
    topic="graphs",
    tier="hard",
    spec=SPEC,
    written=[
        call(3, [(0, 1, 5), (0, 2, 5), (1, 2, 1)], gives=[0, 2]),
        call(1, [(0, 0, -4)], gives=[]),
        call(2, [(1, 0, 1), (1, 1, 1)], gives=None),
        call(3, [(1, 2, 1), (2, 1, 1)], gives=None),
        call(2, [(1, 1, -9), (0, 1, 3), (0, 1, 3), (1, 0, -9)], gives=[1]),
        call(3, [(1, 2, 1), (2, 1, 5), (0, 1, 9), (0, 2, 7)], gives=[0, 2]),
        call(3, [(2, 1, 1), (0, 1, 4), (1, 2, 1), (0, 2, 4)], gives=[0, 3]),
        call(
            4, [(1, 2, 0), (2, 1, 0), (2, 3, 1), (3, 1, 1), (0, 3, 5), (0, 1, 9)], gives=[0, 3, 4]
        ),
        call(3, [(0, 1, -2), (0, 2, -1), (1, 2, -3), (2, 1, -5)], gives=[1, 3]),
    ],
    inputs=_inputs(),
    slips=(
        Slip("breaks ties by the last index", "scale >> (index + 1)", "1 << index"),
        Slip("forgets the link that entering a cycle saves", "cost - best[b][1]", "cost"),
    ),
)
