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
    described = output_of(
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
        "cores": len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1,
        "memory_gib": round(os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES") / 2**30, 1),
        **({"gpus": gpus} if (gpus := gpu_names()) else {}),
    }


def gpu_names(root: Path = Path("/")) -> list[str]:
    """Those that Linux's NVIDIA and AMD drivers name in a file. No program is started."""
    files = {
        "proc/driver/nvidia/gpus/*/information": r"Model:\s*(.+)",
        "sys/class/drm/card?/device/product_name": r"(\S.*)",
    }
    names = []
    for pattern, name in files.items():
        for path in sorted(root.glob(pattern)):
            with suppress(OSError, UnicodeError):
                names += [each.strip() for each in re.findall(name, path.read_text())[:1]]
    return names


def _cpu_name() -> str | None:
    if platform.system() == "Darwin":
        return output_of("sysctl", "-n", "machdep.cpu.brand_string") or None
    with suppress(OSError):
        if found := re.search(r"model name\s*: (.+)", Path("/proc/cpuinfo").read_text()):
            return found[1]
    return None


def output_of(*command: str) -> str:
    """Empty if the command fails or is not installed."""
    try:
        done = subprocess.run(command, capture_output=True, text=True, timeout=60, check=True)
    except (OSError, subprocess.SubprocessError):
        return ""
    return done.stdout.strip()
