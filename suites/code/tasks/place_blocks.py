from hypothesis import strategies as st

from benchproof.suites.code.task import Slip, Task, call

SPEC = """
Simulate an allocator over the addresses 0 to capacity - 1, all free at first, and return one result
for each request (name, size, align), with size >= 0 and align >= 1. A block takes `size`
consecutive addresses and has no header. A gap is a maximal run of free addresses. Capacity goes up
to 10**12, with at most 30 requests.

To place a block: in each gap, the candidate start is the lowest multiple of `align` in it, if the
block fits in the gap from there. Choose the gap that leaves the fewest free addresses after the
block's end, and the lowest such gap. Addresses skipped before the start stay free.

- Size 0 frees the block of that name, if there is one. The result is None.
- If no block has that name, place one. The result is its start, or None if it fits nowhere.
- Otherwise the block is resized. Its own addresses count as free during this. If its start is a
  multiple of this request's `align` and the new size fits from there, it stays. If not, it is
  placed anew. The result is its start; but if it fits nowhere, the result is None and the old block
  stays as it was.
"""


def place_blocks(capacity: int, requests: list[tuple[str, int, int]]) -> list[int | None]:
    blocks: dict[str, tuple[int, int]] = {}
    results: list[int | None] = []
    for name, size, align in requests:
        old = blocks.pop(name, None)
        edges = [0, *(edge for block in sorted(blocks.values()) for edge in block), capacity]
        options = []
        for low, high in zip(edges[::2], edges[1::2], strict=True):
            start = low + -low % align
            if start + size <= high:
                options.append((high - start - size, start))
            if old and old[0] % align == 0 and low <= old[0] <= high - size:
                options.append((-1, old[0]))
        chosen = min(options)[1] if size and options else None
        if chosen is not None:
            blocks[name] = chosen, chosen + size
        elif old and size:
            blocks[name] = old
        results.append(chosen)
    return results


@st.composite
def _inputs(draw: st.DrawFn) -> tuple[object, ...]:
    unit = draw(st.sampled_from([1, 1, 1, 10**10]))
    sizes = st.sampled_from([0, 0, 1, 2, 3, 4, 5, 7, 11]).map(lambda size: size * unit)
    aligns = st.sampled_from([1, 1, 2, 3, 4, 8]).map(lambda align: align * unit)
    request = st.tuples(st.sampled_from("abcdef"), sizes, aligns)
    return draw(st.integers(14, 32)) * unit, draw(st.lists(request, min_size=10, max_size=25))


TASK = Task(
    reference=place_blocks,
    topic="simulation",
    tier="moderate",
    spec=SPEC,
    written=[
        call(10, [("a", 3, 1), ("b", 2, 4), ("c", 1, 1), ("a", 0, 1)], gives=[0, 4, 3, None]),
        call(4, [("a", 0, 1), ("a", 5, 1), ("a", 4, 9)], gives=[None, None, 0]),
        call(6, [("a", 2, 1), ("b", 3, 1), ("a", 0, 1), ("b", 6, 1)], gives=[0, 2, None, 0]),
        call(6, [("a", 2, 1), ("b", 3, 1), ("a", 0, 1), ("b", 1, 2)], gives=[0, 2, None, 2]),
        call(6, [("a", 1, 1), ("b", 2, 1), ("b", 2, 2)], gives=[0, 1, 2]),
        call(5, [("a", 2, 1), ("b", 2, 1), ("a", 3, 1), ("c", 2, 1)], gives=[0, 2, None, None]),
        call(9, [("a", 3, 1), ("b", 1, 1), ("a", 0, 1), ("c", 1, 8)], gives=[0, 3, None, 8]),
        call(5, [("a", 2, 1), ("b", 1, 1), ("a", 0, 1), ("c", 1, 1)], gives=[0, 2, None, 0]),
        call(10**12, [("a", 1, 1), ("b", 10**11, 10**11)], gives=[0, 10**11]),
    ],
    inputs=_inputs(),
    slips=(
        Slip("chooses the smallest gap", "(high - start - size, start)", "(high - low, start)"),
        Slip("loses a block that cannot grow", "elif old and size:", "elif False:"),
    ),
)
