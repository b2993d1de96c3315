import re

from hypothesis import strategies as st

from benchproof.suites.code.strategies import grammar
from benchproof.suites.code.task import Slip, Task, call

SPEC = """
Evaluate a condition on each row in three-valued logic, and return True, False or None (unknown) for
each. The condition is valid by this grammar, where { } means repeated zero or more times and [ ]
optional:

    any   = all { "OR" all }
    all   = unit { "AND" unit }
    unit  = "NOT" unit | "(" any ")" | test
    test  = value ("=" | "<>" | "<" | "<=" | ">" | ">=") value
          | value "IS" ["NOT"] value
          | value ["NOT"] "BETWEEN" value "AND" value
          | value ["NOT"] "IN" "(" value { "," value } ")"
    value = integer | "NULL" | column

Keywords may be in any mix of upper and lower case. An integer is digits with an optional `-` in
front. A column is a run of lower-case letters that is not a keyword. Spaces may stand around any
token, and always separate two neighbours that are each a keyword, a column or an integer. A column
is NULL in a row that lacks it or holds None for it.

- A comparison (`<>` means "differs") is unknown if either side is NULL.
- `x IS y` is true if both are NULL or both are the same integer, and otherwise false.
- `x BETWEEN y AND z` means `x >= y AND x <= z`. `x IN (y, z, ...)` means `x = y OR x = z OR ...`.
- A NOT inside a test negates that test. NOT of unknown is unknown.
- AND is false if either side is false, or else unknown if either is unknown, or else true.
- OR is true if either side is true, or else unknown if either is unknown, or else false.
"""


def _compare(left: int | None, sign: str, right: int | None) -> int:
    if left is None or right is None:
        return 0
    return 1 if ("<" if left < right else ">" if left > right else "=") in sign else -1


def _judge(tokens: list[str], row: dict[str, int | None]) -> int:
    """False, unknown and true are -1, 0 and 1, so AND is min, OR is max and NOT is negation."""

    def take(word: str) -> bool:
        return tokens[-1] == word and bool(tokens.pop())

    def value() -> int | None:
        token = tokens.pop()
        return int(token) if token[-1].isdigit() else row.get(token)

    def any_of() -> int:
        result = all_of()
        return max(result, any_of()) if take("or") else result

    def all_of() -> int:
        result = unit()
        return min(result, all_of()) if take("and") else result

    def unit() -> int:
        if take("not"):
            return -unit()
        if take("("):
            result = any_of()
            take(")")
            return result
        left = value()
        if take("is"):
            sign = -1 if take("not") else 1
            return sign if left == value() else -sign
        sign = -1 if take("not") else 1
        if take("between"):
            above = _compare(left, ">=", value())
            take("and")
            return sign * min(above, _compare(left, "<=", value()))
        if take("in"):
            results = []
            while tokens.pop() != ")":
                results.append(_compare(left, "=", value()))
            return sign * max(results)
        return _compare(left, tokens.pop(), value())

    return any_of()


def judge_rows(condition: str, rows: list[dict[str, int | None]]) -> list[bool | None]:
    tokens = ["", *reversed(re.findall(r"-?\w+|[<>=]+|\S", condition.lower()))]
    return [{-1: False, 0: None, 1: True}[_judge(tokens.copy(), row)] for row in rows]


_CONDITIONS = grammar(
    4,
    any=["<unit> AND <unit>", "<unit> or <unit>", "<unit> OR <unit> And <unit>"],
    unit=["<test>", "<test>", "NOT <unit>", "(<any>)", "not(<any>)"],
    test=[
        *["<value><sign><value>", "<value> <sign> <value>", "<value> IS<not> <value>"],
        *["<value><not> BETWEEN <value> AND <value>", "<value><not> in(<value>, <value>)"],
    ],
    sign=["=", "<>", "<", "<=", ">", ">="],
    value=["a", "a", "order", "order", "note", "-1", "0", "2", "Null"],
    **{"not": ["", " NOT"]},
)
_CELLS = st.sampled_from([None, -1, 0, 1, 2, 3])
_ROWS = st.fixed_dictionaries({"a": _CELLS, "order": _CELLS}, optional={"note": _CELLS})

TASK = Task(
    reference=judge_rows,
    topic="interpreters",
    tier="moderate",
    spec=SPEC,
    written=[
        call("a > 1 AND b IS NULL", [{"a": 2}, {"a": 0}, {}], gives=[True, False, None]),
        call("1=1", [], gives=[]),
        call("NULL = NULL", [{}], gives=[None]),
        call("a is not b", [{}, {"a": 0}, {"a": 0, "b": 0}], gives=[False, True, False]),
        call("a NOT IN (1, NULL)", [{"a": 1}, {"a": 2}], gives=[False, None]),
        call("a BETWEEN NULL AND 3", [{"a": 4}, {"a": 3}], gives=[False, None]),
        call("2 between 3 and 1 or 1=1 and 1=0", [{}], gives=[False]),
        call("1=1 OR 1=0 AND 1=0", [{}], gives=[True]),
        call("NOT 1=0 AND 1=0", [{}], gives=[False]),
        call(
            "not not(index<-1)or(nulls in(-0))", [{"index": -2}, {"nulls": 1}], gives=[True, None]
        ),
    ],
    inputs=st.tuples(_CONDITIONS, st.lists(_ROWS, min_size=4, max_size=6)),
    slips=(
        Slip("lets NOT cover a whole conjunction", "return -unit()", "return -all_of()"),
        Slip("ignores NULL in a list", "max(results)", "(1 if 1 in results else -1)"),
    ),
)
