"""The memory held by the processes that run the model, where they can be seen from here."""

import re
import sys
from contextlib import suppress
from pathlib import Path

import psutil

from benchproof.core.json_types import JsonObject
from benchproof.fixtures.contention.own import own_roots, with_descendants
from benchproof.suites.speed.harness import Harness

_MIB = 2**20
_DRM_MEMORY = re.compile(r"^drm-memory-(?:vram|gtt):\s+(\d+) KiB", re.MULTILINE)
_DRM_CLIENT = re.compile(r"^drm-(?:pdev|client-id):.*", re.MULTILINE)


def memory_in_use(harness: Harness, managed_url: str | None) -> JsonObject:
    """A reading that cannot be had is None."""
    try:
        processes = (
            {psutil.Process()} if harness.is_in_process else _server_processes(harness, managed_url)
        )
        resident = sum(process.memory_info().rss for process in processes)
    except psutil.Error:
        processes, resident = set(), 0
    pids = {process.pid for process in processes}
    on_gpus = pids and (_nvidia_bytes(pids) or amd_bytes(pids) or _torch_bytes(harness))
    sizes = {"memory_mib": resident, "gpu_memory_mib": on_gpus}
    return {name: round(size / _MIB, 1) if size else None for name, size in sizes.items()}


def _server_processes(harness: Harness, managed_url: str | None) -> set[psutil.Process]:
    _, *listeners = own_roots(managed_url or harness.settings.base_url, is_worker=False)
    if not managed_url:
        # Whatever else listens on a local port may be a tunnel or a proxy, and holds no model.
        kind = harness.model.backend.identity().get("served_by", {}).get("kind")
        listeners = [each for each in listeners if kind and kind in " ".join(each.cmdline()[:3])]
    return with_descendants(listeners)


def _nvidia_bytes(pids: set[int]) -> int:
    try:
        import pynvml
    except ImportError:
        return 0
    with suppress(pynvml.NVMLError):
        pynvml.nvmlInit()
        try:
            cards = map(pynvml.nvmlDeviceGetHandleByIndex, range(pynvml.nvmlDeviceGetCount()))
            users = [p for c in cards for p in pynvml.nvmlDeviceGetComputeRunningProcesses(c)]
            return sum(user.usedGpuMemory or 0 for user in users if user.pid in pids)
        finally:
            pynvml.nvmlShutdown()
    return 0


def amd_bytes(pids: set[int], proc: Path = Path("/proc")) -> int:
    """VRAM and GTT. One client of the driver can be open under several descriptors."""
    clients = {}
    for path in (path for pid in pids for path in proc.glob(f"{pid}/fdinfo/*")):
        with suppress(OSError):
            text = path.read_text()
            clients[*_DRM_CLIENT.findall(text)] = sum(map(int, _DRM_MEMORY.findall(text)))
    return sum(clients.values()) * 1024


def _torch_bytes(harness: Harness) -> int:
    """In a container the driver names other process ids, and Apple's names none."""
    if not (harness.is_in_process and (torch := sys.modules.get("torch"))):
        return 0
    if torch.cuda.is_initialized():
        return sum(map(torch.cuda.memory_reserved, range(torch.cuda.device_count())))
    is_on_mps = harness.model.backend.identity().get("device") == "mps"
    return int(torch.mps.driver_allocated_memory()) if is_on_mps else 0
