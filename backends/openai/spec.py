"""The openai backend, and the check of the server that it starts for a GGUF file."""

import os
import sys
from collections.abc import Iterator
from typing import Literal

from benchproof.core.errors import BadInput
from benchproof.registry import BackendSpec
from benchproof.suite import Finding

_GPU_BUILD = (
    "on Apple silicon, `brew install llama.cpp` gives a Metal build"
    if sys.platform == "darwin"
    else "with a GPU, check its driver and use a CUDA, ROCm or Vulkan build of llama.cpp"
)


def _llama_server() -> Iterator[Finding]:
    from benchproof.backends.managed import llama

    try:
        program = llama.find_program(os.environ)
    except BadInput as fault:
        state: Literal["broken", "missing"] = "broken" if os.getenv("LLAMA_SERVER") else "missing"
        yield Finding(state, llama.PROGRAM, str(fault))
        return
    try:
        yield Finding("ok", llama.PROGRAM, f"{program}, build {llama.build(program, os.environ)}")
        gpus = llama.gpus(program, os.environ)
    except BadInput as fault:
        yield Finding("broken", llama.PROGRAM, f"{fault}; {llama.HOW_TO_INSTALL}")
        return
    none = f"it sees no GPU, so GGUF models run on the CPU; {_GPU_BUILD}"
    yield Finding("ok" if gpus else "missing", "GPU offload", "; ".join(gpus) or none)


BACKEND = BackendSpec(
    "benchproof.backends.openai:create", is_served=True, is_default=True, doctor=_llama_server
)
