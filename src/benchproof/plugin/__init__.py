"""The pytest plugin. A project opts in with `pytest_plugins = ["benchproof.plugin"]`.

It touches only tests that use the `bench_model` fixture. Each feature is a small plugin of its own.

PYTEST_DONT_REWRITE
"""

import pytest

from benchproof import registry
from benchproof.backends.naming import kind_of
from benchproof.backends.resolving import resolve_models
from benchproof.core.settings import run_settings
from benchproof.plugin import xdist
from benchproof.plugin.announcing import pass_notices_on
from benchproof.plugin.arguments import check_repeats
from benchproof.plugin.async_tests import AsyncTests
from benchproof.plugin.broken_set_up import BrokenSetUp
from benchproof.plugin.budget import Budget
from benchproof.plugin.collection import Collection
from benchproof.plugin.evidence import Evidence
from benchproof.plugin.fast_path import FastPath
from benchproof.plugin.invalid_answers import InvalidAnswers
from benchproof.plugin.kept_images import KeptImages
from benchproof.plugin.lookahead import LookAhead
from benchproof.plugin.outcomes import Outcomes
from benchproof.plugin.progress import Progress
from benchproof.plugin.selection import Selection
from benchproof.plugin.signals import Signals
from benchproof.plugin.state import BENCH, Bench, Run, usage_errors
from benchproof.plugin.summary import Summary

pytest_plugins = ["benchproof.fixtures.model", "benchproof.fixtures.sandbox"]


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("benchproof")
    with usage_errors():
        registry.declare_options(group.addoption, "bench-")


def pytest_configure(config: pytest.Config) -> None:
    config.addinivalue_line(
        "markers", "scored: a wrong answer counts in the score, and is no failure"
    )
    config.addinivalue_line("markers", "cases(suite): parametrize `case` with a Suite's cases")
    config.addinivalue_line("markers", "timed: runs alone, with nothing else asked or graded")
    # A guest's tests are not sent to a server merely because BENCH_URL is set.
    is_standalone = config.pluginmanager.has_plugin("benchproof.plugin.standalone")
    with usage_errors():
        check_repeats(config, is_standalone)
        settings = run_settings(config.option, registry.run_table())
        models = resolve_models(
            config.option, config.invocation_params.dir, url_is_enough=is_standalone
        )
    runs = [Run(model, kind_of(model).is_model) for model in models]
    bench = config.stash[BENCH] = Bench(config, settings, runs)
    features: list[object] = [AsyncTests(), Collection(bench), Selection(bench)]
    with usage_errors():
        if bench.runs:
            pass_notices_on(config, is_worker=xdist.is_worker(config))
            features += [
                feature(bench) for feature in (Budget, FastPath, LookAhead, Outcomes, Signals)
            ]
            features.append(BrokenSetUp())
        if xdist.is_worker(config):
            from benchproof.plugin.xdist.worker import Worker

            features.append(Worker(bench))
        else:
            features += _recording_features(bench) + _gate_features(bench)
    for feature in features:
        config.pluginmanager.register(feature, f"benchproof-{type(feature).__name__.lower()}")


def _recording_features(bench: Bench) -> list[object]:
    if not bench.runs:
        return []
    features: list[object] = [each(bench) for each in (Evidence, KeptImages, Progress, Summary)]
    if not bench.settings.allow_invalid:
        features.append(InvalidAnswers(bench))
    if bench.settings.report:
        from benchproof.plugin.report import HtmlReport

        features.append(HtmlReport(bench))
    if bench.config.getoption("tx", None) and bench.config.option.dist == "no":
        bench.config.option.dist = "load"
    if bench.settings.plan or bench.config.getoption("setuponly", False):
        # These make no call, so there is nothing for workers to do.
        bench.config.option.dist = "no"
    if bench.settings.plan:
        from benchproof.plugin.plan import Plan

        features.append(Plan(bench))
    if xdist.is_controller(bench.config):
        from benchproof.plugin.xdist.controller import controller_plugins

        features += controller_plugins(bench)
    return features


def _gate_features(bench: Bench) -> list[object]:
    settings = bench.settings
    if settings.pick_best:
        from benchproof.plugin import cold_start
        from benchproof.plugin.pick_best import PickBest

        # It times the loads, and a guest does not have it otherwise.
        return [PickBest(bench), *([] if bench.is_standalone else [cold_start])]
    given = (settings.baseline, settings.margin, settings.tolerance, settings.thresholds)
    if all(each is None for each in given) and not (settings.stop_early or settings.parity):
        return []
    from benchproof.plugin.gating import Gating
    from benchproof.plugin.stop_early import StopEarly

    return [Gating(bench), *([StopEarly(bench)] if settings.stop_early else [])]
