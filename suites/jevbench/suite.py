"""The public items of fstandhartinger/jevbench (MIT).

The official score needs private items, so none is computed.
"""

from dataclasses import replace
from pathlib import Path

from benchproof.core.cases import Case
from benchproof.core.downloads import DataFile, MissingData, data_folder
from benchproof.core.settings import RunSettings
from benchproof.loaders.load import load_cases
from benchproof.records import Remark
from benchproof.suite import Loaded, Suite

_NAME = "jevbench"
_UPSTREAM = (
    "https://raw.githubusercontent.com/fstandhartinger/jevbench/"
    "fcc69279a933f882ccc4489eb14bf467647dbdb7/datasets/public"
)
TIERS = {
    tier: DataFile(f"jevbench/{stem}.jsonl", f"{_UPSTREAM}/{stem}.jsonl", sha256)
    for tier, stem, sha256 in [
        ("easy", "easy", "231df3c2c8e88a1a8c137ebe85de96ba70fabd330849098ac7b3c52c70b7172b"),
        (
            "standard",
            "original",
            "5c2414edb3006b8bfcb70fda433f0f9ca015759433849f8d3104328a1f7c4180",
        ),
        ("hard", "hard", "89e9e6becb33ed88c1de7d42dcc87531b2fb64cfaef4e1986faf7c37b3f80ebb"),
    ]
}
# An excerpt of the hard tier, which has no published hash. It runs only in place of that tier.
_EXCERPT = "jevbench/hard-sample.jsonl"


def _load(_: RunSettings) -> Loaded:
    missing = [tier for tier, file in TIERS.items() if not file.path.exists()]
    if len(missing) == len(TIERS):
        raise MissingData(f"jevbench/ is not in the data folder: run `benchproof fetch {_NAME}`")
    present = {tier: file for tier, file in TIERS.items() if tier not in missing}
    cases = [
        case for tier, file in present.items() for case in _tier(tier, file.checked_path(_NAME))
    ]
    lacking = Remark.warning(f"MISSING TIER: {', '.join(missing)}", "missing tier")
    notes = [lacking] if missing else []
    if "hard" in missing and (excerpt := data_folder() / _EXCERPT).exists():
        sample = _tier("hard-sample", excerpt)
        cases += sample
        notes.append(Remark(f"with {len(sample)} unverified hard-sample cases"))
    return Loaded(cases, notes)


def _tier(tier: str, path: Path) -> list[Case]:
    cases = load_cases(path, suite=_NAME)
    return [replace(case, slices={**case.slices, "tier": tier}) for case in cases]


JEVBENCH = Suite(
    name=_NAME,
    about="JevBench's public cases, in three tiers",
    files=tuple(TIERS.values()),
    load=_load,
)
SUITES = (JEVBENCH,)
