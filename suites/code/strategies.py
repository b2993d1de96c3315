"""Strategies that several tasks share. None uses `st.text`, which caches tables on disk."""

import re
from collections.abc import Sequence

from hypothesis import strategies as st


def joined(
    pieces: Sequence[str], least: int, most: int, separator: str = ""
) -> st.SearchStrategy[str]:
    return st.lists(st.sampled_from(pieces), min_size=least, max_size=most).map(separator.join)


def grammar(depth: int, **rules: Sequence[str]) -> st.SearchStrategy[str]:
    """Text derived from the first rule, where `<name>` stands for the rule of that name.

    Below `depth`, a rule takes only those of its alternatives that can end soonest.
    """
    parts = {name: [re.split("<([a-z]+)>", text) for text in rule] for name, rule in rules.items()}
    endings: dict[str, list[list[str]]] = {}
    for _ in rules:
        able = {n: [c for c in parts[n] if endings.keys() >= set(c[1::2])] for n in rules}
        endings = {name: choices for name, choices in able.items() if choices} | endings

    def expand(draw: st.DrawFn, name: str, left: int) -> str:
        choices = parts[name] if left > 0 else endings[name]
        chosen = choices[draw(st.integers(0, len(choices) - 1))]
        return "".join(expand(draw, p, left - 1) if i % 2 else p for i, p in enumerate(chosen))

    @st.composite
    def texts(draw: st.DrawFn) -> str:
        return expand(draw, next(iter(rules)), depth)

    return texts()


@st.composite
def damaged(draw: st.DrawFn, texts: st.SearchStrategy[str], pieces: Sequence[str]) -> str:
    """One text in four gains one of `pieces`, or loses a character to one."""
    text = draw(texts)
    if draw(st.integers(0, 3)):
        return text
    at = draw(st.integers(0, len(text)))
    return text[:at] + draw(st.sampled_from(pieces)) + text[at + draw(st.integers(0, 1)) :]


def spans(low: int, high: int) -> st.SearchStrategy[tuple[int, int]]:
    """Pairs with low <= first <= second <= high."""
    ends = st.integers(low, high)
    return st.tuples(ends, ends).map(lambda pair: (min(pair), max(pair)))
