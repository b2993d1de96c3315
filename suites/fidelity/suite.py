"""Whether a model is still the same one. It needs no labels."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from benchproof.core.options import option, wholes
from benchproof.core.settings import RunSettings
from benchproof.records import Figures, Metrics, Row
from benchproof.suite import Display, Loaded, Report, Suite

NAME = "fidelity"
_ONLY_HERE = "{} is for the fidelity suite: add --suite=fidelity".format


@dataclass(frozen=True, kw_only=True)
class FidelitySettings(RunSettings):
    reference: str | None = option(
        "hold every model to this file (default: to the first model)",
        metavar="FILE",
        locates=True,
        if_unused=_ONLY_HERE("--reference"),
    )
    save_reference: str | None = option(
        "keep the first model's tokens and probabilities here",
        metavar="FILE",
        kept=None,
        if_unused=_ONLY_HERE("--save-reference"),
    )
    prompts: str | None = option(
        "your own prompts, as JSON Lines or one to a line of a .txt file",
        metavar="FILE",
        locates=True,
        if_unused=_ONLY_HERE("--prompts"),
    )
    long_prompts: tuple[int, ...] | None = option(
        "add prompts of about so many tokens; 0 adds none (default: 1500,3000,6000; with "
        "--prompts, none)",
        type=wholes,
        metavar="N,N",
        if_unused=_ONLY_HERE("--long-prompts"),
    )
    perplexity: str | None = option(
        "also measure perplexity on this text file",
        metavar="FILE",
        locates=True,
        if_unused=_ONLY_HERE("--perplexity"),
    )


# Every command imports this module, so the rest is imported when it is needed.
def _load(settings: FidelitySettings) -> Loaded:
    from benchproof.suites.fidelity.loading import load

    return load(settings)


def _report(rows: Sequence[Row]) -> Report:
    from benchproof.suites.fidelity.report import report

    return report(rows)


def _left_out(metric: str, figures: Figures, rows: Iterable[Row]) -> Counter[str | None] | None:
    from benchproof.suites.fidelity.report import left_out

    return left_out(metric, figures, rows)


def _display(metrics: Metrics) -> Display:
    from benchproof.suites.fidelity.display import display

    return display(metrics)


FIDELITY = Suite(
    name=NAME,
    about="how far a model's token probabilities lie from a reference model's, and why",
    load=_load,
    settings=FidelitySettings,
    report=_report,
    left_out=_left_out,
    display=_display,
    on_request=True,
)
SUITES = (FIDELITY,)
