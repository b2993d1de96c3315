"""What a file in tasks/ defines, and the prompt and the solutions that follow from it."""

import ast
import inspect
from collections.abc import Callable, Sequence
from copy import deepcopy
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Literal

from hypothesis.strategies import SearchStrategy

from benchproof.core.code_cases import Check

_RULES = """\
Arguments have the stated types and meet the stated conditions, so reject only what the \
specification says to reject. Return the types in the signature. Use only the standard library \
of Python 3.11, and read no input. The function is called about 100 times, on small inputs unless \
sizes are stated, and should need only a few seconds in all.

End your reply with the whole solution, imports and helpers included, in one ```python block."""


def call(*args: object, gives: object) -> Check:
    return Check(args, gives)


def refusal(*args: object) -> Check:
    return Check(args, raises="ValueError")


@dataclass(frozen=True)
class Slip:
    """A plausible wrong solution: the reference, with `old` replaced by `new`."""

    about: str
    old: str
    new: str


@dataclass(frozen=True, kw_only=True)
class Task:
    reference: Callable[..., object]
    topic: str
    tier: Literal["moderate", "hard"]
    # It must decide the result for every input that `written` and `inputs` hold.
    spec: str
    # The first is shown in the prompt.
    written: Sequence[Check]
    inputs: SearchStrategy[tuple[object, ...]]
    slips: tuple[Slip, Slip]

    @property
    def name(self) -> str:
        return self.reference.__name__

    @cached_property
    def source(self) -> str:
        return Path(inspect.getfile(self.reference)).read_text(encoding="utf-8")

    @cached_property
    def _definitions(self) -> dict[str, ast.stmt]:
        statements = ast.parse(self.source).body
        return {name: statement for statement in statements for name in _names_bound(statement)}

    @cached_property
    def prompt(self) -> str:
        function = self._definitions[self.name]
        assert isinstance(function, ast.FunctionDef)
        assert function.returns
        head = f"def {self.name}({ast.unparse(function.args)}) -> {ast.unparse(function.returns)}:"
        shown = self.written[0]
        example = f"{self.name}({', '.join(map(repr, shown.args))}) == {shown.expected!r}"
        parts = ["Write this Python function:", f"    {head}", self.spec.strip()]
        return "\n\n".join([*parts, "Example:", f"    {example}", _RULES])

    @cached_property
    def solution(self) -> str:
        """The reference as a module of its own: its source and whatever it uses from its file."""
        used = [self._definitions[self.name]]
        for statement in used:
            names = {node.id for node in ast.walk(statement) if isinstance(node, ast.Name)}
            used += {self._definitions[n] for n in names & self._definitions.keys()} - {*used}
        lines = self.source.splitlines()
        blocks = []
        for statement in sorted(used, key=lambda statement: statement.lineno):
            first = min(n.lineno for n in [statement, *getattr(statement, "decorator_list", ())])
            blocks.append("\n".join(lines[first - 1 : statement.end_lineno]))
        return "\n\n\n".join(blocks) + "\n"

    def wrong_solution(self, slip: Slip) -> str:
        if self.solution.count(slip.old) != 1:
            raise ValueError(f"{self.name}: a slip's old text must occur once: {slip.old!r}")
        return self.solution.replace(slip.old, slip.new)

    def check(self, args: tuple[object, ...]) -> Check:
        """What the reference does with these arguments."""
        try:
            return Check(args, self.reference(*deepcopy(args)))
        except ValueError:
            if "ValueError" not in self.spec:
                raise
            return refusal(*args)


def _names_bound(statement: ast.stmt) -> list[str]:
    match statement:
        case ast.Import(names=aliases) | ast.ImportFrom(names=aliases):
            return [alias.asname or alias.name for alias in aliases]
        case ast.FunctionDef(name=name) | ast.ClassDef(name=name):
            return [name]
        case ast.Assign(targets=[target]) | ast.AnnAssign(target=target):
            return [node.id for node in ast.walk(target) if isinstance(node, ast.Name)]
    return []
