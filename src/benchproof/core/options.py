"""Dataclass fields as command-line options, so that each setting is declared once."""

import math
from argparse import Action, ArgumentError, ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Callable, Container
from dataclasses import field, fields
from typing import Any, Literal

from benchproof.core.json_types import JsonObject, storable

# Where the manifest keeps a setting: "settings" decide the answers, "invocation" does not.
Section = Literal["settings", "invocation"]


def option(
    help: str,
    default: Any = None,
    *,
    kept: Section | None = "settings",
    locates: bool = False,
    own_data: bool = False,
    runs_code: bool = False,
    if_unused: str | None = None,
    **spec: Any,
) -> Any:
    """A field of a settings class. `spec` goes to argparse.

    A path that `locates` cases may differ between equal runs, as the data's hash covers it. With
    `own_data` it replaces the suites' cases too. `if_unused` refuses it where no suite reads it.
    A path that `runs_code` is never taken from a stored run, which may be a stranger's.
    """
    locates = locates or own_data
    traits = {"locates": locates, "own_data": own_data, "if_unused": if_unused}
    traits |= {"kept": "invocation" if locates else kept, "runs_code": runs_code}
    return field(default=default, metadata={"spec": {"help": help, **spec}, **traits})


def options_with(table: type, trait: str) -> dict[str, Any]:
    """The options that `option` was given this keyword for, and its value."""
    return {each.name: each.metadata[trait] for each in fields(table) if each.metadata.get(trait)}


def profile_key(shape: type, *, kept: Section | None = "settings") -> Any:
    """A field that only a profile can set, because it is a list or a table."""
    return field(default=None, metadata={"shape": shape, "kept": kept})


def flag_of(name: str, prefix: str = "") -> str:
    """A setting as the command line spells it."""
    return f"--{prefix}{name.replace('_', '-')}"


def add_options(
    add: Callable[..., object], table: type, prefix: str = "", only: Container[str] | None = None
) -> None:
    """Declare a settings class's options. Both spellings of one write to the same place."""
    for setting in fields(table):
        if "spec" in setting.metadata and (only is None or setting.name in only):
            spec = dict(setting.metadata["spec"])
            if spec.get("action") != "store_true":
                spec.setdefault("metavar", setting.name.split("_")[-1].upper())
            flag = flag_of(setting.name, prefix)
            add(flag, dest=f"bench_{setting.name}", default=None, **spec)


class _Once(Action):
    def __call__(
        self, parser: ArgumentParser, namespace: Namespace, value: Any, flag: str | None = None
    ) -> None:
        given = vars(namespace).setdefault("_given_once", {})
        if given.setdefault(self.dest, value) != value:
            # The values are not shown, as one may hold a secret.
            advice = (
                "give it once, with commas between the values"
                if self.type in (names, wholes, counts)
                else "keep one, or make a run for each"
            )
            raise ArgumentError(self, f"is given twice, and only the last would count: {advice}")
        setattr(namespace, self.dest, value)


class StrictParser(ArgumentParser):
    """Refuses a second, different value for an option that takes one. argparse keeps the last."""

    def __init__(self, **keywords: Any) -> None:
        super().__init__(**keywords)
        self.register("action", None, _Once)


def given_options(namespace: Namespace, table: type) -> JsonObject:
    """The settings that the command line gave, by field name."""
    given = {each.name: getattr(namespace, f"bench_{each.name}", None) for each in fields(table)}
    return {name: value for name, value in given.items() if value is not None}


def recorded(settings: Any, section: Section) -> JsonObject:
    """The settings of one section that have a value, as plain data. They are not masked."""
    return {
        setting.name: storable(value)
        for setting in fields(settings)
        if setting.metadata.get("kept") == section
        and (value := getattr(settings, setting.name)) not in (None, ())
    }


def names(text: str) -> tuple[str, ...]:
    found = tuple(name.strip() for name in text.split(",") if name.strip())
    if not found:
        raise ArgumentTypeError("needs at least one name")
    return found


def whole(text: str) -> int:
    if not text.isdecimal():
        raise ArgumentTypeError(f"needs a whole number from 0, not {text!r}")
    return int(text)


def wholes(text: str) -> tuple[int, ...]:
    return tuple(map(whole, names(text)))


def counts(text: str) -> tuple[int, ...]:
    return tuple(map(count, names(text)))


def share(text: str) -> float:
    if not 0 <= float(text) <= 1:
        raise ArgumentTypeError(f"needs a number from 0 to 1, not {text!r}")
    return float(text)


def count(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise ArgumentTypeError(f"needs a whole number from 1, not {text!r}")
    return int(text)


def amount(text: str) -> float:
    if not 0 <= float(text) < math.inf:
        raise ArgumentTypeError(f"needs a number from 0, not {text!r}")
    return float(text)


def part(text: str) -> tuple[int, int]:
    index, _, parts = text.partition("/")
    if not (index.isdecimal() and parts.isdecimal() and 1 <= int(index) <= int(parts)):
        raise ArgumentTypeError(f"needs I/N with I from 1 to N, such as 2/4, not {text!r}")
    return int(index), int(parts)
