"""Where a figure's lost points went, and whether a published figure is within their reach."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from benchproof.records import Metric, Metrics, Row
from benchproof.suites.lm_eval.figures import Entry, Figure


class Gap(NamedTuple):
    """Shares, which no document is in twice. None where there was nothing to look at."""

    # The rule gave no point to a finished reply in which our reader finds the gold.
    missed: float | None
    # It gave the point, and our reader finds another answer.
    lucky: float | None
    # It gave no point to a reply that ran into its token limit.
    cut_off: float | None
    # Of all documents, whereas the others, like the figure, are of those that were asked.
    unfit: float

    def reach(self, metric: Metric) -> tuple[float, float]:
        """If all of these went one way, from either end of the interval."""
        low = max((metric.low or 0) - (self.lucky or 0), 0)
        high = min((metric.high or 0) + (self.missed or 0) + (self.cut_off or 0), 1)
        return low * (1 - self.unfit), high * (1 - self.unfit) + self.unfit

    def metrics(self, n: int | None) -> Metrics:
        shares = {name: share for name, share in self._asdict().items() if share is not None}
        return {f"gap_{name}": Metric(value=v, unit="share", n=n) for name, v in shares.items()}

    def lines(self, metric: Metric) -> Iterator[str]:
        noise = ((metric.high or 0) - (metric.low or 0)) / 2
        for sign, share, what in [
            ("+", self.missed, "right answers that the task's rule missed"),
            ("-", self.lucky, "credited replies in which our reader finds another answer"),
            ("+", self.cut_off, "replies that were cut off, at most"),
            ("±", self.unfit, "prompts that did not fit and are left out, at most"),
            ("±", noise, "noise: half of the 95% interval"),
        ]:
            if share or (share is not None and sign != "±"):
                yield f"  {f'{sign}{share * 100:.1f}':>6}  {what}"


def gap_of(figure: Figure, rows: Sequence[Row]) -> Gap:
    every = [entry for each in figure.entries.values() for entry in each]

    def lost(entry: Entry) -> float:
        return 1 - earned(entry)

    def earned(entry: Entry) -> float:
        return float(figure.value_of(entry) or 0)

    missed = lucky = cut_off = None
    if any(entry.scored.reader for entry in every):
        missed = figure.mean(lambda entry: lost(entry) * (entry.scored.reader == "right"))
        lucky = figure.mean(lambda entry: earned(entry) * (entry.scored.reader == "other"))
    if any(call.verb == "complete" for entry in every for call in entry.row.calls):
        cut_off = figure.mean(lambda entry: lost(entry) * _is_cut_off(entry.row))
    unfit = Counter(row.slices["task"] for row in rows if did_not_fit(row))
    asked = {task: len(entries) for task, entries in figure.entries.items()}
    # A task of which nothing fits is in no figure, and may well belong to this one.
    seen = {row.slices["task"] for row in rows if not did_not_fit(row)}
    is_whole = seen <= asked.keys()
    sizes = {t: asked.get(t, 0) + unfit[t] for t in {*asked, *(unfit if is_whole else ())}}
    if figure.by_size:
        share = sum(unfit[task] for task in sizes) / sum(sizes.values())
    else:
        share = sum(unfit[task] / sizes[task] for task in sorted(sizes)) / len(sizes)
    return Gap(missed, lucky, cut_off, share)


def did_not_fit(row: Row) -> bool:
    return row.outcome == "unsupported" and row.reason == "context"


def _is_cut_off(row: Row) -> bool:
    return any(call.finish_reason == "length" for call in row.calls)


def against(
    typed: str, metric: Metric, gap: Gap | None, lost: int, absent: int
) -> tuple[Metric, str]:
    """A published figure with its `verdict`, and that in words.

    `lost` rows are in no gap, and neither are `absent` tasks.
    """
    value, verdict = float(typed.removesuffix("%")), "unknown"
    said = "this figure has no interval to hold it against"
    if gap or "%" in typed:
        value /= 100
    if absent:
        said = f"not comparable, as this run lacks {absent} of the tasks"
    elif metric.low is not None and metric.high is not None:
        low, high = gap.reach(metric) if gap else (metric.low, metric.high)
        span = f"{low:.1%} to {high:.1%}" if gap else f"{low:.4g} to {high:.4g}"
        if metric.low <= value <= metric.high:
            verdict, said = "within noise", "within the noise"
        elif low <= value <= high:
            verdict, said = "within reach", f"beyond the noise, but within reach ({span})"
        elif lost:
            said = f"outside {span}, but {lost} documents are unsupported or errors"
        else:
            verdict = "out of reach"
            said = (
                f"OUT OF REACH ({span})\n"
                "  Check the card's shots, chat template, metric, precision and harness."
            )
    return Metric.of(value=value, unit=metric.unit, verdict=verdict), said
