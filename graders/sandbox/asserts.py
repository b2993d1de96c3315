"""Grades by Python asserts. They run in a cell of their own, which the solution cannot see."""

import ast
import marshal
import socket
from contextlib import suppress
from functools import lru_cache
from typing import Any

from benchproof.graders.sandbox.cells import Cells
from benchproof.graders.sandbox.inside.explaining import FILE
from benchproof.graders.sandbox.inside.failures import Failed
from benchproof.graders.sandbox.inside.judge import ASSERTING, COMPARING
from benchproof.graders.sandbox.inside.wire import JUDGE, SOLUTION, Channel
from benchproof.graders.sandbox.requirements import requirements_of
from benchproof.loaders.code_tests import parse, parse_tests, with_body

_GRACE_S = 1
_SHOWN = 200


@lru_cache(maxsize=1024)
def prepare(tests: str, entry_point: str | None, starter: str) -> dict[str, Any]:
    """What the judge needs. It is compiled here, once for all samples, but never run here."""
    tree = parse_tests(tests, entry_point)
    return {
        "entry_point": entry_point,
        **requirements_of(tree),
        "starter": _compiled(parse(with_body(starter), "the starter code"), "starter.py"),
        "tests": _compiled(_Noting().visit(tree), FILE),
    }


def run_asserts(sources: list[str], tests: str, job: dict[str, Any], cells: Cells) -> None:
    """It returns only on the judge's word that the tests ran to their end."""
    solution = cells.start(SOLUTION)
    judge = cells.channel(cells.start(JUDGE, solution, numpy=job["has_numpy"]))
    try:
        judge.send({**job, "sources": sources, "max_bytes": cells.max_bytes})
        verdict = _await_verdict(judge, solution, cells)
    except ConnectionError:
        raise Failed("tests", "their process ended before they did, or was killed") from None
    if verdict["reason"] is None:
        return
    message = ": ".join(filter(None, (verdict.get("call"), verdict["message"])))
    if line := verdict.get("line"):
        for source in tests.split("\n")[line - 1 : line]:
            message += f" (line {line} of the tests: {source.strip()[:_SHOWN]})"
    if limit := verdict.get("limit"):
        raise Failed("limit", f"{limit}. The tests then failed: {message}")
    raise Failed(verdict["reason"], message)


def _await_verdict(judge: Channel, solution: socket.socket, cells: Cells) -> Any:
    try:
        return judge.receive(cells.max_bytes)
    except Failed as failed:
        verdict = {"reason": failed.reason, "message": str(failed)}
    if verdict["reason"] == "timed out":
        # Once its line is cut, the judge says which call it was waiting for.
        solution.shutdown(socket.SHUT_RDWR)
        cells.watch.seconds += _GRACE_S
        with suppress(Failed, ConnectionError):
            said = judge.receive(cells.max_bytes)
            verdict |= {"call": said.get("call"), "limit": said.get("limit")}
    return verdict


def _compiled(tree: ast.Module, file: str) -> str:
    # Whatever -O says, asserts stay.
    code = compile(tree, file, "exec", dont_inherit=True, optimize=0)
    return marshal.dumps(code).hex()


class _Noting(ast.NodeTransformer):
    """Makes each assert show the judge what it compares, for the message."""

    def visit(self, node: ast.AST) -> Any:
        return node if isinstance(node, ast.expr) else super().visit(node)

    def visit_Assert(self, node: ast.Assert) -> list[ast.stmt]:
        match node.test:
            case ast.BoolOp(ast.And(), parts):
                asserts = (ast.copy_location(ast.Assert(part, node.msg), node) for part in parts)
                return [noted for each in asserts for noted in self.visit_Assert(each)]
            case ast.Compare(left, [ast.Eq() | ast.Is()], [right]) as test:
                test.left, test.comparators = (
                    _call(COMPARING, node, left),
                    [_call(COMPARING, node, right)],
                )
        return [ast.copy_location(ast.Expr(_call(ASSERTING, node)), node), node]


def _call(name: str, at: ast.stmt, *arguments: ast.expr) -> ast.expr:
    function = ast.copy_location(ast.Name(name, ast.Load()), at)
    return ast.copy_location(ast.Call(function, list(arguments), []), at)
