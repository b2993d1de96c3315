"""What must be said beside a score, worked out from its figures."""

from collections.abc import Iterator

from benchproof.records import BackendInfo, Figures, Manifest, Metrics, Remark, Scores, SuiteResult

NOT_A_MODEL = "NOT A MODEL"
BUSY_MACHINE = "busy_machine"
# Among what a backend has observed, where other processes were busy over the whole run.
OTHER_CORES = "other_cores"
# An unread answer is always a lost point, while an inferred one is seldom misread.
_WORTH_SHOWING = {"unread": 0.01, "inferred": 0.05}


def warnings(manifest: Manifest, suite: str) -> list[Remark]:
    """What a reader must know before trusting this run's figures for this suite."""
    result = manifest.suites[suite]
    of_the_run = [
        (not manifest.is_complete, "INCOMPLETE", "incomplete"),
        (result.partial, f"PARTIAL ({result.counts.total} of {result.available})", "partial"),
        (result.stopped_early is not None, "STOPPED EARLY on its results", "stopped_early"),
        (manifest.selection.last_failed, "ONLY EARLIER FAILURES (--lf)", "last_failed"),
    ]
    found = [
        *backend_remarks(manifest.backend),
        *(Remark.warning(text, kind) for applies, text, kind in of_the_run if applies),
        *(r for r in (*_of_figures(result), *result.notes, *result.findings) if r.is_warning),
    ]
    return list(dict.fromkeys(found))


def backend_remarks(backend: BackendInfo) -> list[Remark]:
    stand_in = [Remark.warning(NOT_A_MODEL, "not_a_model")] if backend.is_model is False else []
    return stand_in + backend.remarks


def suite_remarks(result: Scores) -> list[Remark]:
    """Further figures and warnings, for the line of a suite or of a slice."""
    if not isinstance(result, SuiteResult):
        return list(_of_figures(result))
    total, size = result.counts.total, []
    if result.stopped_early:
        said = f"STOPPED EARLY, verdict sure: {total} of {result.planned}"
        size.append(Remark.warning(said, "stopped_early"))
    elif result.partial:
        size.append(Remark.warning(f"PARTIAL: {total} of {result.available}", "partial"))
    return [*size, *_of_figures(result), *result.notes]


def contention_remarks(metrics: Metrics) -> Iterator[Remark]:
    """What the guard found that a reader of the timings must know."""
    for name, words, kind in [
        ("noisy_samples", "NOISY, timed apart", "noisy"),
        ("unknown_contention", "contention unknown", "unknown_contention"),
    ]:
        if (found := metrics.get(name)) and found.value:
            sources = f" ({', '.join(found.facts['sources'])})" if found.facts["sources"] else ""
            yield Remark.warning(f"{words}: {found.value} of {found.n}{sources}", kind)


def _of_figures(result: Scores) -> Iterator[Remark]:
    counts, metrics = result.counts, result.metrics
    values = {name: each.value for name, each in metrics.items() if each.value is not None}
    if counts.measured:
        yield Remark(f"{counts.measured} measured", "figure")
    for name, words in [
        ("field_accuracy", "by field {:.1%}"),
        ("measured_score", "mean score {:.4g}"),
        ("parity_agreement", "parity {:.1%}"),
        ("flip_rate", "flips when rotated {:.1%}"),
    ]:
        if name in values:
            yield Remark(words.format(values[name]), "figure")
    facts = metrics["majority_accuracy"].facts if "majority_accuracy" in metrics else {}
    if (same := facts.get("same_answer")) and (asked := facts.get("questions")):
        where = "every time" if asked == 1 else f"throughout {same} of {asked} questions"
        yield Remark.warning(f"SAME ANSWER {where}", "same_answer")
    if (rate := values.get("cut_off_rate")) is not None:
        yield Remark(f"cut off {rate:.1%}", "cut_off", is_warning=round(rate, 3) > 0)
    for kind, least in _WORTH_SHOWING.items():
        if (rate := values.get(f"{kind}_rate", 0)) >= least:
            yield Remark.warning(f"{kind.upper()} {rate:.1%}", kind)
    for name, words in [("pass_at_k", "pass@"), ("all_of_k", "all of ")]:
        if name in values:
            yield Remark(f"{words}{metrics[name].facts['k']} {values[name]:.1%}", "figure")
    for name in ("brier", "ece", "mean_output_tokens"):
        if name in metrics and 0 < (n := metrics[name].n or 0) < counts.graded:
            yield Remark.warning(f"{name} of ONLY {n}", "few_answers")
    declined = result.reasons.get("unsupported", {}) if isinstance(result, Figures) else {}
    if filtered := declined.get("filtered"):
        yield Remark.warning(f"{filtered} FILTERED", "filtered")
    if "option_mass" in metrics and (low := metrics["option_mass"].facts.get("below_half")):
        yield Remark.warning(f"LOW OPTION MASS in {low} call{'s' * (low > 1)}", "low_option_mass")
    yield from contention_remarks(metrics)
