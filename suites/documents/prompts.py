"""How a prompt asks for its answer."""

import json

from benchproof.core.json_types import JsonObject


def reply_as(schema: JsonObject) -> str:
    """A prompt's last words."""
    return f"Reply with one JSON object and nothing else. Its JSON Schema:\n{json.dumps(schema)}"


def asking(task: str, schema: JsonObject) -> str:
    """The whole prompt of a test whose document is in images."""
    return f"{task}\n\n{reply_as(schema)}"
