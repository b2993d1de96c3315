"""`OWNER/REPO:FILE.gguf`: a file in the Hugging Face cache, downloaded if it is not there."""

import re
from dataclasses import dataclass
from pathlib import Path

from benchproof.backends.managed.gguf_files import part_names
from benchproof.core.errors import BadInput
from benchproof.core.hashes import SHA256, file_sha256

_NAME = re.compile(r"(\w[\w.-]*(?:/[\w.-]+)?)(?:@([^:]+))?:(.+)")


@dataclass(frozen=True)
class HubFile:
    repo: str
    revision: str
    name: str

    @classmethod
    def parse(cls, text: str) -> "HubFile | None":
        found = _NAME.fullmatch(text)
        return cls(found[1], found[2] or "main", found[3]) if found else None

    def cached(self) -> Path | None:
        """The first part, if every part is in the cache. It asks no server."""
        from huggingface_hub import try_to_load_from_cache

        try:
            paths = [
                try_to_load_from_cache(self.repo, name, revision=self.revision)
                for name in part_names(self.name)
            ]
        except ValueError as fault:
            raise BadInput(str(fault)) from None
        return Path(str(paths[0])) if all(isinstance(path, str) for path in paths) else None

    def fetch(self) -> Path:
        """The first part, once every part is here and matches the hub's sha256."""
        from huggingface_hub import get_hf_file_metadata, hf_hub_download, hf_hub_url

        paths, revision = [], self.revision
        for name in part_names(self.name):
            url = hf_hub_url(self.repo, name, revision=revision)
            try:
                remote = get_hf_file_metadata(url)
                is_new = _download_blob(self.repo, url, name, remote.etag or "", remote.size or 0)
                paths.append(Path(hf_hub_download(self.repo, name, revision=revision)))
            # The library's faults share no base class with those of its HTTP client.
            except Exception as fault:
                return self._from_cache_after(fault)
            _check(paths[-1], discard=is_new)
            # The branch may move on between two parts.
            revision = remote.commit_hash or revision
        return paths[0]

    def _from_cache_after(self, fault: Exception) -> Path:
        from huggingface_hub import constants

        if (first := self.cached()) is not None:
            for name in part_names(first.name):
                _check(first.with_name(name), discard=False)
            return first
        if constants.HF_HUB_OFFLINE:
            raise BadInput(f"{self.repo}:{self.name} is not downloaded, and HF_HUB_OFFLINE is set")
        # A signed address has its credentials in the query.
        cause = re.sub(r"(https?://[^\s?]+)\?\S+", r"\1", " ".join(str(fault).split()))
        raise BadInput(
            f"cannot download {self.name} from {self.repo}: {cause}\n"
            "Check the names, and HF_TOKEN for a gated model. A broken download continues later."
        )


def _download_blob(repo: str, url: str, name: str, sha256: str, size: int) -> bool:
    """Put the content where `hf_hub_download` will find it; False if it was there already.

    That function throws away a download that is interrupted. This one continues it.
    """
    from huggingface_hub import constants
    from huggingface_hub.file_download import http_get, repo_folder_name
    from huggingface_hub.utils import WeakFileLock, build_hf_headers  # type: ignore[attr-defined]

    folder = Path(constants.HF_HUB_CACHE, repo_folder_name(repo_id=repo, repo_type="model"))
    blob = folder / "blobs" / sha256
    if not SHA256.fullmatch(sha256) or blob.exists():
        return False
    if not 0 < size <= constants.MAX_HTTP_DOWNLOAD_SIZE:
        # Plain HTTP does not serve it, so it is left to the library.
        return True
    blob.parent.mkdir(parents=True, exist_ok=True)
    lock = folder.parent / ".locks" / folder.name / f"{sha256}.lock"
    lock.parent.mkdir(parents=True, exist_ok=True)
    with WeakFileLock(lock):
        if blob.exists():
            return False
        partial = blob.with_suffix(".incomplete")
        with partial.open("ab") as file:
            if file.tell() > size:
                file.truncate(file.seek(0))
            http_get(
                url,
                file,
                resume_size=file.tell(),
                headers=build_hf_headers(),
                expected_size=size,
                displayed_filename=name,
            )
        partial.replace(blob)
    return True


def _check(path: Path, discard: bool) -> None:
    """In the cache a file is a link to a blob, which is named after the hub's sha256 of it."""
    blob = path.parent / path.readlink() if path.is_symlink() else path
    if not SHA256.fullmatch(blob.name) or file_sha256(path) == blob.name:
        return
    if not discard:
        raise BadInput(
            f"{path} does not match the hub's sha256: delete {blob.resolve()} to download it again"
        )
    blob.unlink()
    path.unlink()
    raise BadInput(f"the download of {path.name} does not match the hub's sha256: try again")
