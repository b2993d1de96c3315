"""What all records share: the way to and from the JSON of a bundle."""

from collections.abc import Callable, Mapping
from functools import cache, partial
from typing import TYPE_CHECKING, Annotated, Any, ClassVar, Self, get_args, get_origin

import msgspec
from msgspec import NODEFAULT, Meta, Struct, structs

from benchproof.core.json_types import Json, JsonObject
from benchproof.records.remarks import Remark

Count = Annotated[int, Meta(ge=0)]
Positive = Annotated[int, Meta(ge=1)]
# A whole number stays one.
Number = int | float
Amount = Count | Annotated[float, Meta(ge=0)]
Share = Annotated[float, Meta(ge=0, le=1)]
Sha256 = Annotated[str, Meta(pattern="^[0-9a-f]{64}$")]

# Remarks are stored as their texts. The rest of each lies under the same key with this ending.
TYPED = "_typed"


class Record(Struct, kw_only=True, omit_defaults=True, forbid_unknown_fields=True):
    """In JSON, a field that has its default is left out."""

    # But for these, which a bundle must have.
    always: ClassVar[tuple[str, ...]] = ()

    @classmethod
    def from_json(cls, data: Json) -> Self:
        """Raises `msgspec.ValidationError`, which says where the data is wrong."""
        return msgspec.convert(_folded(cls, data), cls)

    def to_json(self) -> JsonObject:
        """As a bundle has it. Values that hold no record are not copied."""
        defaults, nested, remarks = _layout(type(self))
        data = {
            name: value
            for (name, default), value in zip(defaults.items(), structs.astuple(self), strict=True)
            if type(value) is not type(default) or value != default
        }
        for name in nested:
            if name in data:
                data[name] = _each(_unfolded, data[name])
        for name in remarks:
            if said := data.get(name):
                data[name] = _each(str, said)
                typed = _each(_without_text, said)
                if any(typed.values() if isinstance(typed, dict) else typed):
                    data[name + TYPED] = typed
        return data

    def replace(self, **changes: Json) -> Self:
        return structs.replace(self, **changes)

    # A notebook may read a record as the dictionary that the bundle holds. Our code must not.
    if not TYPE_CHECKING:

        def __getitem__(self, key):
            return self.to_json()[key]

        def __iter__(self):
            return iter(self.to_json())

        def __len__(self):
            return len(self.to_json())

        def __bool__(self):
            return True

        def __or__(self, other):
            return self.to_json() | other

        get, __contains__ = Mapping.get, Mapping.__contains__
        keys, values = Mapping.keys, Mapping.values

        def items(self):
            return self.to_json().items()


Mapping.register(Record)


class RecordDict(JsonObject):
    """A record for a user's code: a real dictionary of its JSON, with its fields as attributes."""

    def __init__(self, record: Record) -> None:
        super().__init__(record.to_json())
        self._record = record

    def __getattr__(self, name: str) -> Json:
        # A copy has no record until it has been filled.
        return getattr(self.__getattribute__("_record"), name)


class OpenRecord(Record, kw_only=True):
    """One whose further keys are kept whole in `facts`. In JSON they lie beside its fields."""

    # It also has the fields that were given as null, so that they are stored so.
    facts: JsonObject = {}

    @classmethod
    def of(cls, **keys: Json) -> Self:
        """From its fields and its further facts, all by name."""
        return cls(**cls._sorted_out(keys))

    @classmethod
    def _sorted_out(cls, data: Mapping[str, Json]) -> JsonObject:
        defaults, fields, facts = _layout(cls)[0], JsonObject(), JsonObject()
        for key, value in data.items():
            if key in defaults and (value is not None or defaults[key] is NODEFAULT):
                (facts if key == "facts" else fields)[key] = value
            else:
                facts[key] = value
        return fields | {"facts": facts}

    def to_json(self) -> JsonObject:
        data = super().to_json()
        for key, value in data.pop("facts", {}).items():
            data.setdefault(key, value)
        return data


@cache
def _layout(kind: type[Record]) -> tuple[JsonObject, dict[str, Any], tuple[str, ...]]:
    """Each field's default, the types of those that hold records, and those that hold remarks."""
    fields = structs.fields(kind)
    defaults = {
        field.name: field.default if field.default_factory is NODEFAULT else field.default_factory()
        for field in fields
    }
    return (
        defaults | dict.fromkeys(kind.always, NODEFAULT),
        {field.name: field.type for field in fields if _holds(field.type, Record)},
        tuple(field.name for field in fields if _holds(field.type, Remark)),
    )


def _holds(kind: Any, wanted: type) -> bool:
    if get_origin(kind):
        return any(_holds(each, wanted) for each in get_args(kind))
    return isinstance(kind, type) and issubclass(kind, wanted)


def _each(change: Callable[[Any], Any], value: Json) -> Json:
    if isinstance(value, dict):
        return {key: change(each) for key, each in value.items()}
    return [change(each) for each in value] if isinstance(value, list | tuple) else change(value)


def _unfolded(value: Json) -> Json:
    if isinstance(value, Record):
        return value.to_json()
    return _each(_unfolded, value) if isinstance(value, dict | list) else value


def _without_text(remark: Remark) -> JsonObject:
    typed: JsonObject = msgspec.to_builtins(Remark.of(remark))
    del typed["text"]
    return typed


def _folded(kind: Any, data: Json) -> Json:
    """Stored JSON in the shape of the types. What has another shape is left for msgspec to name."""
    if not isinstance(data, dict | list):
        return data
    if not isinstance(kind, type):
        is_container, inner = _inside(kind)
        return _each(partial(_folded, inner), data) if is_container else _folded(inner, data)
    if not (issubclass(kind, Record) and isinstance(data, dict)):
        return data
    if missing := [key for key in kind.always if key not in data]:
        raise msgspec.ValidationError(f"Object missing required field `{missing[0]}`")
    _, nested, remarks = _layout(kind)
    data = data | {key: _folded(inner, data[key]) for key, inner in nested.items() if key in data}
    for key in remarks:
        if key in data:
            data[key] = _with_text(data[key], data.pop(key + TYPED, None))
    return kind._sorted_out(data) if issubclass(kind, OpenRecord) else data


@cache
def _inside(kind: Any) -> tuple[bool, Any]:
    """Whether a type is a container, and that of its values. Else the first type that it names."""
    is_container = get_origin(kind) in (list, dict)
    return is_container, get_args(kind)[-1 if is_container else 0]


def _with_text(texts: Json, typed: Json) -> Json:
    try:
        if typed is None:
            return _each(lambda text: {"text": text}, texts)
        if isinstance(texts, dict):
            return {key: typed[key] | {"text": text} for key, text in texts.items()}
        return [each | {"text": text} for text, each in zip(texts, typed, strict=True)]
    except (LookupError, TypeError, ValueError):
        raise msgspec.ValidationError(f"Remarks do not match their `{TYPED}` part") from None
