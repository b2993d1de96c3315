"""Keeps the files that hold case text out of the repository that a results folder is in."""

import re
from pathlib import Path

# Narrow, as the folder may hold the user's own files too.
_RUN = "[0-9]" * 8 + "-" + "[0-9]" * 6 + "-*"
_LINES = (
    "# benchproof: these hold the text and images of cases. Manifests and baselines are for git.",
    *(f"/{_RUN}{ending}" for ending in (".raw", ".log", ".videos/")),
    f"/images/{'[0-9a-f]' * 8}{'?' * 56}*",
    f"/.{_RUN}.lock",
    "/.*.draft",
)


def keep_out_of_git(folder: Path) -> None:
    """A `.gitignore` that is there is added to, unless it asks for `.raw` files to be kept."""
    path = folder / ".gitignore"
    old = path.read_bytes() if path.exists() else None
    if old is None or not re.search(rb"(?m)^(?:# benchproof: |!.*\.raw\b)", old):
        # A new one ignores itself, so that a run leaves nothing to commit but its manifest.
        lines = (*_LINES, "/.gitignore") if old is None else ("", *_LINES)
        with path.open("a") as file:
            file.write("\n".join(lines) + "\n")
