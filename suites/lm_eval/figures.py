"""A metric of a task or of a group, from the values in its rows."""

import math
import statistics
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple, cast

from benchproof.core.json_types import Json, storable
from benchproof.records import Metric, Row
from benchproof.stats.answers import Item
from benchproof.stats.intervals import proportion, t_95
from benchproof.suites.lm_eval.facts import MEANS, Scored

WHOLE_CORPUS = "whole_corpus"


class Entry(NamedTuple):
    row: Row
    scored: Scored


@dataclass(frozen=True)
class Figure:
    """One metric over some tasks."""

    metric: str
    # Those that have a value for it, by task.
    entries: dict[str, list[Entry]]
    by_size: bool = True

    def value_of(self, entry: Entry) -> Json:
        return entry.scored.values[self.metric]

    def mean(self, of: Callable[[Entry], float]) -> float:
        """With the tasks weighed as the metric weighs them."""
        means = [statistics.fmean(map(of, each)) for each in self.entries.values()]
        return self._weighed(means)

    def worked_out(self) -> Metric:
        every = [entry for each in self.entries.values() for entry in each]
        if self._aggregation(every[0]) == "bypass":
            return Metric.of(value=None, n=len(every), why="the task scores nothing")
        if any(self._aggregation(entry) not in MEANS for entry in every):
            return self._of_the_corpus(len(every))
        # NaN is stored as null.
        skips = all(self._aggregation(entry) == "nanmean" for entry in every)
        kept = [entry for entry in every if not (skips and self.value_of(entry) is None)]
        if not (kept and all(isinstance(self.value_of(entry), int | float) for entry in kept)):
            return Metric.of(value=None, n=len(every), why="some of its values are no numbers")
        observed = [(Item.of(entry.row), float(self.value_of(entry))) for entry in kept]
        if all(value in (0, 1) for _, value in observed):
            return proportion(observed, by_task=not self.by_size)
        samples = defaultdict(list)
        for item, value in observed:
            samples[item].append(value)
        means = [(item, statistics.fmean(values)) for item, values in samples.items()]
        if all(0 <= value <= 1 for _, value in observed):
            return proportion(means, by_task=not self.by_size).replace(n=len(kept))
        return self._of_any_scale(means).replace(n=len(kept))

    def _aggregation(self, entry: Entry) -> str:
        return entry.scored.recipe.aggregations.get(self.metric, MEANS[0])

    def _weighed(self, values: Sequence[float]) -> float:
        sizes = [len(each) if self.by_size else 1 for each in self.entries.values()]
        return statistics.fmean(values, sizes)

    def _of_any_scale(self, means: Sequence[tuple[Item, float]]) -> Metric:
        """Student's interval, with each task as a stratum."""
        tasks = defaultdict(list)
        for item, value in means:
            tasks[None if self.by_size else item.task].append(value)
        value = statistics.fmean(map(statistics.fmean, tasks.values()))
        if min(map(len, tasks.values())) < 2:
            return Metric(value=value)
        variance = math.fsum(statistics.variance(each) / len(each) for each in tasks.values())
        reach = t_95(len(means) - len(tasks)) * math.sqrt(variance) / len(tasks)
        return Metric(value=value, low=value - reach, high=value + reach)

    def _of_the_corpus(self, n: int) -> Metric:
        from benchproof.suites.lm_eval import aggregating, network

        values = []
        for entries in self.entries.values():
            with network.offline():
                aggregate = aggregating.named(self._aggregation(entries[0]))
                try:
                    values.append(
                        storable(aggregate([_as_given(self.value_of(e)) for e in entries]))
                    )
                except Exception as fault:
                    # Its message may quote a document.
                    why = f"its aggregation raised {type(fault).__name__}"
                    return Metric.of(value=None, n=n, why=why)
        if not all(isinstance(value, int | float) for value in values):
            return Metric.of(value=None, n=n, why="its aggregation gave no number")
        value = values[0] if len(values) == 1 else self._weighed(cast(list[float], values))
        return Metric.of(value=value, n=n, **{WHOLE_CORPUS: True})


def _as_given(value: Json) -> Json:
    """JSON has no tuples, which nearly all such values were."""
    return tuple(value) if isinstance(value, list) else value


def figures_of(entries: Sequence[Entry], top: str, is_one_task: bool) -> dict[str, Figure]:
    """Those of the suite itself have plain names and come first. A part's are `PART:METRIC`."""
    found: dict[tuple[int, str], Figure] = {}
    for entry in entries:
        task, values = entry.row.slices["task"], entry.scored.values
        scopes = {task: dict.fromkeys(values, True)}
        for scope, metrics in (
            scopes if is_one_task else entry.scored.recipe.groups | scopes
        ).items():
            rank = 0 if is_one_task or scope == top else 2 if scope == task else 1
            for metric in filter(values.__contains__, metrics):
                key = rank, f"{scope}:{metric}" if rank else metric
                if key not in found:
                    found[key] = Figure(metric, defaultdict(list), metrics[metric])
                found[key].entries[task].append(entry)
    return {name: found[rank, name] for rank, name in sorted(found, key=lambda key: key[0])}
