import json
import shlex
import signal
import socket
import subprocess
import urllib.request

import pytest

from selftest.backends.managed.parts import family, is_alive, write_gguf
from selftest.gguf_model import llama_server_binary, smol_gguf


def test_print_shows_a_command_for_a_shell_and_starts_nothing(project):
    model = write_gguf(project.folder / "my models/it's.gguf")
    program = project.write("server", "#!/bin/sh\ntouch started\n")
    program.chmod(0o755)
    project.env["LLAMA_SERVER"] = str(program)
    project.write(
        "benchproof.toml",
        """
        [profiles.small]
        model = "my models/it's.gguf"
        context = 1024
        server_args = ["-ngl", 99, "--api-key", "canary-1"]
        server_env = {HF_TOKEN = "canary-2", GPU = "1"}
        """,
    )
    result = project.benchproof("serve", "small", "--print", "--port=8123", "--concurrency=2")
    assert result.code == 0
    assert shlex.split(result.output) == [
        *("env", "HF_TOKEN=***", "GPU=1", str(program), "--model", str(model)),
        *["--host", "127.0.0.1", "--port", "8123", "--ctx-size", "2048", "--parallel", "2"],
        *("-ngl", "99", "--api-key", "***"),
    ]
    assert not (project.folder / "started").exists()

    typo = project.benchproof("serve", "smal")
    assert typo.code == 4
    assert "smal has no server to start. Did you mean small?" in typo.output


def test_print_works_where_the_server_and_the_model_are_missing(project):
    project.env |= {"PATH": str(project.folder), "LLAMA_SERVER": ""}
    result = project.benchproof("serve", "m.gguf", "--print")
    assert result.code == 0
    no_server, no_model, command = result.output.splitlines()
    assert "not on PATH" in no_server
    assert "there is no file" in no_model
    assert command.startswith(f"llama-server --model {project.folder}/m.gguf ")


def test_a_port_that_is_taken(project):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        result = project.benchproof("serve", "m.gguf", f"--port={taken.getsockname()[1]}")
    assert result.code == 4
    assert "cannot listen on port" in result.output


@pytest.mark.parametrize(("number", "code"), [(signal.SIGINT, 130), (signal.SIGTERM, 143)])
def test_it_serves_until_it_is_told_to_stop(project, number, code):
    llama_server_binary()
    project.env["LLAMA_ARG_THREADS"] = "1"
    arguments = ("serve", smol_gguf(), "--context=512", "--concurrency=3")
    with project.start(*arguments, stderr=subprocess.PIPE) as serve:
        try:
            url = serve.stdout.readline().strip()
            started = family(serve)
            with urllib.request.urlopen(url.removesuffix("v1") + "slots") as reply:
                slots = json.load(reply)
        finally:
            serve.send_signal(number)
        rest, log = serve.communicate()
    assert [slot["n_ctx"] for slot in slots] == [512] * 3
    assert (serve.returncode, rest) == (code, "")
    assert "model loaded" in log
    assert [is_alive(each) for each in started] == [False, False]
