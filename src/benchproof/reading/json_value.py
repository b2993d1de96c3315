import json
import re
from dataclasses import dataclass

from benchproof.plain import Json


@dataclass(frozen=True)
class FoundJson:
    value: Json


def read_json(text: str) -> FoundJson | None:
    start = re.search(r"[{\[]", text)
    try:
        return FoundJson(json.JSONDecoder().raw_decode(text, start.start())[0]) if start else None
    except ValueError:
        return None
