"""`benchproof list`: each suite's size, and what a model cannot attempt. It loads no weights."""

from argparse import ArgumentParser, Namespace
from collections.abc import Sequence
from pathlib import Path

from benchproof.backends import Backend, create_backend
from benchproof.backends.forecast import forecast
from benchproof.backends.resolving import resolve_models
from benchproof.core.downloads import MissingData
from benchproof.core.errors import BadInput, BenchError
from benchproof.core.options import add_options
from benchproof.core.settings import CASE_FILE_OPTIONS, ModelSettings, RunSettings, run_settings
from benchproof.core.suite import Loaded, Suite, built_in_suites, check_suite_names
from benchproof.core.terminal import table
from benchproof.loaders.options import check_case_options
from benchproof.render.scoreboard import title

# What changes the number of a suite's cases, or whether a model can attempt them.
_CASE_OPTIONS = (
    "suite",
    "seed",
    "context_lengths",
    "doom_seeds",
    "episodes_per_seed",
    "doom_arms",
    "screenspot_dir",
    "coordinates",
    "repeats",
    "engine_lengths",
    "sweep",
    "documents_size",
    "documents_split",
    *CASE_FILE_OPTIONS,
)

Contents = Sequence[tuple[Suite, Loaded | MissingData]]


def add_arguments(parser: ArgumentParser) -> None:
    cases = parser.add_argument_group("which cases, as for `benchproof run`")
    add_options(cases.add_argument, RunSettings, only=_CASE_OPTIONS)
    model = parser.add_argument_group("a model, to count what it cannot attempt")
    add_options(model.add_argument, ModelSettings)


def main(arguments: Namespace) -> int:
    settings = run_settings(arguments)
    check_case_options(settings)
    check_suite_names(settings.suite, built_in_suites())
    models = resolve_models(arguments, Path.cwd())
    contents = _load(settings)
    for model in models:
        _print_suites(contents, model, create_backend(model))
    if not models:
        _print_suites(contents, ModelSettings(), None)
    if not (settings.suite or settings.cases or settings.documents):
        families = (name for suite, _ in contents for name in (suite.family, suite.branch) if name)
        print(f"\nfamilies: {', '.join(dict.fromkeys(families))}")
    return 0


def _load(settings: RunSettings) -> Contents:
    """Raises the faults of all suites at once, so that a user's files are mended in one go."""
    contents: list[tuple[Suite, Loaded | MissingData]] = []
    faults = []
    for suite in built_in_suites():
        try:
            if suite.is_selected(settings):
                contents.append((suite, suite.load(settings)))
        except MissingData as missing:
            contents.append((suite, missing))
        except BenchError as fault:
            faults.append(str(fault))
    if faults:
        raise BadInput("\n".join(dict.fromkeys(faults)))
    return contents


def _print_suites(contents: Contents, model: ModelSettings, backend: Backend | None) -> None:
    rows = [["suite", "cases", *(["answerable", "unsupported"] if backend else []), ""]]
    figures = len(rows[0]) - 2
    for suite, loaded in contents:
        if isinstance(loaded, MissingData):
            rows.append([suite.name, *"-" * figures, str(loaded)])
            continue
        counts, remark = [len(loaded.cases)], suite.about
        if backend:
            refused = forecast(backend, loaded.cases, model).unsupported
            counts += [len(loaded.cases) - refused.total(), refused.total()]
            remark = "; ".join(f"{reason}: {n}" for reason, n in refused.most_common())
        # The notes get a line of their own, which keeps the table narrow.
        first, *further = [*filter(None, [remark, "; ".join(loaded.notes)])] or [""]
        rows.append([loaded.cases[0].suite, *map(str, counts), first])
        rows += [["", *[""] * figures, line] for line in further]
    if backend:
        named = {"name": backend.name, "model": backend.model, "is_model": backend.is_model}
        print(title(named | {"remarks": backend.layer_remarks()}))
    print("\n".join(table(rows)))
