"""How one case's answers differ from the baseline's, for the parity gate."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple

from msgspec.structs import replace

from benchproof.gates.baseline_rows import Answer, BaselineRow, hashed
from benchproof.gates.changes import Change, change_of
from benchproof.gates.matching import Pair
from benchproof.gates.option_names import OptionNames
from benchproof.stats.rows import GRADED

_Naming = Callable[[str], str]


class Strictness(NamedTuple):
    tolerance: float
    # Whether the baseline has hashes of replies, and whether every reply is held to its own.
    has_texts: bool
    is_exact: bool


def changes_in(pair: Pair, terms: Strictness, names: OptionNames) -> Iterator[Change]:
    # Samples of one number had one seed. Any others have no counterpart.
    earlier, is_lined_up = {row.sample: row for row in pair.then}, lines_up(pair)
    for now in (row for row in pair.now if row.sample in earlier):
        then, name = earlier[now.sample], partial(names.of, now.suite, now.id)
        if not pair.is_unedited:
            # Against another gold, the same answer may well earn another score.
            then = replace(then, outcome=now.outcome, score=now.score)
        old, new = (then, now) if is_lined_up else map(_answer_only, (then, now))
        if change := _change(old, new, terms, name):
            kind, what = change
            if kind != "drifted" and now.label is not None:
                what += f"; the label is {names.quoted(now, now.label)}"
            yield change_of(kind, then, now, names, what, is_of_a_sample=len(pair.now) > 1)


def lines_up(pair: Pair) -> bool:
    """Whether its probabilities are of the same options. One that gets none does not count."""
    then, now = pair.then[0], pair.now[0]
    if pair.is_unedited:
        return True
    if then.chosen is not None and now.chosen is not None:
        # Each label has a question of its own, and nothing shows which those were.
        return False
    return not any(
        old.probabilities.get(option) or new.probabilities.get(option)
        for old, new in zip(then.answers, now.answers, strict=False)
        if old.probabilities and new.probabilities
        for option in old.probabilities.keys() ^ new.probabilities.keys()
    )


def _answer_only(row: BaselineRow) -> BaselineRow:
    if row.chosen is not None:
        return replace(row, answers=(Answer(hashed(row.chosen)),), text=None)
    return replace(row, answers=tuple(Answer(each.answer) for each in row.answers))


def _change(
    then: BaselineRow, now: BaselineRow, terms: Strictness, name: _Naming
) -> tuple[str, str] | None:
    graded = "" if then.outcome == now.outcome else f" ({then.outcome}, now {now.outcome})"

    def flipped(old: Answer, new: Answer) -> str:
        if then.chosen is None or now.chosen is None:
            return f"was {_shown(old, name)}, is {_shown(new, name)}{graded}"
        was, is_now = (", ".join(map(name, each)) or "none" for each in (then.chosen, now.chosen))
        return f"was {was}, is {is_now}{graded}"

    if len(then.answers) != len(now.answers):
        return "changed", f"{len(then.answers)} answers, now {len(now.answers)}{graded}"
    both = list(zip(then.answers, now.answers, strict=True))
    flips = [(old, new) for old, new in both if old.answer != new.answer]
    for old, new in flips:
        if not _is_tie(old, new, terms.tolerance):
            return "changed", flipped(old, new)
    for old, new in both:
        before, after = old.probabilities or {}, new.probabilities or {}
        is_same_question = then.item == now.item
        if before.keys() != after.keys() and (is_same_question or not (before and after)):
            return "drifted", "the options that have a probability are not the same"
        moved, option = _drift(old, new)
        if moved > terms.tolerance:
            said = f"was {before.get(option, 0):g}, is {after.get(option, 0):g}"
            return "drifted", f"P({name(option)}) {said}"
    if terms.has_texts and (terms.is_exact or now.is_unread) and then.text != now.text:
        why = ", and no answer was read from either" * now.is_unread
        return "changed", f"the reply is not the baseline's{why}{graded}"
    if flips:
        return "tie", flipped(*flips[0])
    # A measured score may be a timing, which never repeats.
    if graded or (now.outcome in GRADED and then.score != now.score):
        return "changed", f"the same answer scored {then.score}, now {now.score}{graded}"
    return None


def _is_tie(old: Answer, new: Answer, tolerance: float) -> bool:
    """Nothing moved past the tolerance, and the two answers were that close all along."""
    before, after = old.probabilities or {}, new.probabilities or {}
    if not {old.answer, new.answer} <= before.keys() & after.keys():
        return False
    gap = abs(before[str(old.answer)] - before[str(new.answer)])
    return _drift(old, new)[0] <= tolerance and gap <= 2 * tolerance


def _drift(old: Answer, new: Answer) -> tuple[float, str]:
    """The furthest that a probability has moved, and whose it is."""
    before, after = old.probabilities or {}, new.probabilities or {}
    if before == after:
        return 0.0, ""
    moves = {each: abs(after.get(each, 0) - before.get(each, 0)) for each in before | after}
    option = max(moves, key=moves.__getitem__)
    # Rounded, or 0.501 - 0.5 would be past 0.001.
    return round(moves[option], 9), option


def _shown(answer: Answer, name: _Naming) -> str:
    if answer.answer is None:
        return "no answer"
    sure = (answer.probabilities or {}).get(answer.answer)
    return name(answer.answer) + ("" if sure is None else f" at {sure:.4f}")
