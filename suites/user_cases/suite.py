"""The file that `--cases` names, as a suite called after its stem."""

from dataclasses import replace

from benchproof.core.cases import DecisionCase, LabelSetCase
from benchproof.core.errors import BadInput
from benchproof.core.extraction import types_shown
from benchproof.core.settings import FILE_OPTIONS, RunSettings
from benchproof.loaders.case_file import Cases
from benchproof.loaders.load import load_cases
from benchproof.suite import Loaded, Suite
from benchproof.suites.speed.cases import LatencyCase
from benchproof.suites.speed.suite import LATENCY, SpeedSettings, checked_repeats


def _load(settings: RunSettings) -> Loaded:
    assert settings.cases is not None
    cases = _read(settings.cases, settings)
    loaded = _with_options_shown(cases)
    if not settings.shots:
        return loaded
    from benchproof.loaders.shots import with_shots

    if settings.shots_from is None:
        raise BadInput("--shots never takes its examples from the cases: give --shots-from=FILE")
    training = _read(settings.shots_from, replace(settings, slice_by=None))
    shown = with_shots(cases, training, settings)
    return replace(loaded, cases=shown.cases, notes=shown.notes, facts=shown.facts)


def _read(path: str, settings: RunSettings) -> Cases:
    return load_cases(
        path,
        question=settings.question,
        question_type=settings.question_type,
        options=settings.options,
        text_column=settings.text_column,
        label_column=settings.label_column,
        field_types=settings.field_types,
        date_order=settings.date_order,
        blank=settings.blank,
        pdf=settings.pdf,
        label_separator=settings.label_separator,
        **{name: getattr(settings, name) for name in FILE_OPTIONS},
    )


def _with_options_shown(cases: Cases) -> Loaded:
    """A misspelt label becomes one more option, which only a look at the options reveals."""
    questions = [case.question for case in cases if isinstance(case, DecisionCase)]
    options = {question.options for question in questions if question.type == "choice"}
    if isinstance(first := cases[0], LabelSetCase):
        options = {tuple(str(question.label) for question in first.questions)}
    shown = f"options: {', '.join(options.pop())}" if len(options) == 1 else types_shown(cases)
    return Loaded(cases, intro=shown, spare=cases.spare)


def load_for_timing(settings: SpeedSettings) -> Loaded:
    """The same cases again, as rows of their own, so that repeats weigh in no score."""
    if (repeats := checked_repeats(settings)) is None:
        return Loaded([])
    loaded = _load(settings)
    cases = loaded.cases
    if cases[0].suite == LATENCY.name:
        raise BadInput(f"--repeats gives its own suite the name {LATENCY.name}: rename your file")
    timed = [LatencyCase.of(case, repeats) for case in cases]
    return Loaded(timed, (f"of {cases[0].suite}", *loaded.notes), facts=loaded.facts)


USER_CASES = Suite(
    name="cases", about="your own file", load=_load, scorer_version=2, reads_user_file=True
)
TIMED_CASES = replace(LATENCY, reads_user_file=True)
SUITES = (USER_CASES,)
