import os
import signal
import tempfile
from pathlib import Path

import pytest
from hypothesis import settings

from selftest.project import WIDE, Project

settings.register_profile("quick", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("quick")
# A shell starts a background job with Ctrl-C ignored, and the tests' children would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)


def pytest_configure(config):
    """The tests and their children draw each generated image once, and not in the user's cache."""
    if "BENCHPROOF_IMAGE_CACHE" not in os.environ:
        folder = tempfile.TemporaryDirectory(prefix="benchproof-images-")
        config.add_cleanup(folder.cleanup)
        os.environ["BENCHPROOF_IMAGE_CACHE"] = folder.name


@pytest.fixture(scope="session")
def public_data():
    """The folder of public data; without it, the tests that read it skip."""
    folder = os.environ.get("BENCHPROOF_DATA")
    if not folder or not (Path(folder) / "recorded").is_dir():
        pytest.skip("needs the public test data: set BENCHPROOF_DATA")
    return Path(folder).resolve()


@pytest.fixture(autouse=True)
def wide_terminal(monkeypatch):
    monkeypatch.setenv("COLUMNS", WIDE)


@pytest.fixture
def project(tmp_path):
    return Project(tmp_path)


@pytest.fixture
def project_with_data(project, public_data):
    project.env["BENCHPROOF_DATA"] = str(public_data)
    return project


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    """CI has everything that a test can need, so a skip there hides a test that never ran."""
    report = yield
    if report.skipped and os.environ.get("CI"):
        report.outcome, report.longrepr = "failed", f"skipped in CI: {report.longrepr[2]}"
    return report
