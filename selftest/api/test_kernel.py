"""In a real Jupyter kernel."""

import sys

import pytest
from jupyter_client import KernelManager
from jupyter_client.kernelspec import KernelSpec

from benchproof import read_run

SET_UP = """
import asyncio, sys, time
import benchproof
assert not {"pytest", "pandas", "benchproof.api"} & sys.modules.keys()
rows = [{"text": f"case {n}", "label": "ab"[n % 4 == 0]} for n in range(8)]

def stuck(state, question):
    if state == "case 3" and is_slow:
        print("in the model", flush=True)
        time.sleep(300)
    return "a"
"""


@pytest.fixture
def execute(project):
    class Manager(KernelManager):
        kernel_spec = KernelSpec(
            argv=[sys.executable, "-m", "ipykernel_launcher", "-f", "{connection_file}"]
        )

    manager = Manager(connection_file=str(project.folder / "kernel.json"))
    manager.start_kernel(cwd=project.folder, env=project.env | {"IPYTHONDIR": str(project.folder)})
    client = manager.client()
    client.start_channels()

    def execute(code):
        shown = {}

        def note(message):
            shown.update(message["content"].get("data", {}))
            if "in the model" in message["content"].get("text", ""):
                manager.interrupt_kernel()

        reply = client.execute_interactive(code, output_hook=note, timeout=120, stop_on_error=False)
        return reply["content"].get("ename"), shown

    try:
        client.wait_for_ready(120)
        yield execute
    finally:
        client.stop_channels()
        manager.shutdown_kernel(now=True)


def test_a_notebook_shows_a_run_and_an_interruption_closes_one(execute, project):
    assert execute(SET_UP) == (None, {})
    for name, before in (("plain", ""), ("awaiting", "await asyncio.sleep(0)\n")):
        call = f"{before}benchproof.evaluate(stuck, rows, label={name!r}, checkpoint=1"
        assert execute(f"is_slow = True\n{call})")[0] == "KeyboardInterrupt"
        run = read_run(name, project.folder / "results")
        assert (run.manifest.status, len(run.rows)) == ("incomplete", 3)
        assert run.manifest.raw_sha256

        fault, shown = execute(f"is_slow = False\n{call}, resume={run.id!r})")
        assert fault is None
        assert "<table" in shown["text/html"]
        assert "75.0%" in shown["text/html"]
        assert "75.0%" in shown["text/plain"]
