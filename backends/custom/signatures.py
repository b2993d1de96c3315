"""Which of a user's functions answers what."""

import inspect
from dataclasses import dataclass
from typing import Literal, get_args

from benchproof.backends.custom.calling import Function, parameters, positional

# "system_one" takes a map of questions in their wire form, and "decide" takes one `Question`.
Shape = Literal["system_one", "decide", "chat"]
_SHAPES: tuple[Shape, ...] = get_args(Shape)
SIGNATURES = (
    "(state, question), (states, question), (state, questions), (messages) or (conversations)"
)


@dataclass(frozen=True)
class Method:
    shape: Shape
    function: Function
    # The names of its parameters. An optional argument is given only to one that names it.
    takes: frozenset[str]
    # Its first argument is a list, and so is its result.
    takes_batch: bool


def find_verbs(model: object) -> dict[str, Method]:
    """By "decide" and "chat". Empty for what is no model, such as a factory."""
    members = [
        (name, getattr(model, name, None)) for name in ("decide", "system_one", "predict", "chat")
    ]
    functions = {
        name: each
        for name, each in [*members, ("itself", model)]
        if callable(each) and not inspect.isclass(each)
    }
    # Parameters say more than names: Laya and OpenDecider have a `decide` of another kind.
    found = [(_shape(function), function) for function in functions.values()]
    found += [(name, functions[name]) for name in _SHAPES if name in functions]
    verbs: dict[str, Method] = {}
    for shape, function in found:
        if shape:
            first = [each.name for each in positional(function)][:1]
            takes_batch = shape != "system_one" and first in (["states"], ["conversations"])
            verb = Method(shape, function, frozenset(parameters(function)), takes_batch)
            verbs.setdefault("chat" if shape == "chat" else "decide", verb)
    return verbs


def _shape(function: Function) -> Shape | None:
    names = [each.name for each in positional(function)]
    if names[:1] in (["messages"], ["conversations"]):
        return "chat"
    if names[1:2] == ["questions"]:
        return "system_one"
    return "decide" if names[1:2] == ["question"] else None
