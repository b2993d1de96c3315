"""The `.raw` file: reading its rows, and appending to it."""

import json
import os
from collections.abc import Iterator, Mapping
from operator import itemgetter
from pathlib import Path

import msgspec
from msgspec.structs import astuple

from benchproof.core.atomic import replacing
from benchproof.core.errors import BadInput
from benchproof.core.json_types import Json, JsonObject, storable
from benchproof.records.rows import Call, Row, RowKey
from benchproof.records.sharing import Sharer, unpacked


def read_rows(path: Path) -> Iterator[Row]:
    """One at a time. A last line with no line end is a write that was cut short."""
    return map(itemgetter(1), _placed_rows(path, {}))


def checked_rows(path: Path) -> Iterator[tuple[int, Row | str]]:
    """Each line's number with its row, or with what is wrong with it. Nothing is mended."""
    shared: JsonObject = {}
    for number, line in _lines(path):
        try:
            yield number, Row.from_json(unpacked(msgspec.json.decode(line), shared))
        except ValueError as fault:
            yield number, str(fault)


class StoredRows(Mapping[RowKey, Row]):
    """A `.raw` file's rows, each read when it is asked for: together they may not fit in memory."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._shared: JsonObject = {}
        self._places = {row.key: place for place, row in _placed_rows(path, self._shared)}

    def __getitem__(self, key: RowKey) -> Row:
        with self._path.open("rb") as file:
            file.seek(self._places[key])
            return decode_row(file.readline(), self._shared)

    def __contains__(self, key: object) -> bool:
        return key in self._places

    def __iter__(self) -> Iterator[RowKey]:
        return iter(self._places)

    def __len__(self) -> int:
        return len(self._places)


def _lines(path: Path) -> Iterator[tuple[int, bytes]]:
    try:
        file = path.open("rb", buffering=1 << 18)
    except OSError as fault:
        raise BadInput(f"cannot read {path}: {fault.strerror}") from None
    with file:
        yield from enumerate((line for line in file if line.endswith(b"\n")), 1)


def _placed_rows(path: Path, shared: JsonObject) -> Iterator[tuple[int, Row]]:
    place = 0
    for number, line in _lines(path):
        try:
            row = decode_row(line, shared)
        except ValueError as fault:
            raise BadInput(f"{path}:{number}: this is not a row of evidence: {fault}") from None
        yield place, row
        place += len(line)


class _OpenParts(msgspec.Struct):
    """The text of a row's open records. To find it, a line is skimmed and not decoded."""

    grades: msgspec.Raw = msgspec.Raw()
    contention: msgspec.Raw = msgspec.Raw()


def _is_plain(text: bytes) -> bool:
    return b"null" not in text and b'"facts"' not in text


def decode_row(line: bytes, shared: JsonObject | None = None) -> Row:
    # Most lines share nothing, and their grades have no further facts and no null to keep.
    try:
        if _is_plain(line) or all(map(_is_plain, map(bytes, astuple(_open_parts(line))))):
            return _decode(line)
    except msgspec.ValidationError:
        pass
    data = unpacked(msgspec.json.decode(line), {} if shared is None else shared)
    try:
        return Row.from_json(data)
    except msgspec.ValidationError as fault:
        try:
            return Row.from_json(_mended(data))
        except (LookupError, TypeError, AttributeError):
            raise fault from None


def _mended(row: JsonObject) -> JsonObject:
    """A user's case or backend may give a value of another type. That must not cost the run."""
    slices = {name: str(each) for name, each in row.get("slices", {}).items() if each is not None}
    group = {"group": str(row["group"])} if row.get("group") is not None else {}
    sums = {key: None for key in ("wall_ms", "cost") if (row.get(key) or 0) < 0}
    return row | group | sums | {"slices": slices, "calls": list(map(_mended_call, row["calls"]))}


def _mended_call(call: JsonObject) -> JsonObject:
    """What is no valid figure counts as unknown, and is kept in `extra`."""
    kept, odd = dict(call), {}
    for key in call.keys() & set(Call.__struct_fields__) - {"verb", "request", "error"}:
        try:
            msgspec.convert({"verb": "chat", "request": {}, key: call[key]}, Call)
        except msgspec.ValidationError:
            odd[key] = kept.pop(key)
    return kept | {"extra": (kept.get("extra") or {}) | odd} if odd else call


def as_row(given: Row | Mapping[str, Json]) -> Row:
    """A user's dictionary needs only what figures are made of. Keys of its own are passed over."""
    if isinstance(given, Row):
        return given
    row: JsonObject = {"sample": 0, "score": None, "item_sha256": "0" * 64} | _known(given, Row)
    row["grades"] = [{"grader": "custom", **grade} for grade in row.get("grades", ())]
    row["calls"] = [
        {"verb": "decide", "request": {}} | _known(call, Call) for call in row.get("calls", ())
    ]
    try:
        return decode_row(_encode(storable(row)))
    except ValueError as fault:
        raise BadInput(f"the row for {given.get('id')!r} is not valid: {fault}") from None


def _known(given: Mapping[str, Json], kind: type[Row | Call]) -> JsonObject:
    return {
        key: value
        for key, value in given.items()
        if key in kind.__struct_fields__ and (value is not None or key in ("cost", "answer"))
    }


class RawWriter:
    """Hands each row to the system as it comes, so a killed run loses no finished one."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._file = path.open("ab", buffering=0)
        self._sharer = Sharer()
        self._fault: OSError | None = None

    def append(self, row: Row) -> None:
        # After half a row, as on a full disk, another would spoil a line that is not the last.
        if self._fault:
            raise self._fault
        unwritten = memoryview(self._sharer.pack(encode_row(row)))
        try:
            while unwritten:
                unwritten = unwritten[self._file.write(unwritten) :]
        except OSError as fault:
            self._fault = fault
            raise
        self._sharer.commit()

    def drop_errors(self) -> None:
        """Make way for the cases that run again: those that failed, and a torn last line."""
        # Anew, since a row that is dropped may list what others share.
        sharer = Sharer()
        with replacing(self._path) as draft, draft.open("wb") as file:
            for row in read_rows(self._path):
                if row.outcome != "error":
                    file.write(sharer.pack(encode_row(row)))
                    sharer.commit()
            file.flush()
            os.fsync(file.fileno())
        self._file.close()
        self._file, self._sharer = self._path.open("ab", buffering=0), sharer

    def close(self) -> None:
        self._file.close()


def _as_plain(value: object) -> Json:
    # Arrays and their scalars, from numpy or torch.
    return value.tolist() if hasattr(value, "tolist") else repr(value)


_decode = msgspec.json.Decoder(Row).decode
_open_parts = msgspec.json.Decoder(_OpenParts).decode
_encode = msgspec.json.Encoder(enc_hook=_as_plain).encode


def encode_row(row: Row) -> bytes:
    """A whole line. NaN and Infinity, which JSON lacks, become null: as invalid a probability."""
    # Without further facts a row is its own JSON, which is several times as quick.
    has_facts = row.contention is not None or any(grade.facts for grade in row.grades)
    try:
        return _encode(row.to_json() if has_facts else row) + b"\n"
    except (UnicodeEncodeError, TypeError):
        # Half a surrogate pair, or a key that is not text, must not cost the row.
        data = row.replace(slices=storable(row.slices)).to_json()
        text = json.dumps(data, ensure_ascii=False, default=_as_plain, skipkeys=True)
        return _encode(json.loads(text.encode(errors="replace"))) + b"\n"
