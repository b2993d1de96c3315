"""`evaluate`'s keywords as the command line's words, so that one set of checks serves both."""

import re
from argparse import ArgumentError, ArgumentParser
from collections.abc import Mapping
from dataclasses import fields
from functools import cache
from pathlib import PurePath
from typing import Any

from benchproof import registry
from benchproof.core.errors import BadInput, suggestion
from benchproof.core.json_types import JsonObject
from benchproof.core.options import flag_of
from benchproof.core.questions import Question

_OF_PYTEST = {"keyword": "-k", "maxfail": "--maxfail", "junitxml": "--junitxml"}


@cache
def _known() -> dict[str, tuple[JsonObject, bool]]:
    """Each option's terms for argparse, and whether it takes several values."""
    settings = (*fields(registry.run_table()), *fields(registry.model_table()))
    own = {
        each.name: (each.metadata["spec"], "tuple" in str(each.type))
        for each in settings
        # A plan makes no run that could be returned.
        if "spec" in each.metadata and each.name != "plan"
    }
    return own | {name: ({"type": int if name == "maxfail" else str}, False) for name in _OF_PYTEST}


def as_arguments(options: JsonObject) -> tuple[list[str], JsonObject]:
    """The words, and the options that words cannot carry: a label may hold a comma."""
    arguments, as_given = [], JsonObject()
    parser = ArgumentParser(add_help=False, exit_on_error=False, allow_abbrev=False)
    for name, value in options.items():
        if name not in _known():
            raise BadInput(f"evaluate has no option `{name}`. {suggestion(name, _known())}".strip())
        spec, takes_many = _known()[name]
        flag = _OF_PYTEST.get(name) or flag_of(name)
        parser.add_argument(flag, **spec)
        value = value.tolist() if hasattr(value, "tolist") else value
        if isinstance(value, Mapping) and takes_many:
            value = [f"{key}={each}" for key, each in value.items()]
        is_many = takes_many and isinstance(value, list | tuple | range) and len(value) > 0
        if isinstance(value, Question) and name == "question":
            as_given[name] = value
        elif is_many and name == "options":
            as_given[name] = tuple(_word(name, each, spec) for each in value)
        elif isinstance(value, bool) and (spec.get("action") == "store_true" or "const" in spec):
            arguments += [flag] * value
        else:
            words = [_word(name, each, spec) for each in (value if is_many else [value])]
            if spec.get("action") != "append":
                words = [("/" if name == "shard" else ",").join(words)]
            arguments += [f"{flag}={word}" for word in words]
    try:
        parser.parse_args(arguments)
    except ArgumentError as fault:
        raise BadInput(f"{fault.argument_name}: {fault.message}") from None
    return arguments, as_given


def _word(name: str, value: Any, spec: JsonObject) -> str:
    if isinstance(value, bool) and "on" in spec.get("choices", ()):
        return "on" if value else "off"
    is_plain = isinstance(value, str | int | float | PurePath)
    if not is_plain or "store_true" in spec.values() or (type(value) is bool and name != "options"):
        raise BadInput(f"{flag_of(name)} cannot be {value!r:.80}. Its meaning: {spec.get('help')}")
    return str(value)


def in_python(message: str) -> str:
    """With the options that a message names spelt as keywords."""
    names = {flag_of(name): name for name in _known()}
    return re.sub(r"(?<![\w/-])--[a-z-]+", lambda flag: names.get(flag[0], flag[0]), message)
