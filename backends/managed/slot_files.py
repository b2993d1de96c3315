"""The folder through which llama-server copies one slot's cache to the others."""

import re
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

from benchproof.backends.managed.plan import Launch

# A slot's file lacks a draft model's cache, and says nothing of adapters.
_IN_THE_WAY = re.compile(
    r"spec|draft|^-(md|hfr?d)$|lora|slot.save|cache.prompt|kv.unified|^-kvu$", re.IGNORECASE
)


@contextmanager
def with_slot_folder(launch: Launch) -> Iterator[Launch]:
    """Only where a restored slot is known to answer as one that read the prompt itself."""
    variables = [name for name in launch.environment if name.startswith("LLAMA_ARG_")]
    options = [word for word in launch.command if word.startswith("-")] + variables
    is_plain = launch.header.has_plain_cache and not any(map(_IN_THE_WAY.search, options))
    if not is_plain or launch.settings.server_command or launch.mmproj or launch.slots == 1:
        yield launch
        return
    with tempfile.TemporaryDirectory(prefix="benchproof-slots-") as folder:
        yield replace(launch, command=(*launch.command, "--slot-save-path", folder))
