"""`evaluate`: `benchproof run` inside the caller's process, which it leaves as it was."""

import gc
import io
import sys
import threading
from collections.abc import Generator, Iterator
from contextlib import contextmanager
from contextvars import copy_context
from pathlib import Path
from typing import Any

import pytest

from benchproof import registry
from benchproof.api.models import Builder, model_options
from benchproof.api.options import as_arguments, in_python
from benchproof.api.result import RunResult, read_run
from benchproof.api.tables import with_cases
from benchproof.backends.custom.loading import FILE_MODULE
from benchproof.core.errors import BadInput
from benchproof.core.json_types import JsonObject
from benchproof.plugin.loop import outer_loop_paused
from benchproof.plugin.standalone import own_arguments
from benchproof.plugin.state import BENCH, Bench, usage_errors
from benchproof.records.attempts import running
from benchproof.records.bundle import Bundle

# These would take over the process's streams, logging and hooks, or write to its folder.
_LEFT_OUT = ("cacheprovider", "faulthandler", "logging", "threadexception", "unraisableexception")
_BRIEF = ("-q", "--capture=no", "--tb=short", "-rN", "-Wignore::pytest.PytestWarning")
_HOST_VARIABLES = ("PYTEST_ADDOPTS", "PYTEST_PLUGINS", "PYTEST_CURRENT_TEST")
_LAST_EXCEPTION = ("last_type", "last_value", "last_traceback", "last_exc")
# pytest has global state, so calls from several threads take turns.
_turn = threading.RLock()


def evaluate(
    model: object,
    cases: object = None,
    *,
    tokenizer: object = None,
    checkpoint: str | int | None = None,
    quiet: bool = False,
    **options: Any,
) -> RunResult:
    """Run `cases` on `model`, write the evidence, and return it as `read_run` does.

    `model` is a `--model` value, a backend's name, a function or object that answers, or a
    transformers model with its `tokenizer`. `cases` is a file, a suite's name, a DataFrame or a
    list of rows. `options` are those of `benchproof run`, such as `limit=100`.

    A model in memory counts as a new one in each call, as it may have been trained meanwhile.
    Calls that give the same `checkpoint` name state that it has not, and so can be resumed.

    Raises `BadInput` if the run cannot start, and `KeyboardInterrupt` once the evidence is closed.
    """
    options = {name: value for name, value in options.items() if value is not None}
    try:
        named, build = model_options(model, tokenizer, checkpoint, options)
        arguments, as_given = as_arguments(with_cases(cases, options | named))
        call = _Call(build, as_given, quiet)
        with _turn, _isolated(imports_models=build is None), outer_loop_paused():
            bundle = copy_context().run(call.run, arguments)
    except BadInput as fault:
        raise BadInput(in_python(str(fault))) from None
    result = read_run(bundle.manifest_path)
    if not result.manifest.suites:
        raise BadInput("\n".join(why.text for why in result.manifest.skipped.values()))
    return result


class _Call:
    """The pytest plugin of one call."""

    def __init__(self, build: Builder | None, as_given: JsonObject, quiet: bool) -> None:
        self._build, self._as_given, self._quiet = build, as_given, quiet
        self._bench: Bench | None = None
        self._raised: BaseException | None = None

    def run(self, arguments: list[str]) -> Bundle:
        running.ahead.set(None)
        left_out = [f"-pno:{name}" for name in _LEFT_OUT]
        pytest.main([*own_arguments(), *left_out, *_BRIEF, *arguments], plugins=[self])
        raised, bench = self._raised, self._bench
        self._raised = self._bench = self._build = None
        recorder = bench.runs[0].recorder if bench and bench.runs else None
        if bench and bench.has_deferred_signal:
            raised = raised or KeyboardInterrupt()
        if raised and recorder:
            raised.add_note(f"The cases so far are in the run {recorder.bundle.run_id}")
        if raised:
            raise raised
        if recorder is None:
            raise BadInput("no case is selected")
        return recorder.bundle

    @pytest.hookimpl(wrapper=True)
    def pytest_cmdline_main(self, config: pytest.Config) -> Generator[None, object, object]:
        """pytest would print the cause of a refusal, and return only a number."""
        vars(config.option).update({f"bench_{k}": v for k, v in self._as_given.items()})
        try:
            return (yield)
        except pytest.UsageError as fault:
            raise BadInput(str(fault)) from None

    @pytest.hookimpl(trylast=True)
    def pytest_configure(self, config: pytest.Config) -> None:
        self._bench = bench = config.stash[BENCH]
        bench.is_embedded = True
        if self._quiet:
            config.pluginmanager.unregister(name="terminalreporter")
            silent = pytest.TerminalReporter(config, io.StringIO())
            config.pluginmanager.register(silent, "terminalreporter")
        with usage_errors():
            if len(bench.runs) != 1:
                raise BadInput(f"evaluate takes one model, and was given {len(bench.runs)}")
            if self._build:
                bench.runs[0].backend = self._build(bench.runs[0].model)

    @pytest.hookimpl(wrapper=True)
    def pytest_report_teststatus(self) -> Generator[None, Any, tuple[str, str, str]]:
        """No mark for each case: a notebook would wait to show every one."""
        return (yield)[0], "", ""

    def pytest_keyboard_interrupt(self, excinfo: pytest.ExceptionInfo[BaseException]) -> None:
        self._raised = excinfo.value

    pytest_internalerror = pytest_keyboard_interrupt


@contextmanager
def _isolated(*, imports_models: bool) -> Iterator[None]:
    """Puts back what pytest, and loading a model by its name, change in the process."""
    path, modules = list(sys.path), set(sys.modules)
    with pytest.MonkeyPatch.context() as patch:
        for name in _HOST_VARIABLES:
            patch.setenv(name, "")
        for name in _LAST_EXCEPTION:
            patch.setattr(sys, name, None, raising=False)
        patch.setattr(running, "in_turn", None)
        try:
            yield
        finally:
            for name in _LAST_EXCEPTION:
                setattr(sys, name, None)
            registry.release_backends()
            sys.path[:] = path
            # The next call must run the code whose hash it records, which may have been edited.
            for name in sys.modules.keys() - modules:
                if name.startswith(FILE_MODULE) or (imports_models and _is_the_projects(name)):
                    del sys.modules[name]
            # A run's objects refer to one another, and to the model. They are all still young.
            gc.collect(1)


def _is_the_projects(module: str) -> bool:
    top = module.partition(".")[0]
    file = Path(getattr(sys.modules[module], "__file__", None) or "")
    is_here = file == Path.cwd() / f"{top}.py" or file.is_relative_to(Path.cwd() / top)
    return is_here and top != "benchproof"
