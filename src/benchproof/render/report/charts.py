"""A chart as plain data. `templates/drawing.html` draws it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from benchproof.render.report.numbers import Axis
from benchproof.render.report.runs import Shown


class Point(NamedTuple):
    x: float
    y: float
    # What it stands for, in words.
    about: str
    low: float | None = None
    high: float | None = None
    # Its share of the series' answers, where its size shows that.
    weight: float | None = None


@dataclass(frozen=True)
class Series:
    run: Shown
    points: Sequence[Point]
    # For the legend, beside the run's name.
    about: str = ""
    warnings: Sequence[str] = ()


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
    levels = {run.value(suite, "chance") for run in runs}
    return levels.pop() if len(levels) == 1 else None
