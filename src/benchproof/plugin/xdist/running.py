"""What the controller and a worker both do when they run items outside pytest's own loop."""

from typing import cast

import pytest


def tear_down(last: pytest.Item, *, keeping_session: bool = False) -> None:
    """A fixture that fails to end is an error of the last item that ran, as in one process."""
    session = last.session
    following = cast(pytest.Item, session) if keeping_session else None
    call = pytest.CallInfo.from_call(
        lambda: session._setupstate.teardown_exact(following),
        "teardown",
        reraise=KeyboardInterrupt,
    )
    if call.excinfo:
        report = last.ihook.pytest_runtest_makereport(item=last, call=call)
        last.ihook.pytest_runtest_logreport(report=report)


def why_to_stop(session: pytest.Session) -> str | None:
    """As after `-x` or `--sw`."""
    return str(why) if (why := session.shouldfail or session.shouldstop) else None
