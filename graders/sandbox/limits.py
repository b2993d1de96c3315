"""What one sample may use."""

import math
from dataclasses import dataclass

from benchproof.core.code_cases import SLACK

MIB = 1 << 20
MAX_FILES = 4096


@dataclass(frozen=True, kw_only=True)
class Limits:
    # Time computing or asleep, over all its processes. Waiting for a busy core is not counted.
    seconds: float = 20
    # Of all its processes together.
    memory_mb: int = 1024
    # Threads count too.
    processes: int = 32
    disk_mb: int = 64
    # The size of one result. Printed output is discarded.
    result_mb: int = 16

    def __post_init__(self) -> None:
        for name, value in vars(self).items():
            if not 0 < value < math.inf:
                raise ValueError(f"the limit `{name}` must be a number above 0, not {value}")

    def rlimits(self) -> dict[str, int]:
        """The kernel's limits on each process. `Watch` holds the totals."""
        # Not at the top: Windows has no such module, and may still import `Limits`.
        import resource

        cpu_s = math.ceil(self.seconds * SLACK**2 * 2) + 10
        _, most_cpu_s = resource.getrlimit(resource.RLIMIT_CPU)
        return {
            "RLIMIT_AS": self.memory_mb * MIB,
            # It matters only while the grading process is suspended.
            "RLIMIT_CPU": cpu_s if most_cpu_s == resource.RLIM_INFINITY else min(cpu_s, most_cpu_s),
            "RLIMIT_NPROC": self.processes,
            "RLIMIT_FSIZE": self.disk_mb * MIB,
            "RLIMIT_NOFILE": 128,
            "RLIMIT_CORE": 0,
        }
