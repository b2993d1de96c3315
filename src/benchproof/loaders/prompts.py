"""What a row may give the model beside its prompt: earlier turns, a context, a file, images."""

from typing import Literal

from benchproof.core.chat import Message
from benchproof.core.errors import BadInput
from benchproof.core.images import Image
from benchproof.core.json_types import Json, JsonObject, as_text
from benchproof.loaders.case_file import CaseFile
from benchproof.loaders.row_values import check_plain, read_paths, read_text
from benchproof.loaders.unread import is_filled

CONTEXTS = ("context", "passage")
IMAGES = ("image", "images")
BEFORE_THE_PROMPT = ("system", "messages", *CONTEXTS)
MATERIAL = (*BEFORE_THE_PROMPT, *IMAGES, "file")

_ROLES: dict[str, Literal["system", "user", "assistant"]] = {
    "system": "system",
    "developer": "system",
    "user": "user",
    "assistant": "assistant",
}


def with_prompt(row: JsonObject) -> JsonObject:
    """A row may give its prompt as the last of its messages."""
    if isinstance(row.get("prompt"), list) and not is_filled(row.get("messages")):
        row = row | {"prompt": None, "messages": row["prompt"]}
    if row.get("prompt") is not None or row.get("state") is not None:
        return row
    if not is_filled(row.get("messages")):
        return row
    last = _messages(row["messages"])[-1]
    if last.role != "user":
        raise BadInput("with no `prompt`, `messages` must end in the user's question")
    return row | {"prompt": last.content, "messages": row["messages"][:-1]}


def with_request(row: JsonObject, request: str) -> JsonObject:
    # HumanEval's prompt is code.
    if row.get("prompt") is None or (row.get("test") and row.get("entry_point")):
        raise BadInput("this row has its own question: leave out --question")
    return row | {"prompt": f"{request.strip()}\n\n{read_text(row, 'prompt')}"}


def with_material(file: CaseFile, line: int, row: JsonObject, keys: tuple[str, ...]) -> JsonObject:
    """The row with its whole `prompt`. `file` adds the turns and images to the line's case."""
    given = {key: row[key] for key in keys if key in row and is_filled(row[key])}
    if not given:
        return row
    prompt = read_text(row, "prompt")
    earlier = _earlier(given, prompt)
    parts = [_context(given[key]) for key in CONTEXTS if key in given]
    # Many chat templates refuse two turns of the user in a row.
    if earlier and earlier[-1].role == "user":
        *earlier, last = earlier
        parts[:0] = [last.content] * (last.content.strip() != prompt.strip())
    names = [name for key in IMAGES for name in _names(given, key)]
    images = read_images(file, names)
    if "file" in given:
        document = file.documents.read(given["file"])
        names.insert(0, given["file"])
        images += document.images
        parts += enclosed(document.text)
    file.set_material(line, tuple(earlier), images)
    if names and not is_filled(row.get("group")):  # Rows about one file are not independent.
        row = row | {"group": file.documents.paths.name(names[0])}
    return row | {"prompt": "\n\n".join([*parts, prompt])}


def enclosed(text: str | None) -> list[str]:
    """A document's text, if it has any, as a part of a prompt."""
    return [f"<document>\n{text}\n</document>"] if text else []


def read_images(file: CaseFile, names: list[Json]) -> tuple[Image, ...]:
    images: list[Image] = []
    for name in names:
        if str(name).startswith(("http://", "https://", "data:")):
            raise BadInput(f"the image {name!r:.60} is not a file: save it, and give its path")
        if not (pages := file.documents.read(name, "images").images):
            raise BadInput(f"{name} is not an image: give a text as `file` or `context`")
        images += pages
    return tuple(images)


def _names(row: JsonObject, key: str) -> list[str]:
    return [row[key]] if isinstance(row.get(key), str) else read_paths(row, key)


def _context(value: Json) -> str:
    check_plain(value)
    is_texts = isinstance(value, list) and all(isinstance(each, str) for each in value)
    return "\n\n".join(value if is_texts else [as_text(value)]).strip()


def _earlier(given: JsonObject, prompt: str) -> list[Message]:
    turns = _messages(given["messages"]) if "messages" in given else []
    if "system" in given:
        if any(turn.role == "system" for turn in turns):
            raise BadInput("both `system` and `messages` give a system prompt: keep one")
        turns.insert(0, Message("system", read_text(given, "system")))
    asked = [turn.content.strip() for turn in turns if turn.role == "user"]
    if asked[-1:] == [prompt.strip()] and turns[-1].role == "assistant":
        raise BadInput("`messages` already answers the `prompt`: keep only the turns before it")
    return turns


def _messages(given: Json) -> list[Message]:
    if not isinstance(given, list) or not all(isinstance(turn, dict) for turn in given):
        raise BadInput('`messages` must be a list such as [{"role": "user", "content": "Hello"}]')
    return [_message(turn) for turn in given]


def _message(turn: JsonObject) -> Message:
    for key, value in turn.items():
        if key not in ("role", "content") and is_filled(value):
            raise BadInput(f"each of `messages` takes `role` and `content`, not `{key}`")
    role, content = turn.get("role"), turn.get("content")
    if str(role).lower() not in _ROLES:
        raise BadInput(f"a role in `messages` is system, user or assistant, not {role!r:.40}")
    if isinstance(content, list):
        if not all(isinstance(part, dict) and part.get("type") == "text" for part in content):
            raise BadInput("`messages` can hold only text: name pictures in `images`")
        content = "\n".join(read_text({"text": part.get("text")}, "text") for part in content)
    return Message(_ROLES[str(role).lower()], read_text({"content": content}, "content"))
