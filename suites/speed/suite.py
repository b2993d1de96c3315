"""How fast a model answers. Nothing here is graded."""

import importlib
from collections.abc import Sequence

from benchproof.backends.answerability import ONLY_BARE
from benchproof.core.errors import BadInput
from benchproof.core.json_types import JsonObject
from benchproof.core.settings import RunSettings
from benchproof.core.suite import Loaded, Report, Reporter, Suite
from benchproof.suites.speed.cases import EngineCase, LatencyCase, Stock, SweepCase
from benchproof.suites.speed.left_out import left_out

DEFAULT_LENGTHS = (10_000, 41_000)
DEFAULT_SWEEP = (1, 16, 64)
# The 95th percentile's interval has an upper end from 72 samples on.
_LATENCY_REPEATS = 80
_ENGINE_REPEATS = 3
_REQUESTS_A_CLIENT, _FEWEST_REQUESTS = 3, 12


def _load_latency(settings: RunSettings) -> Loaded:
    if settings.cases:
        from benchproof.suites.user_cases.suite import load_for_timing

        return load_for_timing(settings)
    repeats = checked_repeats(settings) or _LATENCY_REPEATS
    return Loaded([LatencyCase.of(Stock(verb), repeats) for verb in ("decision", "chat")])


def _load_engine(settings: RunSettings) -> Loaded:
    lengths = _within("--engine-lengths", settings.engine_lengths or DEFAULT_LENGTHS, 200, 10**6)
    repeats = range(checked_repeats(settings) or _ENGINE_REPEATS)
    # Every length once before any again, so that a machine that heats up slows them all alike.
    return Loaded([EngineCase.of(length, n, settings.seed) for n in repeats for length in lengths])


def _load_throughput(settings: RunSettings) -> Loaded:
    cases = []
    for clients in _within("--sweep", settings.sweep or DEFAULT_SWEEP, 1, 1024):
        usual = max(_REQUESTS_A_CLIENT, -(-_FEWEST_REQUESTS // clients))
        cases.append(SweepCase.of(clients, checked_repeats(settings) or usual, settings.seed))
    return Loaded(cases)


def checked_repeats(settings: RunSettings) -> int | None:
    return settings.repeats and _within("--repeats", (settings.repeats,), 1, 10_000)[0]


def _within(option: str, values: tuple[int, ...], least: int, most: int) -> list[int]:
    for value in values:
        if not least <= value <= most:
            raise BadInput(f"{option} takes numbers from {least} to {most}, not {value}")
    return sorted(set(values))


def _reporter(name: str) -> Reporter:
    def report(rows: Sequence[JsonObject]) -> Report:
        # A user's case file may have one of these suites' names.
        if not all(row.get("timed") for row in rows):
            return Report({})
        own: Reporter = importlib.import_module(f"benchproof.suites.speed.{name}").report
        found = own(rows)
        if any(row.get("message") == ONLY_BARE for row in rows):
            return Report(found.metrics, [ONLY_BARE])
        return found

    return report


LATENCY = Suite(
    name="latency",
    family="speed",
    about="the cold start, then p50 and p95 of a decision and of a short reply",
    load=_load_latency,
    report=_reporter("latency"),
    left_out=left_out,
    takes_repeats=True,
)
ENGINE = Suite(
    name="engine",
    family="speed",
    about="prefill, decode, first token and memory after long prompts",
    load=_load_engine,
    report=_reporter("engine"),
    left_out=left_out,
    takes_repeats=True,
    slow=True,
)
THROUGHPUT = Suite(
    name="throughput",
    family="speed",
    about="tokens a second and dollars a million tokens, over a sweep of concurrency",
    load=_load_throughput,
    report=_reporter("throughput"),
    left_out=left_out,
    takes_repeats=True,
    slow=True,
)
SUITES = (LATENCY, ENGINE, THROUGHPUT)
