"""What the HTML report shows of fidelity."""

from benchproof.suite import Display, Panel

_CONDITIONS = {
    "kl": "On the reference's tokens",
    "kl_long": "Long prompts only",
    "kl_template": "With its own chat template",
    "kl_batched": "Beside other requests",
    "kl_cached": "From the prompt cache",
    "kl_noise": "The reference against itself",
}
DISPLAY = Display(
    main=["kl", "top_token_agreement", "perplexity"],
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
