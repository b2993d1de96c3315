"""The metrics of a fidelity run, and its verdict in words."""

import math
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from benchproof.records import Figures, Metric, Metrics, Remark, Row
from benchproof.suite import Report
from benchproof.suites.fidelity.facts import OTHER_TOKENIZER, measured
from benchproof.suites.fidelity.figures import NATS, Gaps, ratio
from benchproof.suites.fidelity.verdict import ANOTHER, SAME, VERDICTS, Cause, Evidence, Prompted

THE_REFERENCE = "the reference"
_OF_KL = ("kl", "kl_p99")
_OF_REPLIES = ("top_token_agreement", "same_replies", "first_difference", "verdict")
_WAYS = {
    "followed": "it cannot be held to the reference's tokens, so each reply counts only up to its "
    "first other token",
    "words": "one side gives no probabilities, so replies count up to their first other word",
}


def report(rows: Sequence[Row]) -> Report:
    metrics, findings = _of_prompts(rows)
    parts = [(row.id, -row.facts["logprob"], row.facts["tokens"]) for row in _passages(rows)]
    if (loss := ratio(parts, "number")).value is not None:
        ends = {end: getattr(loss, end) for end in ("value", "low", "high")}
        powers = {end: math.exp(min(x, 700)) for end, x in ends.items() if x is not None}
        metrics["perplexity"] = loss.replace(**powers)
        said = f"perplexity {with_interval(metrics['perplexity'], '.2f')} on {loss.n:,} tokens"
        findings.append(Remark(said, "perplexity"))
    untimed = {name: Metric(value=None, unit="ms") for name in ("latency_p50_ms", "latency_p95_ms")}
    return Report(
        metrics | _unknown(untimed, "its calls are no replies: use a speed suite"), findings
    )


def left_out(metric: str, figures: Figures, rows: Iterable[Row]) -> Counter[str | None] | None:
    """A figure of prompts leaves no passage out, nor one of a condition a prompt without it."""
    if metric not in (*_OF_KL, *_OF_REPLIES, "perplexity") and not metric.startswith("kl_"):
        return None
    attempted = [row for row in rows if row.outcome == "measured"]
    own = [found for row in attempted if (found := measured(row))] if metric in _OF_KL else []
    without = sum(not found.gaps["alone"].kl for found in own)
    return +Counter({None: len(attempted) - without, "with no probabilities": without})


def _passages(rows: Iterable[Row]) -> list[Row]:
    return [row for row in rows if row.outcome == "measured" and "logprob" in row.facts]


def _of_prompts(rows: Sequence[Row]) -> tuple[Metrics, list[Remark]]:
    prompts = [
        Prompted(row.id, row.slices.get("length") == "long", found)
        for row in rows
        if (found := measured(row))
    ]
    for row in rows:
        if OTHER_TOKENIZER in row.facts:
            return _other_tokenizer(
                row.facts[OTHER_TOKENIZER], "numbers the same words differently"
            )
    if not prompts:
        return {}, []
    evidence, first = Evidence(prompts), prompts[0].found
    name = first.reference.name
    if evidence.counts_show_another_tokenizer():
        return _other_tokenizer(name, "counts each prompt differently")
    noise = evidence.noise().kl()
    if first.role != "candidate":
        return _as_reference(evidence, noise)
    verdict, causes = evidence.judge()
    metrics = _distances(evidence) | {"kl_noise": noise}
    facts = {"reference": name, "limit": evidence.limit}
    metrics["verdict"] = _verdict(verdict, causes, len(prompts), **facts)
    findings = [*_said(metrics["verdict"], causes), *_figures(evidence, metrics)]
    asked = [row for row in rows if "length" in row.slices]
    if lost := Counter(row.slices["length"] for row in asked if row.outcome != "measured"):
        said = f"the verdict leaves out {lost.total()} of {len(asked)} prompts"
        findings.append(Remark.warning(f"{said}, {lost['long']} of them long", "left out"))
    return metrics, findings


def _distances(evidence: Evidence) -> Metrics:
    alone, unit = evidence.gaps("alone"), "tokens" if evidence.has_kl else "words"
    like = Gaps([(id, gap) for id, gap in alone.each if bool(gap.kl) == evidence.has_kl])
    conditions = {
        "kl_long": evidence.gaps("alone", is_long=True),
        "kl_template": evidence.gaps("template"),
        "kl_batched": evidence.gaps("batched"),
        "kl_cached": evidence.gaps("cached"),
    }
    of_lists = {"kl": like.kl(), "kl_p99": like.worst_kl(), "top_token_agreement": like.agreement()}
    if not evidence.has_kl:
        of_lists = _unknown(of_lists, "one side gives no probabilities")
    return {
        **of_lists,
        "same_replies": alone.same_replies(),
        "first_difference": like.first_difference(unit),
        **{name: kl for name, gaps in conditions.items() if (kl := gaps.kl()).n},
    }


def _as_reference(evidence: Evidence, noise: Metric) -> tuple[Metrics, list[Remark]]:
    """Alone it is held to nothing, so a gate must not pass on its figures."""
    first = evidence.prompts[0].found
    facts = {"name": THE_REFERENCE, "causes": [], "reference": first.origin.name}
    verdict = Metric(value=0, n=len(evidence.prompts), facts=facts)
    metrics = _distances(evidence) | {"verdict": verdict}
    said = [f"{THE_REFERENCE}: up to {evidence.shown(evidence.limit)} will count as {SAME}"]
    if noise.n:
        said.append(f"its own noise is kl {noise.value:.2g}")
    if first.role == "only":
        metrics = _unknown(metrics, "this run is the reference: give --reference=FILE")
        said.append("to compare, add a --model, or use --save-reference and then --reference")
    findings = [Remark(said[0], "verdict"), *map(Remark, said[1:])]
    return metrics | {"kl_noise": noise}, findings


def _other_tokenizer(reference: str, how: str) -> tuple[Metrics, list[Remark]]:
    causes = [Cause("tokenizer", f"it {how}, so its probabilities cannot be compared")]
    empty = {"kl": Metric(value=None, unit=NATS), "top_token_agreement": Gaps([]).agreement()}
    verdict = _verdict(ANOTHER, causes, None, reference=reference)
    metrics = _unknown(empty, "it has another tokenizer") | {"verdict": verdict}
    return metrics, list(_said(verdict, causes))


def _unknown(metrics: Metrics, why: str) -> Metrics:
    return {
        name: Metric(value=None, unit=each.unit, n=0, facts=each.facts | {"why": why})
        for name, each in metrics.items()
    }


def _verdict(name: str | None, causes: list[Cause], n: int | None, **facts: object) -> Metric:
    if name is None:
        why = "the reference's own replies vary too much, or are empty"
        return Metric(value=None, n=n, facts={"why": why, "causes": [], **facts})
    named = {"name": name, "causes": list(dict(causes))}
    return Metric(value=VERDICTS.index(name), n=n, facts=named | facts)


def _said(verdict: Metric, causes: list[Cause]) -> Iterator[Remark]:
    name = verdict.facts.get("name") or f"no verdict, as {verdict.facts['why']}"
    named = f" ({', '.join(dict(causes))})" if causes else ""
    text = f"against {verdict.facts['reference']}: {name}{named}"
    yield Remark(text, "verdict", is_warning=name != SAME)
    yield from (Remark(f"{cause.name}: {cause.said}", "cause") for cause in causes)


def _figures(evidence: Evidence, metrics: Metrics) -> Iterator[Remark]:
    if evidence.has_kl:
        kl, worst, agreement = (metrics[name] for name in (*_OF_KL, "top_token_agreement"))
        said = f"kl at least {with_interval(kl, '.2g')} on {kl.n:,} tokens; p99 {worst.value:.2g}"
        yield Remark(said, "figures")
        yield Remark(f"the same top token at {with_interval(agreement, '.1%')}", "figures")
    elif (first := metrics["first_difference"]).n:
        said = f"{with_interval(metrics['same_replies'], '.0%')} of replies are the same"
        yield Remark(f"{said}; they agree for {with_interval(first, '.1f')} words", "figures")
    yield Remark(f"up to {evidence.shown(evidence.limit)} counts as {SAME}", "limit")
    if untried := evidence.untried():
        yield Remark(f"not tried: {', '.join(untried)}", "untried")
    ways = Counter(gap.way for _, gap in evidence.gaps("alone").each)
    if said_of_way := _WAYS.get(ways.most_common(1)[0][0]):
        yield Remark(said_of_way, "way")
    if (own := evidence.gaps("template").each) and "template" not in metrics["verdict"].facts[
        "causes"
    ]:
        yield Remark(f"{len(own)} prompts get other tokens, to no effect", "template")


def with_interval(metric: Metric, style: str) -> str:
    low, high = metric.low, metric.high
    interval = "" if low is None or high is None else f" ({low:{style}} to {high:{style}})"
    return f"{metric.value:{style}}{interval}"
