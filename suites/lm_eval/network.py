"""Keeps a task's code off the network in a run, and lets `benchproof fetch` fill its caches."""

import shutil
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache, partial
from pathlib import Path
from typing import Any

import datasets
import huggingface_hub.constants as hub
import pytest

from benchproof.core.downloads import data_folder
from benchproof.core.json_types import digest, storable

_refused: ContextVar[list[str] | None] = ContextVar("benchproof_refused", default=None)
_LOOK_UPS = ("socket.getaddrinfo", "socket.gethostbyname")


@cache
def _watch_sockets() -> None:
    def refuse(event: str, arguments: tuple[Any, ...]) -> None:
        # A local socket's address is a path.
        reaches_out = event in _LOOK_UPS or (
            event == "socket.connect" and isinstance(arguments[1], tuple)
        )
        if reaches_out and (refused := _refused.get()) is not None:
            refused.append(event)
            raise ConnectionError("a run downloads nothing: `benchproof fetch` does")

    sys.addaudithook(refuse)


@contextmanager
def no_sockets() -> Iterator[list[str]]:
    """For this thread alone, as others may be talking to the model. Lists what it refused."""
    _watch_sockets()
    refused: list[str] = []
    token = _refused.set(refused)
    try:
        yield refused
    finally:
        _refused.reset(token)


@contextmanager
def offline() -> Iterator[list[str]]:
    with pytest.MonkeyPatch.context() as patch, no_sockets() as refused:
        patch.setattr(hub, "HF_HUB_OFFLINE", True)
        patch.setattr(datasets.config, "HF_HUB_OFFLINE", True)
        patch.setattr(datasets, "load_dataset", partial(_read_copy, datasets.load_dataset))
        yield refused


@contextmanager
def downloading() -> Iterator[None]:
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(datasets.config, "HF_UPDATE_DOWNLOAD_COUNTS", False)
        patch.setattr(datasets, "load_dataset", partial(_keep_copy, datasets.load_dataset))
        yield


def receipt(name: str) -> Path:
    """It is there once this task has had the network."""
    return data_folder() / "lm-eval" / f"{digest(name)[:16]}.fetched"


def _copy_of(*arguments: Any, **keywords: Any) -> Path | None:
    """The hub's cache works offline. Files at a plain address are looked up every time."""
    asked = storable([arguments, keywords])
    return data_folder() / "lm-eval" / digest(asked)[:16] if "://" in str(asked) else None


def _read_copy(load: Callable[..., Any], /, *arguments: Any, **keywords: Any) -> Any:
    if copy := _copy_of(*arguments, **keywords):
        if not copy.exists():
            raise ConnectionError("its files have not been downloaded")
        return datasets.load_from_disk(str(copy), keep_in_memory=True)
    return load(*arguments, **keywords)


def _keep_copy(load: Callable[..., Any], /, *arguments: Any, **keywords: Any) -> Any:
    loaded = load(*arguments, **keywords)
    if copy := _copy_of(*arguments, **keywords):
        loaded.save_to_disk(str(draft := copy.with_suffix(".draft")))
        shutil.rmtree(copy, ignore_errors=True)
        draft.replace(copy)
    return loaded
