"""The bars that come with suites. A manifest keeps each with its verdict, from the run's start."""

import hashlib
from collections.abc import Collection, Iterable

import msgspec

from benchproof.core.json_types import JsonObject
from benchproof.core.suite import Suite
from benchproof.gates.bars import shown_bars
from benchproof.gates.gate import gate
from benchproof.gates.thresholds import Bar, read_bars
from benchproof.records.bundle import Bundle, read_raw


def shipped_with(suites: Iterable[Suite]) -> tuple[list[Bar], str]:
    """The bars of these suites' files, and the hash of those."""
    files = {suite.bars: suite.bars.read_bytes() for suite in suites if suite.bars}
    bars = [bar for path, content in files.items() for bar in read_bars(content, path.name)]
    return bars, hashlib.sha256(b"".join(files.values())).hexdigest()


def awaiting_verdict(declared: Iterable[Suite], running: Collection[str]) -> list[JsonObject]:
    bars, _ = shipped_with(suite for suite in declared if suite.name in running)
    return [
        gate("bar", "invalid", "the run has not finished", **msgspec.to_builtins(bar))
        for bar in bars
        if any(suite in running for suite in bar.suites)
    ]


def bars_of(manifest: JsonObject) -> list[Bar]:
    keys = Bar.__struct_fields__
    stored = [{key: each[key] for key in keys if key in each} for each in manifest.get("bars", ())]
    return msgspec.convert(stored, list[Bar])


def with_verdicts(manifest: JsonObject, bundle: Bundle, is_lenient: bool = False) -> JsonObject:
    """The manifest, with its bars judged by its present figures."""
    if not (bars := bars_of(manifest)):
        return manifest
    judged = shown_bars(manifest, lambda: read_raw(bundle.raw_path), bars, is_lenient)
    return manifest | {"bars": judged}
