"""`benchproof run ARGS`: `pytest suites/ ARGS`, from any folder."""

from pathlib import Path

import pytest

from benchproof.suite import SUITES_FOLDER


def main(words: list[str]) -> int:
    return pytest.main([*own_arguments(), *words])


def own_arguments() -> list[str]:
    package = SUITES_FOLDER.parent
    return [
        str(SUITES_FOLDER),
        # A project's own pytest configuration and plugins have no say in these suites.
        f"--config-file={package / 'pytest.ini'}",
        f"--rootdir={package}",
        "--noconftest",
        "--import-mode=importlib",
        "--disable-plugin-autoload",
        *("-p", "benchproof.plugin.standalone"),
        *("-o", f"cache_dir={Path.cwd() / '.pytest_cache' / 'benchproof'}"),
    ]
