"""JSON Lines: an object on each line."""

import json
import re
from collections import Counter
from collections.abc import Iterator
from decimal import Decimal
from pathlib import Path
from typing import NoReturn

from benchproof.core.errors import BadInput
from benchproof.core.json_types import Json, JsonObject
from benchproof.loaders.files import Faults, open_text
from benchproof.loaders.row_values import MAX_DEPTH, TOO_DEEP, check_plain

_SURROGATE = re.compile(r"\\u[dD]")


def read_rows(
    path: Path | str, faults: Faults | None = None, encoding: str | None = None, exact: bool = False
) -> Iterator[tuple[int, JsonObject]]:
    """Each object with its line number, skipping blank lines and lines that start with `#`.

    Bad lines go to `faults`. Without it they are raised together, after the last good row.
    With `exact`, decimals come as `Decimal`.
    """
    found = faults or Faults(Path(path))
    with open_text(Path(path), encoding) as lines:
        for number, line in enumerate(lines, 1):
            if line.lstrip()[:1] in ("", "#"):
                continue
            try:
                row = _parse(line.rstrip(), exact)
            except BadInput as fault:
                found.add(number, str(fault))
            else:
                yield number, row
    if faults is None:
        found.raise_any()


def _parse(line: str, exact: bool) -> JsonObject:
    try:
        row = decode(line, exact)
    except json.JSONDecodeError as fault:
        raise BadInput(
            f"not valid JSON at column {fault.colno} ({fault.msg}): write one whole object a line"
        ) from None
    if not isinstance(row, dict):
        raise BadInput("not a JSON object: write one {...} a line, or name the file .json")
    return row


def decode(text: str, exact: bool) -> Json:
    """Raises `JSONDecodeError` for bad syntax, and `BadInput` for a value that cannot be used."""
    try:
        value = _DECODE[exact](text)
    except json.JSONDecodeError:
        raise
    except RecursionError:
        raise BadInput(TOO_DEEP) from None
    except ArithmeticError:
        raise BadInput("a number has too large an exponent") from None
    except ValueError:
        raise BadInput("a number has too many digits: put it in quotes") from None
    # Walking a value costs more than parsing it, so only those that could fail are walked.
    if text.count("{") + text.count("[") > MAX_DEPTH or _SURROGATE.search(text):
        check_plain(value)
    return value


def _object(pairs: list[tuple[str, Json]]) -> JsonObject:
    found = dict(pairs)
    if len(found) < len(pairs):
        [(key, _)] = Counter(key for key, _ in pairs).most_common(1)
        raise BadInput(f"the key `{key}` appears twice in one object")
    return found


def _constant(name: str) -> NoReturn:
    raise BadInput(f"{name} is not a JSON value: write a number or null")


_DECODE = {
    exact: json.JSONDecoder(
        object_pairs_hook=_object, parse_constant=_constant, parse_float=Decimal if exact else None
    ).decode
    for exact in (False, True)
}
