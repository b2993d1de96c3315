"""What the HTML report shows of a task: its own figure first, and the gap to a published one."""

from benchproof.records import Metrics
from benchproof.suite import Display, Panel

# Among the facts of the metric that a card would quote.
HEADLINE = "headline"
PUBLISHED = "published:"
_GAP = {
    "gap_missed": "Up: right answers that the task's rule missed",
    "gap_cut_off": "Up, at most: replies that were cut off",
    "gap_lucky": "Down: credited replies in which our reader finds another answer",
    "gap_unfit": "Either way, at most: prompts that did not fit",
}
_REACH = (
    "No document is counted twice. A published figure is within noise inside the interval, "
    "within reach if these could carry an end of the interval that far, and else out of reach."
)
_TERMS = {
    "acc": "The share of documents whose likeliest choice is the right one.",
    "acc_norm": "The share of documents whose likeliest choice, for its length, is the right one.",
    "exact_match": "The share of replies in which the task's own rule finds the right answer.",
}


def display(metrics: Metrics) -> Display:
    headline = [name for name, metric in metrics.items() if metric.facts.get(HEADLINE)]
    published = {n.removeprefix(PUBLISHED): n for n in metrics if n.startswith(PUBLISHED)}
    has_gap = published or any(metrics[name].value for name in _GAP.keys() & metrics)
    stems = {name: name.rpartition(":")[2].partition(",")[0] for name in metrics}
    return Display(
        main=[*headline, *published],
        terms={
            n: _TERMS[stem] for n, stem in stems.items() if stem in _TERMS and PUBLISHED not in n
        },
        panels=[Panel(f"What could move {name}", _GAP, _REACH) for name in headline if has_gap],
        published=published,
        # Only the headline's gap has metrics.
        replaces=["gap"] if published.keys() <= {*headline} else [],
    )
