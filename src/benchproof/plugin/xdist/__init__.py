"""One run over pytest-xdist's workers.

The controller collects too, so it plans, resumes and gates as a single process does, and it alone
writes evidence. It deals batches of cases to the workers over a channel of its own, a model at a
time, and runs the timed cases itself while the workers are idle. xdist's schedulers cannot do
that: they hold back a worker's last item, and may take away one that look-ahead has started.
"""

import pytest

from benchproof.core.json_types import digest
from benchproof.plugin.state import ENTRY

# The key of our channel in xdist's `workerinput`.
CHANNEL = "benchproof"


def is_controller(config: pytest.Config) -> bool:
    is_spread = config.getoption("dist", "no") != "no" and bool(config.getoption("tx", None))
    return is_spread and not config.option.collectonly


def is_worker(config: pytest.Config) -> bool:
    return CHANNEL in getattr(config, "workerinput", ())


def fingerprint(items: list[pytest.Item]) -> str:
    """Equal where the same cases were collected, with the same content and in the same order."""
    return digest([(i.name, i.stash[ENTRY].sha256 if ENTRY in i.stash else None) for i in items])
