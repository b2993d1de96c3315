"""One task's way of scoring a document."""

import copy
import json
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any

from benchproof.core.errors import BadInput
from benchproof.core.json_types import Json, JsonObject, digest
from benchproof.stats.summary import standard_units
from benchproof.suites.lm_eval.aggregating import name_of, source_of
from benchproof.suites.lm_eval.facts import MEANS, Recipe
from benchproof.suites.lm_eval.network import no_sockets

# Metrics that are 0 or 1 for a document. Any other is a figure, and makes no case right or wrong.
_VERDICTS = (
    *("acc", "acc_norm", "acc_bytes", "acc_mutual_info", "accuracy", "em", "exact_match"),
    *("math_verify", "prompt_level_strict_acc", "prompt_level_loose_acc"),
)
# These say where the documents lie and what the task is called, not what it asks.
_BESIDE_THE_POINT = ("dataset_", "task", "tag", "metadata", "custom_dataset")


def metric_name(metric: str, filter_name: str) -> str:
    """lm-eval's, without `,none` unless that alone tells it from one of ours."""
    is_plain = filter_name == "none" and metric not in standard_units()
    return metric if is_plain else f"{metric},{filter_name}"


class Rules:
    def __init__(self, task: Any) -> None:
        """Before any option changes the task's settings, so that their hash is its own."""
        self.task = task
        self.name: str = task.task_name
        own = {k: v for k, v in vars(task.config).items() if not k.startswith(_BESIDE_THE_POINT)}
        self.sha256 = digest(json.loads(json.dumps(own, default=_plain)))
        self.filters: list[str] = [each.name for each in task._filters]
        self.recipe = Recipe()
        self._aggregations: dict[str, str] = {}

    @property
    def metrics(self) -> list[str]:
        return [metric_name(m, each) for each in self.filters for m in self.task.aggregation()]

    def aggregation(self, name: str) -> str:
        """lm-eval takes the mean of whatever a task gives without declaring it."""
        if name not in self._aggregations:
            declared = self.task.aggregation()
            function = declared.get(name.partition(",")[0])
            # One that a metric function adds while it scores is named after its source.
            metric = next((m for m, each in declared.items() if each is function), name)
            found = name_of(function, self.name, metric) if function else MEANS[0]
            self._aggregations[name] = found
        return self._aggregations[name]

    def score(
        self, instances: Sequence[Any], responses: Mapping[int, list[Json]]
    ) -> tuple[JsonObject, dict[str, Json]]:
        """Each metric's value, and what each filter left of the first response."""
        own = [copy.copy(instance) for instance in instances]
        for place, instance in enumerate(own):
            instance.resps, instance.filtered_resps = responses[place], {}
        values: JsonObject = {}
        with no_sockets():
            for pipeline in self.task._filters:
                pipeline.apply(own)
                results = [instance.filtered_resps[pipeline.name] for instance in own]
                scored = self.task.process_results(copy.deepcopy(own[0].doc), results)
                values |= {metric_name(str(k), pipeline.name): v for k, v in scored.items()}
        return values, own[0].filtered_resps

    def made_up_values(self, instances: Sequence[Any], reply: str = "") -> JsonObject:
        responses = {
            place: [_made_up(instance.request_type, place, reply)] * (instance.repeats or 1)
            for place, instance in enumerate(instances)
        }
        return self.score(instances, responses)[0]

    @cached_property
    def verdicts(self) -> list[str]:
        named = [name for name in self.metrics if name.partition(",")[0] in _VERDICTS]
        found = [name for name in named if self.aggregation(name) in MEANS]
        first = [each for each in self.task.instances if each.doc_id == 0]
        if any(instance.request_type == "generate_until" for instance in first):
            return found
        # TruthfulQA's `acc`, for one, is a share of the probability.
        values = self.made_up_values(first)
        return [name for name in found if values.get(name, 0) in (0, 1)]

    def verdict(self, asked: Sequence[str], of_groups: Sequence[str]) -> str | None:
        """The one asked for, or else the first that its group reports, or else its own first."""
        if asked and not set(asked) & set(self.verdicts):
            raise BadInput(
                f"--task-metric names no metric of {self.name} that is right or wrong for a "
                f"document. It has {' and '.join(self.verdicts) or 'none'}"
            )
        return next((n for n in (*asked, *of_groups, *self.verdicts) if n in self.verdicts), None)


def _made_up(kind: str, place: int, reply: str) -> Json:
    rating = -1.0 - place
    return {"generate_until": reply, "loglikelihood": (rating, False)}.get(kind, rating)


def _plain(value: object) -> Json:
    return vars(value) if hasattr(value, "__dataclass_fields__") else source_of(value)
