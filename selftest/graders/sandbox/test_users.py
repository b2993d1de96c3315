"""Root and ordinary users get their sandboxes in different ways, so the limits are run as both."""

import os
import stat
import subprocess
import sys
from pathlib import Path

import pytest

from benchproof.graders.sandbox import sandbox_fault
from selftest.project import ROOT

USER = "54321"


def as_an_ordinary_user():
    """In a mount namespace where Python and the checkout can be reached, even under /root."""
    needed = [Path(path).resolve() for path in (sys.base_prefix, sys.prefix, ROOT)]
    closed = {p for path in needed for p in path.parents if not p.stat().st_mode & stat.S_IXOTH}
    words = ["bwrap", "--dev-bind", "/", "/"]
    for folder in sorted(closed):
        words += ["--tmpfs", folder]
    for path in needed:
        words += ["--dir", path, "--ro-bind", path, path]
    return [*words, "setpriv", f"--reuid={USER}", f"--regid={USER}", "--clear-groups"]


def test_the_limits_hold_for_the_other_kind_of_user():
    if fault := sandbox_fault():
        pytest.skip(fault)
    if os.getuid() != 0 and not os.environ.get("CI"):
        pytest.skip("needs root, or sudo in CI")
    become = as_an_ordinary_user() if os.getuid() == 0 else ["sudo", "--non-interactive"]
    limits = Path(__file__).with_name("test_limits.py")
    environment = ["env", "CI=1", "HOME=/home", "TMPDIR=/tmp"]
    pytest_ = [sys.executable, "-B", "-m", "pytest", "-q", "-p", "no:cacheprovider", limits]
    done = subprocess.run([*become, *environment, *pytest_], cwd=ROOT, capture_output=True)
    assert done.returncode == 0, (done.stdout + done.stderr).decode()
