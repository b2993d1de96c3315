"""A server's key: where it comes from, and how it stays out of all that is shown or stored."""

import os
import re
from collections.abc import Mapping
from urllib.parse import urlsplit

from benchproof.core.errors import BadInput
from benchproof.core.json_types import Json
from benchproof.core.masking import MASK, SHORTEST_SECRET
from benchproof.core.settings import ModelSettings

DEFAULT_VARIABLE = "BENCH_KEY"


class Hidden(str):
    """Masked where a traceback shows local variables, those of aiohttp too."""

    def __repr__(self) -> str:
        return repr(MASK)


class Key:
    """The value of an environment variable; with no variable, there is no key."""

    def __init__(self, variable: str | None = None) -> None:
        self.variable = variable
        self._value = Hidden(os.environ[variable].strip() if variable else "")
        if not re.fullmatch(r"[ -~]*", self._value):
            raise BadInput(f"{variable} holds a line break or another character that no key has")
        self._is_secret = len(self._value) >= SHORTEST_SECRET
        # What else an error may echo, such as a proxy's password.
        self.other_secrets: tuple[str, ...] = ()

    @classmethod
    def find(cls, settings: ModelSettings, fallbacks: Mapping[str, str]) -> "Key":
        """`fallbacks` maps a host to its maker's own variable, which goes only there, by HTTPS."""
        if named := settings.key_env:
            if os.environ.get(named, "").strip():
                return cls(named)
            # What does not look like a variable's name may be the key itself.
            is_a_name = re.fullmatch(r"[A-Z_][A-Z0-9_]*", named)
            shown = f"{named}, which" if is_a_name else "a variable that"
            raise BadInput(f"--key-env names {shown} is not set: export the key under that name")
        url = urlsplit(settings.base_url or "")
        fallback = fallbacks.get(url.hostname or "") if url.scheme == "https" else None
        names = (DEFAULT_VARIABLE, fallback)
        return cls(next((name for name in names if name and os.environ.get(name)), None))

    def headers(self, *, is_azure: bool = False) -> dict[str, str]:
        if not self._value:
            return {}
        bearer: dict[str, str] = {"Authorization": Hidden(f"Bearer {self._value}")}
        # Azure would refuse one of its own sign-in tokens as a key.
        return (
            bearer | {"api-key": self._value} if is_azure and self._value[:3] != "eyJ" else bearer
        )

    def scrub(self, value: Json) -> Json:
        """Text or JSON data without the key. Join a stream's pieces first: it may span several."""
        if not self._is_secret:
            return value
        if isinstance(value, str):
            return value.replace(self._value, MASK)
        if isinstance(value, dict):
            return {self.scrub(name): self.scrub(each) for name, each in value.items()}
        return [self.scrub(each) for each in value] if isinstance(value, list) else value

    def scrub_error(self, text: str) -> str:
        """Error text is never graded, so here a short key goes too."""
        for secret in filter(None, (self._value, *self.other_secrets)):
            if len(secret) >= SHORTEST_SECRET:
                text = text.replace(secret, MASK)
            else:
                text = re.sub(rf"(?<!\w){re.escape(secret)}(?!\w)", MASK, text)
        return text
