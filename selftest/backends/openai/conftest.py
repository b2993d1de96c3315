import pytest

from benchproof.backends.http import client
from selftest.scripted_server import ScriptedServer


@pytest.fixture
def server(monkeypatch):
    monkeypatch.setattr(client, "FIRST_WAIT_S", 0.001)
    monkeypatch.delenv("BENCH_KEY", raising=False)
    with ScriptedServer() as scripted:
        yield scripted
