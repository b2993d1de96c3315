"""The same emails, questions and invoices in English, German, Spanish and French."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from statistics import fmean

from benchproof.gates.thresholds import read_bars
from benchproof.records import Metric, Metrics, Remark, Row
from benchproof.stats.paired import paired_difference
from benchproof.suite import Loaded, Report
from benchproof.suites.documents import inbox, invoices, questions
from benchproof.suites.documents.figures import caveats, field_accuracy, graded, mean_score
from benchproof.suites.documents.phrasebook import LANGUAGES
from benchproof.suites.documents.suite import BARS, DocumentsSettings

_ENGLISH = "en"
# Each test's builder, and how many of its items are asked in every language.
_TESTS = {
    "inbox": (inbox.parallel_case, 21),
    "questions": (questions.parallel_case, 20),
    "invoices": (invoices.parallel_case, 19),
}
# The figure of each test that English must reach.
_FIGURES = {
    "inbox": ("routing_score", inbox.routing_score),
    "questions": ("citation_score", mean_score),
    "invoices": ("field_accuracy", field_accuracy),
}
# Sums of floats can leave a score that is exactly on its bar a hair below it.
_DIGITS = 9
_ENDS = ("value", "low", "high")


def load(settings: DocumentsSettings) -> Loaded:
    cases = [
        replace(
            build(settings, n, language, "languages"),
            id=f"languages-{test}-{n}-{language}",
            group=f"languages-{test}-{n}",
            slices={"task": test, "language": language},
        )
        for test, (build, count) in _TESTS.items()
        for n in range(count * settings.documents_size)
        for language in LANGUAGES
    ]
    return Loaded(cases, notes=("model-written translations",))


def report(rows: Sequence[Row]) -> Report:
    """How far each language falls below English on the same items."""
    # A user's own documents, which have a `source`, are in the languages that the user chose.
    theirs = sorted({row.slices["language"] for row in rows if "source" in row.slices})
    others = [each for each in theirs if each != _ENGLISH] or LANGUAGES[1:]
    by_language = {
        language: [row for row in graded(rows) if row.slices["language"] == language]
        for language in (_ENGLISH, *others)
    }
    english = by_language[_ENGLISH]
    drops = {language: _drop(english, by_language[language]) for language in others}
    in_english = {
        test: figure([row for row in english if row.slices["task"] == test])
        for test, (_, figure) in _FIGURES.items()
    }
    metrics = {
        "largest_drop": _largest(drops, _missed_bars(in_english)),
        **{f"drop_{language}": drop for language, drop in drops.items()},
        **{f"score_{name}": mean_score(own) for name, own in by_language.items()},
        **{f"english_{_FIGURES[test][0]}": metric for test, metric in in_english.items()},
    }
    known = [f"{name} {100 * d.value:.1f}" for name, d in drops.items() if d.value is not None]
    findings = [Remark(f"points below English: {', '.join(known)}")] if known else []
    return Report(metrics, findings + caveats(metrics, "largest_drop") if graded(rows) else [])


def _drop(english: Sequence[Row], other: Sequence[Row]) -> Metric:
    """English minus the other language, over the items attempted in both."""
    ours, theirs = _item_scores(english), _item_scores(other)
    return paired_difference((item, theirs[item], ours[item]) for item in ours if item in theirs)


def _item_scores(rows: Sequence[Row]) -> dict[str, float]:
    samples = defaultdict(list)
    for row in rows:
        samples[row.group or row.id].append(row.score or 0)
    return {item: fmean(scores) for item, scores in samples.items()}


def _missed_bars(in_english: Metrics) -> list[str]:
    """A test with no English item has none in the pool either, so its bar does not matter."""
    floors = {(bar.suite, bar.metric): bar.min for bar in read_bars(BARS.read_bytes(), BARS.name)}
    missed = []
    for test, metric in in_english.items():
        name, value = _FIGURES[test][0], metric.value
        floor = floors[test, name]
        if why := metric.facts.get("why"):
            missed.append(f"{test} ({name} is not valid: {why})")
        elif value is not None and floor and round(value, _DIGITS) < floor:
            missed.append(f"{test} ({name} {value:.1%}, under {floor:.0%})")
    return missed


def _largest(drops: Metrics, missed: list[str]) -> Metric:
    """A model that fails in English too has little to lose, so its small drop says little."""
    n = min(drop.n or 0 for drop in drops.values())
    if unpaired := [language for language, drop in drops.items() if not drop.n]:
        why = f"no item was attempted in both English and {', '.join(unpaired)}"
    elif missed:
        why = f"English misses the bar of {' and '.join(missed)}"
    else:
        # Any of the languages may truly be the worst, so each end is the highest of its kind.
        ends = {end: max(getattr(drop, end) for drop in drops.values()) for end in _ENDS}
        return Metric.of(**ends, unit="share", n=n)
    return Metric.of(value=None, unit="share", n=n, why=why)
