"""Whether a bare list of probabilities is in the order of the question's options.

A model such as scikit-learn's gives its classes in an order of its own, whatever it is asked.
"""

import math
import reprlib
from collections.abc import Awaitable, Callable
from contextlib import suppress

from benchproof.core.decisions import Decision
from benchproof.core.errors import CallFailed
from benchproof.core.questions import Question

# A second answer follows the options if it is this much nearer to doing so than to staying put.
_NEARER = 100


class ListOrder:
    def __init__(self, labels: tuple[str, ...] | None) -> None:
        """`labels` are those that the model declares."""
        self._labels = labels
        self._known: set[tuple[str, ...]] = set()

    async def check(self, listed: Decision, ask: Callable[[Question], Awaitable[Decision]]) -> bool:
        """Raises `CallFailed` if the order is in doubt. Says whether it had to `ask` again."""
        question, options = listed.question, listed.question.options
        if question.type == "score" or options in self._known:
            return False
        if (other := self._other_order(question)) is None:
            self._known.add(options)
            return False
        first = list((listed.probabilities or {}).values())
        if len(set(first)) == 1:
            return False
        rotated = await ask(question.reordered(options[1:] + options[:1]))
        second = list((rotated.probabilities or {}).values())
        with suppress(TypeError, ValueError):
            if _NEARER * math.dist(second, first[1:] + first[:1]) <= math.dist(second, first):
                self._known.add(options)
                return True
        raise CallFailed(
            f"decide returned a list, whose order is in doubt: it may be {reprlib.repr(options)}, "
            f"as in the question, or {reprlib.repr(other)}. Name each probability, as with "
            "dict(zip(model.classes_, row))"
        )

    def _other_order(self, question: Question) -> tuple[str, ...] | None:
        """One that a model may well have, if there is any besides the question's."""
        options = question.options
        orders = [sorted(options), sorted(options, key=str.casefold)]
        with suppress(ValueError):
            orders.append(sorted(options, key=float))
        if self._labels:
            orders.append([question.find_option(label) or label for label in self._labels])
        return next((tuple(order) for order in orders if tuple(order) != options), None)
