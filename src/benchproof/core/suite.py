"""A benchmark: its name, its cases and the public files they come from."""

import importlib
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal, NamedTuple

from benchproof.core.cases import Case
from benchproof.core.downloads import DataFile
from benchproof.core.errors import BadInput, suggestion
from benchproof.core.json_types import JsonObject
from benchproof.core.settings import ModelSettings, RunSettings

SUITES_FOLDER = Path(__file__).parents[1] / "suites"
# It has a bar among those of the documents tests, so it may be named beside `--documents`.
BESIDE_DOCUMENTS = "throughput"


@dataclass(frozen=True)
class Loaded:
    cases: Sequence[Case]
    # Shown beside the score: a tier that is missing, or how the labels were made.
    notes: tuple[str, ...] = ()
    # Shown before the first case, and not stored.
    intro: str | None = None
    # Kept in the manifest: an engine's version, the hash of a wording.
    facts: JsonObject = field(default_factory=dict)


@dataclass(frozen=True)
class Report:
    """What only this suite can say about its rows: further metrics, and lines for the summary."""

    metrics: JsonObject
    findings: Sequence[str] = ()


# A pure function of a suite's rows, sorted by id and sample.
Reporter = Callable[[Sequence[JsonObject]], Report]
# From a metric's name, the suite's figures and its rows: how many it leaves out for each reason,
# and under None how many it counts. None leaves that to the rules of `stats.left_out`.
LeftOut = Callable[[str, JsonObject, Iterable[JsonObject]], Counter[str | None] | None]


class Finding(NamedTuple):
    """A line of `benchproof doctor`. What is missing limits what can run; what is broken fails."""

    state: Literal["ok", "missing", "broken", "-"]
    subject: str
    detail: str


@dataclass(frozen=True, kw_only=True)
class BackendSpec:
    """What is known of a backend without creating it. Its entry point gives it its name."""

    # From an instance of `settings` to a `Backend` that has loaded no weights yet.
    create: Callable[[Any], Any]
    # A subclass adds options, which are also keys of a profile.
    settings: type[ModelSettings] = ModelSettings
    is_model: bool = True
    # It takes `--base-url`.
    is_served: bool = False
    doctor: Callable[[], Iterable[Finding]] = tuple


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
    # A thresholds file whose bars are shown with every run, and gate under `--thresholds=builtin`.
    bars: Path | None = None
    # Of a built-in suite, for gates: what its own metrics leave out, and the tasks that a model
    # may decline without costing a pooled bar its verdict.
    left_out: LeftOut = lambda metric, result, rows: None
    optional_tasks: tuple[str, ...] = ()
    # With a real model it takes hours, so it runs only when `--suite` names it.
    slow: bool = False
    # It reads `--repeats`, which is refused where no selected suite does.
    takes_repeats: bool = False
    # The suite that runs `--cases`; no other runs beside it.
    reads_user_file: bool = False
    # For a test that `--documents` can run: its gold file there, if it has one and is to run.
    gold_file: Callable[[RunSettings], Path | None] | None = None

    @property
    def names(self) -> set[str]:
        return set(filter(None, (self.name, self.family, self.branch)))

    def is_named_by(self, names: Sequence[str]) -> bool:
        return not self.names.isdisjoint(names)

    def is_selected(self, settings: RunSettings) -> bool:
        """Raises `BadInput` if `--documents` cannot be used as it is given."""
        if settings.documents:
            if self.gold_file:
                return self.gold_file(settings) is not None
            return self.name == BESIDE_DOCUMENTS and self.name in settings.suite
        if settings.cases or self.reads_user_file:
            return bool(settings.cases) and self.reads_user_file
        return not settings.suite or self.is_named_by(settings.suite)


def built_in_suites() -> list[Suite]:
    """The suites that each folder's `suite.py` lists as `SUITES`."""
    folders = sorted(path.parent.name for path in SUITES_FOLDER.glob("*/suite.py"))
    modules = [importlib.import_module(f"benchproof.suites.{name}.suite") for name in folders]
    return [suite for module in modules for suite in module.SUITES]


def check_suite_names(
    asked: Iterable[str], suites: Iterable[Suite], more: Iterable[str] = ()
) -> None:
    named = [suite for suite in suites if not suite.reads_user_file]
    known = sorted({*more, *(name for suite in named for name in suite.names)})
    for name in asked:
        if name not in known:
            hint = suggestion(name, known)
            raise BadInput(f"there is no suite {name!r}. {hint}Suites: {', '.join(known)}")
