"""A question about numbered passages, whoever wrote them."""

from collections.abc import Mapping
from dataclasses import dataclass

from benchproof.core.chat import Hints, Reply
from benchproof.core.json_types import Json
from benchproof.graders.cited_answer import CITED_SCHEMA, assert_cited_answer
from benchproof.suites.documents.case import DocumentCase, script
from benchproof.suites.documents.prompts import reply_as

_PROMPT = """\
Answer the question from these passages alone. Each begins with its id in brackets.

{document}

Question: {question}

"answer" is the few words that answer the question, copied from the passage in its own language, \
with any unit. \
"passage" is the id of the one passage that states them. What was withdrawn, turned down or called \
wrong is no answer. If the passages do not give the answer, both are null, which means "not there".
{reply_as}"""


@dataclass(frozen=True)
class Asked:
    """`answer` and `passage` are both None if the passages hold no answer."""

    # By id.
    passages: Mapping[str, str]
    question: str
    answer: str | None
    passage: str | None
    # Wrong values that the passages offer, the most tempting first, each with its passage's id.
    rivals: tuple[tuple[str, str], ...] = ()


@dataclass(frozen=True, kw_only=True, slots=True)
class QuestionCase(DocumentCase):
    question: str
    rivals: tuple[str, ...]

    def grade(self, reply: Reply) -> None:
        __tracebackhide__ = True
        assert_cited_answer(reply, **self.gold, rivals=self.rivals, question=self.question)


def make_case(
    id: str, asked: Asked, *, suite: str = "questions", slices: Mapping[str, str] | None = None
) -> QuestionCase:
    document = "\n\n".join(f"[{name}] {text}" for name, text in asked.passages.items())
    gold = {"answer": asked.answer, "passage": asked.passage}
    wrong: list[Json] = [{"answer": value, "passage": name} for value, name in asked.rivals[:1]]
    if asked.answer is not None:
        wrong.append({"answer": None, "passage": None})
    elif not wrong:
        wrong.append({"answer": "14 days", "passage": next(iter(asked.passages))})
    return QuestionCase(
        id=id,
        suite=suite,
        slices={"task": "no-answer" if asked.answer is None else "citation", **(slices or {})},
        prompt=_PROMPT.format(
            document=document, question=asked.question, reply_as=reply_as(CITED_SCHEMA)
        ),
        gold=gold,
        hints=Hints(schema=CITED_SCHEMA, document=document),
        question=asked.question,
        rivals=tuple(value for value, _ in asked.rivals),
        right=script(gold),
        wrong=tuple(map(script, wrong)),
    )
