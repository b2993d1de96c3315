"""What a suite is declared with: its name, its cases, its options and its own metrics."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal, NamedTuple

from benchproof.core.cases import Case
from benchproof.core.downloads import DataFile
from benchproof.core.json_types import JsonObject
from benchproof.core.options import option
from benchproof.core.settings import RunSettings
from benchproof.records import Figures, Metric, Metrics, Remark, Row

__all__ = [
    "Curve",
    "DataFile",
    "Display",
    "Finding",
    "Loaded",
    "Metric",
    "Panel",
    "Posted",
    "Report",
    "RunSettings",
    "Suite",
    "option",
]


@dataclass(frozen=True)
class Loaded:
    cases: Sequence[Case]
    # Shown beside the score: a tier that is missing, or how the labels were made.
    notes: Sequence[Remark | str] = ()
    # Shown before the first case, and not stored.
    intro: str | None = None
    # Kept in the manifest: an engine's version, the hash of a wording.
    # `references` lists published figures for the HTML report, each with a `name`, a `metric`, a
    # `value` and perhaps a `note`. One is shown if the whole suite was attempted or, where it has
    # an `n`, if the metric's `n` equals it. One with `lead` is the chance level, and `lead` names
    # the metric that holds the lead over it.
    facts: JsonObject = field(default_factory=dict)
    # The keys or columns of `--cases` that were not read, which are named after the `intro`.
    spare: Sequence[str] = ()


@dataclass(frozen=True)
class Report:
    """What only this suite can say about its rows: further metrics, and lines for the summary."""

    metrics: Mapping[str, Metric | JsonObject]
    findings: Sequence[Remark | str] = ()


# A pure function of a suite's rows, sorted by id and sample.
Reporter = Callable[[Sequence[Row]], Report]
# From a metric's name, the suite's figures and its rows: how many it leaves out for each reason,
# and under None how many it counts. None leaves that to the rules of `stats.left_out`.
LeftOut = Callable[[str, Figures, Iterable[Row]], Counter[str | None] | None]


class Panel(NamedTuple):
    """A table of metrics, with a column for each run. Those that no run has are left out."""

    title: str
    # What each is called there, by its name.
    metrics: Mapping[str, str]
    about: str = ""


class Curve(NamedTuple):
    """The metrics named `STEM_at_N`, drawn over N. `x` and `y` are the titles of the axes."""

    stem: str
    title: str
    x: str
    y: str


class Posted(NamedTuple):
    """A cell of the table of several models. Cells with the same title share a column.

    Its `place` orders the columns: the distance from the first model, then scores, then speed.
    """

    title: str
    text: str
    place: Literal["distance", "score", "speed"] = "score"


@dataclass(frozen=True, kw_only=True)
class Display:
    """How the HTML report, and the table of several models, show a suite's own metrics."""

    # Drawn with their intervals, before any other. The first that a run has sums the suite up.
    main: Sequence[str] = ()
    # The run's result in a word or two, for the summary.
    reading: str = ""
    # A sentence that says what a metric means, by its name.
    terms: Mapping[str, str] = field(default_factory=dict)
    panels: Sequence[Panel] = ()
    curves: Sequence[Curve] = ()
    # For a metric, the one that holds a published figure for it, with a `verdict` among its facts.
    published: Mapping[str, str] = field(default_factory=dict)
    # The kinds of finding that would only repeat all this.
    replaces: Sequence[str] = ()
    # False where cases are of such unlike sizes that their mean time and tokens describe none.
    has_means: bool = True
    # The run's cells in the table of several models. With None, the score that sums the suite up.
    row: Sequence[Posted] | None = None


class Finding(NamedTuple):
    """A line of `benchproof doctor`. What is missing limits what can run; what is broken fails."""

    state: Literal["ok", "missing", "broken", "-"]
    subject: str
    detail: str


@dataclass(frozen=True, kw_only=True, eq=False)
class Suite:
    """`@pytest.mark.cases(suite)` parametrizes a test's `case`, and loads only if selected.

    With `kind=SomeCase` the test takes only the cases of that class.
    """

    name: str
    about: str
    load: Callable[[Any], Loaded]
    # What `load` is given. A subclass adds options, which needs the suite to be installed.
    settings: type[RunSettings] = RunSettings
    doctor: Callable[[], Iterable[Finding]] = tuple
    family: str | None = None
    # A part of a large family that can be named too.
    branch: str | None = None
    files: tuple[DataFile, ...] = ()
    # Raised whenever the same reply could earn another score.
    scorer_version: int = 1
    report: Reporter | None = None
    # The metric that stands for the suite, where that is made of its cases' partial credit.
    # `compare` and a margin then go by that credit, and not by the cases that are wholly right.
    main_score: str = "accuracy"
    # It is given a run's metrics.
    display: Callable[[Metrics], Display] = lambda metrics: Display()
    # A thresholds file whose bars are shown with every run, and gate under `--thresholds=builtin`.
    bars: Path | None = None
    # For gates: what its own metrics leave out, and the tasks that a model
    # may decline without costing a pooled bar its verdict.
    left_out: LeftOut = lambda metric, result, rows: None
    optional_tasks: tuple[str, ...] = ()
    # With a real model it takes hours, so it runs only when `--suite` names it.
    slow: bool = False
    # A large public set, which is not even loaded unless `--suite` names it.
    on_request: bool = False
    # Where it stands for more suites than can be listed: from NAME, the suite `SUITE:NAME`.
    member: "Callable[[str], Suite] | None" = None
    # Downloads what is no list of `files`, given the settings and a mirror, and says what it got.
    fetch: Callable[[Any, str | None], str] | None = None
    # The suite that runs `--cases`; no other runs beside it.
    reads_user_file: bool = False
    # For each option that is `own_data` and that it can run beside: whether it is to run.
    runs_with: Mapping[str, Callable[[Any], object]] = field(default_factory=dict)

    @property
    def names(self) -> set[str]:
        return set(filter(None, (self.name, self.family, self.branch)))

    def is_named_by(self, names: Sequence[str]) -> bool:
        return not self.names.isdisjoint(names)

    def members(self, names: Iterable[str]) -> "list[Suite]":
        parts = (name.partition(":") for name in dict.fromkeys(names))
        own = (rest for first, _, rest in parts if first == self.name and rest)
        return list(map(self.member, own)) if self.member else []

    def is_selected(self, settings: RunSettings) -> bool:
        """Raises `BadInput` if the user's own files cannot be used as they are given."""
        if self.reads_user_file:
            return settings.own_data == "cases"
        if own := settings.own_data:
            return own in self.runs_with and bool(self.runs_with[own](settings))
        if not settings.suite:
            return not self.on_request
        return self.is_named_by(settings.suite) or bool(self.members(settings.suite))
