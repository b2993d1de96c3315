"""Fields to extract from a document, and the words that ask for them."""

import json
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Literal, get_args

from benchproof.core.chat_cases import JsonCase
from benchproof.core.errors import BadInput, suggestion
from benchproof.core.json_types import Json, JsonObject

Kind = Literal[
    "text", "code", "amount", "number", "date", "free", "boolean",
    "names", "texts", "codes", "amounts", "numbers", "dates",
    "object", "rows",
]  # fmt: skip
NESTED = ("object", "rows")
# Those that hold values, and that a user can state.
KINDS: tuple[Kind, ...] = tuple(kind for kind in get_args(Kind) if kind not in NESTED)

MAX_ROWS = 300

_JSON_TYPES = {"amount": "number", "number": "number", "boolean": "boolean"}


@dataclass(frozen=True, slots=True)
class Field:
    """`kind` says when two values are the same one.

    text: equal but for case, accents, spacing, commas and full stops. code: an identifier, equal
    but for case, spaces and marks that only group it. amount: money, within 0.01. number: equal.
    date: the same day. free: token F1 of 0.6 or more, and no plain contradiction. boolean: equal.
    A plural is a list of such items, in any order. A company's legal form may be left off.
    object: it has `parts`, each a field. rows: a list of such objects, in any order.
    """

    name: str
    kind: Kind
    description: str = ""
    # How many items a list may have beside the gold's, or how many synonyms a `free` value may use.
    extras: int = 0
    # That of a gold amount which is given as a bare number. An answer in another one is wrong.
    currency: str = ""
    parts: tuple["Field", ...] = ()

    @property
    def is_list(self) -> bool:
        return self.kind.endswith("s")

    @property
    def item_kind(self) -> str:
        return self.kind.removesuffix("s")

    def __post_init__(self) -> None:
        object.__setattr__(self, "parts", tuple(self.parts))
        if (self.kind in NESTED) != bool(self.parts):
            raise BadInput(
                f"the field `{self.name}` is {self.kind}: only an object and rows have parts, "
                "and they need some"
            )
        if self.kind not in (*KINDS, *NESTED):
            raise BadInput(
                f"the field `{self.name}` has the unknown type {self.kind!r}. "
                f"{suggestion(str(self.kind), KINDS)}Types: {', '.join(KINDS)}"
            )


@dataclass(frozen=True, kw_only=True, slots=True)
class ExtractionCase(JsonCase):
    """A field that `gold` lacks is asked for and not scored."""

    fields: tuple[Field, ...]

    @property
    def unscored(self) -> list[str]:
        return list(dict.fromkeys(lacking(self.fields, self.gold)))

    def content(self) -> Json:
        return JsonCase.content(self) | {"kinds": kinds_of(self.fields)}


def kinds_of(fields: Iterable[Field], prefix: str = "") -> dict[str, Kind]:
    """Those of the fields that hold values, by paths such as `items.price`."""
    kinds: dict[str, Kind] = {}
    for field in fields:
        path = prefix + field.name
        kinds |= kinds_of(field.parts, f"{path}.") if field.parts else {path: field.kind}
    return kinds


def lacking(fields: Iterable[Field], gold: JsonObject, prefix: str = "") -> Iterator[str]:
    """The paths that have no gold, in the whole or in any of its rows."""
    for field in fields:
        if field.name not in gold:
            yield prefix + field.name
        elif field.parts and (value := gold[field.name]):
            for inner in value if field.is_list else [value]:
                yield from lacking(field.parts, inner, f"{prefix}{field.name}.")


def has_value(gold: Json) -> bool:
    """Whether it is anything but None, or objects that hold only that."""
    return any(map(has_value, gold.values())) if isinstance(gold, dict) else gold is not None


def fields_schema(fields: Iterable[Field]) -> JsonObject:
    """The JSON Schema of an answer: every field is required, and may be null."""
    properties = {field.name: _property(field) for field in fields}
    return {
        "type": "object",
        "properties": properties,
        "required": list(properties),
        "additionalProperties": False,
    }


def fields_instruction(fields: Sequence[Field]) -> str:
    """The sentences that ask for the fields, ending in their schema."""
    kinds = {kind.removesuffix("s") for kind in kinds_of(fields).values()}
    sentences = [
        "Reply with one JSON object and nothing else.",
        "Give every key, and use null for a value that is not there.",
        *["Write dates as YYYY-MM-DD."] * ("date" in kinds),
        *["Write numbers as JSON numbers, with no unit."] * bool(kinds & {"amount", "number"}),
        "The object must follow this JSON Schema:",
    ]
    return f"{' '.join(sentences)}\n{json.dumps(fields_schema(fields), ensure_ascii=False)}"


def types_shown(cases: Iterable[object]) -> str | None:
    """The types in force, as the option that would state them, for a user to check."""
    asked = dict.fromkeys(case.fields for case in cases if isinstance(case, ExtractionCase))
    kinds = kinds_of(field for fields in asked for field in fields)
    if not kinds:
        return None
    remark = " (a number must be equal; an amount may be off by 0.01)"
    pairs = ", ".join(f"{name}={kind}" for name, kind in kinds.items())
    return f"field types: {pairs}" + remark * ("number" in kinds.values())


def _property(field: Field) -> JsonObject:
    item: JsonObject = {"type": _JSON_TYPES.get(field.item_kind, "string")}
    if field.parts:
        item = fields_schema(field.parts)
    elif field.item_kind == "date":
        # Not \d, which some servers' grammars lack.
        item["pattern"] = "^[0-9]{4}-[0-9]{2}-[0-9]{2}$"
    schema: JsonObject = {"type": "array", "items": item} if field.is_list else item
    schema["type"] = [schema["type"], "null"]
    if field.description:
        schema["description"] = field.description
    return schema
