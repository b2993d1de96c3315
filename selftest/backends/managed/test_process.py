import io
import sys
from pathlib import Path

import psutil
import pytest

from benchproof.backends.managed import process
from benchproof.backends.managed.plan import plan_launch
from benchproof.core.errors import BadInput
from benchproof.core.settings import ModelSettings
from selftest.backends.managed.parts import family, wait_until_gone

STUBBORN = (sys.executable, str(Path(__file__).with_name("stubborn_server.py")), "{port}")


@pytest.fixture(autouse=True)
def short_grace(monkeypatch):
    monkeypatch.setattr(process, "_GRACE_S", 0.1)


def running(*command, log=None, **settings):
    launch = plan_launch(ModelSettings(server_command=command, **settings), Path.cwd())
    return process.running(launch, log)


def children():
    return set(psutil.Process().children(recursive=True))


def test_it_waits_out_loading_masks_keys_and_ends_a_server_that_ignores_sigterm():
    log, before = io.BytesIO(), children()
    secrets = {"server_env": {"HF_TOKEN": "canary-1"}, "server_arg": ("--api-key", "canary-2")}
    with running(*STUBBORN, "503,503,404", log=log, **secrets):
        started = children() - before
    assert len(started) == 3
    wait_until_gone(started)
    text = log.getvalue().decode()
    assert (text.count('" 503'), text.count('" 404')) == (2, 1)
    assert "'--api-key', '***'] ***" in text
    assert "canary" not in text


def test_a_server_that_never_gets_ready_is_stopped_at_the_deadline():
    before = children()
    late = pytest.raises(BadInput, match=r"not ready in 0.5 s: raise --timeout")
    with late, running(*STUBBORN, "503", timeout=0.5):
        pass
    assert children() <= before


def test_a_server_that_dies_at_the_start_shows_its_last_lines_even_with_a_full_disk():
    class Full(io.BytesIO):
        def write(self, _):
            raise OSError("No space left on device")

    script = "seq 100000; printf 'no memory \\377'; exit 3"
    with pytest.raises(BadInput) as raised, running("sh", "-c", script, "{port}", log=Full()):
        pass
    lines = str(raised.value).splitlines()
    assert lines[0] == "sh exited with status 3 before it was ready. Its log ends:"
    assert (len(lines), lines[-2:]) == (21, ["  100000", "  no memory \ufffd"])


def test_kill_9_leaves_no_orphan_even_of_a_server_that_ignores_sigterm(project):
    project.write("benchproof.toml", f"[profiles.p]\nserver_command = {[*STUBBORN, '200']}")
    with project.start("serve", "p") as serve:
        next(line for line in serve.stdout if line.endswith("/v1\n"))
        started = family(serve)
        serve.kill()
    assert len(started) == 3
    wait_until_gone(started)
