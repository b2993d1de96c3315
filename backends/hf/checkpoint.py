"""A checkpoint on the hub or in a folder: its files, its identity and its place on a device."""

import hashlib
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import Any

import torch
import transformers

from benchproof.backends.hf.onednn import use_onednn
from benchproof.errors import BadInput
from benchproof.plain import JsonObject, digest
from benchproof.settings import ModelSettings

_WEIGHT_FILES = ("*.safetensors", "pytorch_model*.bin", "adapter_model.bin")


class Checkpoint:
    """Reads the configuration and the tokenizer at once, and the weights only in `load`."""

    def __init__(self, source: str, settings: ModelSettings) -> None:
        transformers.logging.set_verbosity_error()
        transformers.logging.disable_progress_bar()
        folder = Path(source).expanduser()
        self.folder = folder if folder.is_dir() else None
        if not self.folder and (source.startswith(("/", ".", "~")) or folder.exists()):
            raise BadInput(f"{source} is not a folder with a model in it")
        self.source = str(self.folder or source)
        with self._loading():
            config_file = transformers.utils.cached_file(self.source, "config.json")
            if config_file is None:
                raise OSError("it has no config.json")
            # Pinning the commit keeps every file from one revision, and saves a request for each.
            self.revision = None if self.folder else Path(config_file).parent.name
            self._where: JsonObject = {"revision": self.revision, "trust_remote_code": False}
            self.config = transformers.AutoConfig.from_pretrained(self.source, **self._where)
            self.tokenizer: Any = transformers.AutoTokenizer.from_pretrained(
                self.source, config=self.config, **self._where
            )
            # Given no tokenizer files, transformers makes one that knows no words.
            if len(self.tokenizer) <= len(self.tokenizer.added_tokens_decoder) + 1:
                raise OSError("it has no tokenizer; save one beside the weights")
        self.text_config = self.config.get_text_config()
        self.device = _device(settings.device)
        stored = self.config.dtype if self.device.type != "cpu" else None
        self.dtype = getattr(torch, settings.dtype) if settings.dtype else stored or torch.float32

    @property
    def context_tokens(self) -> int | None:
        names = ("max_position_embeddings", "max_seq_len")
        limits = [getattr(self.text_config, name, None) for name in names]
        return next((limit for limit in limits if limit and limit > 0), None)

    def load(self, auto_class: Any) -> Any:
        with self._loading():
            model, report = auto_class.from_pretrained(
                self.source, dtype=self.dtype, output_loading_info=True, **self._where
            )
            # transformers fills these with random numbers, and the model would still get a score.
            if missing := sorted(report["missing_keys"]):
                raise OSError(f"it lacks {len(missing)} of its weights, such as {missing[0]}")
            model.to(self.device).eval()
        use_onednn(model)
        return model

    @cached_property
    def identity(self) -> JsonObject:
        weights = {"weights_sha256": weights_sha256(self.folder)} if self.folder else {}
        return {
            "architecture": self.config.model_type,
            **(weights or {"revision": self.revision}),
            "dtype": str(self.dtype).removeprefix("torch."),
            "device": self.device.type,
            **(
                {"gpu": torch.cuda.get_device_name(self.device)}
                if self.device.type == "cuda"
                else {}
            ),
        }

    @contextmanager
    def _loading(self) -> Iterator[None]:
        try:
            yield
        except ModuleNotFoundError:
            raise
        except Exception as fault:
            raise BadInput(f"cannot load {self.source}: {str(fault).strip()}") from None


def weights_sha256(folder: Path) -> str:
    """One hash over the weight files and the configuration that gives them their meaning."""
    hashes = {}
    for path in sorted(
        p for pattern in (*_WEIGHT_FILES, "*config.json") for p in folder.glob(pattern)
    ):
        with path.open("rb") as file:
            hashes[path.name] = hashlib.file_digest(file, "sha256").hexdigest()
    return digest(hashes)


def _device(name: str | None) -> torch.device:
    available = {
        "cuda": torch.cuda.device_count() if torch.cuda.is_available() else 0,
        "mps": int(torch.backends.mps.is_available()),
        "cpu": 1,
    }
    present = [kind for kind, count in available.items() if count]
    kind, _, index = (name or present[0]).lower().partition(":")
    if not (index or "0").isdecimal() or int(index or 0) >= available.get(kind, 0):
        raise BadInput(f"there is no device {name!r}; torch sees {', '.join(present)}")
    return torch.device(f"{kind}:{index}" if index else kind)
