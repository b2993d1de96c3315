"""What every test of the documents family shares: its kind of case, and how it is generated."""

import json
from collections.abc import Callable
from dataclasses import dataclass, field
from random import Random

from benchproof.core.chat import Reply
from benchproof.core.chat_cases import JsonCase, Script
from benchproof.core.json_types import Json, JsonObject, derive_seed
from benchproof.suites.documents.suite import DocumentsSettings


@dataclass(frozen=True, kw_only=True, slots=True)
class DocumentCase(JsonCase):
    # The test's grader, with the gold and all else that it needs.
    grade: Callable[[Reply], object] = field(compare=False)
    # What else a user's gold file tells the grader, so that a change to it changes the hash.
    graded_with: Json = None

    def content(self) -> Json:
        more = {"graded_with": self.graded_with} if self.graded_with else {}
        return JsonCase.content(self) | more


def reply_as(schema: JsonObject) -> str:
    """A prompt's last words."""
    return f"Reply with one JSON object and nothing else. Its JSON Schema:\n{json.dumps(schema)}"


def asking(task: str, schema: JsonObject) -> str:
    """The whole prompt of a test whose document is in images."""
    return f"{task}\n\n{reply_as(schema)}"


def script(answer: Json) -> Script:
    """A case's `right`, or one of its `wrong`."""
    return (Reply(json.dumps(answer, ensure_ascii=False)),)


def item_rng(settings: DocumentsSettings, *item: Json) -> Random:
    """One item's own generator, so that a larger size adds items and changes none."""
    return Random(derive_seed("documents", settings.seed, settings.documents_split, *item))
