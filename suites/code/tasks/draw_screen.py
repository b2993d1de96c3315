import re

from hypothesis import strategies as st

from benchproof.suites.code.strategies import grammar
from benchproof.suites.code.task import Slip, Task, call

SPEC = r"""
Feed `data` to a terminal of `width` by `height` cells (each >= 1), and return its rows from the
top, each with its trailing spaces removed. At first all cells hold spaces, the cursor is at the top
left, the scrolling region is the whole screen, and the wrap flag is off. `data` holds only the
items below.

To feed a line: if the cursor is on the region's bottom row, the region's rows move up by one (its
top row is lost and its bottom row becomes blank) and the cursor stays. Otherwise the cursor moves
down one row, unless it is on the screen's last row. The column does not change.

- A printable ASCII character: if the wrap flag is on, first turn it off, go to the first column and
  feed a line. Then write the character at the cursor. In the last column, turn the flag on;
  otherwise move right by one.
- "\n" feeds a line. "\r" goes to the first column. "\b" moves left by one, unless in the first
  column.
- A command is "\x1b[", then zero or more parameters separated by `;`, then a letter. A parameter is
  digits or empty. One that is missing, empty or 0 takes its default, which is 1 unless stated.
  Extra ones are ignored. Below, n or p1 is the first and p2 the second. Rows and columns count from
  1.
  - `A`, `B`, `C`, `D`: move n up, down, right, left, stopping at the screen's edge, whatever the
    region.
  - `H`: go to the screen's row p1 and column p2, each capped at the screen's size.
  - `K` (default 0): blank the cursor's row from the cursor to the end (0), from the start to the
    cursor (1), or all of it (2). The cursor's cell is included. Other values blank nothing.
  - `P`: delete n cells from the cursor on, or as many as there are; the rest of the row moves left.
  - `@`: insert n blank cells at the cursor; what moves past the last column is lost.
  - `r`: p1 is a top row and p2 a bottom row; p2 defaults to the last row, and is capped at it. If
    top < bottom, these rows and those between become the region, and the cursor goes to the
    screen's top left. Otherwise neither changes.
  - Any other letter has no effect of its own. `K`, `P` and `@` do not move the cursor.

Every item other than a printable character turns the wrap flag off, even if it does nothing else.
Here `@` counts as a letter.
"""

_ITEM = re.compile(r"\x1b\[([\d;]*)(.)|(.)", re.DOTALL)


def draw_screen(width: int, height: int, data: str) -> list[str]:
    rows = [" " * width] * height
    x = y = top = 0
    bottom, wrap = height - 1, False
    for parameters, command, char in _ITEM.findall(data):
        first, second, *_ = (int(each or 0) for each in f"{parameters};".split(";"))
        n, printable = first or 1, char >= " "
        if char == "\r" or (printable and wrap):
            x = 0
        if char == "\n" or (printable and wrap):
            if y == bottom:
                rows[top : bottom + 1] = [*rows[top + 1 : bottom + 1], " " * width]
            else:
                y = min(y + 1, height - 1)
        wrap = printable and x == width - 1
        row = rows[y]
        if printable:
            row, x = row[:x] + char + row[x + 1 :], x + 1
        elif command == "K":
            row = {0: row[:x], 1: " " * (x + 1) + row[x + 1 :], 2: ""}.get(first, row)
        elif command == "P":
            row = row[:x] + row[x + n :]
        elif command == "@":
            row = row[:x] + " " * n + row[x:]
        rows[y] = row.ljust(width)[:width]
        if command == "H":
            y, x = n - 1, (second or 1) - 1
        elif command == "r" and n < (last := min(second or height, height)):
            top, bottom, x, y = n - 1, last - 1, 0, 0
        x += {"C": n, "D": -n}.get(command, 0) - (char == "\b")
        y += {"B": n, "A": -n}.get(command, 0)
        x, y = min(max(x, 0), width - 1), min(max(y, 0), height - 1)
    return [row.rstrip() for row in rows]


_ITEMS = grammar(
    3,
    item=["<text>", "<text>", "<text><control>", "\x1b[<n><letter>", "\x1b[<n>;<n><pair>"],
    text=["a", "bc", "def", "g h", "ijklm", "[2K"],
    control=["\n", "\r", "\b", "\r\n"],
    n=["", "0", "1", "2", "2", "3", "12"],
    letter="ABCDHKKPP@@rm",
    pair="HHrrC",
)

TASK = Task(
    reference=draw_screen,
    topic="simulation",
    tier="hard",
    spec=SPEC,
    written=[
        call(4, 2, "hello\x1b[1;2H\x1b[P", gives=["hll", "o"]),
        call(2, 2, "", gives=["", ""]),
        call(2, 2, "ab\r\ncd", gives=["ab", "cd"]),
        call(1, 1, "abc", gives=["c"]),
        call(3, 2, "a\nb\nc", gives=[" b", "  c"]),
        call(3, 2, "abc\bx", gives=["axc", ""]),
        call(3, 2, "abc\x1b[mx", gives=["abx", ""]),
        call(4, 1, "abcd\x1b[2D\x1b[1K", gives=["  cd"]),
        call(4, 1, "abcd\x1b[;2H\x1b[2@\x1b[3K", gives=["a  b"]),
        call(3, 2, "\x1b[9;9Ha\x1b[0A\x1b[0;5Db", gives=[" b", "  a"]),
        call(1, 3, "abc\x1b[1;2r\n\nx", gives=["b", "x", "c"]),
        call(2, 3, "a\x1b[;2r\x1b[3Hbcd", gives=["a", "", "dc"]),
        call(3, 2, "a\x1b[2;9rb", gives=["ab", ""]),
    ],
    inputs=st.tuples(
        st.integers(2, 7), st.integers(2, 5), st.lists(_ITEMS, min_size=8, max_size=24).map("".join)
    ),
    slips=(
        Slip(
            "keeps the wrap flag over a command",
            "wrap = printable and x",
            "wrap = (printable or wrap) and x",
        ),
        Slip(
            "scrolls on the screen's last row too",
            "if y == bottom:",
            "if y in (bottom, height - 1):",
        ),
    ),
)
