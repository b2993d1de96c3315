"""Why a case got no valid answer, where that may be a fault of the set-up and not of the model.

Prose that names no answer, or JSON that does not parse, has no cause here: weak models write those.
"""

import math
from collections import Counter
from dataclasses import dataclass

from benchproof.records import Call, Row


@dataclass(frozen=True)
class Cause:
    # What happened and what to do. It goes into the manifest, so it quotes no case.
    said: str
    # It spoils a suite if it has more than this share of the answers, and at least this many.
    share: float = 0.5
    fewest: int = 5
    # False where it depends on the case, so that a sorted file could have it all at the start.
    shows_early: bool = True


_OF_DECISIONS = {
    "unknown label": Cause(
        "the model's labels are not the options. Spell them as the cases do; a model that knows "
        "further labels can return a probability for each one",
        shows_early=False,
    ),
    "missing option": Cause(
        "an option has no probability. Give one for every option, 0 if the model does not know it"
    ),
    "not a probability": Cause(
        "a value is not a number from 0 to 1. Give probabilities, not logits or percentages"
    ),
    "wrong sum": Cause(
        "the probabilities do not sum to 1. Give one distribution over all the model's labels"
    ),
}
_EMPTY = Cause("the reply is empty. Check the chat template and the stop words")
_ONLY_THINKING = Cause(
    "the reply holds only thinking. Check the server's reasoning parser, or give --thinking=off"
)
_CUT_BEFORE_ANSWER = Cause(
    "the token limit came before the answer began. Raise --max-tokens, or give --thinking=off"
)
_CALL_IN_TEXT = Cause(
    "a tool call was left in the reply's text. Check the tool-call parser and the chat template"
)
# A weak model often loops or abstains, but not nearly always.
_CUT_OFF = Cause("the reply ran into its token limit. Raise --max-tokens", 0.9, 20, False)
_NO_CHOICE = Cause("the model chose no option. Check what it returns", 0.9, 20, False)
# Only a model's hits can show it, and even a good one misses often.
_OTHER_COORDINATES = Cause(
    "points that miss would hit in another convention. Name the model's with --coordinates",
    share=0.25,
    fewest=8,
    shows_early=False,
)
# Standard deviations by which the cases gained must outnumber those lost.
_SURE = 4
# The mean share of their cases that the renamed labels must then get right.
_GOOD = 0.6
# The best of all renamings finds about this many cases of each label even in noise.
_BY_LUCK = 2


def cause_of(row: Row) -> Cause | None:
    """That of a wrong answer's last call, or of most decisions of a case such as a game."""
    if row.outcome == "wrong" and (calls := row.own_calls):
        if any(grade.facts.get("hits_as") and not grade.correct for grade in row.grades):
            return _OTHER_COORDINATES
        last = calls[-1]
        # A task's own limit and stop strings may well end a raw reply early, or leave it empty.
        if last.verb in ("decide", "chat"):
            return _of_decision(last) if last.verb == "decide" else _of_reply(last)
    if row.outcome == "measured":
        causes = Counter(_of_decision(call) for call in row.own_calls if call.verb == "decide")
        return next((cause for cause, n in causes.items() if 2 * n > causes.total()), None)
    return None


def _of_decision(call: Call) -> Cause | None:
    if call.chosen is not None:
        return None
    if call.invalid:
        return _OF_DECISIONS[call.invalid]
    written = _written_out(call)
    return (written and _of_reply(written)) or (_CUT_OFF if call.cut_off else _NO_CHOICE)


def _written_out(decision: Call) -> Call | None:
    """The reply that a language model's decision was read from, which it keeps among its extras."""
    extra = decision.extra or {}
    if not isinstance(extra.get("reply"), str):
        return None
    kept = extra.keys() & {"reply", "reasoning", "finish_reason", "tool_calls"}
    return Call(verb="chat", request={}, **{key: extra[key] for key in kept})


def _has_call_in_text(call: Call) -> bool:
    """A whole one: a parser would have been right to leave a broken one there."""
    if call.tool_calls or not (tools := call.request.get("tools")):
        return False
    from benchproof.parsing.call_markup import find_call_markup

    text, names = call.reply or "", [tool["function"]["name"] for tool in tools]
    return text.count("{") == text.count("}") and find_call_markup(text, names) is not None


def _of_reply(call: Call) -> Cause | None:
    is_cut_off = call.finish_reason == "length"
    if not is_cut_off and _has_call_in_text(call):
        return _CALL_IN_TEXT
    if (call.reply or "").strip() or call.tool_calls:
        return _CUT_OFF if is_cut_off else None
    if is_cut_off:
        return _CUT_BEFORE_ANSWER
    if call.finish_reason != "stop":
        # Such as a filter's doing, which is counted apart.
        return None
    return _ONLY_THINKING if call.reasoning else _EMPTY


def are_mixed_up(cells: Counter[tuple[str, str]]) -> bool:
    """Whether labels have changed places. `cells` counts pairs of gold and answer.

    True if one renaming of the answers would get most of each label's cases right, and far more
    cases than are right now. A weak or constant model has no such renaming.
    """
    import numpy as np
    from lap import lapjv

    place = {label: n for n, label in enumerate(sorted({name for cell in cells for name in cell}))}
    counts = np.zeros((len(place), len(place)))
    for (gold, answer), count in cells.items():
        counts[place[gold], place[answer]] = count
    golds, answers = np.arange(len(place)), lapjv(-counts)[1]
    is_moved = golds != answers
    gained, lost = counts[golds, answers][is_moved], counts[golds, golds][is_moved]
    cases = counts.sum(axis=1)[is_moved]
    if np.count_nonzero(cases) < 2 or np.mean(gained[cases > 0] / cases[cases > 0]) < _GOOD:
        return False
    gain = gained.sum() - lost.sum() - _BY_LUCK * np.count_nonzero(cases)
    return bool(gain > _SURE * math.sqrt(gained.sum() + lost.sum()))
