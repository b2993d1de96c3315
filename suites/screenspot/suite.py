"""ScreenSpot-v2 (OS-Copilot, Apache-2.0), and generated screens in its format.

Choosing among a few regions is far easier than finding a point, so each form is its own suite.
"""

from collections.abc import Sequence
from dataclasses import dataclass

from benchproof.core.downloads import DataArchive, DataFile
from benchproof.records import Row
from benchproof.suite import Loaded, Report, RunSettings, Suite, option

FAMILY = "screenspot"
PUBLISHED_ROWS = {"desktop": 334, "mobile": 501, "web": 437}
IMAGES = "screenspotv2_image"
_REVISION = "5efbb1f1b5463a575f2eb7bc30fe29e49c15f93c"
_UPSTREAM = f"https://huggingface.co/datasets/OS-Copilot/ScreenSpot-v2/resolve/{_REVISION}"


@dataclass(frozen=True, kw_only=True)
class ScreenspotSettings(RunSettings):
    screenspot_dir: str | None = option(
        "a folder of ScreenSpot-v2 files, or an export's .jsonl (default: the data folder's)",
        metavar="DIR",
        locates=True,
    )
    coordinates: str = option(
        "how the model writes a point: pixels, resized, 0-1000, 0-100 or 0-1 (default: pixels)",
        "pixels",
        choices=("pixels", "resized", "0-1000", "0-100", "0-1"),
        metavar="KIND",
    )


def file_name(platform: str) -> str:
    return f"screenspot_{platform}_v2.json"


_DIGESTS = {
    "desktop": "96f494e0b28eead9187c67794b02bde63350b9cb753acc5fc0384fa77c7182a4",
    "mobile": "fdd1595b64179e31407eed5929fa12e80adc6ba2ee372a3802d36da379ea1825",
    "web": "3e89e245d69f56a8e8f430917dc02f95b6fc36f8c8f2836c2cafe4dad10e823d",
}
ANNOTATIONS = tuple(
    DataFile(f"{FAMILY}/{file_name(platform)}", f"{_UPSTREAM}/{file_name(platform)}", digest)
    for platform, digest in _DIGESTS.items()
)
ARCHIVE = DataArchive(
    f"{FAMILY}/{IMAGES}",
    f"{_UPSTREAM}/{IMAGES}.zip",
    "750555b8b06e3898634c610cd904600feb7ec7ca530e625a00c1416a73d829ee",
    large_size=1_331_012_233,
)


def _report(rows: Sequence[Row]) -> Report:
    from benchproof.suites.screenspot.point import report

    return report(rows)


def _suite(form: str, about: str) -> Suite:
    name = f"{FAMILY}-{form}"
    is_point, is_generated = form.endswith("point"), form.startswith("generated")

    def load(settings: ScreenspotSettings) -> Loaded:
        from benchproof.suites.screenspot import sources

        return sources.load(name, settings, is_point=is_point, is_generated=is_generated)

    return Suite(
        name=name,
        family=FAMILY,
        about=about,
        files=() if is_generated else (*ANNOTATIONS, ARCHIVE),
        load=load,
        settings=ScreenspotSettings,
        scorer_version=2,
        report=_report if is_point else None,
    )


CHOICE = _suite("choice", "ScreenSpot-v2: choose among a screenshot's annotated elements")
POINT = _suite("point", "ScreenSpot-v2: give the point to click")
GENERATED_CHOICE = _suite("generated-choice", "generated screens: choose among four elements")
GENERATED_POINT = _suite("generated-point", "generated screens: give the point to click")
SUITES = (CHOICE, POINT, GENERATED_CHOICE, GENERATED_POINT)
