"""The systemone backend's options."""

from dataclasses import dataclass

from benchproof.core.options import option
from benchproof.core.settings import ModelSettings
from benchproof.registry import BackendSpec


@dataclass(frozen=True, kw_only=True)
class SystemOneSettings(ModelSettings):
    dialect: str | None = option("a System One server's kind (default: found by trying)")


BACKEND = BackendSpec("benchproof.backends.systemone:create", SystemOneSettings, is_served=True)
