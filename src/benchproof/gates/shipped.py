"""The bars that come with suites. A manifest keeps each with its verdict, from the run's start."""

import hashlib
from collections.abc import Collection, Iterable

import msgspec

from benchproof.gates.bars import shown_bar
from benchproof.gates.gate import gate
from benchproof.gates.thresholds import Bar, read_bars
from benchproof.records import Gate, Manifest
from benchproof.records.bundle import Bundle
from benchproof.suite import Suite


def shipped_with(suites: Iterable[Suite]) -> tuple[list[Bar], str]:
    """The bars of these suites' files, and the hash of those."""
    files = {suite.bars: suite.bars.read_bytes() for suite in suites if suite.bars}
    bars = [bar for path, content in files.items() for bar in read_bars(content, path.name)]
    return bars, hashlib.sha256(b"".join(files.values())).hexdigest()


def awaiting_verdict(declared: Iterable[Suite], running: Collection[str]) -> list[Gate]:
    bars, _ = shipped_with(suite for suite in declared if suite.name in running)
    return [
        gate("bar", "invalid", "the run has not finished", **msgspec.to_builtins(bar))
        for bar in bars
        if any(suite in running for suite in bar.suites)
    ]


def bars_of(manifest: Manifest) -> list[Bar]:
    terms = [
        {key: value for key, value in each.to_json().items() if key in Bar.__struct_fields__}
        for each in manifest.bars
    ]
    return msgspec.convert(terms, list[Bar])


def with_verdicts(manifest: Manifest, bundle: Bundle, is_lenient: bool = False) -> Manifest:
    """The manifest, with its bars judged by its present figures."""
    judged = [shown_bar(manifest, bundle.rows, bar, is_lenient) for bar in bars_of(manifest)]
    return manifest.replace(bars=judged)
