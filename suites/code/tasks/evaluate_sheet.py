import ast
import re
from functools import cache

from hypothesis import strategies as st

from benchproof.suites.code.strategies import grammar
from benchproof.suites.code.task import Slip, Task, call

SPEC = """
Return the value of every cell in `cells`, under the same names. A cell's name is a column A-I and
a row 1-9, such as `B3`. Cells that are not in `cells` are blank. Each content is a valid `expr`,
without spaces ({ } means repeated zero or more times):

    expr  = term { ("+" | "-") term }      groups to the left
    term  = number | name | "SUM(" range ")" | "COUNT(" range ")"
          | "DIV(" expr "," expr ")" | "TRY(" expr "," expr ")"
    range = name ":" name

A number is a non-negative integer without leading zeros. A range is the rectangle that has the two
named cells as opposite corners, in any order. Its cells are ordered by row, then by column,
ascending.

A value is an integer or one of the errors "#DIV" and "#CYCLE". A cell mentions every cell that is
named in its content or lies in one of its ranges, whether or not that part would be evaluated. A
cell that can reach itself through one or more mentions has the value "#CYCLE", whatever its
content. Every other cell has the value of its content:
- A name has that cell's value, or 0 if it is blank.
- `+`, `-` and DIV give the left operand if it is an error, or else the right one if that is an
  error. Otherwise DIV gives "#DIV" if its divisor is 0, or else the quotient rounded towards minus
  infinity.
- SUM gives the first error in its range if there is one, or else the sum, with blanks as 0.
- COUNT gives the number of non-blank cells in its range whose value is an integer.
- TRY gives its first argument if that is an integer, or else its second.
"""


def _rectangle(text: str) -> list[str]:
    """The cells of a range or of a single name."""
    columns, rows = sorted(text[0::3]), sorted(text[1::3])
    across = [column for column in "ABCDEFGHI" if columns[0] <= column <= columns[-1]]
    down = [row for row in "123456789" if rows[0] <= row <= rows[-1]]
    return [column + row for row in down for column in across]


def evaluate_sheet(cells: dict[str, str]) -> dict[str, int | str]:
    def mentions(name: str) -> set[str]:
        areas = re.findall(r"[A-I]\d(?::[A-I]\d)?", cells.get(name, ""))
        return {cell for area in areas for cell in _rectangle(area)}

    @cache
    def value(name: str) -> int | str:
        reached = list(mentions(name))
        for cell in reached:
            reached += mentions(cell) - {*reached}
        if name in reached:
            return "#CYCLE"
        python = re.sub(r"..:..", r"'\g<0>'", cells.get(name, "0"))
        return evaluate(ast.parse(python, mode="eval").body)

    def evaluate(node: ast.AST) -> int | str:
        match node:
            case ast.Constant(value=int(number)):
                return number
            case ast.Name(id=name):
                return value(name)
            case ast.Call(func=ast.Name(id=kind), args=[ast.Constant(value=str(area))]):
                values = [value(cell) for cell in _rectangle(area) if cell in cells]
            case ast.Call(func=ast.Name(id=kind), args=operands):
                values = [evaluate(operand) for operand in operands]
            case ast.BinOp(left=left, op=sign, right=right):
                kind, values = type(sign).__name__, [evaluate(left), evaluate(right)]
        numbers = [each for each in values if isinstance(each, int)]
        if kind == "COUNT":
            return len(numbers)
        if kind == "TRY":
            return values[isinstance(values[0], str)]
        if len(numbers) < len(values):
            return next(each for each in values if isinstance(each, str))
        if kind == "DIV":
            return numbers[0] // numbers[1] if numbers[1] else "#DIV"
        return numbers[0] - numbers[1] if kind == "Sub" else sum(numbers)

    return {name: value(name) for name in cells}


_NAMES = [column + row for column in "ABCD" for row in "1234"]
_CONTENTS = grammar(
    3,
    expr=["<term>", "<term>", "<term>+<term>", "<term>-<term>-<number>"],
    term=[
        *["<number>", "<name>"] * 3,
        "SUM(<name>:<name>)",
        "COUNT(<name>:<name>)",
        "DIV(<expr>,<term>)",
        "TRY(<expr>,<term>)",
    ],
    number=["0", "2", "7", "30"],
    name=_NAMES,
)

TASK = Task(
    reference=evaluate_sheet,
    topic="interpreters",
    tier="hard",
    spec=SPEC,
    written=[
        call({"A1": "7", "B1": "DIV(A1,2)+C5"}, gives={"A1": 7, "B1": 3}),
        call({}, gives={}),
        call({"A1": "DIV(0-7,2)-1-1"}, gives={"A1": -6}),
        call({"A1": "TRY(1,A1)", "A2": "TRY(A1,5)"}, gives={"A1": "#CYCLE", "A2": 5}),
        call({"B2": "COUNT(C1:A3)"}, gives={"B2": "#CYCLE"}),
        call(
            {"A1": "B1+C1", "B1": "A1", "C1": "TRY(B1,3)"},
            gives={"A1": "#CYCLE", "B1": "#CYCLE", "C1": "#CYCLE"},
        ),
        call(
            {"A1": "A1+B1", "B1": "TRY(C1,4)", "C1": "C1"},
            gives={"A1": "#CYCLE", "B1": 4, "C1": "#CYCLE"},
        ),
        call(
            {"B1": "DIV(1,0)", "A2": "A2", "C3": "SUM(B2:A1)", "D3": "DIV(A2,0)+B1"},
            gives={"B1": "#DIV", "A2": "#CYCLE", "C3": "#DIV", "D3": "#CYCLE"},
        ),
        call(
            {"A1": "0", "A2": "DIV(1,A1)", "I9": "COUNT(A1:A9)+SUM(B1:B2)"},
            gives={"A1": 0, "A2": "#DIV", "I9": 1},
        ),
    ],
    inputs=st.tuples(st.dictionaries(st.sampled_from(_NAMES), _CONTENTS, min_size=4, max_size=10)),
    slips=(
        Slip(
            "walks ranges by column",
            "for row in down for column in across",
            "for column in across for row in down",
        ),
        Slip("counts blank cells", " if cell in cells]", "]"),
    ),
)
