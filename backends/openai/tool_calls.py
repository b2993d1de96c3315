"""Joins the pieces of a reply's tool calls."""

import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from benchproof.backends.http.faults import parsed
from benchproof.backends.openai.wire import CallDelta, Function
from benchproof.core.chat import ToolCall
from benchproof.core.json_types import Json, JsonObject

# Where servers put a signature of the thinking, which they want back with the call.
_SIGNED = ("extra_content", "provider_specific_fields", "thought_signature")


@dataclass(slots=True)
class _Call:
    index: int | None
    id: str = ""
    name: str = ""
    arguments: str = ""
    pieces: int = 0
    extra: JsonObject = field(default_factory=dict)

    def is_echo_of(self, earlier: "_Call") -> bool:
        """Some servers close a call by naming it once more, bare or with all its pieces joined."""
        is_same = (self.index, self.name) == (earlier.index, earlier.name)
        is_joined = self.pieces == 1 < earlier.pieces and self.arguments == earlier.arguments
        is_bare = earlier.arguments and not self.arguments
        return is_same and self.id in ("", earlier.id) and bool(is_bare or (self.id and is_joined))


class ToolCalls:
    def __init__(self) -> None:
        self._calls: list[_Call] = []

    def add(self, pieces: Sequence[CallDelta], *, are_whole: bool) -> None:
        for piece in pieces:
            function = piece.function or Function()
            name, arguments = function.name, function.arguments
            call = next((c for c in reversed(self._calls) if piece.index in (None, c.index)), None)
            if call is None or are_whole or (name and _opens_another(piece, name, call)):
                self._calls.append(call := _Call(piece.index))
            call.id = call.id or piece.id or ""
            if name and name != call.name:
                call.name += name
            call.arguments += arguments if isinstance(arguments, str) else _written(arguments)
            call.pieces += 1
            call.extra |= {key: value for key in _SIGNED if (value := getattr(piece, key))}

    def joined(self, clean: Callable[[Json], Json]) -> tuple[ToolCall, ...]:
        """Each has an id of its own, by which its result is told from the others."""
        calls: dict[str, _Call] = {}
        for call in self._calls:
            if not any(map(call.is_echo_of, calls.values())):
                calls[call.id if call.id and call.id not in calls else f"call_{len(calls)}"] = call
        return tuple(
            ToolCall(clean(call.name), clean(call.arguments), clean(id), clean(call.extra or None))
            for id, call in calls.items()
        )


def _opens_another(piece: CallDelta, name: str, call: _Call) -> bool:
    """A name may also come in pieces, or again with each piece of the arguments."""
    if not call.name:
        return False
    if piece.id != call.id if piece.id else piece.index is None:
        return True
    if name != call.name:
        return bool(call.arguments)
    return isinstance(parsed(call.arguments.encode(errors="replace")), dict)


def _written(arguments: Json) -> str:
    return "" if arguments is None else json.dumps(arguments)
