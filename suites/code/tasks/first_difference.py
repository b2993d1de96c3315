from functools import cache
from typing import Any

from hypothesis import strategies as st

from benchproof.suites.code.strategies import grammar
from benchproof.suites.code.task import Slip, Task, call

SPEC = """
Two patterns each describe a set of strings over the letters a, b and c. Return the shortest string
that is in exactly one of the two sets, and the alphabetically first if there are several, or None
if the sets are equal. Both patterns are valid by this grammar, where { } means repeated zero or
more times:

    either   = both { "|" both }              union
    both     = sequence { "&" sequence }      intersection
    sequence = { negated }                    concatenation; with no items, only the empty string
    negated  = "~" negated | repeated         all strings over a, b, c that are not in the set
    repeated = atom { "*" | "+" | "?" }       zero or more, one or more, zero or one; in turn
    atom     = "a" | "b" | "c" | "." | "(" either ")"       a dot is any one letter

Patterns have up to 60 characters, and the minimal deterministic automaton of each of their parts
has under 200 states. The answer may be over 30 letters long, so trying all strings is too slow.
"""

# A kind and its parts. Unions and intersections hold sets, so derivatives are finitely many.
Node = tuple[Any, ...]
_EMPTY: Node = ("empty",)
_NOTHING: Node = ("|", frozenset())


def _join(kind: str, nodes: list[Node]) -> Node:
    parts = frozenset(part for node in nodes for part in (node[1] if node[0] == kind else [node]))
    return next(iter(parts)) if len(parts) == 1 else (kind, parts)


def _then(first: Node, second: Node) -> Node:
    if first[0] == "|":
        return _join("|", [_then(part, second) for part in first[1]])
    return second if first == _EMPTY else ("then", first, second)


def _parse(chars: list[str], signs: str = "|&") -> Node:
    if signs:
        parts = [_parse(chars, signs[1:])]
        while chars[-1] == signs[0]:
            chars.pop()
            parts.append(_parse(chars, signs[1:]))
        return _join(signs[0], parts)
    return _EMPTY if chars[-1] in "|&)" else _then(_item(chars), _parse(chars, ""))


def _item(chars: list[str]) -> Node:
    char = chars.pop()
    if char == "~":
        return "~", _item(chars)
    node: Node = ("letter", char)
    if char == "(":
        node = _parse(chars)
        chars.pop()
    while chars[-1] in "*+?":
        star = "*", node
        node = {"*": star, "+": _then(node, star), "?": _join("|", [node, _EMPTY])}[chars.pop()]
    return node


@cache
def _has_empty(node: Node) -> bool:
    kind = node[0]
    if kind in ("|", "&"):
        return (any if kind == "|" else all)(map(_has_empty, node[1]))
    if kind == "then":
        return _has_empty(node[1]) and _has_empty(node[2])
    return not _has_empty(node[1]) if kind == "~" else kind in ("*", "empty")


@cache
def _after(node: Node, letter: str) -> Node:
    kind = node[0]
    if kind in ("|", "&"):
        return _join(kind, [_after(part, letter) for part in node[1]])
    if kind == "then":
        skipping = _after(node[2], letter) if _has_empty(node[1]) else _NOTHING
        return _join("|", [_then(_after(node[1], letter), node[2]), skipping])
    if kind == "*":
        return _then(_after(node[1], letter), node)
    if kind == "~":
        return "~", _after(node[1], letter)
    return _EMPTY if kind == "letter" and node[1] in (letter, ".") else _NOTHING


def first_difference(left: str, right: str) -> str | None:
    start = _parse([")", *reversed(left)]), _parse([")", *reversed(right)])
    queue, seen = [("", start)], {start}
    for text, (one, other) in queue:
        if _has_empty(one) != _has_empty(other):
            return text
        for letter in "abc":
            pair = _after(one, letter), _after(other, letter)
            if pair not in seen:
                seen.add(pair)
                queue.append((text + letter, pair))
    return None


_PARTS = grammar(
    2,
    part=["<atom><atom>", "<atom>*<atom>", "(<part>)*", "~(<atom><atom>)", "<atom>|<atom>+"],
    atom=["a", "b", "c", ".", "a?", "(ab)", "(b|c)", "~a"],
)
# Pairs that are equal or nearly so, which keeps the answers from being trivial.
_SHAPES = [
    ("(X)(Y)", "(Y)(X)"),
    ("(X|Y)*", "(X)*(Y)*"),
    ("(X|Y)*", "((X)*(Y)*)*"),
    ("~(X|Y)&..+", "(~(X)|~(Y))&..+"),
    ("c(X)*(Y)+", "c((X)?(Y))+"),
    ("(X)(Y)(X)", "(X)(X)(Y)"),
    ("a(X)+(Y)", "a(X)(X)?(Y)"),
    ("(X)(Y)&...+", "(X)(Y)&....+"),
    ("(X)~(Y)&..+", "~((X)(Y))&..+"),
    (".*(X)&(Y).*", "(Y).*(X)"),
]


@st.composite
def _inputs(draw: st.DrawFn) -> tuple[object, ...]:
    short = _PARTS.filter(lambda part: len(part) <= 14)
    x, y = draw(short), draw(short)
    return tuple(shape.replace("X", x).replace("Y", y) for shape in draw(st.sampled_from(_SHAPES)))


TASK = Task(
    reference=first_difference,
    topic="text",
    tier="hard",
    spec=SPEC,
    written=[
        call("(a|b)*", "a*b*", gives="ba"),
        call("", "()", gives=None),
        call("a*", "a+", gives=""),
        call("a|", "a?", gives=None),
        call("~a*", ".*(b|c).*", gives=None),
        call("~ab", "~(ab)", gives=""),
        call("a|b&c", "a", gives=None),
        call("a&", "~.*", gives=None),
        call("~~a+?", "a*", gives=None),
        call("(a|b)*", ".*", gives="c"),
        call("(~a)*", "~a", gives=None),
        call("(aaaaa)+&(aaaaaaa)+", "a&b", gives="a" * 35),
        call("(.....)+&(.......)+&.*cb", "~(.*)", gives="a" * 33 + "cb"),
    ],
    inputs=_inputs(),
    slips=(
        Slip("binds | tighter than &", 'signs: str = "|&"', 'signs: str = "&|"'),
        Slip(
            "lets ~ cover a whole sequence",
            'return "~", _item(chars)',
            'return "~", _parse(chars, "")',
        ),
    ),
)
