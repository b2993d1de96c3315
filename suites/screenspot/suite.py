"""ScreenSpot-v2 (OS-Copilot, Apache-2.0), and generated screens in its format.

Choosing among a few regions is far easier than finding a point, so each form is its own suite.
"""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from benchproof.core.downloads import MissingData, text_sha256
from benchproof.core.json_types import JsonObject
from benchproof.suite import Loaded, Suite
from benchproof.suites.screenspot.choice import ask_for, pooled_choices
from benchproof.suites.screenspot.point import point_cases, report
from benchproof.suites.screenspot.settings import ScreenspotSettings
from benchproof.suites.screenspot.sources import (
    ANNOTATIONS,
    ARCHIVE,
    FAMILY,
    export_file,
    native_screens,
)


def _load_choice(settings: ScreenspotSettings) -> Loaded:
    if path := export_file(settings):
        from benchproof.suites.screenspot.export import PUBLISHED_SHA256, read_export

        loaded, sha256 = pooled_choices(CHOICE.name, read_export(path)), text_sha256(path)
        notes = ["better-jev-bench export, in its wording"]
        if sha256 != PUBLISHED_SHA256:
            notes.append("NOT THE PUBLISHED ROWS")
        return _described(loaded, notes, {"source": "export", "export_sha256": sha256})
    found, facts = native_screens(settings)
    return _described(pooled_choices(CHOICE.name, map(ask_for, found.elements)), found.notes, facts)


def _load_point(settings: ScreenspotSettings) -> Loaded:
    if export_file(settings):
        raise MissingData(f"the export holds only the choice form: run `benchproof fetch {FAMILY}`")
    found, facts = native_screens(settings)
    loaded = point_cases(POINT.name, found.elements, settings.coordinates)
    return _described(loaded, found.notes, facts)


def _load_generated_choice(settings: ScreenspotSettings) -> Loaded:
    from benchproof.suites.screenspot.generated import generated_screens

    asks = map(ask_for, generated_screens(settings.seed).elements)
    return _as_generated(pooled_choices(GENERATED_CHOICE.name, asks), settings.seed)


def _load_generated_point(settings: ScreenspotSettings) -> Loaded:
    from benchproof.suites.screenspot.generated import generated_screens

    elements = generated_screens(settings.seed).elements
    loaded = point_cases(GENERATED_POINT.name, elements, settings.coordinates)
    return _as_generated(loaded, settings.seed)


def _as_generated(loaded: Loaded, seed: int) -> Loaded:
    import PIL

    facts = {"source": "generated", "pillow": PIL.__version__}
    return _described(loaded, [f"generated from seed {seed}"], facts)


def _described(loaded: Loaded, notes: Sequence[str], facts: JsonObject) -> Loaded:
    return replace(loaded, notes=(*notes, *loaded.notes), facts=facts | loaded.facts)


_suite = partial(Suite, family=FAMILY, settings=ScreenspotSettings, scorer_version=2)
CHOICE = _suite(
    name="screenspot-choice",
    about="ScreenSpot-v2: choose among a screenshot's annotated elements",
    files=(*ANNOTATIONS, ARCHIVE),
    load=_load_choice,
)
POINT = _suite(
    name="screenspot-point",
    about="ScreenSpot-v2: give the point to click",
    files=(*ANNOTATIONS, ARCHIVE),
    load=_load_point,
    report=report,
)
GENERATED_CHOICE = _suite(
    name="screenspot-generated-choice",
    about="generated screens: choose among four elements",
    load=_load_generated_choice,
)
GENERATED_POINT = _suite(
    name="screenspot-generated-point",
    about="generated screens: give the point to click",
    load=_load_generated_point,
    report=report,
)
SUITES = (CHOICE, POINT, GENERATED_CHOICE, GENERATED_POINT)
