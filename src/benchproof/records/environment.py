"""The code and the machine that a run used."""

import os
import platform
import re
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

from benchproof.core.json_types import JsonObject
from benchproof.records.manifest import Git

_PACKAGES = (
    "benchproof",
    "pytest",
    "numpy",
    "torch",
    "transformers",
    "tokenizers",
    "peft",
    "onnxruntime",
    "aiohttp",
)


def loaded_packages() -> dict[str, str]:
    """Versions of the packages that can move a result, where this process has used them."""
    loaded = {name: sys.modules[name] for name in _PACKAGES if name in sys.modules}
    return {name: str(getattr(module, "__version__", "unknown")) for name, module in loaded.items()}


def git_state(folder: Path) -> Git | None:
    described = _output(
        "git", "-C", str(folder), "describe", "--always", "--dirty", "--abbrev=40", "--exclude=*"
    )
    if not described:
        return None
    return Git(commit=described.removesuffix("-dirty"), dirty=described.endswith("-dirty"))


def hardware() -> JsonObject:
    return {
        "system": platform.system(),
        "machine": platform.machine(),
        "python": platform.python_version(),
        "cpu": _cpu_name(),
        "cores": usable_cores(),
        "memory_gib": round(os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES") / 2**30, 1),
    }


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _cpu_name() -> str | None:
    if platform.system() == "Darwin":
        return _output("sysctl", "-n", "machdep.cpu.brand_string")
    with suppress(OSError):
        if found := re.search(r"model name\s*: (.+)", Path("/proc/cpuinfo").read_text()):
            return found[1]
    return None


def _output(*command: str) -> str | None:
    try:
        done = subprocess.run(command, capture_output=True, text=True, timeout=10, check=True)
    except (OSError, subprocess.SubprocessError):
        return None
    return done.stdout.strip()
