from hypothesis import strategies as st

from benchproof.suites.code.task import Slip, Task, call

SPEC = """
Choose versions of packages. `index[name]` lists a package's versions, numbered from 0, and may be
empty. Each version is a list of rules (kind, other, low, high), where `other` is any package in
`index`, possibly the same one, and low <= high:
- "needs": `other` must be installed, at a version from low to high inclusive.
- "breaks": `other` must not be installed at a version from low to high inclusive.

A selection maps each installed package to one version. It is valid if it holds `root` (a package in
`index`), every rule of every selected version holds, and every selected package can be reached from
`root` by following "needs" rules of selected versions. Cycles are allowed.

Return the best valid selection, or None if there is none. The best has the highest version of
`root`. Among those, it has the fewest packages. If several remain, compare two at the
alphabetically first package on which they differ: installed beats not installed, and a higher
version beats a lower one.

There are at most 6 packages, with lower-case names and at most 3 versions each.
"""


def pick_versions(
    index: dict[str, list[list[tuple[str, str, int, int]]]], root: str
) -> dict[str, int] | None:
    def completions(chosen: dict[str, int]) -> list[dict[str, int]]:
        missing = []
        for name, version in chosen.items():
            for kind, other, low, high in index[name][version]:
                if other in chosen and (low <= chosen[other] <= high) != (kind == "needs"):
                    return []
                if other not in chosen and kind == "needs":
                    missing.append(other)
        return extend(chosen, missing[0]) if missing else [chosen]

    def extend(chosen: dict[str, int], name: str) -> list[dict[str, int]]:
        versions = range(len(index[name]))
        return [full for version in versions for full in completions(chosen | {name: version})]

    def merit(chosen: dict[str, int]) -> tuple[int, int, list[int]]:
        return chosen[root], -len(chosen), [chosen.get(name, -1) for name in sorted(index)]

    return max(extend({}, root), key=merit, default=None)


@st.composite
def _inputs(draw: st.DrawFn) -> tuple[object, ...]:
    names = draw(st.permutations("abcdef"))[: draw(st.integers(4, 6))]
    kinds = st.sampled_from(["needs", "needs", "needs", "breaks"])
    ranges = st.sampled_from([(0, 2), (0, 2), (0, 1), (1, 3), (0, 0), (1, 1)])
    index = {}
    for name in names:
        others = st.sampled_from([other for other in names if other != name])
        rule = st.tuples(kinds, others, ranges).map(lambda rule: (*rule[:2], *rule[2]))
        rules = st.lists(rule, min_size=1, max_size=2)
        index[name] = draw(st.lists(rules, min_size=2, max_size=3))
    return index, draw(st.sampled_from(names))


TASK = Task(
    reference=pick_versions,
    topic="graphs",
    tier="moderate",
    spec=SPEC,
    written=[
        call({"a": [[("needs", "b", 0, 1)]], "b": [[], [], []]}, "a", gives={"a": 0, "b": 1}),
        call({"a": []}, "a", gives=None),
        call({"a": [[], [("needs", "b", 0, 9)]], "b": []}, "a", gives={"a": 0}),
        call({"a": [[("needs", "a", 0, 0)], [("breaks", "a", 1, 1)]]}, "a", gives={"a": 0}),
        call({"a": [[("breaks", "b", 0, 0)]], "b": [[], []]}, "a", gives={"a": 0}),
        call(
            {"r": [[("needs", "a", 0, 1)]], "a": [[], [("needs", "b", 0, 0)]], "b": [[]]},
            "r",
            gives={"r": 0, "a": 0},
        ),
        call(
            {
                "r": [[], [("needs", "a", 0, 1)]],
                "a": [[("needs", "r", 1, 1)], [("breaks", "r", 1, 2)]],
            },
            "r",
            gives={"r": 1, "a": 0},
        ),
        call(
            {
                "r": [[("needs", "m", 0, 1)]],
                "m": [[("needs", "a", 0, 0)], [("needs", "z", 0, 0)]],
                "z": [[]],
                "a": [[]],
            },
            "r",
            gives={"r": 0, "m": 0, "a": 0},
        ),
    ],
    inputs=_inputs(),
    slips=(
        Slip("compares packages in the order given", "sorted(index)", "index"),
        Slip(
            "takes a missing package for version 0", "chosen.get(name, -1)", "chosen.get(name, 0)"
        ),
    ),
)
