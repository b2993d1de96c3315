"""How a test with images ends its prompt."""

import json

from benchproof.plain import JsonObject


def asking(task: str, schema: JsonObject) -> str:
    return (
        f"{task}\n\nReply with one JSON object and nothing else. "
        f"The object's JSON Schema:\n{json.dumps(schema)}"
    )
