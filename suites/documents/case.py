"""What every test of the documents family shares: its kind of case, and how it is generated."""

import json
import random
from dataclasses import dataclass

from benchproof.core.chat import Reply
from benchproof.core.chat_cases import JsonCase, Script
from benchproof.core.json_types import Json, derive_seed
from benchproof.core.settings import RunSettings


@dataclass(frozen=True, kw_only=True, slots=True)
class DocumentCase(JsonCase):
    # What else a user's gold file tells the grader, so that a change to it changes the hash.
    graded_with: Json = None

    def content(self) -> Json:
        more = {"graded_with": self.graded_with} if self.graded_with else {}
        return JsonCase.content(self) | more

    def grade(self, reply: Reply) -> None:
        """Calls the test's grader."""
        raise NotImplementedError


def script(answer: Json) -> Script:
    """A case's `right`, or one of its `wrong`."""
    return (Reply(json.dumps(answer, ensure_ascii=False)),)


def dice(settings: RunSettings, *item: Json) -> random.Random:
    """One item's own generator, so that a larger size adds items and changes none."""
    return random.Random(derive_seed("documents", settings.seed, settings.documents_split, *item))
