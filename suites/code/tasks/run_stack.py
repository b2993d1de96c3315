import re
from typing import Any

from hypothesis import strategies as st

from benchproof.suites.code.strategies import damaged, grammar
from benchproof.suites.code.task import Slip, Task, call, refusal

SPEC = """
Run a program for a stack machine and return the final stack, bottom first. The program is zero or
more tokens separated by spaces, with any extra spaces ignored, and the stack starts empty. Every
value pushed is wrapped into -32768..32767, as in 16-bit two's complement.

A token of digits, with an optional `-` in front, pushes that number. The built-in words follow,
with b on top of the stack and a below it:
- `+`, `-`, `*`, `/` replace a and b with a+b, a-b, a*b, a/b. Division rounds towards zero.
- `<` replaces a and b with -1 if a < b, else with 0.
- `dup` pushes a copy of b, `drop` removes b, `swap` exchanges a and b, `over` pushes a copy of a.

The keywords are `if else then times end i : ;`. X and Y are sequences, which may be empty and may
hold further `if` and `times` constructs:
- `if X then` and `if X else Y then` pop a value, and run X if it is not 0, and otherwise any Y.
- `times X end` pops n and runs X n times (never, if n <= 0). `i` pushes the number of passes that
  the innermost `times` written around it has completed in its current run. An `i` in a definition
  never refers to a caller's loop.
- `: name X ;` defines a word, and runs nothing. The name is any token but a number or a keyword; it
  may be a built-in or an earlier word. The definition holds from its `;` on. Every use of a word
  keeps the meaning that the word had at that place in the text, whatever is defined later.

Raise ValueError for any of these, even in code that never runs: a word that is not defined at its
place, an `i` with no `times` around it, a definition inside another construct or definition, a bad
name, or keywords that do not form the constructs above. Also raise it when running code needs more
values than the stack has, divides by zero, or gives `times` an n above 9.
"""

_KEYWORDS = ("if", "else", "then", "times", "end", "i", ":", ";")
_TAKES = {"+": 2, "-": 2, "*": 2, "/": 2, "<": 2, "dup": 1, "drop": 1, "swap": 2, "over": 2}
# A step is its kind followed by its number or its blocks.
Block = list[tuple[Any, ...]]


def _compile(
    tokens: list[str], words: dict[str, Block], ends: tuple[str, ...], in_loop: bool
) -> tuple[Block, str]:
    block: Block = []
    while (token := tokens.pop()) not in ends:
        if re.fullmatch(r"-?\d+", token):
            block.append(("push", int(token)))
        elif token == "if":
            yes, ending = _compile(tokens, words, ("else", "then"), in_loop)
            no = _compile(tokens, words, ("then",), in_loop)[0] if ending == "else" else []
            block.append(("if", yes, no))
        elif token == "times":
            block.append(("times", _compile(tokens, words, ("end",), True)[0]))
        elif token == "i" and in_loop:
            block.append(("i",))
        elif token == ":" and ends == ("",):
            name = tokens.pop()
            if name in ("", *_KEYWORDS) or re.fullmatch(r"-?\d+", name):
                raise ValueError("bad name")
            words[name] = _compile(tokens, words, (";",), False)[0]
        elif token in words:
            block += words[token]
        else:
            raise ValueError(f"unexpected {token!r}")
    return block, token


def _apply(word: str, a: int, b: int) -> list[int]:
    if word == "/":
        if b == 0:
            raise ValueError("division by zero")
        return [int(a / b)]
    sums = {"+": [a + b], "-": [a - b], "*": [a * b], "<": [-(a < b)]}
    return (sums | {"dup": [b, b], "drop": [], "swap": [b, a], "over": [a, b, a]})[word]


def _run(block: Block, stack: list[int], passes: int) -> None:
    for kind, *parts in block:
        needed = 1 if kind in ("if", "times") else _TAKES.get(kind, 0)
        if len(stack) < needed or (kind == "times" and stack[-1] > 9):
            raise ValueError("too few values, or too many passes")
        b, a, *_ = [stack.pop() for _ in range(needed)] + [0, 0]
        if kind == "if":
            _run(parts[0] if b else parts[1], stack, passes)
        elif kind == "times":
            for done in range(b):
                _run(parts[0], stack, done)
        else:
            values = _apply(kind, a, b) if needed else parts or [passes]
            stack += [(value + 32768) % 65536 - 32768 for value in values]


def run_stack(program: str) -> list[int]:
    words: dict[str, Block] = {word: [(word,)] for word in _TAKES}
    block, _ = _compile(["", *reversed(program.split())], words, ("",), False)
    stack: list[int] = []
    _run(block, stack, 0)
    return stack


_PROGRAMS = grammar(
    4,
    program=["<n> <n> <n> : f <n> <sign> ; : <name> <code> ; <code> : f <code> ; <code> f"],
    name=["f", "f", "dup", "+", "swap"],
    code=[
        "<step>",
        "<step> <code>",
        "dup <n> < if <code> else <code> then",
        "dup if <code> then",
        "<count> times <code> i <sign> end",
        "<count> times i if <code> i then end",
    ],
    step=["<n>", "<n> <sign>", "dup <sign>", "over <sign>", "swap", "<n> swap drop", "f"],
    sign=["+", "+", "-", "-", "*", "*", "/"],
    n=["1", "2", "3", "-7", "-2", "300", "32767", "40000"],
    count=["-1", "0", "2", "3"],
)

TASK = Task(
    reference=run_stack,
    topic="interpreters",
    tier="hard",
    spec=SPEC,
    written=[
        call(": sq dup * ; 3 times i sq end 1 2 < if 7 then", gives=[0, 1, 4, 7]),
        call("", gives=[]),
        call("-7 2 / 7 -2 / 1 2 <", gives=[-3, -3, -1]),
        call("32767 1 + -1 / 65537 256 256 *", gives=[-32768, 1, 0]),
        call("1 2 over swap drop", gives=[1, 1]),
        call(": f 1 ; : g f ; : f f 2 ; g f", gives=[1, 1, 2]),
        call("5 2 + : + - ; 1 +", gives=[6]),
        call("0 if 1 if 2 else 3 then else 4 then", gives=[4]),
        call("2 times 2 times i end 1 if i then end", gives=[0, 1, 0, 0, 1, 1]),
        call("-1 times drop end 0 if 1 0 / then", gives=[]),
        call(": 2x 2 * ; : -- ;  4 2x --", gives=[8]),
        refusal(": f f ;"),
        refusal(": f i ; 1 times f end"),
        refusal("0 if nothing then"),
        refusal("1 if : f ; then"),
        refusal("1 if else else then"),
        refusal("1 1 if times then end"),
        refusal(": -3 1 ;"),
        refusal(": i 1 ;"),
        refusal(":"),
        refusal("+3"),
        refusal("10 times end"),
        refusal("1 over"),
        refusal("1 0 /"),
    ],
    inputs=st.tuples(damaged(_PROGRAMS, [" i ", " then ", " end ", " ; ", " drop "])),
    slips=(
        Slip("divides with floor", "int(a / b)", "a // b"),
        Slip("loses the loop counter inside if", "parts[1], stack, passes)", "parts[1], stack, 0)"),
    ),
)
