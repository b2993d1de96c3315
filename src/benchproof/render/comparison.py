"""A comparison's tables as terminal text, Markdown, JSON or CSV."""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from msgspec import Struct

from benchproof.core.json_types import Json, as_text
from benchproof.render.table import Cell, Figures, Table

FORMATS = ("table", "markdown", "json", "csv")
CHANGES_SHOWN = 20
Tables = Mapping[str, Sequence[Struct]]


class Layout(NamedTuple):
    """The fields of a table's lines: names, then figures with their formats, then remarks."""

    title: str
    names: Sequence[str]
    figures: Mapping[str, str]
    remarks: Sequence[str]

    @property
    def columns(self) -> list[str]:
        return [*self.names, *self.figures, *self.remarks]


_PERCENT, _POINTS, _COUNT, _AMOUNT = ".2%", "+.2%", ",", ",.6g"
_EXPENSE = dict.fromkeys(("score", "prompt_tokens", "output_tokens", "wall_ms", "cost"), _AMOUNT)
_NOISE = dict.fromkeys(("concurrency", "noisy"), _COUNT)
LAYOUTS = {
    "totals": Layout(
        "Totals: each run on its own items, so not a comparison",
        ("suite", "run", "run_id"),
        {"graded": _COUNT}
        | dict.fromkeys(("accuracy", "low", "high", "without_faults"), _PERCENT)
        | dict.fromkeys(("brier", "ece"), ".3f")
        | dict.fromkeys(("measured", "unsupported", "error"), _COUNT),
        ("marks",),
    ),
    "series": Layout(
        "Series: accuracy over repeated runs, judged by the median",
        ("suite", "series"),
        {"runs": _COUNT}
        | dict.fromkeys(("median", "lowest", "highest", "bar"), _PERCENT)
        | dict.fromkeys(("met", "below"), _COUNT),
        ("verdict", "marks"),
    ),
    "differences": Layout(
        "Differences between the runs", ("base", "run", "kind", "what", "before"), {}, ("after",)
    ),
    "overlap": Layout(
        "Items in common",
        ("suite", "base", "run"),
        dict.fromkeys(("shared", "changed", "only_base", "only_run"), _COUNT)
        | dict.fromkeys(("unattempted_base", "unattempted_run"), _COUNT),
        ("marks",),
    ),
    "paired": Layout(
        "Accuracy on shared items, with the 95% interval of the paired difference",
        ("suite", "base", "run", "basis"),
        {"items": _COUNT, "before": _PERCENT, "after": _PERCENT}
        | dict.fromkeys(("difference", "low", "high"), _POINTS)
        | dict.fromkeys(("fixed", "broken"), _COUNT),
        ("reading", "marks"),
    ),
    "effort": Layout(
        "Tokens, time and cost, on the items that both attempted",
        ("suite", "base", "run", "figure"),
        {"items": _COUNT, "before": _AMOUNT, "after": _AMOUNT, "difference": "+,.6g"}
        | {"concurrency": _COUNT},
        ("refused",),
    ),
    "monthly": Layout(
        "A month at this volume of cases",
        ("suite", "run", "paid_by", "against"),
        {"items": _COUNT, "volume": _COUNT, "dollars": ",.2f", "machines": _COUNT}
        | {"busy_hours": ",.1f", "idle_hours": ",.1f", "break_even": _COUNT},
        ("note",),
    ),
    "changes": Layout(
        "Items fixed and broken",
        ("suite", "base", "run", "id", "change"),
        {"before": ".0%", "after": ".0%"},
        ("label_fault",),
    ),
    "faults": Layout("Known label faults", ("suite", "id", "state"), {}, ("reason",)),
    "items": Layout(
        "Each item",
        ("suite", "id", "run", "item_sha256"),
        dict.fromkeys(("correct", "graded", "unattempted"), _COUNT) | _EXPENSE | _NOISE,
        ("label_fault",),
    ),
    "samples": Layout(
        "Each sample",
        ("suite", "id", "run", "run_id", "outcome", "reason"),
        {"sample": _COUNT} | _EXPENSE | _NOISE,
        ("label_fault",),
    ),
}


def as_json(tables: Tables) -> str:
    """Every line has every column of its table. Accuracy is a share, as in a manifest."""
    whole = {
        name: [{key: getattr(line, key) for key in LAYOUTS[name].columns} for line in lines]
        for name, lines in tables.items()
    }
    return json.dumps(whole, allow_nan=False) + "\n"


def as_csv(name: str, lines: Sequence[Struct]) -> str:
    columns = LAYOUTS[name].columns
    return Table(columns, [[_whole(getattr(line, key)) for key in columns] for line in lines]).csv()


def as_lines(tables: Tables, *, is_markdown: bool, is_brief: bool) -> Iterator[str]:
    for name, lines in tables.items():
        if not lines and is_brief:
            continue
        shown = lines[:CHANGES_SHOWN] if is_brief and name == "changes" else lines
        title, table = LAYOUTS[name].title, readable_table(name, shown)
        yield from [f"### {title}", ""] if is_markdown else [title]
        yield from (table.markdown() if is_markdown else table.lines()) if shown else ["none"]
        if len(shown) < len(lines):
            yield from ["", f"and {len(lines) - len(shown):,} more: `--table=changes` lists all"]
        yield ""


def readable_table(name: str, lines: Sequence[Struct]) -> Table:
    """Columns that hold nothing are left out, and the remarks share the last."""
    layout = LAYOUTS[name]
    names, numbers, remarks = (
        [key for key in keys if any(getattr(line, key) not in (None, "") for line in lines)]
        for keys in (layout.names, layout.figures, layout.remarks)
    )
    *titles, last = (key.replace("_", " ") for key in [*names, ", ".join(remarks)])
    figures = (Figures(key.replace("_", " "), layout.figures[key]) for key in numbers)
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
