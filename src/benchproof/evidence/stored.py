"""What the commands that read a stored run need from its manifest."""

from argparse import Namespace
from dataclasses import fields
from functools import cache
from importlib.resources import files
from typing import TYPE_CHECKING

import msgspec

from benchproof.errors import BadInput
from benchproof.evidence.bundle import Bundle, read_raw
from benchproof.evidence.figures import built_in_reporters, figures_of, with_figures
from benchproof.options import given_options
from benchproof.plain import Json, JsonObject, as_on_disk
from benchproof.settings import CASE_FILE_OPTIONS, RunSettings

if TYPE_CHECKING:
    from jsonschema_rs import Draft202012Validator

# Of the options that do not decide the answers, those that say where the cases are.
_LOCATIONS = ("suite", "cases", "doom_wording", "screenspot_dir", "documents")


def schema_fault(name: str, value: Json) -> str | None:
    """Where a "manifest" or a "row" first breaks its published schema."""
    validator = _validator(name)
    if validator.is_valid(value):
        return None
    fault = next(validator.iter_errors(value))
    return f"at /{'/'.join(map(str, fault.instance_path))}, {fault.message:.200}"


@cache
def _validator(name: str) -> "Draft202012Validator":
    # The jsonschema package would take minutes over 100,000 rows.
    from jsonschema_rs import Draft202012Validator

    schema = files("benchproof.evidence") / "schemas" / f"{name}.schema.json"
    return Draft202012Validator(msgspec.json.decode(schema.read_bytes()))


def current_manifest(bundle: Bundle) -> JsonObject:
    """The manifest; for a run that is still going or was killed, with its rows' figures."""
    manifest = bundle.read_manifest()
    if fault := schema_fault("manifest", manifest):
        raise BadInput(f"{bundle.manifest_path} is not a benchproof manifest: {fault}")
    if manifest["raw_sha256"] is None and bundle.raw_path.exists():
        figures = figures_of(read_raw(bundle.raw_path), built_in_reporters())
        manifest["suites"] = with_figures(manifest["suites"], figures)
    return manifest


def settings_of(manifest: JsonObject, arguments: Namespace) -> RunSettings:
    """The settings that load the run's cases again. `arguments` may name its case file anew."""
    stored = manifest["settings"] | {key: manifest["invocation"].get(key) for key in _LOCATIONS}
    stored |= {key: as_on_disk(stored[key]) for key in _LOCATIONS if isinstance(stored[key], str)}
    given = given_options(arguments, RunSettings)
    stored |= {name: given[name] for name in CASE_FILE_OPTIONS if name in given}
    known = {each.name: stored.get(each.name) for each in fields(RunSettings)}
    try:
        return msgspec.convert({k: v for k, v in known.items() if v is not None}, RunSettings)
    except msgspec.ValidationError as fault:
        raise BadInput(f"the settings of {manifest['run_id']} cannot be used: {fault}") from None
