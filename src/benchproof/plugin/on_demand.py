from benchproof.plugin.arguments import pytest_addoption  # noqa: F401
