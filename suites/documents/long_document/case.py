"""A document with one changed value, whoever wrote it."""

from dataclasses import dataclass

from benchproof.core.chat import Hints, Reply
from benchproof.graders.change import CHANGE_SCHEMA, assert_change
from benchproof.suites.documents.case import DocumentCase, script
from benchproof.suites.documents.prompts import reply_as

_PROMPT = """\
In the document below, exactly one value has been changed. Find it.

<document>
{document}
</document>

Exactly one value that the document first states was later replaced by a different one. A proposal \
that was refused, withdrawn or left open changes nothing, and neither does agreeing on the value \
that already applied. Give the one old value and the one new value, each with its unit and nothing \
else. null means "not there".
{reply_as}"""


@dataclass(frozen=True)
class Changed:
    document: str
    old: str
    new: str
    # Pairs of an old and a new value that only look like the change.
    near_misses: tuple[tuple[str, str], ...] = ()


@dataclass(frozen=True, kw_only=True, slots=True)
class ChangeCase(DocumentCase):
    rivals: tuple[str, ...]

    def grade(self, reply: Reply) -> None:
        __tracebackhide__ = True
        assert_change(reply, self.gold["old_value"], self.gold["new_value"], rivals=self.rivals)


def prompt_for(document: str) -> str:
    return _PROMPT.format(document=document, reply_as=reply_as(CHANGE_SCHEMA))


def make_case(
    id: str, changed: Changed, *, length: str, suite: str = "long-document"
) -> ChangeCase:
    """`length` is the window that it needs: "32k", "64k" or "128k"."""
    gold = {"old_value": changed.old, "new_value": changed.new}
    slips = (*changed.near_misses[:1], (changed.new, changed.old))
    return ChangeCase(
        id=id,
        suite=suite,
        slices={"task": length},
        prompt=prompt_for(changed.document),
        gold=gold,
        hints=Hints(schema=CHANGE_SCHEMA, document=changed.document),
        rivals=tuple(value for pair in changed.near_misses for value in pair),
        right=script(gold),
        wrong=tuple(script({"old_value": old, "new_value": new}) for old, new in slips),
    )
