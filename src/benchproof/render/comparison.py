"""A comparison's tables as terminal text, Markdown, JSON or CSV."""

import json
import re
from collections.abc import Collection, Iterator, Mapping, Sequence

from msgspec.structs import asdict, astuple, fields

from benchproof.audit.compare.results import TABLES, Line
from benchproof.core.json_types import Json, as_text
from benchproof.core.terminal import one_line, terminal_width, width_of, wrapped
from benchproof.render.table import Cell, Figures, Table

FORMATS = ("table", "markdown", "json", "csv")
CHANGES_SHOWN = 20
_NAMES = ("suite", "base", "run", "score", "basis")
# Counts that say nothing while they are 0.
_LOSSES = ("measured", "unsupported", "error", "unattempted_base", "unattempted_run")
Tables = Mapping[str, Sequence[Line]]


def as_json(tables: Tables) -> str:
    """Every line has every column of its table. Accuracy is a share, as in a manifest."""
    whole = {name: list(map(asdict, lines)) for name, lines in tables.items()}
    return json.dumps(whole, allow_nan=False) + "\n"


def as_csv(name: str, lines: Sequence[Line]) -> str:
    rows = [list(map(_whole, astuple(line))) for line in lines]
    return Table(TABLES[name].__struct_fields__, rows).csv()


def as_lines(tables: Tables, *, is_markdown: bool, is_brief: bool) -> Iterator[str]:
    for name, lines in tables.items():
        if not lines and is_brief:
            continue
        shown = lines[:CHANGES_SHOWN] if is_brief and name == "changes" else lines
        if is_markdown:
            yield from [f"### {TABLES[name].title}", ""]
            yield from readable_table(name, shown).markdown() if shown else ["none"]
        else:
            yield from _in_terminal(name, shown)
        if len(shown) < len(lines):
            yield from ["", f"and {len(lines) - len(shown):,} more: `--table=changes` lists all"]
        yield ""


def _in_terminal(name: str, lines: Sequence[Line]) -> list[str]:
    """From a table that is too wide, what every line shares goes above it or below it."""
    title, table = wrapped(TABLES[name].title), readable_table(name, lines)
    if not lines or max(map(width_of, table.lines())) <= terminal_width():
        return [title, *(table.lines() if lines else ["none"])]
    values = {key: [getattr(line, key) for line in lines] for key in TABLES[name].__struct_fields__}
    same = {key: each[0] for key, each in values.items() if all(one == each[0] for one in each)}
    names = [f"{key} {same[key]}" for key in _NAMES if same.get(key)]
    without = {*(same.keys() & {*_NAMES, "marks"}), *(key for key in _LOSSES if same.get(key) == 0)}
    if name == "totals" and len({*zip(values["suite"], values["run"], strict=True)}) == len(lines):
        without.add("run_id")
    return [
        title,
        *([wrapped(one_line(f"({', '.join(names)})"))] if names else []),
        *readable_table(name, lines, without).fitted(),
        *([wrapped(one_line(f"marks: {same['marks']}"))] if same.get("marks") else []),
    ]


def readable_table(name: str, lines: Sequence[Line], without: Collection[str] = ()) -> Table:
    """Columns that hold nothing are left out, and the remarks share the last."""
    columns = [column for column in fields(TABLES[name]) if column.name not in without]
    formats = {c.name: c.type.__metadata__[0] for c in columns if hasattr(c.type, "__metadata__")}
    texts = [column.name for column in columns if column.name not in formats]
    # Where no figure parts the names from the remarks, the last column is a remark.
    first = next((place for place, column in enumerate(columns) if column.name in formats), -1)
    names, numbers, remarks = (
        [key for key in keys if any(getattr(line, key) not in (None, "") for line in lines)]
        for keys in (texts[:first], formats, texts[first:])
    )
    *titles, last = (key.replace("_", " ") for key in [*names, ", ".join(remarks)])
    figures = (Figures(key.replace("_", " "), formats[key]) for key in numbers)
    table = Table([*titles, *figures, last])
    for line in lines:
        said = (getattr(line, key) for key in remarks)
        table.add(
            *(_text(getattr(line, key)) for key in names),
            *(getattr(line, key) for key in numbers),
            "; ".join(_text(each) for each in said if each not in (None, ""))
            or ("-" if remarks == ["after"] else ""),
        )
    return table


def _text(value: Json) -> str:
    text = "-" if value is None else as_text(value)
    return text[:12] if re.fullmatch("[0-9a-f]{40}|[0-9a-f]{64}", text) else text


def _whole(value: Json) -> Cell:
    return value if value is None or type(value) in (int, float) else as_text(value)
