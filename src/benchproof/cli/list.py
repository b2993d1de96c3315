"""`benchproof list`: each suite's size, and what a model cannot attempt. It loads no weights."""

from argparse import ArgumentParser, Namespace
from collections.abc import Sequence
from pathlib import Path

from benchproof import registry
from benchproof.backends import Backend, create_backend
from benchproof.backends.forecast import forecast
from benchproof.backends.resolving import resolve_models
from benchproof.core.downloads import MissingData
from benchproof.core.errors import BadInput, BenchError
from benchproof.core.options import add_options
from benchproof.core.settings import ModelSettings, RunSettings, run_settings
from benchproof.core.terminal import say
from benchproof.loaders.conventions import check_case_options
from benchproof.records import BackendInfo
from benchproof.render.scoreboard import title
from benchproof.render.table import Figures, Table, as_terminal
from benchproof.suite import Loaded, Suite

Contents = Sequence[tuple[Suite, Loaded | Exception]]


def add_arguments(parser: ArgumentParser) -> None:
    cases = parser.add_argument_group("which cases, as for `benchproof run`")
    add_options(cases.add_argument, registry.run_table(), only=registry.case_options())
    model = parser.add_argument_group("a model, to count what it cannot attempt")
    add_options(model.add_argument, registry.model_table())


def main(arguments: Namespace) -> int:
    settings = run_settings(arguments, registry.run_table())
    check_case_options(settings)
    registry.check_suite_names(settings.suite, registry.suites())
    models = resolve_models(arguments, Path.cwd())
    contents = _load(settings)
    for model in models:
        _print_suites(contents, model, create_backend(model))
    if not models:
        _print_suites(contents, ModelSettings(), None)
    if not (settings.suite or settings.own_data):
        families = (name for suite, _ in contents for name in (suite.family, suite.branch) if name)
        say(f"\nfamilies: {', '.join(dict.fromkeys(families))}")
        apart = (s.name + ":NAME" * bool(s.member) for s in registry.suites() if s.on_request)
        say(f"only when named: {', '.join(apart)}")
    return int(any(isinstance(loaded, RuntimeError) for _, loaded in contents))


def _load(settings: RunSettings) -> Contents:
    """Raises the faults of all suites at once, so that a user's files are mended in one go."""
    contents: list[tuple[Suite, Loaded | Exception]] = []
    faults = []
    for suite in registry.suites(settings.suite):
        try:
            if suite.is_selected(settings) and not suite.members(settings.suite):
                contents.append((suite, registry.load(suite, settings)))
        except MissingData as missing:
            contents.append((suite, missing))
        except BenchError as fault:
            faults.append(str(fault))
        except Exception as crash:
            contents.append((suite, RuntimeError(f"it cannot be loaded: {crash!r}")))
    if faults:
        raise BadInput("\n".join(dict.fromkeys(faults)))
    return contents


def _print_suites(contents: Contents, model: ModelSettings, backend: Backend | None) -> None:
    figures = ["cases", *(["answerable", "unsupported"] if backend else [])]
    table = Table(["suite", *map(Figures, figures), ""], [])
    for suite, loaded in contents:
        if isinstance(loaded, Exception):
            table.add(suite.name, *[None] * len(figures), str(loaded))
            continue
        counts, remark = [len(loaded.cases)], suite.about
        if backend:
            refused = forecast(backend, loaded.cases, model).unsupported
            counts += [len(loaded.cases) - refused.total(), refused.total()]
            remark = "; ".join(f"{reason}: {n}" for reason, n in refused.most_common())
        # The notes get a line of their own, which keeps the table narrow.
        first, *further = [*filter(None, [remark, "; ".join(map(str, loaded.notes))])] or [""]
        table.add(loaded.cases[0].suite if loaded.cases else suite.name, *counts, first)
        for line in further:
            table.add("", *[""] * len(figures), line)
    if backend:
        about = BackendInfo(name=backend.name, model=backend.model, is_model=backend.is_model)
        say(title(about.replace(remarks=backend.layer_remarks())))
    print(as_terminal([table]))
