"""A real Ollama for tests, with a port and a folder of its own. It downloads nothing."""

import os
import shutil
import socket
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path

import pytest

from selftest.gguf_model import answers, smol_gguf

MODEL = "smol"
_CHATML = (
    "{{ range .Messages }}<|im_start|>{{ .Role }}\n{{ .Content }}<|im_end|>\n{{ end }}"
    "<|im_start|>assistant\n"
)


@contextmanager
def ollama(context=512, template=_CHATML, parser=None):
    """Yields the base URL, ending in /v1. Its one model is `MODEL`: SmolLM2, on one thread."""
    binary = shutil.which("ollama") or pytest.skip("needs ollama on PATH")
    with socket.create_server(("127.0.0.1", 0)) as probe:
        address = f"127.0.0.1:{probe.getsockname()[1]}"
    with tempfile.TemporaryDirectory(prefix="benchproof-ollama-") as home:
        own = {
            "PATH": os.environ["PATH"],
            "HOME": home,
            "OLLAMA_HOST": address,
            "OLLAMA_MODELS": f"{home}/models",
            "OLLAMA_NO_CLOUD": "1",
            "OLLAMA_CONTEXT_LENGTH": str(context),
        }
        recipe = Path(home, "Modelfile")
        recipe.write_text(
            f'FROM {smol_gguf()}\nTEMPLATE """{template}"""\nPARAMETER num_thread 1\n'
            + (f"PARSER {parser}\n" if parser else "")
        )
        log = Path(home, "log")
        with (
            log.open("w") as output,
            subprocess.Popen([binary, "serve"], env=own, stdout=output, stderr=output) as server,
        ):
            try:
                if not answers(server, f"http://{address}/api/version"):
                    pytest.fail(f"ollama did not start:\n{log.read_text()[-3000:]}")
                create = [binary, "create", MODEL, "--file", recipe]
                subprocess.run(create, env=own, check=True, stdout=output, stderr=output)
                yield f"http://{address}/v1"
            finally:
                # Unlike a kill, this also ends the process that holds the model.
                server.terminate()
