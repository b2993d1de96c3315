"""What ran, and every figure."""

# msgspec gives each record its own copy of an empty default.
# ruff: noqa: RUF012

from collections.abc import Mapping
from typing import Annotated, ClassVar, Literal, Self

from msgspec import Meta

from benchproof.core.json_types import Json, JsonObject
from benchproof.records.record import Count, Number, OpenRecord, Positive, Record, Sha256, Share
from benchproof.records.remarks import Remark

FORMAT = 2

# A share is shown as a percentage. "0-1" has its bounds, but is a plain number, as is any other.
Unit = Literal["number", "share", "0-1", "count", "ms", "s", "tokens", "tokens/s", "dollars"]
GateVerdict = Literal["pass", "fail", "inconclusive", "invalid"]


class Metric(OpenRecord, kw_only=True):
    """A figure, with `low` and `high` for a 95% interval. With nothing to count it is null."""

    value: Number | None
    unit: str = "number"
    low: Number | None = None
    high: Number | None = None
    n: int | None = None

    @classmethod
    def _sorted_out(cls, data: Mapping[str, Json]) -> JsonObject:
        fields = super()._sorted_out(data)
        # A user's metric may mean something else by these.
        for key, kind in (("n", int), ("unit", str)):
            if key in fields and type(fields[key]) is not kind:
                fields["facts"][key] = fields.pop(key)
        return fields


Metrics = dict[str, Metric]


class Counts(Record, kw_only=True):
    """Rows by outcome."""

    always = ("total", "correct", "wrong", "measured", "unsupported", "error")

    total: Count = 0
    correct: Count = 0
    wrong: Count = 0
    measured: Count = 0
    unsupported: Count = 0
    error: Count = 0

    @property
    def graded(self) -> int:
        return self.correct + self.wrong


class Scores(Record, kw_only=True):
    """What some rows came to."""

    counts: Counts
    metrics: Metrics


class Figures(Scores, kw_only=True):
    """All that follows from a suite's rows."""

    always: ClassVar[tuple[str, ...]] = ("slices", "reasons", "findings")

    # By the slice's name, then by its value.
    slices: dict[str, dict[str, Scores]] = {}
    # By outcome, then by reason.
    reasons: dict[str, dict[str, Count]] = {}
    findings: list[Remark] = []
    has_report: Annotated[bool, Meta(description="The suite's own report added to them.")] = False


class StoppedEarly(Record, kw_only=True):
    """The planned rows that --stop-early or --pick-best dropped, and the clusters read by then."""

    not_run: Positive
    clusters: Count
    largest_cluster: Positive


class SuiteResult(Figures, kw_only=True):
    """What was planned for a suite, and what its rows came to. Sizes count rows."""

    always = ("slices", "reasons", "findings", "notes", "partial")

    data_sha256: Sha256
    selection_sha256: Sha256
    source_sha256: Sha256 | None = None
    scorer_version: Count
    available: Count
    planned: Count
    notes: list[Remark] = []
    facts: JsonObject = {}
    partial: bool = False
    stopped_early: StoppedEarly | None = None

    @classmethod
    def planned_as(cls, **plan: Json) -> Self:
        """Before any row."""
        return cls(**plan, counts=Counts(), metrics={}).with_figures(None)

    def with_figures(self, figures: Figures | None) -> Self:
        """The same plan with other figures. None stands for no rows."""
        nothing = {"accuracy": Metric(value=None, unit="share")}
        figures = figures or Figures(counts=Counts(), metrics=nothing)
        found = {name: getattr(figures, name) for name in Figures.__struct_fields__}
        return self.replace(**found, partial=figures.counts.total < self.available)


class GateCase(Record, kw_only=True):
    """A case that a gate names. It holds no case text: only labels and short numbers are named."""

    kind: Annotated[str, Meta(description="As docs/gating.md lists it, such as `broken`.")]
    suite: str
    id: Annotated[str, Meta(description="In this run; for a vanished case, in the baseline.")]
    sample: Annotated[Count | None, Meta(description="Where the case has several.")] = None
    label: str | None = None
    before: Annotated[str | None, Meta(description="The baseline's answer, or the pinned one.")] = (
        None
    )
    after: Annotated[str | None, Meta(description="This run's answer.")] = None


class Gate(OpenRecord, kw_only=True):
    """A verdict. Its further keys are the figures that it rests on, and a threshold's terms."""

    always = ("details", "notes")

    name: Literal["parity", "regression", "threshold", "bar"]
    verdict: GateVerdict
    rules: Annotated[Positive, Meta(description="The version of the rules that judged it.")] = 1
    suite: str | None = None
    slice: dict[str, str] = {}
    metric: str | None = None
    summary: str
    # In words, and cut short if there are many.
    details: list[str] = []
    # All the cases that it names, the worst first. Gates of rules 1 to 3 have only `details`.
    cases: list[GateCase] = []
    notes: list[Remark] = []

    def title(self, *more: str) -> str:
        """As a test is named: `threshold[triage:tier=hard:accuracy]`. `more` leads the subject."""
        where = ",".join(f"{name}={value}" for name, value in self.slice.items())
        subject = ":".join(filter(None, [*more, self.suite, where, self.metric]))
        return f"{self.name}[{subject}]" if subject else self.name


class BackendInfo(OpenRecord, kw_only=True):
    """Who answered. Its further keys are the model's identity."""

    name: str | None
    model: str | None
    is_model: Annotated[bool | None, Meta(description="Null until the backend has opened.")]
    observed: Annotated[JsonObject, Meta(description="How the run went.")] = {}
    remarks: list[Remark] = []

    @property
    def identity(self) -> JsonObject:
        """All that decides the answers."""
        return {"name": self.name, "model": self.model, "is_model": self.is_model} | self.facts


class Selection(Record, kw_only=True):
    """pytest's -k, -m and --lf."""

    keyword: str | None
    markers: str | None
    last_failed: bool


class Git(Record, kw_only=True):
    commit: str
    dirty: bool


class BaselineFile(Record, kw_only=True):
    path: str
    sha256: Annotated[Sha256, Meta(description="Of the baseline file, or of a run's .raw file.")]
    run_id: str
    reason: str | None


class ThresholdsFile(Record, kw_only=True):
    """With the last commit that touched it, and whether it has changed since."""

    path: str
    sha256: Sha256
    commit: str | None
    committed: str | None
    changed: bool | None
    bars: list[JsonObject]


class Gating(Record, kw_only=True):
    """What the gates depend on, besides the rows and the baseline's answers."""

    always = ("narrowed_by",)

    baseline: BaselineFile | None = None
    # In points.
    margin: Annotated[float, Meta(ge=0, lt=100)] | None = None
    tolerance: Share | None = None
    # Replies are held to their exact text.
    parity: Literal["text"] | None = None
    thresholds: ThresholdsFile | None = None
    narrowed_by: list[str] = []
    added_on_resume: bool = False
    # By suite, the baseline's cases that have no row for a reason other than selection.
    missing: dict[str, dict[str, Literal["vanished", "skipped"]]] = {}
    # By suite, the cases with a pinned answer that were not attempted.
    unanswered_pins: dict[str, list[str]] = {}


class Selected(Record, kw_only=True):
    selection_sha256: Sha256
    planned: Count


class Shard(Record, kw_only=True):
    """This run is one part. `whole` has each suite's selection before it was divided."""

    index: Positive
    count: Positive
    whole: dict[str, Selected]


class MergedShard(Record, kw_only=True):
    run_id: str
    raw_sha256: Sha256 | None
    git: Git | None
    hardware: JsonObject
    packages: dict[str, str]


class Candidate(Record, kw_only=True):
    name: str
    score: Annotated[Share | None, Meta(description="On the cases that it ran. Not for quoting.")]
    run: Count
    planned: Count
    loads: Count
    load_seconds: float
    beaten_by: str | None


class Pick(Record, kw_only=True):
    """What --pick-best decided. Each candidate's manifest has it."""

    leader: str
    verdict: Literal["sure", "too close", "unfinished"]
    # In points.
    margin: float
    confidence: Share
    candidates: list[Candidate]


class Manifest(Record, kw_only=True):
    """What ran, and every figure."""

    always = (
        *("format", "status", "status_reason", "finished", "skipped", "git", "packages"),
        *("hardware", "raw_sha256", "gates"),
    )

    # Of the file that it was read from. It is always written in the present one.
    format: int = FORMAT
    run_id: str
    status: Literal["running", "complete", "incomplete"] = "running"
    status_reason: str | None = None
    started: str
    resumed: list[str] = []
    finished: str | None = None
    backend: BackendInfo
    settings: Annotated[JsonObject, Meta(description="Options that decide the answers.")]
    invocation: Annotated[JsonObject, Meta(description="Options that do not.")]
    selection: Selection
    gating: Gating | None = None
    pick: Pick | None = None
    shard: Shard | None = None
    merged_from: list[MergedShard] = []
    # The pytest-xdist workers that ran cases.
    workers: list[JsonObject] = []
    # Those shipped with the suites. They decide no exit code.
    bars: list[Gate] = []
    # By suite, why it or some of its cases could not run here.
    skipped: dict[str, Remark] = {}
    git: Git | None = None
    packages: dict[str, str] = {}
    hardware: JsonObject = {}
    raw_sha256: Sha256 | None = None
    gates: list[Gate] = []
    suites: dict[str, SuiteResult]

    @property
    def is_complete(self) -> bool:
        return self.status == "complete"

    @property
    def label(self) -> str | None:
        return self.invocation.get("label")
