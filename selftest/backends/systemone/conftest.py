import pytest

from selftest.scripted_server import server

__all__ = ["server"]


@pytest.fixture(autouse=True)
def no_key(monkeypatch):
    monkeypatch.delenv("BENCH_KEY", raising=False)
