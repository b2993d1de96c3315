"""Grades a choice that was made in free text."""

from collections.abc import Collection

from benchproof.core.chat import Reply
from benchproof.core.errors import BadInput, WrongAnswer
from benchproof.graders.reply import answer_text, ending, grading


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
