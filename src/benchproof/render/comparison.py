"""A comparison's tables as terminal text, Markdown, JSON or CSV."""

import csv
import io
import json
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass

from benchproof.core import terminal
from benchproof.core.json_types import Json, JsonObject, as_text
from benchproof.render import markdown

FORMATS = ("table", "markdown", "json", "csv")
CHANGES_SHOWN = 20
Tables = Mapping[str, Iterable[JsonObject]]

_PERCENT, _POINTS, _COUNT, _AMOUNT = ".2%", "+.2%", ",", ",.6g"
_EXPENSE = dict.fromkeys(("score", "prompt_tokens", "output_tokens", "wall_ms", "cost"), _AMOUNT)
_NOISE = dict.fromkeys(("concurrency", "noisy"), _COUNT)


@dataclass(frozen=True)
class Layout:
    """Columns of text, then of figures with their formats, then of remarks."""

    title: str
    names: Sequence[str]
    figures: Mapping[str, str]
    remarks: Sequence[str]

    @property
    def columns(self) -> list[str]:
        return [*self.names, *self.figures, *self.remarks]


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
    """Every record has every column of its table. Accuracy is a share, as in a manifest."""
    whole = {
        name: [{key: record.get(key) for key in LAYOUTS[name].columns} for record in records]
        for name, records in tables.items()
    }
    return json.dumps(whole, allow_nan=False) + "\n"


def as_csv(name: str, records: Iterable[JsonObject]) -> str:
    columns, text = LAYOUTS[name].columns, io.StringIO()
    # In quotes, text stays one cell also where a spreadsheet splits at semicolons.
    writer = csv.writer(text, lineterminator="\n", quoting=csv.QUOTE_NONNUMERIC)
    writer.writerow(columns)
    writer.writerows([_csv_cell(record.get(key)) for key in columns] for record in records)
    return text.getvalue()


def as_lines(tables: Tables, *, is_markdown: bool, is_brief: bool) -> Iterator[str]:
    draw: Callable[..., list[str]] = markdown.table if is_markdown else terminal.table
    for name, given in tables.items():
        layout, records = LAYOUTS[name], list(given)
        if not records and is_brief:
            continue
        shown = records[:CHANGES_SHOWN] if is_brief and name == "changes" else records
        yield from [f"### {layout.title}", ""] if is_markdown else [layout.title]
        yield from draw(*shown_cells(layout, shown)) if shown else ["none"]
        if len(shown) < len(records):
            yield from ["", f"and {len(records) - len(shown):,} more: `--table=changes` lists all"]
        yield ""


def shown_cells(layout: Layout, records: Sequence[JsonObject]) -> tuple[list[list[str]], int]:
    """Columns that hold nothing are left out, and the remarks share the last."""

    def filled(keys: Iterable[str]) -> list[str]:
        return [key for key in keys if any(each.get(key) not in (None, "") for each in records)]

    names, figures, remarks = map(filled, (layout.names, layout.figures, layout.remarks))
    rows = [[key.replace("_", " ") for key in (*names, *figures, ", ".join(remarks))]]
    for record in records:
        said = [_text(record[key]) for key in remarks if record.get(key) not in (None, "")]
        rows.append(
            [
                *(_text(record.get(key)) for key in names),
                *(_figure(record.get(key), layout.figures[key]) for key in figures),
                "; ".join(said) or ("-" if remarks == ["after"] else ""),
            ]
        )
    return rows, len(names)


def _text(value: Json) -> str:
    text = "-" if value is None else as_text(value)
    return text[:12] if re.fullmatch("[0-9a-f]{40}|[0-9a-f]{64}", text) else text


def _figure(value: float | None, style: str) -> str:
    return "-" if value is None else format(value, style)


def _csv_cell(value: Json) -> Json:
    if value is None or type(value) in (int, float):
        return value
    text = terminal.visible(as_text(value))
    # A spreadsheet would run it as a formula.
    return f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@")) else text
