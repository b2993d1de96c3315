"""The labels of a confusion matrix, short enough for its edges and never alike."""

from collections import Counter
from collections.abc import Iterable

from benchproof.render.report.privacy import shareable

_LONGEST = 28


def short_labels(labels: Iterable[str]) -> dict[str, str]:
    """Each keeps its start and its end. Where two would read the same, both stay whole."""
    half = _LONGEST // 2
    # Masked before it is cut, or half a key would get through.
    whole = {label: shareable(label) for label in labels}
    short = {
        label: text if len(text) <= _LONGEST else f"{text[: half - 1]}…{text[-half:]}"
        for label, text in whole.items()
    }
    times = Counter(short.values())
    return {label: text if times[text] == 1 else whole[label] for label, text in short.items()}
