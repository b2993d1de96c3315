from hypothesis import strategies as st

from benchproof.suites.code.strategies import damaged, grammar
from benchproof.suites.code.task import Slip, Task, call, refusal

SPEC = """
Rewrite an expression with no spaces and as few parentheses as possible. Spaces in `text` are
ignored. In this grammar { } means repeated zero or more times, and [ ] means optional:

    compare = sum [ "<" sum ]
    sum     = product { ("+" | "-") product }     groups to the left
    product = unary { "*" unary }                 groups to the left
    unary   = "-" unary | power
    power   = postfix [ "^" unary ]
    postfix = atom { "!" }
    atom    = one letter a-z | "(" compare ")"

The result must parse, by this grammar, to the same tree of operators and letters as `text`;
parentheses are not part of the tree. Use no algebra: `a+(b+c)` and `a+b+c` are different trees.

Raise ValueError unless the whole text is one `compare`.
"""

_COMPARE, _SUM, _PRODUCT, _UNARY, _POWER, _POSTFIX = range(6)
# An operator's own level, and the least level of its left and of its right operand.
_BINARY = {
    "<": (_COMPARE, _SUM, _SUM),
    "+": (_SUM, _SUM, _PRODUCT),
    "-": (_SUM, _SUM, _PRODUCT),
    "*": (_PRODUCT, _PRODUCT, _UNARY),
    "^": (_POWER, _POSTFIX, _UNARY),
}


def tidy_expression(text: str) -> str:
    tokens = ["", *reversed(text.replace(" ", ""))]

    def operand(node: tuple[str, int], least: int) -> str:
        return node[0] if node[1] >= least else f"({node[0]})"

    def parse(least: int) -> tuple[str, int]:
        token = tokens.pop()
        if token == "-":
            node = "-" + operand(parse(_UNARY), _UNARY), _UNARY
        elif token == "(":
            node = parse(_COMPARE)
            if tokens.pop() != ")":
                raise ValueError("expected )")
        elif token.islower():
            node = token, _POSTFIX
        else:
            raise ValueError("expected an operand")
        while tokens[-1] == "!":
            node = operand(node, _POSTFIX) + tokens.pop(), _POSTFIX
        while tokens[-1] in _BINARY and _BINARY[tokens[-1]][0] >= least:
            sign = tokens.pop()
            level, left, right = _BINARY[sign]
            node = operand(node, left) + sign + operand(parse(right), right), level
            if sign == "<":
                break
        return node

    result, _ = parse(_COMPARE)
    if tokens != [""]:
        raise ValueError("text after the expression")
    return result


_TEXTS = grammar(
    7,
    top=["<sum>", "<sum>", "<sum> < <sum>"],
    sum=["<term><sign><term>", "<term><sign><term><sign><term>"],
    term=["<atom>", "<atom>", "-<term>", "<atom>!"],
    atom=["a", "b", "(<top>)", "(<sum>)", "(<term>)", "(<term>)"],
    sign=["+", " - ", "*", "^"],
)

TASK = Task(
    reference=tidy_expression,
    topic="parsing",
    tier="moderate",
    spec=SPEC,
    written=[
        call("((a * b) + (c + d))", gives="a*b+(c+d)"),
        call("(((a)))", gives="a"),
        call("(a-b)-(-c)", gives="a-b--c"),
        call("(a^b)^(c^d)", gives="(a^b)^c^d"),
        call("(a^(-b))*c", gives="a^-b*c"),
        call("(-a)^(-(b^c))", gives="(-a)^-b^c"),
        call("a^((-b)^c)", gives="a^(-b)^c"),
        call("-(a*b)+(-a)*b", gives="-(a*b)+-a*b"),
        call("(-a)!*(-(a!))*((a!)!)", gives="(-a)!*-a!*a!!"),
        call("(a^b)!^(c!)", gives="(a^b)!^c!"),
        call("(a<b)<(c+d)", gives="(a<b)<c+d"),
        refusal("a<b<c"),
        refusal(""),
        refusal("a b"),
        refusal("+a"),
        refusal("(a"),
        refusal("a)"),
        refusal("a*()"),
        refusal("A+1"),
    ],
    inputs=st.tuples(damaged(_TEXTS, ["(", ")", "<", "!", "-", ""])),
    slips=(
        Slip("lets comparisons chain", '"<": (_COMPARE, _SUM,', '"<": (_COMPARE, _COMPARE,'),
        Slip("treats ^ as grouping to the left", "(_POWER, _POSTFIX,", "(_POWER, _POWER,"),
    ),
)
