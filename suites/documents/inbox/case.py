"""An email to be routed, whoever wrote it."""

from collections.abc import Mapping
from dataclasses import dataclass

from benchproof.core.chat import Hints, Reply
from benchproof.graders.labels import Options, assert_labels, labels_schema
from benchproof.suites.documents.case import DocumentCase, script
from benchproof.suites.documents.inbox.policy import POLICY, Policy
from benchproof.suites.documents.inbox.score import WEIGHTS
from benchproof.suites.documents.prompts import reply_as

_PROMPT = """\
Route the email below by this policy.

{policy}

<email>
{email}
</email>

Give the email's {names}. Each has a label, so none is null. Write the labels as the policy \
does, whatever the email's language.
{reply_as}"""


@dataclass(frozen=True, kw_only=True, slots=True)
class InboxCase(DocumentCase):
    options: Options

    def grade(self, reply: Reply) -> None:
        __tracebackhide__ = True
        assert_labels(reply, self.gold, self.options, weights={n: WEIGHTS[n] for n in self.options})


def make_case(
    id: str,
    email: str,
    gold: Mapping[str, str],
    *,
    policy: Policy = POLICY,
    suite: str = "inbox",
    slices: Mapping[str, str] | None = None,
) -> InboxCase:
    """`gold` has a label for each of the policy's options, which always have a category."""
    *others, last = policy.options
    names = " and ".join(filter(None, [", ".join(others), last]))
    schema = labels_schema(policy.options)
    slips = [
        {**gold, name: label}
        for name, labels in policy.options.items()
        for label in [other for other in labels if other != gold[name]][:1]
    ]
    return InboxCase(
        id=id,
        suite=suite,
        slices={"task": gold["category"], **(slices or {})},
        prompt=_PROMPT.format(
            policy=policy.text, email=email, names=names, reply_as=reply_as(schema)
        ),
        gold=dict(gold),
        hints=Hints(schema=schema, document=email),
        options=policy.options,
        right=script(dict(gold)),
        wrong=tuple(map(script, slips)),
    )
