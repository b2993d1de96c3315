"""The bubblewrap command: what a sandbox can see, and what it starts."""

import json
import os
import sys
import zoneinfo
from functools import cache
from importlib.util import find_spec
from pathlib import Path

from benchproof.graders.sandbox import inside
from benchproof.graders.sandbox.inside.wire import NOBODY, STREAMS
from benchproof.graders.sandbox.limits import MAX_FILES, MIB, Limits

_NAMESPACES = ("user", "pid", "net", "ipc", "uts", "cgroup-try")
_SYSTEM_LIBRARIES = ("/usr/lib", "/usr/lib64", "/lib", "/lib64")
_PACKAGE_FOLDERS = ("python*/site-packages", "python*/dist-packages")
_ENVIRONMENT = {
    "HOME": "/tmp",
    "LC_ALL": "C.UTF-8",
    # Else each cell would look up again the symbols that it is the first to use.
    "LD_BIND_NOW": "1",
    "LD_LIBRARY_PATH": "/python/lib",
    # Each further arena would reserve 64 MiB of the address space.
    "MALLOC_ARENA_MAX": "1",
    # The order of a set must not change a score from run to run.
    "PYTHONHASHSEED": "0",
    "PYTHONHOME": "/python",
    "PYTHONPATH": "/program",
    "PYTHONTZPATH": "/zoneinfo",
}


def options(limits: Limits, *, reused: bool, as_root: bool, numpy: bool) -> list[str]:
    """The server drops root, and each of its cells drops the capabilities that are added here."""
    words = [f"--unshare-{name}" for name in _NAMESPACES]
    words += ["--as-pid-1", "--die-with-parent", "--hostname", "sandbox", "--cap-drop", "ALL"]
    if as_root:
        words += ["--cap-add", "CAP_SETUID", "--cap-add", "CAP_SETGID"]
    else:
        words += ["--uid", str(NOBODY), "--gid", str(NOBODY)]
    if reused:
        words += ["--cap-add", "CAP_SYS_ADMIN", "--dir", "/tmp"]
    else:
        words += ["--perms", "1777", "--size", str(limits.disk_mb * MIB), "--tmpfs", "/tmp"]
    for name, value in _ENVIRONMENT.items():
        words += ["--setenv", name, value]
    return [*words, *_files(), *(_numpy() if numpy else ()), "--remount-ro", "/", "--chdir", "/"]


def program(
    limits: Limits, control: int, spare: list[int], *, reused: bool, numpy: bool
) -> list[str]:
    settings = {
        "control": control,
        "spare": spare,
        "reused": reused,
        "packages": ["numpy"] if numpy else [],
        "rlimits": limits.rlimits(),
        "tmpfs": f"size={limits.disk_mb}m,nr_inodes={MAX_FILES}",
    }
    start = f"from {inside.__name__}.server import main; main()"
    return ["/python/bin/python", "-SsPB", "-c", start, json.dumps(settings)]


def _numpy() -> list[str]:
    """For a sandbox that holds only tests. A wheel keeps its libraries beside the package."""
    folder = Path(str(find_spec("numpy").origin)).parent  # type: ignore[union-attr]
    words = ["--setenv", "OPENBLAS_NUM_THREADS", "1"]
    for name in ("numpy", "numpy.libs"):
        words += ["--ro-bind-try", str(folder.with_name(name)), f"/program/{name}"]
    return words


@cache
def _files() -> tuple[str, ...]:
    """Libraries, time zones, and this interpreter without any of its packages."""
    words = ["--dir", "/usr", "--dir", "/dev", "--dir", "/python", "--dir", "/python/bin"]
    folders = {}
    for path in map(Path, _SYSTEM_LIBRARIES):
        if path.is_symlink():
            words += ["--symlink", os.readlink(path), str(path)]
        else:
            folders[path] = path
    for name in ("lib", sys.platlibdir):
        folders[Path("/python", name)] = Path(sys.base_prefix, name)
    for place, folder in folders.items():
        words += ["--ro-bind-try", str(folder), str(place)]
        for packages in (found for each in _PACKAGE_FOLDERS for found in folder.glob(each)):
            if packages.resolve() == folder.resolve() / packages.relative_to(folder):
                hidden = str(place / packages.relative_to(folder))
                words += ["--tmpfs", hidden, "--remount-ro", hidden]
    words += ["--ro-bind", os.path.realpath(sys._base_executable), "/python/bin/python"]  # type: ignore[attr-defined]
    if zones := next(filter(os.path.isdir, zoneinfo.TZPATH), None):
        words += ["--ro-bind", zones, "/zoneinfo"]
    package = Path("/program", *inside.__name__.split("."))
    words += ["--dir", str(package), "--ro-bind", str(Path(inside.__file__).parent), str(package)]
    for device in ("/dev/null", "/dev/urandom"):
        words += ["--dev-bind", device, device]
    for link, target in {"/dev/shm": "/tmp", **STREAMS}.items():
        words += ["--symlink", target, link]
    return tuple(words)
