"""A file of any format as numbered records, or as a sheet. The same rules then read them all."""

import json
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from decimal import Decimal
from pathlib import Path

from benchproof.core.errors import BadInput
from benchproof.core.json_types import Json, JsonObject, as_text
from benchproof.loaders.delimited import read_delimited
from benchproof.loaders.files import Faults, check_encoding, check_file, open_text, unpacked_name
from benchproof.loaders.headings import Headings, WithHeadings
from benchproof.loaders.jsonl import decode, read_rows
from benchproof.loaders.row_values import MAX_DEPTH, TOO_DEEP
from benchproof.loaders.spreadsheets import HeaderFinder, Sheet, read_header
from benchproof.loaders.unread import Unread, is_filled
from benchproof.loaders.xlsx import NumberCell, read_xlsx

# Excel saves tab-separated text as .txt.
SPREADSHEETS = (".csv", ".tsv", ".xlsx", ".txt")
JSON_LINES = (".jsonl", ".ndjson")
RECORDS = (*JSON_LINES, ".json", ".parquet")

# A row's first line in the file, or else its place in a list; and its cells by column.
NumberedRow = tuple[int, JsonObject]


@dataclass(frozen=True)
class GivenFile:
    """A file, and what the user said about how it is written."""

    path: Path
    encoding: str | None = None
    headings: Headings = Headings()  # noqa: RUF009
    split: Sequence[str] = ()

    @property
    def extension(self) -> str:
        """Some tables with no header are published with no extension either."""
        return unpacked_name(self.path).suffix.lower() or ".tsv" * bool(self.headings.names)

    def check(self) -> None:
        """Refuses a file that cannot be read, and an option that its format has no use for."""
        path, extension = self.path, self.extension
        check_file(path)
        if extension not in (known := (*SPREADSHEETS, *RECORDS, ".toml")):
            raise unknown_extension(path, known)
        if self.split and extension != ".json":
            raise BadInput(f"{path} has no lists under keys: leave out --split")
        is_plain = extension not in (".xlsx", ".parquet", ".toml")
        if not is_plain and unpacked_name(path) != path:
            raise BadInput(f"{path} cannot be read while it is packed: unpack it")
        if self.encoding not in (None, "UTF-8"):
            if not is_plain:
                raise BadInput(f"the format of {path} fixes its encoding: leave out --encoding")
            check_encoding(path, self.encoding)


def unknown_extension(path: Path, known: Sequence[str]) -> BadInput:
    return BadInput(f"{path} has an unknown extension: save it as one of {', '.join(known)}")


def read_spreadsheet(source: GivenFile, faults: Faults, wanted: HeaderFinder) -> Sheet:
    finder = WithHeadings(wanted, source.headings) if source.headings != Headings() else wanted
    if source.extension == ".xlsx":
        return read_xlsx(faults, finder)
    return read_delimited(faults, finder, source.encoding)


def read_records(source: GivenFile, unread: Unread) -> Iterator[NumberedRow]:
    """Decimals come as `Decimal`, since a float keeps only 17 digits."""
    faults, headings = unread.faults, source.headings
    values: Iterable[tuple[int, Json]]
    if source.extension == ".parquet":
        from benchproof.loaders.parquet import read_parquet

        values = _numbered(read_parquet(source.path), faults)
    elif source.extension == ".json" and (listed := _listed(source, unread)) is not None:
        values = _numbered(listed, faults)
    else:
        values = read_rows(source.path, faults, source.encoding, exact=True)
        if headings == Headings():
            yield from values
            return
    keys: dict[str, None] = {}
    for line, value in values:
        if isinstance(value, dict):
            keys |= dict.fromkeys(value)
        try:
            row = headings.record(value)
        except BadInput as fault:
            faults.add(line, str(fault))
            if line == 1:  # The rest would only repeat it.
                faults.raise_any()
        else:
            yield line, row
    if keys:
        headings.check_renamed(keys)


def _numbered(values: Iterable[Json], faults: Faults) -> Iterator[tuple[int, Json]]:
    faults.by_record = True
    return enumerate(values, 1)


def _listed(source: GivenFile, unread: Unread) -> list[Json] | None:
    """None for JSON lines, which are often published as .json."""
    path = source.path
    with open_text(path, source.encoding) as file:
        text = file.read().rstrip()
    try:
        whole = decode(text, exact=True) if text.lstrip()[:1] not in ("", "#") else None
    except json.JSONDecodeError as fault:
        if fault.msg == "Extra data" and "\n" not in text[: fault.pos].strip():
            whole = None
        else:
            place = f"{path}:{fault.lineno}: not valid JSON at column {fault.colno}"
            raise BadInput(f"{place} ({fault.msg})") from None
    except BadInput as fault:
        raise BadInput(f"{path}: {fault}") from None
    if isinstance(whole, dict):
        return _under_keys(whole, source, unread)
    if source.split:
        raise BadInput(f"{path} has no lists under keys: leave out --split")
    return whole if isinstance(whole, list) else None


def _under_keys(whole: JsonObject, source: GivenFile, unread: Unread) -> list[Json]:
    lists = {
        key: value
        for key, value in whole.items()
        if isinstance(value, list) and value and isinstance(value[0], dict | list)
    }
    if not lists and all(isinstance(value, dict) for value in whole.values()):
        raise BadInput(
            f"{source.path} holds no list of cases: write one object for each, "
            'as pandas does with orient="records"'
        )
    if not lists and not source.split:
        return [whole]
    chosen = dict.fromkeys(source.split or lists)
    if not chosen.keys() <= lists.keys() or (len(lists) > 1 and not source.split):
        raise BadInput(
            f"{source.path} has lists under {', '.join(lists) or 'no key':.200}: "
            "choose among them with --split=NAME,..."
        )
    beside = {key: value for key, value in whole.items() if key not in lists}
    unread.check(1, beside, (), "give it in each case, not beside their list")
    return [record for key in chosen for record in lists[key]]


def with_floats(value: Json, depth: int = 0) -> Json:
    """As plain JSON, for whatever is not compared as a number."""
    if isinstance(value, dict | list) and depth == MAX_DEPTH:
        raise BadInput(TOO_DEEP)
    if isinstance(value, dict):
        return {k: v if type(v) is str else with_floats(v, depth + 1) for k, v in value.items()}
    if isinstance(value, list):
        return [v if type(v) is str else with_floats(v, depth + 1) for v in value]
    return float(value) if isinstance(value, Decimal) else value


def as_sheet(records: Iterable[NumberedRow], faults: Faults, wanted: HeaderFinder) -> Sheet:
    """Each key is a column. A list or an object is JSON text, as in a sheet that pandas saved."""
    rows = list(records)
    if not rows:
        faults.raise_any()
    keys = list(dict.fromkeys(key for _, row in rows for key in row))
    columns = read_header(faults, wanted, (rows[0][0] if rows else 1, keys))
    kept = []
    for line, row in rows:
        try:
            if isinstance(gold := row.get(key := keys[columns.key]), dict):
                raise BadInput(f"`{key}` must be one label or answer, not {gold!r:.80}")
            cells = [_cell(row.get(key)) for key in keys]
            if gold == []:  # No label applies, which is not a label that is missing.
                cells[columns.key] = "[]"
            kept.append((line, cells))
        except BadInput as fault:
            faults.add(line, str(fault))
    return Sheet(columns, kept)


def _cell(value: Json) -> str:
    if isinstance(value, str):
        return value
    if isinstance(value, Decimal):
        return NumberCell(as_text(float(value)))
    return as_text(with_floats(value)) if is_filled(value) else ""
