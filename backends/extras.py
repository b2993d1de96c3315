"""Whether the packages of one of benchproof's extras are installed, and work."""

from collections.abc import Callable
from importlib import metadata

from benchproof.suite import Finding


def how_to_install(extra: str) -> str:
    return f"in benchproof's folder, run pip install '.[{extra}]'"


def check_extra(extra: str, packages: list[str], devices: Callable[[], list[str]]) -> Finding:
    subject, install = f"extra {extra}", how_to_install(extra)
    try:
        versions = ", ".join(f"{name} {metadata.version(name)}" for name in packages)
        return Finding("ok", subject, f"{versions}; devices: {', '.join(devices())}")
    except metadata.PackageNotFoundError as fault:
        return Finding("missing", subject, f"no {fault.name}: {install}")
    # A native library that does not load can raise anything.
    except Exception as fault:
        return Finding("broken", subject, f"{packages[0]} does not load ({fault}): {install}")
