"""Questions, long documents and emails. Each row has a `file`, or its `text`."""

from collections.abc import Sequence
from dataclasses import replace

from benchproof.core.errors import BadInput
from benchproof.graders.same_answer import is_same_answer
from benchproof.suites.documents import inbox, long_document, questions
from benchproof.suites.documents.case import DocumentCase
from benchproof.suites.documents.inbox import WEIGHTS
from benchproof.suites.documents.inbox.policy import POLICY, Policy
from benchproof.suites.documents.long_document.contract_file import Changed
from benchproof.suites.documents.own.passages import cited_passage, passages_of
from benchproof.suites.documents.own.policy import advice, note_unused, read_policy
from benchproof.suites.documents.own.rows import (
    FILE_OR_TEXT,
    Builder,
    Gold,
    GoldRow,
    Layout,
    each_row,
)
from benchproof.suites.documents.questions.handbook import Asked


def _question(row: GoldRow) -> DocumentCase:
    passages, question, answer = passages_of(row), row.filled("question"), row.answer("answer")
    passage, wrong = cited_passage(row, passages, answer), row.several("wrong")
    rivals = tuple((value, next(iter(passages))) for value in wrong)
    also = row.several("also")
    case = questions.make_case("", Asked(passages, question, answer, passage, rivals), also=also)
    return replace(case, graded_with=[wrong, also] if also else wrong)


def _change(row: GoldRow) -> DocumentCase:
    text, old, new = row.text(), row.filled("old_value"), row.filled("new_value")
    if is_same_answer(old, new, rivals=[old]) and is_same_answer(new, old, rivals=[new]):
        raise BadInput("`old_value` and `new_value` say the same: give the value that changed")
    return long_document.make_case(
        "", Changed(text, old, new), length=long_document.length_of(text)
    )


def _prepare_inbox(gold: Gold, rows: Sequence[GoldRow]) -> Builder:
    """Urgency and department are asked only if the gold has them."""
    names = [name for name in WEIGHTS if any(row.cells.get(name) not in ("", None) for row in rows)]
    names, policy = names if "category" in names else ["category", *names], POLICY
    if own := read_policy(gold, "inbox", list(WEIGHTS)):
        meanings, rules = own
        if lacking := [name for name in names if name not in meanings]:
            raise BadInput(
                f"{gold.path} has a `{lacking[0]}`, but the policy has no labels for it: "
                "add them there, or remove the column"
            )
        parts = [
            "\n".join([f"{name}:", *(f"- {label}: {why}" for label, why in meanings[name].items())])
            for name in names
        ]
        options = {name: tuple(meanings[name]) for name in names}
        policy = Policy("\n\n".join([*rules, *parts]), options)
    policy = replace(policy, options={name: policy.options[name] for name in names})
    note_unused(gold, rows, "category", dict.fromkeys(policy.options["category"]))

    def build(row: GoldRow) -> DocumentCase:
        email = row.text()
        labels = {name: row.label(name, policy.options[name], advice("inbox")) for name in names}
        return inbox.make_case("", email, labels, policy=policy)

    return build


QUESTIONS = Layout(
    ("question", "answer"),
    (*FILE_OR_TEXT, "passages", "passage", "also", "wrong"),
    each_row(_question),
)
LONG_DOCUMENT = Layout(("old_value", "new_value"), FILE_OR_TEXT, each_row(_change))
INBOX = Layout(("category",), (*FILE_OR_TEXT, "urgency", "department"), _prepare_inbox)
