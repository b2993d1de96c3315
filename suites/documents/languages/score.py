"""How far each language falls below English on the same items."""

from collections import defaultdict
from collections.abc import Sequence
from statistics import fmean

from benchproof.core.json_types import JsonObject
from benchproof.core.suite import Report
from benchproof.gates.thresholds import read_bars
from benchproof.stats.metric import Metric
from benchproof.stats.paired import paired_difference
from benchproof.suites.documents.field_figures import field_accuracy
from benchproof.suites.documents.figures import document_of, graded, share
from benchproof.suites.documents.inbox import routing_score
from benchproof.suites.documents.phrasebook import LANGUAGES
from benchproof.suites.documents.questions import citation_score
from benchproof.suites.documents.suite import BARS

_ENGLISH = "en"
# The figure of each test that English must reach.
_FIGURES = {
    "inbox": ("routing_score", routing_score),
    "questions": ("citation_score", citation_score),
    "invoices": ("field_accuracy", field_accuracy),
}
# Sums of floats can leave a score that is exactly on its bar a hair below it.
_DIGITS = 9


def report(rows: Sequence[JsonObject]) -> Report:
    # A user's own documents, which have a `source`, are in the languages that the user chose.
    theirs = sorted({row["slices"]["language"] for row in rows if "source" in row["slices"]})
    others = [each for each in theirs if each != _ENGLISH] or LANGUAGES[1:]
    by_language = {
        language: [row for row in graded(rows) if row["slices"]["language"] == language]
        for language in (_ENGLISH, *others)
    }
    english = by_language[_ENGLISH]
    drops = {language: _drop(english, by_language[language]) for language in others}
    in_english = {
        test: figure([row for row in english if row["slices"]["task"] == test])
        for test, (_, figure) in _FIGURES.items()
    }
    largest = _largest(drops, _missed_bars(in_english))
    metrics = {
        "largest_drop": largest,
        **{f"drop_{language}": drop for language, drop in drops.items()},
        **{
            f"score_{name}": share(own, lambda r: [r["score"]]) for name, own in by_language.items()
        },
        **{f"english_{_FIGURES[test][0]}": metric for test, metric in in_english.items()},
    }
    known = [f"{name} {100 * d['value']:.1f}" for name, d in drops.items() if d["n"]]
    findings = [f"points below English: {', '.join(known)}"] if known else []
    if "why" in largest and graded(rows):
        findings.append(f"largest_drop is not valid: {largest['why']}")
    return Report(metrics, findings)


def _drop(english: Sequence[JsonObject], other: Sequence[JsonObject]) -> Metric:
    """English minus the other language, over the items attempted in both."""
    ours, theirs = _item_scores(english), _item_scores(other)
    return paired_difference((item, theirs[item], ours[item]) for item in ours if item in theirs)


def _item_scores(rows: Sequence[JsonObject]) -> dict[str, float]:
    samples = defaultdict(list)
    for row in rows:
        samples[document_of(row)].append(row["score"])
    return {item: fmean(scores) for item, scores in samples.items()}


def _missed_bars(in_english: dict[str, Metric]) -> list[str]:
    """A test with no English item has none in the pool either, so its bar does not matter."""
    floors = {(bar.suite, bar.metric): bar.min for bar in read_bars(BARS.read_bytes(), BARS.name)}
    missed = []
    for test, metric in in_english.items():
        name, value = _FIGURES[test][0], metric["value"]
        floor = floors[test, name]
        if "why" in metric:
            missed.append(f"{test} ({name} is not valid: {metric['why']})")
        elif value is not None and round(value, _DIGITS) < floor:
            missed.append(f"{test} ({name} {value:.1%}, under {floor:.0%})")
    return missed


def _largest(drops: dict[str, Metric], missed: list[str]) -> Metric:
    """A model that fails in English too has little to lose, so its small drop says little."""
    n = min(drop["n"] for drop in drops.values())
    if unpaired := [language for language, drop in drops.items() if not drop["n"]]:
        why = f"no item was attempted in both English and {', '.join(unpaired)}"
    elif missed:
        why = f"English misses the bar of {' and '.join(missed)}"
    else:
        # Any of the languages may truly be the worst, so each end is the highest of its kind.
        ends = {end: max(drop[end] for drop in drops.values()) for end in ("value", "low", "high")}
        return {**ends, "n": n}
    return {"value": None, "n": n, "why": why}
