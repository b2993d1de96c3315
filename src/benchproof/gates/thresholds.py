"""Reads a thresholds file: floors and ceilings, fixed before the run."""

import math
import tomllib

import msgspec

from benchproof.core.errors import BadInput
from benchproof.gates.records import Share
from benchproof.stats.calibration import THRESHOLDS
from benchproof.stats.fields import FIELD_METRICS, FIELD_SHARES

# What `--thresholds` calls the bars that are shipped with suites.
BUILT_IN = "builtin"
# A bar of 85 on one of these is a percentage by mistake, and as a ceiling it could never fail.
SHARES = frozenset(
    {
        *("accuracy", "macro_accuracy", "chance", "chance_corrected_accuracy", "mean_score"),
        *("pass_at_k", "all_of_k", "cut_off_rate", "within_one_level", "auc", "noul_mae"),
        *("ece", "smooth_ece", "top_brier", "gold_distance", "option_mass"),
        *("parity_agreement", "paraphrase_agreement", "flip_rate"),
        *("unread_rate", "inferred_rate"),
        *FIELD_SHARES,
        *(f"{kind}_at_{percent}" for kind in ("accuracy", "coverage") for percent in THRESHOLDS),
    }
)
# What any suite can have. One with a report of its own has more.
METRICS = SHARES | {
    *("brier", "nll", "level_mae", "expected_level_mae", "measured_score", "cost"),
    *("latency_p50_ms", "latency_p95_ms", "ttft_p50_ms", "first_answer_p50_ms"),
    *("decode_tokens_per_s", "mean_wall_ms", "cost_per_item", "mean_calls"),
    *("noisy_samples", "unknown_contention", "mean_guard_wait_s"),
    *("mean_prompt_tokens", "mean_output_tokens", "mean_reasoning_tokens"),
    *FIELD_METRICS,
}


class Bar(msgspec.Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    metric: str
    # None is each suite of the run.
    suite: str | None = None
    slice: dict[str, str] = {}
    min: float | None = None
    max: float | None = None
    min_attempted: Share | None = None
    whole_interval: bool = False
    # In place of `suite`: the share over all the cases of these.
    pooled: list[str] = []
    # A bar on speed, judged only if its suite ran, and on a model.
    if_timed: bool = False
    # How it is shown.
    test: str | None = None
    percent: bool = False

    def __post_init__(self) -> None:
        ends = [end for end in (self.min, self.max) if end is not None]
        if not ends:
            raise ValueError("a threshold needs `min` or `max`")
        if not all(map(math.isfinite, ends)):
            raise ValueError("`min` and `max` must be finite")
        if ends != sorted(ends):
            raise ValueError("`min` is above `max`")
        if self.pooled and (self.suite or self.slice):
            raise ValueError("`pooled` goes with neither `suite` nor `slice`")
        if (self.percent or self.metric in SHARES) and not self.fits_a_share:
            raise ValueError(f"{self.metric} runs from 0 to 1, so 85% is written 0.85")

    @property
    def fits_a_share(self) -> bool:
        return all(0 <= end <= 1 for end in (self.min, self.max) if end is not None)

    @property
    def suites(self) -> list[str]:
        """Those that it names."""
        return [self.suite] if self.suite else self.pooled

    @property
    def where(self) -> str:
        return ",".join(f"{name}={value}" for name, value in self.slice.items())

    def shown(self, figure: float, digits: int = 6) -> str:
        return f"{figure * 100:.{min(digits, 4)}g}%" if self.percent else f"{figure:.{digits}g}"

    def holds(self, slices: dict[str, str]) -> bool:
        return self.slice.items() <= slices.items()


class _File(msgspec.Struct, forbid_unknown_fields=True):
    threshold: list[Bar] = []


def read_bars(content: bytes, name: str) -> list[Bar]:
    try:
        bars = msgspec.convert(tomllib.loads(content.decode("utf-8-sig")), _File).threshold
    except ValueError as fault:
        keys = ", ".join(Bar.__struct_fields__)
        raise BadInput(f"{name}: {fault}. Each [[threshold]] table takes {keys}") from None
    if not bars:
        raise BadInput(f"{name} sets no threshold: add a [[threshold]] with `metric` and `min`")
    return bars
