"""A model of the user's own: `--backend=package.module:factory`."""

import hashlib
import sys
from pathlib import Path

from benchproof.backends.base import Backend
from benchproof.backends.custom.backend import CustomBackend
from benchproof.backends.custom.loading import find_target
from benchproof.core.settings import ModelSettings


def create(settings: ModelSettings) -> Backend:
    module, target = find_target(str(settings.backend))
    code = {}
    # Read now: the file may be edited while the run goes on.
    if (file := Path(getattr(module, "__file__", None) or "")).is_file():
        code["source_sha256"] = hashlib.sha256(file.read_bytes()).hexdigest()
    if version := getattr(sys.modules.get(module.__name__.partition(".")[0]), "__version__", None):
        code["package_version"] = str(version)
    return CustomBackend(target, settings, code)
