"""How fast a model answers. Nothing here is graded."""

import importlib
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial

from benchproof.backends.answerability import ONLY_BARE
from benchproof.core.errors import BadInput
from benchproof.core.options import count, counts, option
from benchproof.core.settings import RunSettings
from benchproof.records import Figures, Metrics, Row
from benchproof.suite import Curve, Display, Loaded, Posted, Report, Reporter, Suite
from benchproof.suites.speed.cases import EngineCase, LatencyCase, Stock, SweepCase

DEFAULT_LENGTHS = (10_000, 41_000)
DEFAULT_SWEEP = (1, 16, 64)
# The 95th percentile's interval has an upper end from 72 samples on.
_LATENCY_REPEATS = 80
_ENGINE_REPEATS = 3
_REQUESTS_A_CLIENT, _FEWEST_REQUESTS = 3, 12
_SPEEDS = r"(?:output|prefill|decode)_tokens_per_s_at_\d+|(?:decision|chat)_latency_p\d+_ms"
_POSTED = {
    r"prefill_tokens_per_s_at_(\d+)": ("prefill/s at {}", ",.0f"),
    r"decode_tokens_per_s_at_(\d+)": ("decode/s at {}", ",.1f"),
    r"memory_mib_at_(\d+)": ("RAM MiB at {}", ",.0f"),
    r"gpu_memory_mib_at_(\d+)": ("GPU MiB at {}", ",.0f"),
    r"(decision|chat)_latency_p50_ms": ("{} p50 ms", ",.1f"),
    r"output_tokens_per_s_at_(\d+)": ("output/s, {} at once", ",.1f"),
}
_CURVES = {
    "output_tokens_per_s": ("Throughput", "output tokens a second"),
    "prefill_tokens_per_s": ("Reading the prompt", "tokens a second"),
    "decode_tokens_per_s": ("Writing the reply", "tokens a second"),
    "ttft_p50_ms": ("Time to the first token", "ms, median"),
}


@dataclass(frozen=True, kw_only=True)
class SpeedSettings(RunSettings):
    repeats: int | None = option(
        "timed samples of each latency case, the engine suite's rows a length, and throughput's "
        "requests a client; with --cases, time that file's cases too",
        type=count,
        metavar="N",
        if_unused="--repeats is for timing: add --suite=latency, engine or throughput, or --cases. "
        "To ask each case several times, give --samples",
    )
    engine_lengths: tuple[int, ...] | None = option(
        "prompt lengths of the engine suite, in tokens (default: 10000,41000)",
        type=counts,
        metavar="N,N",
    )
    sweep: tuple[int, ...] | None = option(
        "concurrencies of the throughput suite (default: 1,16,64)", type=counts, metavar="N,N"
    )


def _load_latency(settings: SpeedSettings) -> Loaded:
    if settings.cases:
        from benchproof.suites.user_cases.suite import load_for_timing

        return load_for_timing(settings)
    repeats = checked_repeats(settings) or _LATENCY_REPEATS
    return Loaded([LatencyCase.of(Stock(verb), repeats) for verb in ("decision", "chat")])


def _load_engine(settings: SpeedSettings) -> Loaded:
    lengths = _within("--engine-lengths", settings.engine_lengths or DEFAULT_LENGTHS, 200, 10**6)
    repeats = range(checked_repeats(settings) or _ENGINE_REPEATS)
    # Every length once before any again, so that a machine that heats up slows them all alike.
    return Loaded([EngineCase.of(length, n, settings.seed) for n in repeats for length in lengths])


def _load_throughput(settings: SpeedSettings) -> Loaded:
    cases = []
    for clients in _within("--sweep", settings.sweep or DEFAULT_SWEEP, 1, 1024):
        usual = max(_REQUESTS_A_CLIENT, -(-_FEWEST_REQUESTS // clients))
        cases.append(SweepCase.of(clients, checked_repeats(settings) or usual, settings.seed))
    return Loaded(cases)


def checked_repeats(settings: SpeedSettings) -> int | None:
    return settings.repeats and _within("--repeats", (settings.repeats,), 1, 10_000)[0]


def _within(option: str, values: tuple[int, ...], least: int, most: int) -> list[int]:
    for value in values:
        if not least <= value <= most:
            raise BadInput(f"{option} takes numbers from {least} to {most}, not {value}")
    return sorted(set(values))


def _reporter(name: str) -> Reporter:
    def report(rows: Sequence[Row]) -> Report:
        # A user's case file may have one of these suites' names.
        if not all(row.timed for row in rows):
            return Report({})
        own: Reporter = importlib.import_module(f"benchproof.suites.speed.{name}").report
        found = own(rows)
        if any(row.message == ONLY_BARE for row in rows):
            return Report(found.metrics, [ONLY_BARE])
        return found

    return report


def _left_out(metric: str, figures: Figures, rows: Iterable[Row]) -> Counter[str | None] | None:
    from benchproof.suites.speed.figures import left_out

    return left_out(metric, figures, rows)


def _row(metrics: Metrics) -> Iterator[Posted]:
    """A title names its level, so that figures of unlike prompts or loads never share a column."""
    for pattern, (title, spec) in _POSTED.items():
        for name, metric in metrics.items():
            if (found := re.fullmatch(pattern, name)) and metric.value is not None:
                yield Posted(title.format(*found.groups()), format(metric.value, spec), "speed")


def _display(metrics: Metrics, over: str = "") -> Display:
    """`over` is what the levels of its sweep count."""
    main = [name for name in metrics if re.fullmatch(_SPEEDS, name)]
    curves = [Curve(stem, title, over, unit) for stem, (title, unit) in _CURVES.items() if over]
    return Display(main=main, curves=curves, has_means=not main, row=[*_row(metrics)])


_suite = partial(Suite, family="speed", settings=SpeedSettings, left_out=_left_out)
LATENCY = _suite(
    name="latency",
    about="the cold start, then p50 and p95 of a decision and of a short reply",
    load=_load_latency,
    report=_reporter("latency"),
    display=_display,
)
ENGINE = _suite(
    name="engine",
    about="prefill, decode, first token and memory after long prompts",
    load=_load_engine,
    report=_reporter("engine"),
    display=partial(_display, over="prompt tokens"),
    slow=True,
)
THROUGHPUT = _suite(
    name="throughput",
    about="tokens a second and dollars a million tokens, over a sweep of concurrency",
    load=_load_throughput,
    report=_reporter("throughput"),
    display=partial(_display, over="requests at once"),
    # It has a bar among those of the documents tests.
    runs_with={"documents": lambda settings: "throughput" in settings.suite},
    slow=True,
)
SUITES = (LATENCY, ENGINE, THROUGHPUT)
