"""Reads a thresholds file: floors and ceilings, fixed before the run."""

import math
import tomllib
from collections.abc import Container

import msgspec

from benchproof.core.errors import BadInput
from benchproof.records.record import Share
from benchproof.stats.summary import standard_units

# What `--thresholds` calls the bars that are shipped with suites.
BUILT_IN = "builtin"
LABEL, EVERY = "label", "*"
# Metrics that no manifest holds: those of one label, and those at a `min_confidence`.
_OF_WITHHELD = ("precision", "recall", "f1", "out_of_scope_recall")
OF_A_LABEL = (*_OF_WITHHELD, "accuracy", "out_of_scope_auc")
OF_KEPT = ("error_rate", "coverage")


class Bar(msgspec.Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    metric: str
    # None is each suite of the run.
    suite: str | None = None
    slice: dict[str, str] = {}
    min: float | None = None
    max: float | None = None
    # Answers of less confidence are withheld.
    min_confidence: Share | None = None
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
        if self.min_confidence is not None:
            usable = _OF_WITHHELD if LABEL in self.slice else (*OF_KEPT, "out_of_scope_recall")
            if self.pooled or self.metric not in usable:
                raise ValueError(f"here `min_confidence` goes with {', '.join(usable)}, unpooled")
        is_share = self.percent or self.min_confidence is not None or self.is_of_a_label()
        if fault := self.misfit("share" if is_share else standard_units().get(self.metric)):
            raise ValueError(fault)

    def misfit(self, unit: str | None) -> str | None:
        """A bar of 85 on a share is a percentage by mistake, and as a ceiling could never fail."""
        ends = [end for end in (self.min, self.max) if end is not None]
        if unit in ("share", "0-1") and not all(0 <= end <= 1 for end in ends):
            return f"{self.metric} runs from 0 to 1, so 85% is written 0.85"
        return None

    def is_of_a_label(self, slices: Container[str] = ()) -> bool:
        """Whether `label` is the gold label. It may also be one of the cases' own `slices`."""
        if LABEL not in self.slice or self.metric not in OF_A_LABEL:
            return False
        return self.metric != "accuracy" or LABEL not in slices or self.slice[LABEL] == EVERY

    def without_label(self) -> "Bar":
        """A label's precision rests on the cases of the other labels too."""
        rest = {name: value for name, value in self.slice.items() if name != LABEL}
        return msgspec.structs.replace(self, slice=rest, min_confidence=None)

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
