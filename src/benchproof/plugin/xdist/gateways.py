"""Workers that are reached by `--tx`: each runs the same command, on its own installation."""

import shlex
from collections.abc import Generator
from dataclasses import replace
from typing import Any

import execnet
import pytest

from benchproof.plugin import internals
from benchproof.plugin.standalone import own_arguments

# `benchproof run` names files of the installation, which lie elsewhere on another machine.
_SET_ARGUMENTS = """
import os, shlex
from benchproof.plugin.standalone import own_arguments
is_run, words = channel.receive()
os.environ["PYTEST_ADDOPTS"] = (shlex.join(own_arguments()) if is_run else "") + " " + words
"""


class Gateways:
    """xdist would insist on copying every path that the command names, and pytest itself."""

    def __init__(self, config: pytest.Config) -> None:
        self.config = config
        self._given = config.invocation_params
        self._copies = bool(config.getoption("rsyncdir", None) or config.getini("rsyncdirs"))

    @pytest.hookimpl(wrapper=True)
    def pytest_sessionstart(self) -> Generator[None]:
        try:
            return (yield)
        except (ConnectionError, execnet.HostNotFound) as fault:
            raise pytest.UsageError(f"cannot reach a worker that --tx names: {fault}") from None

    @pytest.hookimpl(optionalhook=True)
    def pytest_xdist_setupnodes(self, specs: list[Any]) -> None:
        if not self._copies:
            internals.copy_nothing_to_workers(self.config, specs)

    @pytest.hookimpl(optionalhook=True)
    def pytest_xdist_newgateway(self, gateway: Any) -> None:
        if self._copies or (gateway.spec.popen and not gateway.spec.chdir):
            return
        words, own = list(map(str, self._given.args)), own_arguments()
        is_run = words[: len(own)] == own
        channel = gateway.remote_exec(_SET_ARGUMENTS)
        channel.send((is_run, shlex.join(words[len(own) * is_run :])))
        try:
            channel.waitclose()
        except channel.RemoteError as fault:
            why = str(fault).strip().splitlines()[-1]
            raise pytest.UsageError(f"install benchproof for worker {gateway.id}: {why}") from None
        self.config.invocation_params = replace(self._given, args=())

    @pytest.hookimpl(optionalhook=True)
    def pytest_configure_node(self) -> None:
        self.config.invocation_params = self._given
