"""Where a model's or an adapter's files are: in a folder, or in one commit on the hub."""

from pathlib import Path
from typing import Any

import transformers

from benchproof.backends.hf.folders import loading, weights_sha256
from benchproof.core.errors import BadInput
from benchproof.core.json_types import JsonObject

ADAPTER_CONFIG = "adapter_config.json"


class Source:
    def __init__(self, name: str, revision: str | None = None) -> None:
        folder = Path(name).expanduser()
        self.folder = folder if folder.is_dir() else None
        if not self.folder and (name.startswith(("/", ".", "~")) or folder.exists()):
            raise BadInput(f"{name} is not a folder with a model in it")
        self.name = str(self.folder or name)
        with loading(self.name):
            # Pinning the commit keeps every file from one revision, and saves a request for each.
            self.revision = None if self.folder else self._commit(revision)
        self.where: JsonObject = {"revision": self.revision, "trust_remote_code": False}

    def find(self, file: str) -> Path | None:
        found = transformers.utils.cached_file(
            self.name,
            file,
            revision=self.revision,
            _raise_exceptions_for_missing_entries=False,
            # Offline, a file that is not in the cache counts as absent, as it does in transformers.
            _raise_exceptions_for_connection_errors=not transformers.utils.hub.is_offline_mode(),
        )
        return Path(found) if found else None

    def tokenizer(self, config: Any) -> Any:
        tokenizer = transformers.AutoTokenizer.from_pretrained(
            self.name, config=config, **self.where
        )
        # Given no tokenizer files, transformers makes one that knows no words.
        if len(tokenizer) <= len(tokenizer.added_tokens_decoder) + 1:
            raise OSError("it has no tokenizer; save one beside the weights")
        return tokenizer

    def identity(self) -> JsonObject:
        if self.folder:
            return {"weights_sha256": weights_sha256(self.folder)}
        return {"revision": self.revision}

    def _commit(self, revision: str | None) -> str:
        faults = []
        for file in ("config.json", ADAPTER_CONFIG):
            try:
                found = transformers.utils.cached_file(self.name, file, revision=revision)
            except OSError as fault:
                faults.append(fault)
            else:
                if found:
                    return Path(found).parent.name
        raise faults[0] if faults else OSError("it has no config.json")
