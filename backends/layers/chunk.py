"""`chunk`: a document that is over the window is read in pieces, and answered from extracts.

Each piece is read twice. What matters in one piece can show only in another, as an old value does
once its replacement is known, so the second reading is shown what the first found elsewhere.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from benchproof.backends.answerability import check_answerable
from benchproof.backends.base import Backend
from benchproof.backends.layers.layer import Inner, Layer, whole_argument, with_note, with_prompt
from benchproof.backends.managed.sizing import text_tokens
from benchproof.core.chat import ChatRequest, Reply
from benchproof.core.errors import Unsupported
from benchproof.core.settings import ModelSettings
from benchproof.core.thinking import split_thinking
from benchproof.core.workload import Request

READ = (
    "Do not give that answer yet: the document is too long, and above is only one part of it. "
    "Instead copy out, word for word, each passage of this part that the answer may depend on, "
    "with its heading or id. Write nothing else. If there is none, write only: NOTHING"
)
_LEADS = (
    "Other parts of the document say this:\n{}\n\n"
    "Any passage that is about the same things counts, above all if it gives another value."
)
_EXTRACTS = "(Extracts from a longer document, in their order.)\n\n"
_GAP = "\n\n[...]\n\n"
_NOTHING = re.compile(r"\W*+(?:nothing|none)?\W*+", re.IGNORECASE)
# Characters. With less room than this the prompt around the document is what does not fit.
_LEAST_ROOM = 400
_MOST_OVERLAP = 600
# Tokens that a chat template and the words above add.
_FRAME = 200


@dataclass(frozen=True)
class _Task:
    """A request, with the place in it where the document was."""

    request: ChatRequest
    before: str
    document: str
    after: str

    def about(self, text: str) -> ChatRequest:
        assert self.request.hints is not None
        asked = with_prompt(self.request, self.before + text + self.after)
        return replace(asked, hints=replace(self.request.hints, document=text))

    def reading(self, piece: str, leads: str = "") -> ChatRequest:
        """A cap that suits the answer would cut the extracts off, and a schema forbid them."""
        asked = replace(self.about(piece), schema=None, hints=None, tools=(), max_tokens=None)
        return with_note(asked, f"{_LEADS.format(leads)}\n\n{READ}" if leads else READ)


class Chunk(Layer):
    name = "chunk"

    def __init__(self, argument: str | None, settings: ModelSettings) -> None:
        self._settings = settings
        self._limit = None
        if argument is not None:
            self._limit = whole_argument(self.name, argument, "a window in tokens", 512, 10**8)
            self.argument = str(self._limit)

    async def chat(self, model: Inner, request: ChatRequest) -> Reply:
        if (task := _task(request)) is None:
            return await model.skip(request)  # type: ignore[no-any-return]
        reply = None
        if not self._is_over_limit(model.backend, request):
            try:
                reply = await model.chat(request, "whole")
                if not _filled_context(model.backend, reply):
                    return reply
            except Unsupported as refusal:
                _raise_unless_context(refusal)
            model.count("overflow")
        room = self._room(model.backend, task)
        while room >= _LEAST_ROOM:
            try:
                return await _in_pieces(model, task, room)
            except Unsupported as refusal:
                _raise_unless_context(refusal)
                model.count("overflow")
                room //= 2
        if reply is None:
            raise _no_room()
        # It was cut off, and leaving it out of the score would flatter the model.
        return reply

    def foresee(self, backend: Backend, request: Request) -> list[Request]:
        assert isinstance(request, ChatRequest)
        if (task := _task(request)) is None or self._seems_to_fit(backend, request):
            return [request]
        if (room := self._room(backend, task)) < _LEAST_ROOM:
            raise _no_room()
        pieces = _pieces_for(task, room)
        return [*[task.reading(piece) for piece in pieces] * 2, task.about(pieces[0])]

    def _seems_to_fit(self, backend: Backend, request: ChatRequest) -> bool:
        try:
            check_answerable(backend, request)
        except Unsupported as refusal:
            _raise_unless_context(refusal)
            return False
        window = self._window(backend)
        return window is None or _tokens(backend, request) <= window

    def _is_over_limit(self, backend: Backend, request: ChatRequest) -> bool:
        """Only of a window that the user gave. The backend is asked about its own."""
        return self._limit is not None and not self._seems_to_fit(backend, request)

    def _window(self, backend: Backend) -> int | None:
        known = (self._limit, backend.capabilities.context_tokens or self._settings.context)
        return min(filter(None, known), default=None)

    def _room(self, backend: Backend, task: _Task) -> int:
        """Characters of the document that fit one call, beside the prompt and the reply."""
        length = len(task.document)
        if (window := self._window(backend)) is None:
            return length * 3 // 4
        # A short text is estimated at a token a byte, which is safe but leaves no room.
        sample = task.document * (1 + 20_000 // length)
        characters_a_token = len(sample) / text_tokens(sample)
        free = window - min(self._settings.max_tokens, window // 4) - _FRAME
        around = sum(len(message.content) for message in task.request.messages) - length
        return min(int(free * characters_a_token) - around, length)


def pieces_of(text: str, size: int) -> list[str]:
    """They end at a paragraph, line, sentence or word if they can, and overlap their neighbours."""
    pieces, start = [], 0
    while len(text) - start > size:
        end = _break_before(text, start + size * 3 // 4, start + size)
        pieces.append(text[start:end])
        overlap = min(size // 6, _MOST_OVERLAP)
        start = _break_before(text, end - overlap, end - overlap // 2)
    return [*pieces, text[start:]]


def _break_before(text: str, earliest: int, latest: int) -> int:
    for mark in ("\n\n", "\n", ". ", " "):
        if (at := text.rfind(mark, earliest, latest)) >= 0:
            return at + len(mark)
    return latest


def _pieces_for(task: _Task, room: int) -> list[str]:
    """A quarter of the room is kept for what other pieces say."""
    return pieces_of(task.document, room * 3 // 4)


async def _in_pieces(model: Inner, task: _Task, room: int) -> Reply:
    pieces = _pieces_for(task, room)
    read = await model.together(model.chat(task.reading(piece), "read") for piece in pieces)
    first = list(map(_extract, read))
    leads = [_fitted(first[:n] + first[n + 1 :], room // 4) for n in range(len(pieces))]
    again = [n for n, lead in enumerate(leads) if lead]
    reread = await model.together(
        model.chat(task.reading(pieces[n], leads[n]), "reread") for n in again
    )
    found = list(first)
    for n, reply in zip(again, reread, strict=True):
        # A model may copy out what it was shown of other pieces, which would lose its place.
        shown = set(leads[n].splitlines())
        new = [s for s in _extract(reply).splitlines() if s not in shown or s in pieces[n]]
        found[n] = "\n".join(dict.fromkeys(filter(str.strip, [*first[n].splitlines(), *new])))
    extracts = _fitted(found, room - len(_EXTRACTS))
    if extracts != _GAP.join(filter(None, found)):
        model.count("clipped")
    return await model.chat(task.about(_EXTRACTS + extracts), "answer")


def _extract(reply: Reply) -> str:
    """Extracts that were cut off are still the document's words."""
    text = split_thinking(reply.text)[1].strip()
    return "" if _NOTHING.fullmatch(text) else text


def _fitted(extracts: Sequence[str], room: int) -> str:
    """The longest are shortened first, so that a piece that rambles cannot crowd out the rest."""
    kept = [each for each in extracts if each]
    left, longest = room - len(_GAP) * (len(kept) - 1), room
    for n, length in enumerate(sorted(map(len, kept))):
        if length > (longest := max(left, 0) // (len(kept) - n)):
            break
        left -= length
    return _GAP.join(each[:longest] for each in kept if longest)


def _task(request: ChatRequest) -> _Task | None:
    document = request.hints.document if request.hints else None
    if not document or document not in request.messages[-1].content:
        return None
    return _Task(request, *request.messages[-1].content.partition(document))


def _tokens(backend: Backend, request: ChatRequest) -> int:
    text = "\n".join(message.content for message in request.messages)
    return backend.count_tokens(request) or text_tokens(text)


def _filled_context(backend: Backend, reply: Reply) -> bool:
    """The prompt fitted, but took so much of the window that the reply was cut off."""
    window, trace = backend.capabilities.context_tokens, reply.trace
    if not (reply.cut_off and window and trace.prompt_tokens):
        return False
    is_full = trace.prompt_tokens + (trace.output_tokens or 0) >= window - 1
    return is_full and trace.prompt_tokens > window * 3 // 4


def _raise_unless_context(refusal: Unsupported) -> None:
    if refusal.reason != "context":
        raise refusal


def _no_room() -> Unsupported:
    return Unsupported("context", "the prompt leaves no room for even a piece of its document")
