"""The published JSON Schemas, from the types. `python -m selftest.schemas` writes them anew."""

import json
from pathlib import Path

import msgspec

from benchproof import records
from benchproof.gates.baseline import Header
from benchproof.gates.baseline_lines import Detail, Options, Sample
from benchproof.records import manifest, rows
from benchproof.records.record import TYPED, OpenRecord, Record

FOLDER = Path(records.__file__).with_name("schemas")
_DIALECT = {"$schema": "https://json-schema.org/draft/2020-12/schema"}
_REMARK = {"$ref": "#/$defs/Remark"}
_REFERENCE = {
    "description": "Stands for a value that this line or an earlier one lists under `shared`.",
    "type": "object",
    "properties": {
        "$shared": {"description": "The value's name.", "type": "string"},
        "values": {"description": "The shared value is the list of their keys.", "type": "array"},
        "likeliest": {"description": "The greatest of their values.", "type": "object"},
        "rest": {"description": "The others: little-endian doubles, in base64.", "type": "string"},
        "of_call": {"description": "The values are that call's probabilities.", "type": "integer"},
        "$joined": {"description": "The pieces of a text.", "type": "array"},
    },
    "additionalProperties": False,
    "anyOf": [{"required": ["$shared"]}, {"required": ["$joined"]}],
}
# Where else a reference may stand, any JSON may.
_MAY_REFER = {"Call": ["prompt"], "Grade": ["options", "probabilities", "gold_probabilities"]}
# What `accept` keeps to.
_BASELINE_BOUNDS = {
    "Header": {"baseline_format": {"minimum": 1}},
    "SuiteHeader": {"rows": {"minimum": 1}, "scorer_version": {"minimum": 0}},
}


def _as_stored(root):
    """msgspec describes the types, which differ from their JSON as `Record.to_json` says."""
    schema = msgspec.json.schema(root)
    for name, described in schema["$defs"].items():
        kind, properties = vars(manifest).get(name) or vars(rows).get(name), described["properties"]
        del described["title"]
        for key, each in list(properties.items()):
            each.pop("default", None)
            for members in ("items", "additionalProperties"):
                if each.get(members) == _REMARK:
                    properties[key + TYPED] = dict(each)
                    each[members] = {"type": "string"}
        if kind and issubclass(kind, Record):
            required = {*described["required"], *kind.always}
            described["required"] = [key for key in properties if key in required]
        if kind and issubclass(kind, OpenRecord):
            del properties["facts"]
            described["additionalProperties"] = True
    return _DIALECT | schema


def _manifest():
    schema = _as_stored(records.Manifest)
    remark = schema["$defs"]["Remark"]
    del remark["properties"]["text"], remark["required"]
    remark["description"] = "What programs read of the text in the same place of the key beside it."
    return schema


def _row():
    schema = _as_stored(records.Row)
    defined = schema["$defs"]
    defined["Reference"] = _REFERENCE
    defined["Row"]["properties"]["shared"] = {
        "description": "Marks a row with references, and lists the values that are new, by name.",
        "type": "object",
    }
    for name, keys in _MAY_REFER.items():
        properties = defined[name]["properties"]
        for key in keys:
            properties[key]["anyOf"].append({"$ref": "#/$defs/Reference"})
    return schema


def _baseline():
    lines, defined = msgspec.json.schema_components([Header, Sample, Options, Detail])
    for described in defined.values():
        del described["title"]
    for name, bounds in _BASELINE_BOUNDS.items():
        for key, bound in bounds.items():
            defined[name]["properties"][key] |= bound
    defined["Header"]["additionalProperties"] = False
    about = "One line of a baseline: the header, then samples, lists of options, and details."
    return _DIALECT | {"description": about, "oneOf": list(lines), "$defs": defined}


def _text(value, depth=0):
    """A line for each property."""
    if depth == 4 or not isinstance(value, dict):
        return json.dumps(value)
    indent = "\n" + "  " * depth
    lines = (
        f"{indent}  {json.dumps(key)}: {_text(each, depth + 1)}" for key, each in value.items()
    )
    return "{" + ",".join(lines) + indent + "}"


def generated():
    """Each file's text."""
    schemas = {"manifest": _manifest(), "row": _row(), "baseline": _baseline()}
    return {FOLDER / f"{name}.schema.json": _text(each) + "\n" for name, each in schemas.items()}


if __name__ == "__main__":
    for path, text in generated().items():
        path.write_text(text)
