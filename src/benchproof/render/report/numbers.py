"""How a figure is written, and where it falls on an axis."""

import math
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

# Any other metric is written as a plain number, which is never wrong.
_SHARE = re.compile(
    r"accuracy|^chance$|_rate$|agreement|^coverage|_f1$|^found_|^format_valid$|^largest_drop$"
    r"|^pass_at_k$|^all_of_k$|^(?:mean|citation|routing)_score$"
)
_COUNT_PER = re.compile(r"^(?:invented|missed)_per_\d+$")


def is_share(metric: str) -> bool:
    return bool(_SHARE.search(metric))


def written(value: float | None, metric: str = "") -> str:
    if value is None:
        return "\N{EN DASH}"
    if is_share(metric):
        # One miss in ten thousand is not 100.0%.
        rounds_to_an_end = 0 < value < 0.0005 or 0.9995 <= value < 1
        return f"{value:.3%}" if rounds_to_an_end else f"{value:.1%}"
    if _COUNT_PER.search(metric):
        return f"{round(value, 2):g}"
    return f"{value:,.0f}" if abs(value) >= 1000 else f"{value:.4g}"


@dataclass(frozen=True)
class Axis:
    label: str
    # Ascending. The first and the last are the ends.
    ticks: tuple[float, ...]
    is_share: bool = False
    is_log: bool = False

    @classmethod
    def of_shares(cls, label: str) -> "Axis":
        return cls(label, (0, 0.25, 0.5, 0.75, 1), is_share=True)

    @classmethod
    def of_metric(cls, name: str, values: Sequence[float | None]) -> "Axis":
        if is_share(name) and all(value is None or 0 <= value <= 1 for value in values):
            return cls.of_shares(name)
        return cls.covering(name, values, is_share(name))

    @classmethod
    def covering(cls, label: str, values: Iterable[float | None], is_share: bool = False) -> "Axis":
        """With round ticks, and always with zero, so that no gap looks larger than it is."""
        known = [0, *(value for value in values if value is not None)]
        low, high = min(known), max(known)
        rough = (high - low or 1) / 4
        unit = 10 ** math.floor(math.log10(rough))
        step = next(unit * each for each in (1, 2, 2.5, 5, 10, 20) if unit * each >= rough)
        first = math.floor(low / step)
        last = max(math.ceil(high / step), first + 1)
        return cls(label, tuple(step * n for n in range(first, last + 1)), is_share)

    def place(self, value: float) -> float:
        """From 0 to 1."""
        scale = math.log if self.is_log else float
        low, high = scale(self.ticks[0]), scale(self.ticks[-1])
        return min(max((scale(value) - low) / (high - low), 0), 1) if high > low else 0.5

    def tick(self, value: float) -> str:
        return f"{value * 100:g}%" if self.is_share else f"{value:,.6g}"
