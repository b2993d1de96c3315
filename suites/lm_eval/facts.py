"""What a row keeps, so that every figure follows from the rows alone."""

import msgspec

from benchproof.core.json_types import JsonObject
from benchproof.records import Row

KEY = "lm_eval"
MEANS = ("mean", "nanmean")


class Recipe(msgspec.Struct, frozen=True, omit_defaults=True):
    """How a task's values become figures."""

    # The metric that the outcome follows, if one is right or wrong for each document.
    verdict: str | None = None
    # For each metric that is no plain mean: its aggregation, as `aggregating.name_of` gives it.
    aggregations: dict[str, str] = {}
    # For each group above the task, its metrics, and whether tasks weigh by their size in each.
    groups: dict[str, dict[str, bool]] = {}
    # How many tasks the suite has, whichever of them were run.
    tasks: int = 1
    # By metric, as they were typed. The empty name stands for the headline.
    published: dict[str, str] = {}


class Scored(msgspec.Struct, frozen=True, omit_defaults=True):
    recipe: Recipe
    # Under the names that the figures have.
    values: JsonObject
    # Where the gold is a number or an option: whether our reader finds it, another, or none.
    reader: str | None = None

    @classmethod
    def of(cls, row: Row) -> "Scored":
        return msgspec.convert(row.facts[KEY], cls)
