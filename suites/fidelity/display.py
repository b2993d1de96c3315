"""What the HTML report, and the table of several models, show of fidelity."""

from dataclasses import replace

from benchproof.records import Metrics
from benchproof.suite import Display, Panel, Posted
from benchproof.suites.fidelity.report import THE_REFERENCE, with_interval

_CONDITIONS = {
    "kl": "On the reference's tokens",
    "kl_long": "Long prompts only",
    "kl_template": "With its own chat template",
    "kl_batched": "Beside other requests",
    "kl_cached": "From the prompt cache",
    "kl_noise": "The reference against itself",
}
_DISPLAY = Display(
    terms={
        "kl": "The mean KL divergence from the reference at a token, in nats. Only the likeliest "
        "tokens are known, so it is a lower bound.",
        "kl_p99": "The KL divergence that one position in a hundred exceeds.",
        "top_token_agreement": "The share of positions at which both models rank one token first.",
        "same_replies": "The share of prompts whose greedy reply is the reference's throughout.",
        "first_difference": "How far a greedy reply follows the reference's, on average.",
        "perplexity": "How surprised the model is by each token of the text. Lower is better.",
        "verdict": "0 is the same, 1 is drifted and 2 is another model.",
    },
    panels=[Panel("KL divergence under each condition", _CONDITIONS)],
    has_means=False,
)


def display(metrics: Metrics) -> Display:
    known = {name: metric for name, metric in metrics.items() if metric.value is not None}
    reading = metrics["verdict"].facts.get("name", "no verdict") if "verdict" in metrics else ""
    of_lists = ["kl", "top_token_agreement"] if "kl" in known else ["same_replies"]
    main = [
        name for name in (*of_lists * (reading != THE_REFERENCE), "perplexity") if name in known
    ]
    cells = {
        "kl": lambda each: Posted("kl", with_interval(each, ".2g"), "distance"),
        "top_token_agreement": lambda each: Posted("top token", f"{each.value:.1%}", "distance"),
        "same_replies": lambda each: Posted("same replies", f"{each.value:.0%}", "distance"),
        "perplexity": lambda each: Posted("perplexity", f"{each.value:.2f}"),
    }
    row = [Posted("verdict", reading, "distance")] * bool(reading)
    row += [cells[name](known[name]) for name in main]
    return replace(_DISPLAY, main=main, reading=reading, row=row)
