"""What is particular to llama-server: finding it, its options, and what it says about itself."""

import os
import re
import shutil
import subprocess
import sys
from collections.abc import Mapping, Sequence

from benchproof.core.errors import BadInput
from benchproof.core.settings import ModelSettings

PROGRAM = "llama-server"
HOW_TO_INSTALL = (
    "run `brew install llama.cpp`"
    if sys.platform == "darwin"
    else "run `conda install -c conda-forge llama.cpp`, or unpack a build for your GPU from "
    "github.com/ggml-org/llama.cpp/releases"
) + "; then put it on PATH, or name it in LLAMA_SERVER"

# Each option's spellings, then its variable.
CONTEXT = ("-c", "--ctx-size", "LLAMA_ARG_CTX_SIZE")
SLOTS = ("-np", "--parallel", "LLAMA_ARG_N_PARALLEL")
_ADDRESS = (
    *("--host", "--port", "--api-prefix"),
    *("LLAMA_ARG_HOST", "LLAMA_ARG_PORT", "LLAMA_ARG_API_PREFIX"),
)
_MODEL = (
    *("-m", "--model", "-mu", "--model-url", "-dr", "--docker-repo"),
    *("-hf", "-hfr", "--hf-repo", "-hff", "--hf-file"),
    *("LLAMA_ARG_MODEL", "LLAMA_ARG_MODEL_URL", "LLAMA_ARG_DOCKER_REPO"),
    *("LLAMA_ARG_HF_REPO", "LLAMA_ARG_HF_FILE"),
)
# The shell's values for these are meant for another server, and are not passed on.
OVERRULED = frozenset((*CONTEXT, *SLOTS, *_ADDRESS, *_MODEL, "LLAMA_API_KEY"))
_PATIENCE_S = 60


def find_program(environment: Mapping[str, str]) -> str:
    named = os.path.expanduser(environment.get("LLAMA_SERVER", ""))
    if found := shutil.which(named or PROGRAM, path=environment.get("PATH")):
        return found
    if named:
        raise BadInput(f"LLAMA_SERVER names {named}, which is not a program")
    raise BadInput(f"a GGUF file needs {PROGRAM}, which is not on PATH: {HOW_TO_INSTALL}")


def check_arguments(settings: ModelSettings) -> None:
    for word in (*settings.server_arg, *(settings.server_env or {})):
        if (option := _option(word)) in _ADDRESS:
            raise BadInput(
                f"leave out {option}: benchproof gives its server a free loopback port. For a "
                "fixed one, use `benchproof serve --port=N` and --base-url"
            )
        if option in _MODEL:
            raise BadInput(f"leave out {option}: the server runs the file that --model names")
        if joined := re.match(r"(--?[a-zA-Z][\w-]*)[ =]", word):
            raise BadInput(
                f"{PROGRAM} takes {joined[1]} and its value as two words: "
                f"--server-arg={joined[1]} --server-arg=VALUE"
            )


def own_number(settings: ModelSettings, spellings: Sequence[str]) -> int | None:
    """The value that the user gives one of the server's options; the last one counts."""
    words = settings.server_arg
    given = [value for name, value in (settings.server_env or {}).items() if name in spellings]
    given += [b for a, b in zip(words, (*words[1:], ""), strict=False) if _option(a) in spellings]
    if given and not given[-1].isdecimal():
        raise BadInput(f"the server's {spellings[1]} needs a whole number, not {given[-1]!r}")
    return int(given[-1]) if given else None


def build(program: str, environment: Mapping[str, str]) -> str:
    """Its number and commit, such as "9222 (3c585b3)"."""
    said = _ask(program, "--version", environment)
    found = re.search(r"^version: *(.+)", said, re.MULTILINE)
    return found[1].strip() if found else "unknown"


def gpus(program: str, environment: Mapping[str, str]) -> list[str]:
    """The devices that it can offload to. A BLAS library is listed as one, but is the CPU."""
    listed = _ask(program, "--list-devices", environment).partition("Available devices:")[2]
    return re.findall(r"^ +(?!BLAS|CPU)(\w+: .+)", listed, re.MULTILINE)


def _option(word: str) -> str:
    name = re.split("[ =]", word)[0]
    return name.replace("_", "-") if name.startswith("--") else name


def _ask(program: str, option: str, environment: Mapping[str, str]) -> str:
    try:
        done = subprocess.run(
            [program, option],
            env=environment,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            errors="replace",
            timeout=_PATIENCE_S,
        )
    except (OSError, subprocess.TimeoutExpired) as fault:
        raise BadInput(f"cannot run {program}: {fault}") from None
    if done.returncode:
        last = "".join(done.stderr.strip().splitlines()[-1:])
        raise BadInput(f"{program} {option} failed with status {done.returncode}: {last}")
    return done.stderr + done.stdout
