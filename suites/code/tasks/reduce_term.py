from hypothesis import strategies as st

from benchproof.suites.code.strategies import grammar
from benchproof.suites.code.task import Slip, Task, call

SPEC = r"""
Reduce a term of the lambda calculus. `term` is valid, and is one of:
- a variable: one letter a-z;
- an abstraction `\v.M`: a backslash, a letter, a dot and a term;
- an application `(M N)`: two terms in parentheses, with one space between them.
There are no other spaces or parentheses. A variable belongs to the nearest abstraction around it
that has its letter, and is free if there is none.

A redex is an application `(\v.M N)` whose left term is an abstraction. One step takes the redex
whose opening parenthesis is leftmost in the whole term, inside abstractions too, and replaces it
with M, in which a copy of N stands for each variable that belonged to that abstraction.
Substitution never captures a variable. There is no other kind of step.

Make `steps` steps (0 to 10), or fewer if no redex is left. Return the resulting term and the
number of steps made. Write the term in the same form, but name each abstraction's variable by a
number: how many abstractions lie around that abstraction. Free variables keep their letters.
"""

# A free letter, a de Bruijn index, [body] or [function, argument].
Term = str | int | list["Term"]


def _parse(chars: list[str], bound: str) -> Term:
    char = chars.pop()
    if char == "\\":
        return [_parse(chars, chars.pop() + bound)]
    if char == "(":
        return [_parse(chars, bound), _parse(chars, bound)]
    return bound.index(char) if char in bound else char


def _shift(term: Term, by: int, depth: int) -> Term:
    if isinstance(term, list):
        return [_shift(part, by, depth + (len(term) == 1)) for part in term]
    return term + by if isinstance(term, int) and term >= depth else term


def _substitute(term: Term, argument: Term, depth: int) -> Term:
    if isinstance(term, list):
        return [_substitute(part, argument, depth + (len(term) == 1)) for part in term]
    if term == depth:
        return _shift(argument, depth, 0)
    return term - 1 if isinstance(term, int) and term > depth else term


def _step(term: Term) -> Term | None:
    if not isinstance(term, list):
        return None
    if len(term) == 2 and isinstance(term[0], list) and len(term[0]) == 1:
        return _substitute(term[0][0], term[1], 0)
    for at, part in enumerate(term):
        if (reduced := _step(part)) is not None:
            return [*term[:at], reduced, *term[at + 1 :]]
    return None


def _show(term: Term, depth: int) -> str:
    if not isinstance(term, list):
        return term if isinstance(term, str) else str(depth - 1 - term)
    if len(term) == 1:
        return f"\\{depth}.{_show(term[0], depth + 1)}"
    return f"({_show(term[0], depth)} {_show(term[1], depth)})"


def reduce_term(term: str, steps: int) -> tuple[str, int]:
    tree = _parse([char for char in reversed(term) if char not in ". )"], "")
    made = 0
    while made < steps and (following := _step(tree)) is not None:
        tree, made = following, made + 1
    return _show(tree, 0), made


_TERMS = grammar(
    4,
    top=[r"(\<v>.<term> <term>)", r"\<v>.((\<v>.\<v>.<term> <term>) <term>)"],
    term=["<v>", r"\<v>.<term>", "(<v> <term>)", "(<term> <term>)", r"(\<v>.<term> <term>)"],
    v="xyz",
)

TASK = Task(
    reference=reduce_term,
    topic="interpreters",
    tier="moderate",
    spec=SPEC,
    written=[
        call(r"(\x.\y.\z.(x (z y)) a)", 5, gives=(r"\0.\1.(a (1 0))", 1)),
        call("x", 3, gives=("x", 0)),
        call(r"(\x.x \y.y)", 0, gives=(r"(\0.0 \0.0)", 0)),
        call(r"(\x.\y.x y)", 1, gives=(r"\0.y", 1)),
        call(r"\y.(\x.\y.(x y) y)", 2, gives=(r"\0.\1.(0 1)", 1)),
        call(r"(\x.\x.x a)", 2, gives=(r"\0.0", 1)),
        call(r"\z.(\x.z a)", 2, gives=(r"\0.0", 1)),
        call(r"(\x.(x x) \x.(x x))", 10, gives=(r"(\0.(0 0) \0.(0 0))", 10)),
        call(r"(\x.a (\x.(x x) \x.(x x)))", 4, gives=("a", 1)),
        call(r"(\x.(x x) (\y.y a))", 2, gives=(r"(a (\0.0 a))", 2)),
        call(r"\x.(f x)", 1, gives=(r"\0.(f 0)", 0)),
    ],
    inputs=st.tuples(_TERMS, st.integers(1, 7)),
    slips=(
        Slip("captures variables", "_shift(argument, depth, 0)", "argument"),
        Slip(
            "does not reduce inside abstractions",
            "enumerate(term)",
            "enumerate(term[: 2 * len(term) - 2])",
        ),
    ),
)
