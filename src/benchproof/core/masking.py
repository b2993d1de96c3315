"""Keeps keys out of what is printed or stored.

What a user writes for another program is masked unless it is known to be harmless. A stored mask
ends in a short hash of the value, so that runs which differ in it are still told apart. A value
that is named as a credential gets none: it decides no answer, and may be renewed before a resume.
"""

import hashlib
import json
import os
import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cache

from benchproof.core.harmless import KEY_SHAPE, is_harmless, is_plain, is_wordy, may_be_key
from benchproof.core.json_types import Json, JsonObject

MASK = "***"
# A shorter key is a placeholder such as "1234" or "none", which other text may well contain.
SHORTEST_SECRET = 12

_MASKED = re.compile(r"\*\*\*[0-9a-f]{0,6}")
_CREDENTIAL = re.compile(
    r"-*(?:key|token|hft)|.*(?:(?:api|access|secret|ssl)[-_]?key|secret|passw(?:or)?d|credentials?"
    r"|(?:access|api|auth|bearer|hf|hub|refresh|session)[-_]?token|\bauth|_auth|authorization)",
    re.IGNORECASE,
)
_SECRET_NAME = re.compile(rf"{_CREDENTIAL.pattern}|.*[-_](?:key|token)", re.IGNORECASE)
_OPTION = r"--[A-Za-z][\w.-]*|-[A-Za-z]{1,6}|-[a-z][a-z_-]*"
_NAMED = re.compile(
    rf"({_OPTION})(?:([= ]+)(.*))?|([A-Z][A-Z0-9_]*|[a-z][a-z_.]*)(=)([^=].*)", re.DOTALL
)
_ADDRESS = re.compile(
    r"(?P<scheme>\b[a-z][a-z0-9+]{1,20}://)(?:(?P<login>[^/\s]*)@)?(?P<host>[^/?#\s\"']*)"
    r"(?P<path>[^?#\s\"']*?)(?P<query>[?#][^\s\"']*?)?(?=[.,;:)]*(?:[\s\"']|$))"
)
_WORD_LISTS = ("server_arg", "image_option", "arguments", "environment", "variables")


# What this process has sent to a server and masks in its settings.
_passed_on: set[str] = set()


def scrubbed(text: str) -> str:
    """An error's text, without the keys of the environment or of the model's settings."""
    return _without(sorted(_passed_on, key=len, reverse=True), _without_variables(text))


def known_secrets() -> list[str]:
    """All that `scrubbed` takes out."""
    return [*_secrets_in_environment(), *_passed_on]


def _without_variables(text: str) -> str:
    return _without(_secrets_in_environment(), text)


def _without(secrets: Iterable[str], text: str) -> str:
    for secret in secrets:
        text = text.replace(secret, MASK)
    return text


@cache
def _secrets_in_environment() -> list[str]:
    return [key for key in named_as_keys(os.environ.items()) if len(key) >= SHORTEST_SECRET]


def named_as_keys(variables: Iterable[tuple[str, str]]) -> list[str]:
    return [value.strip() for name, value in variables if _SECRET_NAME.fullmatch(name)]


@dataclass(frozen=True)
class _Masker:
    # What stands in place of a value that may be a secret, and of one that is named as one.
    unknown: Callable[[str], str]
    credential: Callable[[str], str] = lambda _: MASK

    def hidden(self, name: str, value: str) -> str:
        if _MASKED.fullmatch(value):
            return value
        return self.credential(value) if _CREDENTIAL.fullmatch(name) else self.unknown(value)

    def value(self, name: str, value: Json) -> Json:
        if isinstance(value, dict):
            return {self.key(key): self.value(key, each) for key, each in value.items()}
        if isinstance(value, list | tuple):
            return [self.value(name, each) for each in value]
        if value is None or isinstance(value, bool):
            return value
        if isinstance(value, int | float) and not _CREDENTIAL.fullmatch(name):
            return value
        return self.text(name, str(value))

    def key(self, name: str) -> str:
        return self.unknown(name) if may_be_key(name) else name

    def text(self, name: str, text: str) -> str:
        if _SECRET_NAME.fullmatch(name) or _without_variables(text) != text:
            return self.hidden(name, text)
        if _ADDRESS.fullmatch(text):
            return _ADDRESS.sub(self.address, text)
        if isinstance(table := _parsed(text), dict | list):
            shown = self.value(name, table)
            return text if shown == table else json.dumps(shown)
        return self.prose(text) if is_harmless(name, text) else self.hidden(name, text)

    def words(self, words: Iterable[str]) -> list[str]:
        """Every word after an option counts as its value, as some take several."""
        shown, option, is_due = [], "", False
        for word in words:
            named = None if is_due else _NAMED.fullmatch(word)
            if named is None or may_be_key(named[1] or named[4]):
                # Before any option, a word with a slash is a model's id or an image's.
                shown.append(self.text(option or "model" * ("/" in word), word))
                is_due = False
                continue
            name, between, value = named.group(1, 2, 3) if named[1] else named.group(4, 5, 6)
            shown.append(name + between + self.text(name, value) if between else word)
            option = name if named[1] else option
            is_due = not between and bool(_CREDENTIAL.fullmatch(name))
        return shown

    def command(self, words: Iterable[str]) -> list[str]:
        program, *arguments = words
        is_a_name = re.fullmatch(r"[^\s=]+", program) and not may_be_key(program)
        return [*([program] if is_a_name else self.words([program])), *self.words(arguments)]

    def address(self, found: re.Match[str]) -> str:
        def parameter(pair: re.Match[str]) -> str:
            return f"{pair[1] or ''}{self.text((pair[1] or '').rstrip('='), pair[2])}"

        login = f"{self.credential(found['login'])}@" if found["login"] else ""
        parts = (
            each if is_wordy(each) else self.unknown(each) for each in found["path"].split("/")
        )
        query = re.sub(r"(?<=[?&#])([\w.-]+=(?=[^=&]))?([^&#]+)", parameter, found["query"] or "")
        return f"{found['scheme']}{login}{found['host']}{'/'.join(parts)}{query}"

    def prose(self, text: str) -> str:
        text = _ADDRESS.sub(self.address, _without_variables(text))
        return text if is_plain(text) else KEY_SHAPE.sub(lambda key: self.unknown(key[0]), text)

    def layer(self, spec: str) -> str:
        parts = spec.split(":", 2)
        return ":".join([*parts[:2], *map(self.argument, parts[2:])])

    def argument(self, text: str) -> str:
        return text if len(text) <= 6 or is_wordy(text) else self.text("", text)


def _parsed(text: str) -> Json:
    try:
        return json.loads(text) if text.startswith(("{", "[")) else None
    except ValueError:
        return None


@cache
def _with_hash(value: str) -> str:
    """Slow and short, so that it neither confirms a guess cheaply nor singles one out."""
    text = value.encode(errors="backslashreplace")
    return MASK + hashlib.pbkdf2_hmac("sha256", text, b"benchproof", 20_000)[:3].hex()


_STORED, _SHOWN = _Masker(_with_hash), _Masker(lambda _: MASK)
masked_words, masked_argument = _STORED.words, _STORED.argument
shown_words, shown_command = _SHOWN.words, _SHOWN.command


def shown_arguments(words: Iterable[str]) -> list[str]:
    """A command line of benchproof's or pytest's."""
    shown, passed_on, option = [], [], ""
    for word in words:
        start, value = "", word
        if word.startswith("-") and not option.endswith("server-arg"):
            option, equals, value = word.partition("=")
            start = option + equals
            if not equals:
                shown.append(word)
                continue
        if option.endswith("server-arg"):
            passed_on.append(value)
            value = shown_words(passed_on)[-1]
        elif _SECRET_NAME.fullmatch(option):
            value = MASK
        else:
            value = _SHOWN.layer(value) if option.endswith("-layer") else _SHOWN.prose(value)
        shown.append(start + value)
        option = ""
    return shown


def masked_table(table: JsonObject) -> JsonObject:
    """A table that the user wrote for a server."""
    return dict(_STORED.value("", table))


def secrets_in(words: Iterable[str]) -> list[str]:
    """What `shown_words` hides."""
    return _hidden_by(lambda masker: masker.words(words))


def scrub_from_errors(table: JsonObject | None, address: str | None) -> None:
    """A server's error may repeat what it was sent."""
    hidden = _hidden_by(lambda masker: masker.value("", [table, address]))
    # The second word is the key of a header such as "Bearer KEY".
    keys = (key for value in hidden for key in (value, *value.split()[1:2]))
    _passed_on.update(key for key in keys if len(key) >= SHORTEST_SECRET)


def _hidden_by(masking: Callable[[_Masker], object]) -> list[str]:
    found: list[str] = []

    def note(value: str) -> str:
        found.append(value)
        return MASK

    masking(_Masker(note, note))
    return found


def masked_record(value: Json, name: str = "") -> Json:
    """Settings, or a backend's account of itself. Masking them again changes nothing.

    They are written to be stored, so only the parts that are passed on are masked by default.
    """
    if isinstance(value, dict):
        if name == "extra_body":
            return masked_table(value)
        return {key: masked_record(each, key) for key, each in value.items()}
    if isinstance(value, list | tuple):
        is_words = bool(value) and all(isinstance(each, str) for each in value)
        if is_words and name == "server_command":
            return _STORED.command(value)
        if is_words and name in _WORD_LISTS:
            return masked_words(value)
        return [masked_record(each, name) for each in value]
    if not isinstance(value, str):
        return value
    if _CREDENTIAL.fullmatch(name) or (_SECRET_NAME.fullmatch(name) and len(value) > 8):
        return _STORED.hidden(name, value)
    return _STORED.layer(value) if name == "layer" else _STORED.prose(value)


def masked_run(run: JsonObject) -> JsonObject:
    """A manifest or a baseline's header, also one that was written when less was masked."""
    parts = ("backend", "settings", "invocation")
    return run | {part: masked_record(run[part]) for part in parts if part in run}
