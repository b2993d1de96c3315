"""Starts the server that a GGUF file or a profile calls for."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

import pytest

from benchproof.backends.naming import needs_managed_server
from benchproof.core.errors import BadInput
from benchproof.core.terminal import printable
from benchproof.plugin.internals import uncaptured
from benchproof.plugin.state import BENCH, ManagedServer, Run

# For each server that died in mid-run: how, and the end of its log.
DEATHS = pytest.StashKey[list[tuple[str, str]]]()


@contextmanager
def serving(config: pytest.Config, run: Run) -> Iterator[ManagedServer | None]:
    if run.server or not needs_managed_server(run.model):
        yield run.server
        return
    with ExitStack() as stack:
        # A download shows its progress.
        with config.stash[BENCH].starting(run), uncaptured(config):
            server = _start(config, run, stack)
        yield server


def _start(config: pytest.Config, run: Run, stack: ExitStack) -> ManagedServer:
    from benchproof.backends.managed.identity import server_identity
    from benchproof.backends.managed.plan import plan_launch
    from benchproof.backends.managed.process import running
    from benchproof.backends.managed.slot_files import with_slot_folder

    is_unforeseen = not run.workload.cases or any(entry.case is None for entry in run.entries)
    launch = plan_launch(
        run.model,
        config.invocation_params.dir,
        cases=[*run.workload.cases, *[None] * is_unforeseen],
        concurrency=run.workload.concurrency,
    )
    launch = stack.enter_context(with_slot_folder(launch))
    log = None
    if run.recorder:
        path = run.recorder.bundle.raw_path.with_suffix(".log")
        try:
            log = stack.enter_context(path.open("ab", buffering=0))
        except OSError as fault:
            raise BadInput(f"cannot write {path}: {fault.strerror}") from None
        if (terminal := config.pluginmanager.get_plugin("terminalreporter")) is not None:
            terminal.write_line(printable(f"\nstarting {launch.name}, with its log in {path}"))
    server = stack.enter_context(running(launch, log))

    def stop_the_run(ending: str) -> None:
        run.stopped = f"{ending} during the run"
        config.stash.setdefault(DEATHS, []).append((ending, server.log_end()))

    server.on_death(stop_the_run)
    return ManagedServer(launch.base_url, server_identity(launch), launch.slots)
