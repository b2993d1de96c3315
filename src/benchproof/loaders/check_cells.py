"""A spreadsheet's cells of checks, as the values that a JSON row would have."""

import json
import re
from collections.abc import Callable
from contextlib import suppress

from benchproof.core.errors import BadInput
from benchproof.core.json_types import Json, JsonObject

# Not [REDACTED] or [a-z]+.
_LIST = re.compile(r"""\[\s*(["']).*\1,?\s*\]|\[\]""", re.DOTALL)


def check_cells(row: JsonObject, read_list: Callable[[str], Json]) -> JsonObject:
    """Those that stand for something else than their text. `schema` and tools are read later."""
    cells: JsonObject = {key: cell for key, cell in row.items() if cell and isinstance(cell, str)}
    found = {}
    for key in cells.keys() & {"answer", "contains", "not_contains", "regex"}:
        if _LIST.fullmatch(cell := cells[key]):
            found[key] = read_list(cell)
        elif key.endswith("contains"):
            if "|" in cell:
                raise BadInput(
                    f"`{key}` is {cell!r:.80}: part its texts with `;`, use `regex` for one of "
                    'several, or write a list such as ["a|b"]'
                )
            found[key] = [each.strip() for each in re.split(r"[;\n]", cell) if each.strip()] or [
                cell
            ]
    if cells.get("equals", "").startswith(("{", "[")):
        with suppress(ValueError, RecursionError):
            found["equals"] = json.loads(cells["equals"])
    if re.fullmatch(r"[\w.;\s-]+(?<!\.json)", names := cells.get("tool_calls", "")):
        found["tool_calls"] = re.findall(r"[\w.-]+", names)
    return found
