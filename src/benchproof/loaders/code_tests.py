"""Reads Python tests without running them, and refuses those that could prove nothing."""

import ast
import builtins
import symtable
import sys
import warnings
from functools import lru_cache
from typing import TypeGuard

from benchproof.core.errors import BadInput

_Function = ast.FunctionDef | ast.AsyncFunctionDef
_Definition = _Function | ast.ClassDef
# Or helpers, which a class may have and not use.
_RUN_BY_UNITTEST = ("test", "run", "setUp", "tearDown", "async", "assert", "_")
# They would look at the tests' own process, and so pass any solution.
_BLIND = frozenset({"tracemalloc", "getsource", "getsourcelines", "settrace", "setprofile", "dup2"})
_BLIND |= {"process_time", "getrusage", "testmod"}
_OTHER_MODULES = ("numpy", "solution", "__main__")


def syntax_fault(source: str) -> str | None:
    """It compiles, since the parser alone accepts a `return` outside a function."""
    try:
        with warnings.catch_warnings(action="ignore"):
            compile(source, "", "exec", dont_inherit=True)
    except SyntaxError as fault:
        return f"{fault.msg} on its line {fault.lineno}"
    except (ValueError, RecursionError, MemoryError) as fault:
        return str(fault) or "it is nested too deeply"
    return None


def parse(source: str, what: str) -> ast.Module:
    if fault := syntax_fault(source):
        raise BadInput(f"{what} must be Python: {fault}")
    with warnings.catch_warnings(action="ignore"):
        return ast.parse(source)


@lru_cache(maxsize=1024)
def with_body(starter: str) -> str:
    """Starter code may stop right after a signature, where Python wants a body."""
    if syntax_fault(starter):
        starter += "\n    pass\n"
        parse(starter, "the starter code")
    return starter


def parse_tests(tests: str, entry_point: str | None) -> ast.Module:
    """The tests, followed by calls of any `test_*()` or `check(candidate)` that they leave out."""
    tree = parse(tests, "`tests`")
    nodes = list(ast.walk(tree))
    if not [node for node in nodes if isinstance(node, ast.stmt | ast.Call) and _can_fail(node)]:
        raise BadInput(
            "`tests` assert nothing: write lines such as `assert f(1) == 2`, or a unittest class"
        )
    for module in _imports(nodes):
        if module not in sys.stdlib_module_names and module not in _OTHER_MODULES:
            raise BadInput(
                f"`tests` import `{module}`, but they have only the standard library, numpy "
                "and the solution's names, which need no import"
            )
    used = {node.id for node in nodes if isinstance(node, ast.Name)}
    attributes = {node.attr for node in nodes if _is_of_a_module(node)}
    attributes |= {node.name for node in nodes if isinstance(node, ast.alias)}
    for word in sorted(_BLIND & {*attributes, *_imports(nodes)}):
        raise BadInput(f"`tests` use `{word}`, which cannot see the solution in its own process")
    units = _unit_classes(tree, {node.attr for node in nodes if isinstance(node, ast.Attribute)})
    for node in list(tree.body):
        if isinstance(node, _Definition) and node.name not in used and node.name not in units:
            call = _call_of(node, entry_point)
            if call is not None:
                tree.body.append(ast.increment_lineno(ast.parse(call).body[0], node.lineno - 1))
            else:
                _refuse_asserts(node, "call them")
    return tree


@lru_cache(maxsize=1024)
def names_tested(tests: str, entry_point: str | None) -> tuple[str, ...]:
    """What the solution should define, the entry point first. Raises `BadInput` for bad tests."""
    tree = parse_tests(tests, entry_point)
    names = [entry_point] if entry_point else _solution_names(tests, list(ast.walk(tree)))
    if not names:
        raise BadInput(
            "`tests` use no name of the solution. If it has a built-in name, give `entry_point`"
        )
    return tuple(names)


def _is_of_a_module(node: ast.AST) -> TypeGuard[ast.Attribute]:
    match node:
        case ast.Attribute(value=ast.Name(id=name)):
            return name in sys.stdlib_module_names
    return False


def _unit_classes(tree: ast.Module, used: set[str]) -> set[str]:
    """The names of the `unittest` classes, which are run without being called."""
    # Whether each can await its tests.
    units: dict[str, bool] = {}
    for node in tree.body:
        if isinstance(node, ast.ClassDef):
            bases = list(map(ast.unparse, node.bases))
            if any(base.endswith("TestCase") or base in units for base in bases):
                units[node.name] = any(units.get(base, "Asyncio" in base) for base in bases)
                for method in node.body:
                    if isinstance(method, _Function) and method.name not in used:
                        _check_method(method, can_await=units[node.name])
    return set(units)


def _check_method(method: _Function, *, can_await: bool) -> None:
    if not method.name.startswith(_RUN_BY_UNITTEST):
        _refuse_asserts(method, "begin the method's name with `test`")
    elif isinstance(method, ast.AsyncFunctionDef) and not can_await:
        _refuse_asserts(method, "extend `unittest.IsolatedAsyncioTestCase`")


def _refuse_asserts(node: _Definition, remedy: str) -> None:
    if any(map(_can_fail, ast.walk(node))):
        raise BadInput(f"the asserts under line {node.lineno} of `tests` never run: {remedy}")


def _can_fail(node: ast.AST) -> bool:
    match node:
        case ast.Assert(test=ast.Tuple(elts=[_, *_])):
            raise BadInput(
                f"the assert on line {node.lineno} of `tests` is always true: remove its brackets"
            )
        case ast.Assert(test=ast.Constant(value=value)):
            return not value
        case ast.Assert():
            return True
        case ast.Raise(exc=ast.Name(id=name) | ast.Call(func=ast.Name(id=name))):
            return name == "AssertionError"
        # The checks of `unittest` and of its mocks.
        case ast.Call(func=ast.Attribute(attr=name)):
            return name.startswith("assert") or name == "fail"
    return False


def _imports(nodes: list[ast.AST]) -> list[str]:
    names = [alias.name for node in nodes if isinstance(node, ast.Import) for alias in node.names]
    names += [node.module or "" for node in nodes if isinstance(node, ast.ImportFrom)]
    return [name.partition(".")[0] for name in names]


def _call_of(node: _Definition, entry_point: str | None) -> str | None:
    if isinstance(node, ast.ClassDef):
        return None
    wanted = len(node.args.args) - len(node.args.defaults)
    # Each `patch` supplies an argument.
    if node.name.startswith("test") and wanted <= len(node.decorator_list):
        call = f"{node.name}()"
    elif node.name == "check" and wanted == 1 and entry_point:
        call = f"check({entry_point})"
    else:
        return None
    return f"__import__('asyncio').run({call})" if isinstance(node, ast.AsyncFunctionDef) else call


def _solution_names(tests: str, nodes: list[ast.AST]) -> list[str]:
    """Names that the tests read and nothing in them binds, those that they call first."""
    free, imported = _free_names(tests), []
    for node in nodes:
        match node:
            case ast.ImportFrom(module="solution", names=names):
                imported += [alias.name for alias in names if alias.name != "*"]
            case ast.Attribute(value=ast.Name(id="solution"), attr=name):
                imported.append(name)
            case ast.Attribute(value=ast.Name(id=name)) if _is_of_a_module(node):
                free.discard(name)
    called = [node.func for node in nodes if isinstance(node, ast.Call)]
    read = (node.id for node in [*called, *nodes] if isinstance(node, ast.Name))
    return list(dict.fromkeys([*imported, *(name for name in read if name in free)]))


def _free_names(tests: str) -> set[str]:
    with warnings.catch_warnings(action="ignore"):
        tables = [symtable.symtable(tests, "", "exec")]
    read, bound = set[str](), set(vars(builtins))
    for table in tables:
        tables += table.get_children()
        for symbol in table.get_symbols():
            if symbol.is_global():
                is_bound = symbol.is_assigned() or symbol.is_imported()
                (bound if is_bound else read).add(symbol.get_name())
    return read - bound
