"""Phrase tables, one TOML file a language, and the people whom their phrases name.

Every language's lists are equally long, so the same seed tells the same story in each.
"""

import tomllib
from functools import cache
from pathlib import Path
from random import Random

from benchproof.core.json_types import JsonObject

LANGUAGES = ("en", "de", "es", "fr")

_GIVEN = (
    "Mara Jonas Ines Tariq Lena Mateo Priya Oskar Chloe Emeka Sofia Henrik Amira Paulo Yuki Viktor "
    "Nadia Elias Rosa Kenji Greta Idris Alma Bruno"
)
_FAMILY = (
    "Voskuil Halden Okoro Brandvik Serrat Moravec Lindqvist Tavares Kessling Duvernay Iwasaki "
    "Pellerin Rasmark Quintal Zeller Abara Norwick Castellan Dragan Femling Ostrow Valcour"
)


@cache
def phrases(module_file: str, name: str) -> JsonObject:
    """The table NAME.toml beside a module."""
    return tomllib.loads(Path(module_file).with_name(f"{name}.toml").read_text(encoding="utf-8"))


def people(rng: Random, count: int) -> list[str]:
    """No two share a given name or a family name."""
    given, family = rng.sample(_GIVEN.split(), count), rng.sample(_FAMILY.split(), count)
    return [f"{first} {last}" for first, last in zip(given, family, strict=True)]
