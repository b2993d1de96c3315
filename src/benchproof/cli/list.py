"""`benchproof list`: each suite's size, and what a model cannot attempt. It loads no weights."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from benchproof.backends import Backend, create_backend
from benchproof.backends.forecast import forecast
from benchproof.backends.resolving import resolve_models
from benchproof.data import MissingData
from benchproof.options import add_options
from benchproof.scoreboard import table, title
from benchproof.settings import CASE_FILE_OPTIONS, ModelSettings, RunSettings, run_settings
from benchproof.suite import built_in_suites, check_suite_names


def add_arguments(parser: ArgumentParser) -> None:
    add_options(parser.add_argument, ModelSettings)
    add_options(parser.add_argument, RunSettings, only=("suite", *CASE_FILE_OPTIONS))


def main(arguments: Namespace) -> int:
    settings = run_settings(arguments)
    check_suite_names(settings.suite, built_in_suites())
    models = resolve_models(arguments, Path.cwd())
    for model in models:
        _print_suites(settings, model, create_backend(model))
    if not models:
        _print_suites(settings, ModelSettings(), None)
    return 0


def _print_suites(settings: RunSettings, model: ModelSettings, backend: Backend | None) -> None:
    rows = [["suite", "cases", *(["answerable", "unsupported"] if backend else []), ""]]
    for suite in built_in_suites():
        if not suite.is_selected(settings):
            continue
        try:
            loaded = suite.load(settings)
        except MissingData as missing:
            rows.append([suite.name, *"-" * (len(rows[0]) - 2), str(missing)])
            continue
        counts, remarks = [len(loaded.cases)], [suite.about, *loaded.notes]
        if backend:
            refused = forecast(backend, loaded.cases, model).unsupported
            counts += [len(loaded.cases) - refused.total(), refused.total()]
            remarks = [f"{reason}: {n}" for reason, n in refused.most_common()] + remarks[1:]
        rows.append([loaded.cases[0].suite, *map(str, counts), "; ".join(remarks)])
    if backend:
        named = {"name": backend.name, "model": backend.model, "is_model": backend.is_model}
        print(title(named | {"remarks": backend.layer_remarks()}))
    print("\n".join(table(rows)))
