"""Commands that are typed by habit from other tools, and what was meant by them."""

import os
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import fields
from pathlib import Path

from benchproof import registry
from benchproof.backends.profiles import read_profiles
from benchproof.core.options import flag_of

_UNDERSCORED = re.compile(r"--[a-z-]+_[a-z_-]+(?==|$)")
# A file, a folder or a hub id. No expression of pytest's marks looks like one.
_MODEL = re.compile(r"\S*/\S*|.*\.(?:gguf|onnx)", re.IGNORECASE)


def slips(words: Sequence[str]) -> Iterator[tuple[slice, list[str]]]:
    """Where each one is, and the words that belong there."""
    at = 0
    while at < len(words):
        flag, equals, value = words[at].partition("=")
        given, end = flag, at + 1
        if _UNDERSCORED.fullmatch(flag) and _is_ours(flag.replace("_", "-")):
            flag = flag.replace("_", "-")
        if flag in _FURTHER and not equals and end < len(words):
            value, end = words[end], end + 1
        if flag == "-m" and _is_model(value):
            flag = "--model"
        values = [value]
        while flag in _FURTHER and end < len(words) and _FURTHER[flag](values[-1], words[end]):
            values.append(words[end])
            end += 1
        is_taken_for_an_option = flag == "--server-arg" and not equals and value.startswith("-")
        if flag in _FURTHER and (flag != given or values[1:] or is_taken_for_an_option):
            yield slice(at, end), [f"{flag}={each}" for each in values]
        elif flag != given:
            yield slice(at, end), [f"{flag}{equals}{value}"]
        at = end


def mended(words: Sequence[str]) -> list[str]:
    result = list(words)
    for place, meant in reversed(list(slips(words))):
        result[place] = meant
    return result


def _is_ours(flag: str) -> bool:
    tables = (registry.run_table(), registry.model_table())
    return any(flag == flag_of(each.name) for table in tables for each in fields(table))


def _is_model(value: str) -> bool:
    return bool(_MODEL.fullmatch(value)) or value in read_profiles(Path.cwd())


def _is_of_one_glob(before: str, word: str) -> bool:
    """The shell makes a word of each file, and pytest would look for tests in all but the first."""
    return not word.startswith("-") and all(w.lower().endswith(".gguf") for w in (before, word))


def _is_its_value(before: str, word: str) -> bool:
    is_of_tests = os.path.isdir(word) or word.partition("::")[0].endswith(".py")
    return bool(re.fullmatch(r"--?[a-zA-Z][\w-]*", before)) and not (
        is_of_tests or re.match(r"-\D", word)
    )


# For an option: whether the word after one of its values is one more.
_FURTHER: dict[str, Callable[[str, str], bool]] = {
    "-m": lambda before, word: False,
    "--model": _is_of_one_glob,
    "--server-arg": _is_its_value,
}
