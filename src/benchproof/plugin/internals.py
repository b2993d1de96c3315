"""Every use of something that pytest, pytest-xdist or pytest-benchmark does not promise to keep.

pyproject.toml sets an upper bound on each of them. Before raising one, check this file.
"""

import io
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from types import SimpleNamespace
from typing import Any, cast

import pytest
from _pytest import fixtures
from _pytest.junitxml import xml_key
from _pytest.outcomes import Exit as Exit
from _pytest.python import DirectParamFixtureDef
from _pytest.runner import runtestprotocol
from _pytest.scope import Scope

# The packages of pytest's own hooks, and of the part of xdist that runs in a worker.
PYTEST_PACKAGES = {"_pytest", "__channelexec__"}
# The name of our channel in xdist's `workerinput`, and of our event in its loop.
_CHANNEL = "benchproof"


def _plugin(config: pytest.Config, name: str) -> Any:
    return config.pluginmanager.get_plugin(name)


# pytest: fixtures


def function_key(item: pytest.Function) -> int:
    """Equal for the cases of one test function."""
    return id(item._fixtureinfo)


def argument_names(item: pytest.Function) -> Sequence[str]:
    return item._fixtureinfo.argnames


def fixture_definitions(item: pytest.Function) -> Mapping[str, Sequence[pytest.FixtureDef[Any]]]:
    """By name. The last of each is the one in force."""
    return item._fixtureinfo.name2fixturedefs


def is_parameter(definition: pytest.FixtureDef[Any]) -> bool:
    """pytest makes a fixture of each name that `parametrize` gives."""
    return isinstance(definition, DirectParamFixtureDef)


@contextmanager
def sparing_reordering(items: Sequence[pytest.Item]) -> Iterator[None]:
    """pytest looks at each item four times for a parameter of a wider scope, to group by it.

    Without one, all that this does is to drop an item that was named twice.
    """
    specs = (spec for item in items if (spec := getattr(item, "callspec", None)))
    with pytest.MonkeyPatch.context() as patch:
        if {scope for spec in specs for scope in spec._arg2scope.values()} <= {Scope.Function}:
            patch.setattr(fixtures, "reorder_items", lambda given: [*dict.fromkeys(given)])
        yield


def tear_down(session: pytest.Session, keeping: pytest.Item | pytest.Session | None = None) -> None:
    """End every fixture that `keeping` does not need."""
    session._setupstate.teardown_exact(cast(pytest.Item | None, keeping))


def is_set_up(session: pytest.Session) -> bool:
    return bool(session._setupstate.stack)


def run_unreported(item: pytest.Item, following: pytest.Item | None) -> None:
    """Neither its outcome nor what it prints reaches a report."""
    sections = len(item._report_sections)
    try:
        runtestprotocol(item, log=False, nextitem=following)
    finally:
        del item._report_sections[sections:]


# pytest: its built-in plugins


def config_of(plugins: pytest.PytestPluginManager) -> pytest.Config:
    return cast(pytest.Config, plugins.get_plugin("pytestconfig"))


def session_of(config: pytest.Config) -> pytest.Session:
    return cast(pytest.Session, _plugin(config, "session"))


def last_failed(config: pytest.Config) -> dict[Any, bool]:
    """What `--lf` will remember, by an item's id."""
    return getattr(_plugin(config, "lfplugin"), "lastfailed", {})


def remember_no_ids(config: pytest.Config) -> None:
    """For --nf, pytest reads and writes the id of every case that ever ran in this folder."""
    if (plugin := _plugin(config, "nfplugin")) and not config.getoption("newfirst"):
        config.pluginmanager.unregister(plugin)


def uncaptured(config: pytest.Config) -> AbstractContextManager[None]:
    capture = _plugin(config, "capturemanager")
    return capture.global_and_fixture_disabled() if capture else nullcontext()


def add_junit_property(config: pytest.Config, name: str, value: str) -> None:
    if junit := config.stash.get(xml_key, None):
        junit.add_global_property(name, value)


def mere_tally(config: pytest.Config) -> dict[str, list[pytest.TestReport]]:
    """The terminal's reports by outcome, if it shows no more of a passed test than a count."""
    terminal = _plugin(config, "terminalreporter")
    if not terminal or {"p", "P"} & {*terminal.reportchars} or config.option.durations is not None:
        return {}
    is_followed = _plugin(config, "stepwiseplugin") or _plugin(config, "terminalprogress-plugin")
    return {} if is_followed else terminal.stats


def end_progress_line(config: pytest.Config) -> None:
    """The cases' last line is finished, and would otherwise get a second percentage."""
    if terminal := _plugin(config, "terminalreporter"):
        terminal.currentfspath = None
        if (writer := config.get_terminal_writer()).width_of_current_line:
            writer.line()


def leave_out_progress(config: pytest.Config) -> None:
    """No line for each test file, and no percentage."""
    if terminal := _plugin(config, "terminalreporter"):
        terminal.showfspath = terminal._show_progress_info = False


def leave_out_short_summary(config: pytest.Config) -> None:
    """It repeats each failure, cut to one line in the middle of a word or a figure."""
    if terminal := _plugin(config, "terminalreporter"):
        terminal.reportchars = terminal.reportchars.replace("f", "").replace("E", "")


def name_tests_from_the_root(config: pytest.Config) -> None:
    """From the working folder, the name of an installed suite's test begins with `../../`."""
    cast(Any, config).cwd_relative_nodeid = lambda nodeid: nodeid


def filter_lines(config: pytest.Config, change: Callable[[str], str]) -> None:
    """Every whole line that pytest or a plugin prints goes through `change`."""
    if terminal := _plugin(config, "terminalreporter"):
        line = terminal._tw.line
        terminal._tw.line = lambda text="", **markup: line(change(text), **markup)


def mute_closed_terminal(config: pytest.Config) -> None:
    """Writing to a closed terminal raises."""
    terminal = _plugin(config, "terminalreporter")
    if terminal and terminal.isatty() and not terminal._tw._file.isatty():
        terminal._tw._file = io.StringIO()


# pytest-xdist


def channel_to_controller(config: pytest.Config) -> Any:
    """None outside one of our workers."""
    return getattr(config, "workerinput", {}).get(_CHANNEL)


def current_item_setter(config: pytest.Config) -> Callable[[int], None]:
    """A worker labels each report with the place of the item that it believes to be running."""
    [worker] = [
        each
        for each in config.pluginmanager.get_plugins()
        if type(each).__name__ == "WorkerInteractor"
    ]
    return lambda index: setattr(worker, "item_index", index)


def reported_item(report: pytest.TestReport) -> int | None:
    """That place, on the controller."""
    return getattr(report, "item_index", None)


def copy_nothing_to_workers(config: pytest.Config, specs: Iterable[Any]) -> None:
    _plugin(config, "dsession").nodemanager.roots = []
    for spec in specs:
        if spec.chdir == "pyexecnetcache":
            spec.chdir = None


class _NoScheduler:
    """What xdist asks of a scheduler, for workers that are sent nothing through it."""

    tests_finished = has_pending = collection_is_completed = False

    def __init__(self) -> None:
        self.nodes: list[object] = []

    def add_node(self, node: object) -> None:
        self.nodes.append(node)

    def add_node_collection(self, *_: object) -> None:
        pass

    def remove_node(self, node: object) -> None:
        if node in self.nodes:
            self.nodes.remove(node)


class XdistLoop:
    """xdist's event loop on the controller, turned by us and with no scheduler."""

    def __init__(self, config: pytest.Config) -> None:
        self._config = config

    @property
    def _session(self) -> Any:
        return _plugin(self._config, "dsession")

    def open_channel(self, node: Any) -> tuple[str, Any]:
        """A worker's name, and a channel to it."""
        node.workerinput[_CHANNEL] = channel = node.gateway.newchannel()
        return node.gateway.id, channel

    def take_over(self) -> None:
        from execnet import HostNotFound

        session, replace = self._session, self._session._clone_node

        def replace_if_reachable(node: object) -> None:
            # A machine that has gone down must not take the run with it.
            with suppress(OSError, EOFError, HostNotFound):
                replace(node)

        session.sched, session.shouldstop = _NoScheduler(), False
        session._clone_node = replace_if_reachable
        setattr(session, f"worker_{_CHANNEL}", lambda: None)

    def wake(self) -> None:
        """From any thread."""
        if session := self._session:
            session.queue.put((_CHANNEL, {}))

    def turn(self) -> set[object]:
        """Wait for one event. Gives the nodes that are still alive."""
        self._session.loop_once()
        return set(self._session._active_nodes)

    def why_to_stop(self) -> str | None:
        why = self._session.shouldstop
        return re.sub(r"<WorkerController (\w+)>", r"worker \1", str(why)) if why else None

    def is_shutting_down(self) -> bool:
        return bool(self._session.shuttingdown)

    def shut_down(self) -> None:
        self._session.triggershutdown()

    def has_finished(self) -> bool:
        return bool(self._session.session_finished)


# pytest-benchmark


def takes_benchmarks(config: pytest.Config) -> bool:
    """It also switches itself off under xdist, but there timed cases still run alone."""
    if not hasattr(config, "_benchmarksession") or hasattr(config, "workerinput"):
        return False
    return bool(config.option.benchmark_enable or not config.option.benchmark_disable)


def add_benchmark(
    config: pytest.Config, name: str, group: str, seconds: Iterable[float], **extra: object
) -> None:
    """One whose rounds have been timed already."""
    from pytest_benchmark.fixture import BenchmarkFixture

    session = cast(Any, config)._benchmarksession
    fixture = cast(Any, BenchmarkFixture)(
        SimpleNamespace(name=name, nodeid=name),
        add_stats=session.benchmarks.append,
        logger=session.logger,
        warner=None,
        disabled=False,
        group=group,
        **session.options,
    )
    fixture.extra_info |= extra
    rounds = fixture._make_stats(iterations=1)
    for each in seconds:
        rounds.update(each)


@contextmanager
def failing_on_slowdown(config: pytest.Config) -> Iterator[None]:
    """Turns the exception of a missed --benchmark-compare-fail into an exit code."""
    from pytest_benchmark.session import PerformanceRegression

    try:
        yield
    except PerformanceRegression:
        session = session_of(config)
        session.exitstatus = session.exitstatus or pytest.ExitCode.TESTS_FAILED
