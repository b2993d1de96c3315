"""A line of each of a comparison's tables. None is unknown or refused.

A table's columns are its line's fields: names, then figures with their formats, then remarks.
"""

from typing import Annotated, ClassVar

from msgspec import Struct

from benchproof.core.json_types import Json

_Count = Annotated[int | None, ","]
_Amount = Annotated[float | None, ",.6g"]
# Both are kept from 0 to 1.
_Share = Annotated[float | None, ".2%"]
_Points = Annotated[float | None, "+.2%"]
_Nats = Annotated[float | None, ".3g"]


class Line(Struct):
    title: ClassVar[str]


class Total(Line):
    title = "Totals: each run on its own cases, so not a comparison"

    suite: str
    run: str
    run_id: str
    graded: _Count
    accuracy: _Share
    low: _Share
    high: _Share
    # Where it is not accuracy.
    main_score: _Share
    without_faults: _Share
    brier: Annotated[float | None, ".3f"]
    ece: Annotated[float | None, ".3f"]
    measured: _Count
    unsupported: _Count
    error: _Count
    marks: str


class Series(Line):
    title = "Series: the main score over repeated runs, judged by the median"

    suite: str
    series: str
    runs: _Count
    median: _Share = None
    lowest: _Share = None
    highest: _Share = None
    bar: _Share = None
    met: _Count = None
    below: _Count = None
    verdict: str | None = None
    marks: str = ""


class Difference(Line):
    title = "Differences between the runs"

    base: str
    run: str
    kind: str
    what: str
    before: Json
    after: Json


class _OfPair(Line):
    suite: str
    base: str
    run: str


class Overlap(_OfPair):
    title = "Cases in common"

    shared: _Count
    changed: _Count
    only_base: _Count
    only_run: _Count
    unattempted_base: _Count
    unattempted_run: _Count
    marks: str


class Paired(_OfPair, kw_only=True):
    title = "The main score on shared cases, with the 95% interval of the paired difference"

    score: str | None = None
    basis: str | None = None
    items: _Count = None
    before: _Share = None
    after: _Share = None
    difference: _Points = None
    low: _Points = None
    high: _Points = None
    fixed: _Count = None
    broken: _Count = None
    reading: str
    marks: str


class Answers(_OfPair):
    title = "Answers that changed, and the mean KL divergence from the base, with 95% intervals"

    items: _Count
    samples: _Count
    changed: _Count
    share: _Share
    low: _Share
    high: _Share
    kl: _Nats
    kl_low: _Nats
    kl_high: _Nats
    marks: str


class Effort(_OfPair):
    title = "Tokens, time and cost, on the cases that both attempted"

    figure: str
    items: _Count
    before: _Amount
    after: _Amount
    difference: Annotated[float | None, "+,.6g"]
    concurrency: _Count
    refused: str | None


class Month(Line, kw_only=True):
    title = "A month at this volume of cases"

    suite: str
    run: str
    paid_by: str | None = None
    against: str | None = None
    items: _Count
    volume: Annotated[int, ","]
    dollars: Annotated[float | None, ",.2f"] = None
    machines: _Count = None
    busy_hours: Annotated[float | None, ",.1f"] = None
    idle_hours: Annotated[float | None, ",.1f"] = None
    break_even: _Count = None
    note: str = ""


class Change(_OfPair):
    title = "Cases fixed and broken"

    id: str
    change: str
    before: Annotated[float | None, ".0%"]
    after: Annotated[float | None, ".0%"]
    label_fault: str | None


class Fault(Line):
    title = "Known label faults"

    suite: str
    id: str
    state: str
    reason: str


class _Means(Line, kw_only=True):
    """For a sample, with what else had the machine. Being keywords, they follow a line's own."""

    score: _Amount
    prompt_tokens: _Amount
    output_tokens: _Amount
    wall_ms: _Amount
    cost: _Amount
    concurrency: _Count
    noisy: _Count
    label_fault: str | None


class Item(_Means):
    title = "Each case"

    suite: str
    id: str
    run: str
    item_sha256: str
    correct: _Count
    graded: _Count
    unattempted: _Count


class Sample(_Means):
    title = "Each sample"

    suite: str
    id: str
    run: str
    run_id: str
    outcome: str
    reason: str | None
    sample: _Count


TABLES: dict[str, type[Line]] = {
    "totals": Total,
    "series": Series,
    "differences": Difference,
    "overlap": Overlap,
    "paired": Paired,
    "answers": Answers,
    "effort": Effort,
    "monthly": Month,
    "changes": Change,
    "faults": Fault,
    "items": Item,
    "samples": Sample,
}
