"""Whether answers hold still: against pinned ones, across paraphrases and across option orders."""

import math
from collections import Counter
from collections.abc import Hashable, Iterable, Sequence

from benchproof.stats.intervals import proportion
from benchproof.stats.metric import Metric, Metrics, applicable, mean
from benchproof.stats.rows import Row, attempted, graded


def consistency(rows: Sequence[Row]) -> Metrics:
    answered = attempted(rows)
    return applicable(
        {
            "parity_agreement": mean(row.matches_parity for row in answered),
            "paraphrase_agreement": _paraphrase_agreement(graded(rows)),
            "flip_rate": proportion([(row.item, flip) for row in answered for flip in row.flips]),
        }
    )


def paraphrases(rows: Iterable[Row]) -> list[tuple[Hashable, str | None]]:
    """The question and the answer of each row that could be one of a pair."""
    return [
        (_question(row), row.answers[0].chosen)
        for row in rows
        if row.item.group and len(row.answers) == 1 and row.answers[0].chosen is not None
    ]


def _paraphrase_agreement(scored: Sequence[Row]) -> Metric:
    answers = paraphrases(scored)
    pairs = _equal_pairs(question for question, _ in answers)
    return {"value": _equal_pairs(answers) / pairs if pairs else None, "n": pairs}


def _question(row: Row) -> Hashable:
    """Equal for paraphrases. A group may also hold different questions about one state."""
    answer = row.answers[0]
    # Two nouls of one state can share options and gold; only `ID:QUESTION` tells them apart.
    # `ID[PARAMS]` is one case under several settings, which are not paraphrases either.
    case_id, _, params = row.item.id.partition("[")
    _, colon, name = case_id.rpartition(":")
    asked = (answer.type, answer.options, answer.gold, name if colon else None, params)
    return (row.item.group, row.item.task, row.sample, asked)


def _equal_pairs(values: Iterable[Hashable]) -> int:
    return sum(math.comb(count, 2) for count in Counter(values).values())
