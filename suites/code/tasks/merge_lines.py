from functools import cache
from itertools import pairwise, product

from hypothesis import strategies as st

from benchproof.suites.code.strategies import joined
from benchproof.suites.code.task import Slip, Task, call

SPEC = """
Merge two changed versions of `base`. Each list has at most 30 lines.

First align `base` with each version separately. An alignment is a list of index pairs (i, j),
strictly increasing in both i and j, with base[i] == version[j]. Use a longest alignment, and among
the longest the one that is smallest in Python's order of lists of tuples.

A line of `base` that is in both alignments is an anchor. The anchors cut each of the three lists
into chunks, which may be empty: before the first anchor, between neighbouring anchors, and after
the last. (With no anchor, each list is one chunk.) The result is the merged chunks with the anchors
between them. Merge the corresponding chunks B, O and T of `base`, `ours` and `theirs` like this:
- If O == B, take T. Otherwise, if T == B or T == O, take O.
- Otherwise they conflict. Remove the longest common prefix of O and T, and then the longest common
  suffix of what is left of them. Give the prefix, the line "<<<", the rest of O, the line "===",
  the rest of T, the line ">>>", and the suffix.
"""


def _align(base: list[str], version: list[str]) -> dict[int, int]:
    @cache
    def longest(i: int, j: int) -> int:
        if i == len(base) or j == len(version):
            return 0
        if base[i] == version[j]:
            return 1 + longest(i + 1, j + 1)
        return max(longest(i + 1, j), longest(i, j + 1))

    pairs = {}
    i = j = 0
    while needed := longest(i, j):
        for a, b in product(range(i, len(base)), range(j, len(version))):
            if base[a] == version[b] and longest(a, b) == needed:
                pairs[a], i, j = b, a + 1, b + 1
                break
    return pairs


def _merge(base: list[str], ours: list[str], theirs: list[str]) -> list[str]:
    if ours == base:
        return theirs
    if theirs in (base, ours):
        return ours
    prefix: list[str] = []
    suffix: list[str] = []
    while ours and theirs and ours[0] == theirs[0]:
        prefix, ours, theirs = [*prefix, ours[0]], ours[1:], theirs[1:]
    while ours and theirs and ours[-1] == theirs[-1]:
        suffix, ours, theirs = [ours[-1], *suffix], ours[:-1], theirs[:-1]
    return [*prefix, "<<<", *ours, "===", *theirs, ">>>", *suffix]


def merge_lines(base: list[str], ours: list[str], theirs: list[str]) -> list[str]:
    in_ours, in_theirs = _align(base, ours), _align(base, theirs)
    anchors = [(i, in_ours[i], in_theirs[i]) for i in in_ours if i in in_theirs]
    cuts = [(-1, -1, -1), *anchors, (len(base), len(ours), len(theirs))]
    merged = []
    for (b0, o0, t0), (b1, o1, t1) in pairwise(cuts):
        merged += _merge(base[b0 + 1 : b1], ours[o0 + 1 : o1], theirs[t0 + 1 : t1])
        merged += base[b1 : b1 + 1]
    return merged


@st.composite
def _inputs(draw: st.DrawFn) -> tuple[object, ...]:
    base = draw(joined("abcd", 3, 8) | joined("abcde", 15, 20))

    def changed() -> list[str]:
        lines = list(base)
        for _ in range(draw(st.integers(1, 3))):
            at = draw(st.integers(0, len(lines)))
            lines[at : at + draw(st.integers(0, 2))] = draw(joined("abcx", 0, 3))
        return lines

    return list(base), changed(), changed()


TASK = Task(
    reference=merge_lines,
    topic="text",
    tier="hard",
    spec=SPEC,
    written=[
        call([*"abc"], [*"xbc"], [*"abcd"], gives=[*"xbcd"]),
        call([], [], [], gives=[]),
        call([], ["a"], ["b"], gives=["<<<", "a", "===", "b", ">>>"]),
        call([*"ab"], [*"axb"], [*"axb"], gives=[*"axb"]),
        call([*"ab"], ["b"], ["a"], gives=["<<<", "b", "===", "a", ">>>"]),
        call(["a"], [], ["b"], gives=["<<<", "===", "b", ">>>"]),
        call(["a"], [*"xx"], [*"xxx"], gives=["x", "x", "<<<", "===", "x", ">>>"]),
        call(["a"], [*"pxqr"], [*"pyqr"], gives=["p", "<<<", "x", "===", "y", ">>>", "q", "r"]),
        call(["a"], [*"aa"], [*"xa"], gives=[*"xaa"]),
        call([*"ab"], [*"ba"], [*"xab"], gives=["<<<", "b", "===", "x", ">>>", "a"]),
        call([*"aa"], ["a"], [*"xaa"], gives=[*"xa"]),
    ],
    inputs=_inputs(),
    slips=(
        Slip(
            "prefers the earliest line of the version",
            "a, b in product(range(i, len(base)), range(j, len(version)))",
            "b, a in product(range(j, len(version)), range(i, len(base)))",
        ),
        Slip("reports equal changes as a conflict", "theirs in (base, ours)", "theirs == base"),
    ),
)
