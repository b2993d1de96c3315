"""A reply's thinking in the form that it came in, which is how a server wants it back."""

from benchproof.backends.openai.wire import Delta
from benchproof.core.chat import Message
from benchproof.core.errors import CallFailed
from benchproof.core.json_types import Json, JsonObject

# The keys under which a block holds its text.
_TEXTS = ("text", "summary", "thinking")
_ANSWER_PARTS = ("text", "output_text", "refusal")
_THINKING_PARTS = ("thinking", "reasoning", "redacted_thinking")


class Thoughts:
    def __init__(self) -> None:
        self._texts: dict[str, list[str]] = {}
        self._blocks: dict[str, list[JsonObject]] = {}
        self._signed: Json = None

    def split(self, delta: Delta) -> tuple[str | None, str | None]:
        """The answer and the thinking in this piece of a reply."""
        content, thought = delta.content, delta.reasoning_content or delta.reasoning
        # Even an empty one must go back.
        if delta.reasoning_content is not None:
            self._texts.setdefault("reasoning_content", []).append(delta.reasoning_content)
        if delta.reasoning:
            self._texts.setdefault("reasoning", []).append(delta.reasoning)
        # A server that sends several fields sends the same text in each.
        if delta.reasoning_details:
            in_blocks = self._add("reasoning_details", delta.reasoning_details)
            thought = thought or in_blocks
        if delta.thinking_blocks:
            in_blocks = self._add("thinking_blocks", delta.thinking_blocks)
            thought = thought or in_blocks
        if isinstance(content, list):
            content, in_parts = self._split_parts(content)
            thought = thought or in_parts
        self._signed = delta.extra_content or self._signed
        return content or delta.refusal, thought

    def to_send_back(self, content: str, answer: str) -> JsonObject | None:
        """Fields of the assistant's turn. `content` is what stood before the answer."""
        fields: JsonObject = {name: "".join(pieces) for name, pieces in self._texts.items()}
        fields |= self._blocks
        if self._signed:
            fields["extra_content"] = self._signed
        if (inline := content.removesuffix(answer)).rstrip().endswith("</think>"):
            fields.setdefault("content", inline)
        return fields or None

    def _split_parts(self, parts: list[str | JsonObject]) -> tuple[str, str]:
        answer, thinking = "", []
        for part in parts:
            if isinstance(part, str):
                answer += part
            elif (kind := part.get("type", "text")) in _ANSWER_PARTS:
                answer += _text_of(part.get("text") or part.get("refusal"))
            elif kind in _THINKING_PARTS:
                thinking.append(part)
            else:
                raise CallFailed("the reply has a part that is neither text nor thinking")
        return answer, self._add("content", thinking) if thinking else ""

    def _add(self, field: str, pieces: list[JsonObject]) -> str:
        """A stream gives a block in pieces, and its signature, which covers them all, last."""
        blocks = self._blocks.setdefault(field, [])
        for piece in pieces:
            if blocks and _continues(blocks[-1], piece):
                _extend(blocks[-1], piece)
            else:
                blocks.append(dict(piece))
        return _text_of(pieces)


def with_thinking(message: Message) -> JsonObject:
    """The OpenAI form of a turn, with the thinking that led to it."""
    wire = message.wire() | (message.thinking or {})
    before = (message.thinking or {}).get("content")
    if isinstance(before, str):
        wire["content"] = before + message.content
    elif before:
        wire["content"] = [*before, {"type": "text", "text": message.content}]
    return wire


def _continues(block: JsonObject, piece: JsonObject) -> bool:
    is_same = all(block.get(key) == piece.get(key) for key in ("type", "index"))
    # An encrypted block comes whole.
    is_whole = block.get("data") or piece.get("data")
    return is_same and not is_whole and not (block.get("signature") and _text_of(piece))


def _extend(block: JsonObject, piece: JsonObject) -> None:
    for key, value in piece.items():
        if key not in _TEXTS or not block.get(key):
            block[key] = value or block.get(key, value)
        elif isinstance(block[key], list):
            block[key] = [block[key][0] | {"text": _text_of([block[key], value])}]
        else:
            block[key] += _text_of(value)


def _text_of(value: Json) -> str:
    if isinstance(value, list):
        return "".join(map(_text_of, value))
    if isinstance(value, dict):
        return _text_of([value.get(key) for key in _TEXTS])
    return value if isinstance(value, str) else ""
