"""Reads `--published`, and gives each figure to the suite that it is about."""

import math
from collections.abc import Sequence

from msgspec.structs import replace

from benchproof.core.errors import BadInput, suggestion
from benchproof.suites.lm_eval.facts import MEANS
from benchproof.suites.lm_eval.rules import Rules
from benchproof.suites.lm_eval.suite import LM_EVAL, TaskSettings


def hand_out(name: str, tasks: Sequence[Rules], settings: TaskSettings) -> None:
    others = {suite.name.partition(":")[2] for suite in LM_EVAL.members(settings.suite)} - {name}
    known, figures = _metrics(name, tasks), {}
    for text in settings.published:
        subject, _, figure = text.rpartition("=")
        subject = subject.removeprefix(f"{LM_EVAL.name}:")
        owner, _, rest = subject.partition(":")
        if owner in others:
            continue
        if others and owner != name:
            raise BadInput(f"say which task --published={text} is for, as in {name}={figure}")
        # A group that is written inside another is called OUTER::INNER.
        metric = rest if owner == name and subject not in known else subject
        if metric not in known:
            raise BadInput(
                f"it has no {f'metric {metric}' if metric else 'one figure'} for --published. "
                f"{suggestion(metric, known)}Its metrics: {' '.join([*filter(None, known)][:12])}"
            )
        if metric in figures:
            raise BadInput(f"--published gives {metric or name} twice")
        figures[metric] = _checked(figure, known[metric])
    for rules in tasks:
        rules.recipe = replace(rules.recipe, published=figures)


def _metrics(name: str, tasks: Sequence[Rules]) -> dict[str, bool]:
    """Those that the report will have, and whether each is a mean."""
    known: dict[str, bool] = {}
    for rules in tasks:
        own = {metric: rules.aggregation(metric) in MEANS for metric in rules.metrics}
        scopes = {rules.name: [*own], **rules.recipe.groups}
        for scope, metrics in scopes.items():
            is_top = scope == name or len(tasks) == 1
            known |= {m if is_top else f"{scope}:{m}": own.get(m, True) for m in metrics}
    plain = [metric for metric in known if ":" not in metric]
    verdicts = [rules.recipe.verdict for rules in tasks if rules.recipe.verdict in plain]
    return known | {"": known[(verdicts or plain)[0]]} if plain else known


def _checked(figure: str, is_mean: bool) -> str:
    try:
        value = float(figure.strip().removesuffix("%"))
    except ValueError:
        value = math.nan
    if not math.isfinite(value):
        raise BadInput(f"--published needs a number such as 37.3, not {figure!r}")
    if is_mean and 0 < value <= 1 and "%" not in figure:
        raise BadInput(
            f"--published={figure} can be read in two ways: write {value * 100:g}% or {value:g}%"
        )
    return figure.strip()
