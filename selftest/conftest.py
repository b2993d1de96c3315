import os
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("quick", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("quick")


@pytest.fixture(scope="session")
def public_data():
    """The folder of public data; without it, the tests that read it skip."""
    folder = os.environ.get("BENCHPROOF_DATA")
    if not folder or not (Path(folder) / "recorded").is_dir():
        pytest.skip("needs the public test data: set BENCHPROOF_DATA")
    return Path(folder).resolve()
