"""Stores a long value that rows have in common once.

The first row that repeats one lists it under `shared`, by a name. There and in later rows it is
`{"$shared": NAME}`. A line depends only on whole lines before it, so a kill can spoil no other.
"""

import hashlib
import struct
from base64 import b64decode
from functools import lru_cache
from os.path import commonprefix

from msgspec.json import decode, encode

from benchproof.core.json_types import Json, JsonObject

# In bytes, or characters of a text. Whatever is shorter stays in place.
LONG = 1000
# A reader holds all shared values in memory. Past this many bytes, further ones stay in place.
MOST_SHARED = 32_000_000
_MOST_TEXTS = 256
_NAMED = 5
_DISTRIBUTIONS = ("probabilities", "gold_probabilities")
_SHARED, _JOINED = "$shared", "$joined"


class Sharer:
    """One for each file that is written."""

    def __init__(self) -> None:
        self._written: dict[str, bytes] = {}
        self._size = 0
        # The names of values that earlier rows had.
        self._seen: set[str] = set()
        # Recent long texts, by their start and by their end.
        self._texts: dict[tuple[bool, str], str] = {}
        self._forget_row()

    def _forget_row(self) -> None:
        self._new: dict[str, bytes] = {}
        self._row_names: list[str] = []
        self._row_texts: list[str] = []
        self._refers = False

    def pack(self, line: bytes) -> bytes:
        """Call `commit` once the result is in the file."""
        self._forget_row()
        # A row whose own data looks like a reference is stored whole, and so is read as it is.
        if len(line) < 2 * LONG or b'"$shared"' in line or b'"$joined"' in line:
            return line
        row = decode(line)
        given = [call.get("probabilities") for call in row["calls"]]
        row["calls"] = [self._part(call, []) for call in row["calls"]]
        if "grades" in row:
            row["grades"] = [self._part(grade, given) for grade in row["grades"]]
        if "facts" in row:
            row["facts"] = self._inside(row["facts"])
        if not self._refers:
            return line
        return encode(row | {"shared": {k: decode(v) for k, v in self._new.items()}}) + b"\n"

    def commit(self) -> None:
        self._written |= self._new
        self._size += sum(map(len, self._new.values()))
        self._seen.update(self._row_names)
        for text in self._row_texts:
            self._texts[True, text[:LONG]] = self._texts[False, text[-LONG:]] = text
        while len(self._texts) > _MOST_TEXTS:
            del self._texts[next(iter(self._texts))]

    def _part(self, part: JsonObject, given: list[Json]) -> JsonObject:
        """A call or a grade. `given` are the calls' probabilities, which a grade may repeat."""
        packed = dict(part)
        for key, value in part.items():
            if key in ("request", "sent"):
                packed[key] = self._inside(value)
            elif key in _DISTRIBUTIONS and value and (names := self._whole(encode([*value]))):
                is_given = key == "probabilities" and value in given
                packed[key] = names | ({"of_call": given.index(value)} if is_given else _own(value))
            elif key in ("prompt", "extra", "options", "gold"):
                packed[key] = self._value(value)
        return packed

    def _value(self, value: Json) -> Json:
        if isinstance(value, str) and len(pieces := self._pieces(value)) > 1:
            return {_JOINED: list(filter(None, pieces))}
        if not isinstance(value, dict | list) or len(encoded := encode(value)) < LONG:
            return value
        return self._whole(encoded) or self._inside(value)

    def _inside(self, value: Json) -> Json:
        if isinstance(value, dict):
            return {key: self._value(each) for key, each in value.items()}
        return list(map(self._value, value)) if isinstance(value, list) else value

    def _whole(self, encoded: bytes, is_repeat: bool = False) -> JsonObject | None:
        """A reference, if the value is long and an earlier row had it."""
        if len(encoded) < LONG:
            return None
        name = _name_of(encoded)
        if name not in self._written:
            if self._size > MOST_SHARED:
                return None
            if not (is_repeat or name in self._seen):
                self._row_names.append(name)
                return None
        # Another value may have the same name.
        if (self._written.get(name) or self._new.setdefault(name, encoded)) != encoded:
            return None
        self._refers = True
        return {_SHARED: name}

    def _pieces(self, text: str) -> list[Json]:
        """The text, with references for a start and an end that an earlier one had."""
        starts: list[Json] = []
        ends: list[Json] = []
        while len(text) >= LONG:
            is_start = (True, text[:LONG]) in self._texts
            edge = is_start, text[:LONG] if is_start else text[-LONG:]
            if (piece := self._texts.pop(edge, None)) is None:
                self._row_texts.append(text)
                break
            if not (text.startswith(piece) if is_start else text.endswith(piece)):
                way = 1 if is_start else -1
                piece = commonprefix([piece[::way], text[::way]])[::way]  # noqa: RUF071
            self._texts[edge] = piece
            if not (reference := self._whole(encode(piece), is_repeat=True)):
                break
            (starts if is_start else ends).append(reference)
            text = text[len(piece) :] if is_start else text[: -len(piece)]
        return [*starts, text, *reversed(ends)]


@lru_cache(maxsize=8)
def _name_of(encoded: bytes) -> str:
    return hashlib.sha256(encoded).hexdigest()[:8]


def _own(distribution: JsonObject) -> JsonObject:
    """The likeliest by name. The rest are 11 characters each as doubles, and 22 as digits."""
    values = list(distribution.values())
    if {*map(type, values)} != {float} or len(encode(values)) < 15 * len(values):
        return {"values": values}
    rest = dict(distribution)
    names = sorted(rest, key=rest.__getitem__, reverse=True)[:_NAMED]
    likeliest = {name: rest.pop(name) for name in names}
    return {"likeliest": likeliest, "rest": struct.pack(f"<{len(rest)}d", *rest.values())}


def _distribution(names: list[str], own: JsonObject) -> JsonObject:
    if "values" in own:
        return dict(zip(names, own["values"], strict=True))
    likeliest = dict(own["likeliest"])
    values = [*struct.unpack(f"<{len(names) - len(likeliest)}d", b64decode(own["rest"]))]
    for place in sorted(map(names.index, likeliest)):
        values.insert(place, likeliest[names[place]])
    return dict(zip(names, values, strict=True))


def unpacked(row: Json, shared: JsonObject) -> Json:
    """A line's JSON with every value in its place. `shared` gathers what the lines so far list.

    Raises `ValueError` if it refers to what no line has listed, or lists an edited value.
    """
    if not (isinstance(row, dict) and "shared" in row):
        return row
    try:
        for name, value in row.pop("shared").items():
            # One edit would otherwise change every row that refers to it.
            if name != _name_of(encode(value)):
                raise ValueError(f"the shared value {name} has been edited")
            shared[name] = value
        calls = _whole(row["calls"], shared, [])
        return {k: calls if k == "calls" else _whole(v, shared, calls) for k, v in row.items()}
    except (AttributeError, LookupError, TypeError, struct.error):
        raise ValueError("it refers to a shared value that no line before it lists") from None


# Not inside `unpacked`: a closure that calls itself is a cycle, which would keep each row alive.
def _whole(value: Json, shared: JsonObject, calls: list[Json]) -> Json:
    if isinstance(value, list):
        return [_whole(each, shared, calls) for each in value]
    if not isinstance(value, dict):
        return value
    if _JOINED in value:
        return "".join(_whole(each, shared, calls) for each in value[_JOINED])
    if _SHARED not in value:
        return {
            k: _whole(v, shared, calls) if type(v) in (dict, list) else v for k, v in value.items()
        }
    found = shared[value[_SHARED]]
    if "of_call" in value:
        given = calls[value["of_call"]]["probabilities"]
        return dict(zip(found, map(given.__getitem__, found), strict=True))
    return _distribution(found, value) if len(value) > 1 else found
