"""A chart as plain data. `templates/drawing.html` draws it."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from benchproof.records import Remark
from benchproof.render.report.runs import Shown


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
    def of_unit(cls, unit: str, values: Sequence[float | None]) -> "Axis":
        if unit == "share" and all(value is None or 0 <= value <= 1 for value in values):
            return cls.of_shares(unit)
        return cls.covering(unit, values, is_share=unit == "share")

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


class Point(NamedTuple):
    x: float
    y: float
    # What it stands for, in words.
    about: str
    low: float | None = None
    high: float | None = None
    # Its share of the series' answers, where its size shows that.
    weight: float | None = None
    # Whether a line leads to it from the point before.
    is_joined: bool = True


@dataclass(frozen=True)
class Series:
    run: Shown
    points: Sequence[Point]
    # For the legend, beside the run's name.
    about: str = ""
    warnings: Sequence[Remark] = ()

    @property
    def stretches(self) -> list[list[Point]]:
        """Each is drawn as one line."""
        found: list[list[Point]] = []
        for point in self.points:
            if not (found and point.is_joined):
                found.append([])
            found[-1].append(point)
        return found


@dataclass(frozen=True)
class Chart:
    title: str
    x: Axis
    y: Axis
    series: Sequence[Series]
    has_dots: bool = True
    has_diagonal: bool = False
    chance: float | None = None
    notes: Sequence[str] = ()


def shared_chance(suite: str, runs: Sequence[Shown]) -> float | None:
    levels = {run.metric(suite, "chance").value for run in runs}
    return levels.pop() if len(levels) == 1 else None
