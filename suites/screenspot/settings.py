"""The options of the ScreenSpot suites."""

from dataclasses import dataclass

from benchproof.core.options import option
from benchproof.core.settings import RunSettings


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
