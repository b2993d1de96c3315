"""Grades a choice against its label, or against the answer that was pinned for it."""

from collections.abc import Collection, Mapping

from benchproof.core.chat import Reply
from benchproof.core.decisions import Decision
from benchproof.core.errors import BadInput, ParityMismatch, WrongAnswer
from benchproof.graders.reply import answer_text, ending, grading
from benchproof.graders.verdict import conclude
from benchproof.records import Parity
from benchproof.records.attempts import running

_PARITY_TOLERANCE = 1e-6


def assert_choice(
    decision: Decision, label: object, gold_probabilities: Mapping[str, float] | None = None
) -> None:
    """The chosen option must be `label`: an option's name, `True` or `False`, or a level.

    A score's answer is its likeliest level and not the mean, which can fall on a level that the
    model ruled out. A label that is no option is a fault in the data: an `error`, never `wrong`.
    """
    __tracebackhide__ = True
    question = decision.question
    gold = question.option_for(label)
    gold_distribution = (
        {"gold_probabilities": dict(gold_probabilities)} if gold_probabilities else {}
    )
    conclude(
        "choice",
        None if decision.answer == gold else _why_wrong(decision, gold),
        type=question.type,
        options=question.options,
        gold=gold,
        answer=decision.answer,
        probabilities=decision.distribution if decision.answer is not None else None,
        confidence=decision.certainty,
        **gold_distribution,
    )


def assert_option(reply: Reply | str, options: Collection[str], answer: str) -> None:
    """The text must commit to `answer`, one of `options`. Naming two, as a hedge does, is none.

    `options` is a list of labels, or a mapping of each label to its text, which a reply may give
    instead.

    This grades what `bench_model.chat` returns; `assert_choice` grades `bench_model.decide`.
    """
    from benchproof.parsing.choice import find_choice

    __tracebackhide__ = True
    if isinstance(options, str) or answer not in options:
        raise BadInput(f"the answer {answer!r} must be in a list of options, not in {options!r}")
    with grading("option", answer, gold=answer, chance=1 / len(set(options))) as facts:
        text = answer_text(reply)
        chosen = find_choice(text, options)
        facts |= {"answer": chosen.value, "reading": chosen.reading}
        if chosen.value is None:
            raise WrongAnswer("no answer", f"the reply commits to no one option; {ending(text)}")
        if chosen.value != answer:
            raise WrongAnswer("mismatch", "the reply chose another option")


def assert_parity(decision: Decision, expected: object) -> None:
    """The answer must still be `expected`. A change fails the run, and is no part of accuracy.

    For a score, an integer pins the likeliest level and a float pins the mean level, to 1e-6.
    """
    __tracebackhide__ = True
    answer: str | float | None = decision.answer
    if decision.question.type == "score" and isinstance(expected, float):
        levels = decision.distribution
        answer = sum(int(level) * p for level, p in levels.items()) if levels else None
        matches = answer is not None and abs(answer - expected) <= _PARITY_TOLERANCE
    else:
        expected = decision.question.option_for(expected)
        matches = answer == expected
    changed = f"parity: the pinned answer is {expected!r}, but the model gave {answer!r}"
    attempt = running.attempt()
    if attempt and (attempt.parity is None or attempt.parity.matches):
        message = None if matches else changed
        attempt.parity = Parity(expected=expected, answer=answer, matches=matches, message=message)
    if not matches:
        raise ParityMismatch(changed)


def _why_wrong(decision: Decision, gold: str) -> WrongAnswer:
    expected = f"expected {gold!r}"
    if decision.answer is not None:
        odds = "" if decision.certainty is None else f" with probability {decision.certainty:.2f}"
        return WrongAnswer("mismatch", f"{expected}, got {decision.answer!r}{odds}")
    if decision.cut_off:
        return WrongAnswer("cut off", f"{expected}, but the reply ran into its token limit")
    if decision.invalid:
        return WrongAnswer("invalid", f"{expected}, but {decision.invalid.message}")
    return WrongAnswer("no answer", f"{expected}, but the reply names no option")
