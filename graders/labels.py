"""Grades a JSON object that gives one label, from a closed list, under each of several names."""

import math
import re
from collections.abc import Mapping, Sequence

from benchproof.core.chat import Reply
from benchproof.core.errors import WrongAnswer
from benchproof.core.json_types import Json, JsonObject
from benchproof.graders.structured import grading_object, object_schema, read_object
from benchproof.graders.wording import in_us_spelling
from benchproof.parsing.words import folded, normalised

Options = Mapping[str, Sequence[str]]


def labels_schema(options: Options, *, nullable: bool = False) -> JsonObject:
    none = [None] if nullable else []
    return object_schema({name: {"enum": [*labels, *none]} for name, labels in options.items()})


def assert_labels(
    reply: Reply | str,
    gold: Mapping[str, str | None],
    options: Options,
    *,
    weights: Mapping[str, float] | None = None,
    nullable: bool = False,
) -> None:
    """Case, spacing, accents and US spelling do not matter, but a label is whole and alone.

    Partial credit is the weighted share of names that are right. The grade's `labels` says for
    each name "right", "empty" (null on both sides), "wrong", "missed", "invented" or "unparsable",
    and its `chosen` holds the option that was named, or null. A gold None needs `nullable`.
    """
    __tracebackhide__ = True
    for name, labels in options.items():
        if name not in gold or gold[name] not in (*labels, *[None] * nullable):
            raise ValueError(f"the gold {name} must be one of {', '.join(labels)}")
    weights = weights or dict.fromkeys(options, 1.0)
    verdicts = dict.fromkeys(options, "unparsable")
    chosen: dict[str, str | None] = dict.fromkeys(options)
    schema = labels_schema(options, nullable=nullable)
    with grading_object(
        "labels", reply, schema, dict(gold), labels=verdicts, chosen=chosen
    ) as facts:
        given = read_object(reply, facts)
        if given.keys().isdisjoint(options):
            raise WrongAnswer("invalid", f"the object has none of {', '.join(options)}")
        for name in given.keys() & options.keys():
            chosen[name] = _option(given[name], options[name])
            verdicts[name] = _verdict(given[name], chosen[name], gold[name])
        faults = {name: v for name, v in verdicts.items() if v not in ("right", "empty")}
        if faults:
            earned = math.fsum(weights[name] for name in options if name not in faults)
            message = ", ".join(f"{name} is {verdict}" for name, verdict in faults.items())
            raise WrongAnswer("mismatch", message, earned / math.fsum(weights.values()))


def _option(given: Json, labels: Sequence[str]) -> str | None:
    if type(given) not in (str, int):  # A label such as "1" may come back as a number.
        return None
    # The closest reading first, since two options may differ only in what a looser one drops.
    for spelling in (_spelling, _loose_spelling):
        alike = [label for label in labels if spelling(label) == spelling(str(given))]
        if alike:
            return alike[0] if spelling is _spelling or len(alike) == 1 else None
    return None


def _spelling(label: str) -> str:
    return re.sub(r"[\s_-]+", " ", normalised(label))


def _loose_spelling(label: str) -> str:
    return re.sub(r"(?<=[a-z]) (?=[a-z])", "", in_us_spelling(folded(_spelling(label))))


def _verdict(given: Json, chosen: str | None, gold: str | None) -> str:
    if gold is None:
        return "empty" if given is None else "invented"
    if given is None:
        return "missed"
    return "right" if chosen == gold else "wrong"
