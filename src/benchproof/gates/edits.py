"""Edits since the baseline: what a stored answer earns now, and what a reviewer is told."""

import math
from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from benchproof.gates.baseline_rows import BaselineRow
from benchproof.gates.gate import some
from benchproof.gates.option_names import OptionNames
from benchproof.records import Remark
from benchproof.stats.main_score import case_score

Samples = list[BaselineRow]
# The kinds of remark on edits that can lift a score.
EDITS = ("dropped", "relabelled")


def score(samples: Samples, *, by_credit: bool = False) -> float | None:
    return case_score(((row.outcome, row.score) for row in samples), by_credit=by_credit)


def is_relabelled(then: Samples, now: Samples) -> bool:
    """Of one subject with two hashes. Where no label is kept, only the gold can have changed."""
    return then[0].label != now[0].label or (now[0].label is None and score(now) is not None)


def rescored(then: Samples, now: Samples) -> Samples | None:
    """The baseline's answers against today's gold; None if their hashes do not show the score."""
    found = [_rescored(row, now) for row in then]
    return None if None in found else [row for row in found if row]


def _rescored(then: BaselineRow, now: Samples) -> BaselineRow | None:
    label, options = now[0].label, now[0].options
    # Where a label was renamed, the old name would make the baseline wrong and so easy to beat.
    given = {*(then.chosen or [each.answer for each in then.answers if isinstance(label, str)])}
    if options and then.label != label and not given <= {*options, None}:
        return None
    if isinstance(label, tuple) and then.chosen is not None:
        both, either = len({*label} & {*then.chosen}), len({*label, *then.chosen})
        return _scored(then, both / either if either else 1.0)
    if isinstance(label, str) and isinstance(then.label, str):
        is_right = then.answers[0].answer == label
        if is_right or not now[0].has_tolerance:
            return _scored(then, float(is_right))
    # Whatever the grader, the same reply earns the same score.
    same = (row for row in now if (row.said, row.text) == (then.said, then.text))
    return next((replace(then, outcome=row.outcome, score=row.score) for row in same), None)


def _scored(row: BaselineRow, earned: float) -> BaselineRow:
    return replace(row, outcome="correct" if earned == 1 else "wrong", score=earned)


def dropped_remarks(
    suite: str, lost: Sequence[Samples], kept: Sequence[Samples], names: OptionNames
) -> Iterator[Remark]:
    """What the baseline's score gains by losing these cases: a threshold gains as much."""
    if not lost:
        return
    said = f"DROPPED {len(lost):,} of the baseline's {len(lost) + len(kept):,} cases of {suite}"
    gone, left = ([s for each in side if (s := score(each)) is not None] for side in (lost, kept))
    if gone and left:
        was, now = math.fsum(gone + left) / len(gone + left), math.fsum(left) / len(left)
        said += (
            f", of which it had {sum(each < 1 for each in gone):,} wrong: "
            f"that alone takes its accuracy from {was:.2%} to {now:.2%}"
        )
    yield Remark.warning(said, "dropped")
    labels = {each[0].label for each in kept}
    emptied = [x for x in {each[0].label for each in lost} - labels if isinstance(x, str)]
    # Where few cases share a label, as with numbers, to lose one is to lose no class.
    if emptied and len(labels) < len(kept) / 2:
        named = sorted(names.quoted(None, each) for each in emptied)
        yield Remark.warning(f"DROPPED every case of {some(named)}", "dropped")


def relabelled_remarks(suite: str, pairs: Sequence[tuple[Samples, Samples]]) -> Iterator[Remark]:
    """`pairs` have the baseline's scores as they were stored, and this run's."""
    if not pairs:
        return
    lifted = sum(score(now) == 1 and then[0].label != now[0].said for then, now in pairs)
    said = f"RELABELLED {len(pairs):,} of the cases of {suite}"
    yield Remark.warning(f"{said}, {lifted:,} of them to what this run answers", "relabelled")
