"""A task's own figures, and beside them what may part them from a published one."""

from collections import Counter
from collections.abc import Iterator, Sequence

from benchproof.core.terminal import percent_range
from benchproof.records import Metric, Metrics, Remark, Row
from benchproof.render.table import written
from benchproof.stats.figures import OF_A_KIND
from benchproof.stats.rows import attempted
from benchproof.suite import Report
from benchproof.suites.lm_eval.display import HEADLINE, PUBLISHED
from benchproof.suites.lm_eval.facts import Scored
from benchproof.suites.lm_eval.figures import WHOLE_CORPUS, Entry, figures_of
from benchproof.suites.lm_eval.gap import against, did_not_fit, gap_of

_MOST_SHOWN = 12


def report(rows: Sequence[Row]) -> Report:
    entries = [Entry(row, Scored.of(row)) for row in attempted(rows)]
    recipes = [entry.scored.recipe for entry in entries]
    tasks = max((recipe.tasks for recipe in recipes), default=0)
    figures = figures_of(entries, rows[0].suite.partition(":")[2], tasks == 1)
    metrics = {name: figure.worked_out() for name, figure in figures.items()}
    sizes = Counter(entry.row.slices["task"] for entry in entries)
    for name, figure in figures.items():
        # A gate on a part's metric is not asked to cover the other parts.
        if ":" in name and metrics[name].n == sum(sizes[task] for task in figure.entries):
            metrics[name].facts[OF_A_KIND] = True
    findings = [Remark(line, "figure") for line in _lines(metrics)]
    too_long = [row.slices["task"] for row in rows if did_not_fit(row)]
    if unfit := len(too_long):
        said = f"{unfit} of {len(rows)} prompts DID NOT FIT, and are in no figure"
        findings.append(Remark(said, "unfit", is_warning=True, counts={"n": unfit}))
    if absent := tasks - len(sizes):
        said = f"{absent} of its {tasks} tasks have NO GRADED DOCUMENT, and are in no figure"
        findings.append(Remark(said, "absent_tasks", is_warning=True, counts={"n": absent}))

    plain = [name for name in figures if ":" not in name]
    verdicts = [recipe.verdict for recipe in recipes if recipe.verdict and recipe.verdict in plain]
    headline = next(iter(verdicts or plain), "")
    if headline:
        metrics[headline].facts[HEADLINE] = True
    # A resumed run may have been given a figure that its first rows lack.
    published = {n or headline: v for recipe in recipes for n, v in recipe.published.items()}
    lost = len(rows) - len(entries) - unfit
    for name in dict.fromkeys([headline, *published]):
        if name not in figures:
            findings += [Remark(f"this run has no {name or 'figure'} for --published")] * (
                name in published
            )
            continue
        metric, gap = metrics[name], None
        if metric.unit == "share":
            gap = gap_of(figures[name], rows)
            metrics |= gap.metrics(metric.n) if name == headline else {}
            if name in published or gap.cut_off is not None or gap.unfit:
                lines = [f"points that {name} could move by:", *gap.lines(metric)]
                findings += [Remark(line, "gap") for line in lines]
        if name in published:
            # The gap allows for a task of which nothing fits. A task's own figure needs no other.
            lacks = 0 if name.rpartition(":")[0] in sizes else tasks - len({*sizes, *too_long})
            held = against(published[name], metric, gap, lost, lacks)
            metrics[PUBLISHED + name], said = held
            subject = published[name] if gap else f"{name} {published[name]}"
            lines = f"published {subject}: {said}".splitlines()
            findings += [Remark(line, "published") for line in lines]
    return Report(metrics, findings)


def _lines(metrics: Metrics) -> Iterator[str]:
    shown = list(metrics)[:_MOST_SHOWN]
    width = max(map(len, shown), default=0)
    for name in shown:
        metric = metrics[name]
        yield f"{name:{width}}  {written(metric.value, metric.unit)}  ({_certainty(metric)})"
    if more := len(metrics) - len(shown):
        yield f"and {more} more, which `benchproof show --metrics` lists"


def _certainty(metric: Metric) -> str:
    if metric.facts.get(WHOLE_CORPUS):
        return "of the whole corpus only, so no interval"
    if metric.low is None or metric.high is None:
        return str(metric.facts.get("why", "no interval"))
    if metric.unit == "share":
        return percent_range(metric.low, metric.high)
    return f"{written(metric.low)} to {written(metric.high)}"
