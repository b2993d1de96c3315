"""A line of each of a comparison's tables. Accuracy is a share; None is unknown or refused."""

from msgspec import Struct

from benchproof.core.json_types import Json


class Total(Struct):
    suite: str
    run: str
    run_id: str
    graded: int
    accuracy: float | None
    low: float | None
    high: float | None
    without_faults: float | None
    brier: float | None
    ece: float | None
    measured: int
    unsupported: int
    error: int
    marks: str


class Series(Struct):
    suite: str
    series: str
    runs: int
    marks: str
    median: float | None = None
    lowest: float | None = None
    highest: float | None = None
    bar: float | None = None
    met: int | None = None
    below: int | None = None
    verdict: str | None = None


class Difference(Struct):
    base: str
    run: str
    kind: str
    what: str
    before: Json
    after: Json


class _OfPair(Struct):
    suite: str
    base: str
    run: str


class Overlap(_OfPair):
    shared: int
    changed: int
    only_base: int
    only_run: int
    unattempted_base: int
    unattempted_run: int
    marks: str


class Paired(_OfPair):
    reading: str
    marks: str
    basis: str | None = None
    items: int | None = None
    before: float | None = None
    after: float | None = None
    difference: float | None = None
    low: float | None = None
    high: float | None = None
    fixed: int | None = None
    broken: int | None = None


class Effort(_OfPair):
    figure: str
    items: int
    before: float | None
    after: float | None
    difference: float | None
    concurrency: int | None
    refused: str | None


class Change(_OfPair):
    id: str
    change: str
    before: float | None
    after: float | None
    label_fault: str | None


class Month(Struct):
    suite: str
    run: str
    items: int
    volume: int
    note: str = ""
    paid_by: str | None = None
    dollars: float | None = None
    machines: int | None = None
    busy_hours: float | None = None
    idle_hours: float | None = None
    against: str | None = None
    break_even: int | None = None


class Fault(Struct):
    suite: str
    id: str
    state: str
    reason: str


class _OfSamples(Struct):
    """Means for a sample, with what else had the machine while they were taken."""

    suite: str
    id: str
    run: str
    item_sha256: str
    label_fault: str | None
    score: float | None
    prompt_tokens: float | None
    output_tokens: float | None
    wall_ms: float | None
    cost: float | None
    concurrency: int | None
    noisy: int | None


class Item(_OfSamples):
    correct: int
    graded: int
    unattempted: int


class Sample(_OfSamples):
    run_id: str
    sample: int
    outcome: str
    reason: str | None
