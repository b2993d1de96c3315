import re
from fractions import Fraction

from hypothesis import strategies as st

from benchproof.suites.code.strategies import damaged, grammar
from benchproof.suites.code.task import Slip, Task, call, refusal

SPEC = """
Rewrite an exact rational number from base `source` in base `target`, each from 2 to 16. The digits
are 0-9 and then lower-case a-f.

A numeral is an optional `-`, one or more digits, and optionally a fraction. A fraction is a `.`,
then zero or more digits, then optionally one or more digits in parentheses, which repeat for ever;
it must hold at least one digit. Raise ValueError if `text` is not exactly such a numeral, or has a
digit that is not below `source`.

Return the same value as a numeral in canonical form:
- The whole part has no leading zeros, but is `0` if it is zero. The value zero has no sign.
- If the expansion can end, it does: no parentheses, no trailing zeros in the fraction, and no `.`
  for an integer.
- Otherwise the digits between the `.` and the parentheses are as few as possible, and so are those
  inside them.
"""

_DIGITS = "0123456789abcdef"


def convert_base(text: str, source: int, target: int) -> str:
    digit = f"[{_DIGITS[:source]}]"
    found = re.fullmatch(rf"(-?)({digit}+)(?:\.(?=.)({digit}*)(?:\(({digit}+)\))?)?", text)
    if not found:
        raise ValueError("not a numeral")
    sign, whole, fixed, cycle = found.groups("")
    value = Fraction(int(whole + fixed, source))
    if cycle:
        value += Fraction(int(cycle, source), source ** len(cycle) - 1)
    value /= source ** len(fixed)
    number, rest = divmod(value.numerator, value.denominator)
    head = tail = ""
    while number or not head:
        number, last = divmod(number, target)
        head = _DIGITS[last] + head
    seen: dict[int, int] = {}
    while rest and rest not in seen:
        seen[rest] = len(tail)
        following, rest = divmod(rest * target, value.denominator)
        tail += _DIGITS[following]
    if rest:
        tail = f"{tail[: seen[rest]]}({tail[seen[rest] :]})"
    return (sign if value else "") + head + (f".{tail}" if tail else "")


@st.composite
def _inputs(draw: st.DrawFn) -> tuple[object, ...]:
    source = draw(st.sampled_from([2, 3, 4, 6, 8, 10, 12, 16]))
    numerals = grammar(
        3,
        numeral=["<sign><digits>.<digits>", "<sign><digits>.<digits>(<digits>)", "<d>.(<digits>)"],
        sign=["", "-"],
        digits=["<d>", "<d><d>"],
        d=_DIGITS[:source] + "0" + _DIGITS[source - 1],
    )
    # No damage adds a digit to the fraction, which could make the period very long.
    return draw(damaged(numerals, ["-", ".", "(", "A", " ", "_"])), source, draw(st.integers(2, 16))


TASK = Task(
    reference=convert_base,
    topic="arithmetic",
    tier="moderate",
    spec=SPEC,
    written=[
        call("-2.1", 10, 2, gives="-10.0(0011)"),
        call("0.1", 3, 10, gives="0.(3)"),
        call("0.(9)", 10, 10, gives="1"),
        call("0.4(9)", 10, 2, gives="0.1"),
        call("-00.0(0)", 10, 7, gives="0"),
        call("-0.50", 10, 16, gives="-0.8"),
        call("1.21(2121)", 10, 10, gives="1.(21)"),
        call("3.(3)", 10, 10, gives="3.(3)"),
        call("ff.(f)", 16, 10, gives="256"),
        call("0b1", 16, 10, gives="177"),
        refusal("0b1", 2, 10),
        refusal("1.", 10, 2),
        refusal(".5", 10, 2),
        refusal("1.2()", 10, 2),
        refusal("1(2)", 10, 2),
        refusal("1.(2)3", 10, 2),
        refusal("+1", 10, 2),
        refusal("A", 16, 2),
        refusal("", 10, 2),
    ],
    inputs=_inputs(),
    slips=(
        Slip("writes minus zero", '(sign if value else "")', "sign"),
        Slip("accepts a bare point", "(?=.)", ""),
    ),
)
