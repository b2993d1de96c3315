"""One run over pytest-xdist's workers.

The controller collects too, so it plans, resumes and gates as a single process does, and it alone
writes evidence. It deals batches of cases to the workers over a channel of its own, a model at a
time, and runs the timed cases itself while the workers are idle. xdist's schedulers cannot do
that: they hold back a worker's last item, and may take away one that look-ahead has started.
"""

from functools import partial

import pytest

from benchproof.core.json_types import digest
from benchproof.plugin import internals
from benchproof.plugin.state import ENTRY


def is_controller(config: pytest.Config) -> bool:
    is_spread = config.getoption("dist", "no") != "no" and bool(config.getoption("tx", None))
    return is_spread and not config.option.collectonly


def is_worker(config: pytest.Config) -> bool:
    return internals.channel_to_controller(config) is not None


def fingerprint(items: list[pytest.Item]) -> str:
    """Equal where the same cases were collected, with the same content and in the same order."""
    return digest([(i.name, i.stash[ENTRY].sha256 if ENTRY in i.stash else None) for i in items])


def tear_down(last: pytest.Item, *, keeping_session: bool = False) -> None:
    """A fixture that fails to end is an error of the last item that ran, as in one process."""
    end = partial(internals.tear_down, last.session, last.session if keeping_session else None)
    call = pytest.CallInfo.from_call(end, "teardown", reraise=KeyboardInterrupt)
    if call.excinfo:
        report = last.ihook.pytest_runtest_makereport(item=last, call=call)
        last.ihook.pytest_runtest_logreport(report=report)


def why_to_stop(session: pytest.Session) -> str | None:
    """As after `-x` or `--sw`."""
    return str(why) if (why := session.shouldfail or session.shouldstop) else None
