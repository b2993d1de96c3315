"""What the commands that read a stored run need from its manifest."""

from argparse import Namespace
from dataclasses import fields

import msgspec

from benchproof.core.errors import BadInput
from benchproof.core.json_types import JsonObject, as_on_disk
from benchproof.core.options import given_options
from benchproof.core.settings import CASE_FILE_OPTIONS, RunSettings
from benchproof.records.bundle import Bundle, read_raw
from benchproof.records.schema_checks import schema_fault
from benchproof.stats.figures import built_in_reporters, figures_of, with_figures

# Of the options that do not decide the answers, those that say where the cases are.
_LOCATIONS = ("suite", "cases", "doom_wording", "screenspot_dir", "documents")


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
