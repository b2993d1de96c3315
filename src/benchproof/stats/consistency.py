"""Whether answers hold still: against pinned ones, across paraphrases and across option orders."""

import math
from collections import Counter
from collections.abc import Hashable, Iterable, Sequence

from benchproof.records import Metric, Metrics
from benchproof.stats.intervals import proportion
from benchproof.stats.quantiles import mean
from benchproof.stats.rows import LeanRow, attempted, graded


def consistency(rows: Sequence[LeanRow]) -> Metrics:
    answered = attempted(rows)
    return {
        "parity_agreement": mean((row.parity.matches for row in answered if row.parity), "share"),
        "paraphrase_agreement": _paraphrase_agreement(graded(rows)),
        "flip_rate": proportion([(row.item, flip) for row in answered for flip in row.flips]),
    }


def paraphrases(rows: Iterable[LeanRow]) -> list[tuple[Hashable, str | None]]:
    """The question and the answer of each row that could be one of a pair."""
    return [
        (_question(row), row.answers[0].chosen)
        for row in rows
        if row.group and len(row.answers) == 1 and row.answers[0].chosen is not None
    ]


def _paraphrase_agreement(scored: Sequence[LeanRow]) -> Metric:
    answers = paraphrases(scored)
    pairs = _equal_pairs(question for question, _ in answers)
    return Metric(value=_equal_pairs(answers) / pairs if pairs else None, unit="share", n=pairs)


def _question(row: LeanRow) -> Hashable:
    """Equal for paraphrases. A group may also hold different questions about one state."""
    answer = row.answers[0]
    # Two nouls of one state can share options and gold; only `ID:QUESTION` tells them apart.
    # `ID[PARAMS]` is one case under several settings, which are not paraphrases either.
    case_id, _, params = row.id.partition("[")
    _, colon, name = case_id.rpartition(":")
    asked = (answer.type, answer.options, answer.gold, name if colon else None, params)
    return (row.group, row.item.task, row.sample, asked)


def _equal_pairs(values: Iterable[Hashable]) -> int:
    return sum(math.comb(count, 2) for count in Counter(values).values())
