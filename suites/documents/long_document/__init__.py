"""A long contract file in which exactly one agreed value has changed."""

from collections.abc import Sequence
from functools import partial

from benchproof.core.chat import Hints
from benchproof.graders.short_answer import CHANGE_SCHEMA, assert_change
from benchproof.records import Metric, Remark, Row
from benchproof.suite import Loaded, Report
from benchproof.suites.agent.logbook import estimate_tokens
from benchproof.suites.documents.case import DocumentCase, item_rng, reply_as, script
from benchproof.suites.documents.figures import graded, share
from benchproof.suites.documents.long_document.contract_file import Changed, write_file
from benchproof.suites.documents.suite import DocumentsSettings

WINDOWS = {"32k": 32_768, "64k": 65_536, "128k": 131_072}
# Left free in the window, for a chat template and the reply.
ROOM = 1024
# A user's document counts as 32k only if it fills this much of that window.
_LEAST_32K = 24_576
# How deep into the file each item's old value and new value lie.
_DEPTHS = ((0.03, 0.5), (0.1, 0.22), (0.25, 0.96), (0.45, 0.62), (0.72, 0.86))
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


def prompt_for(document: str) -> str:
    return _PROMPT.format(document=document, reply_as=reply_as(CHANGE_SCHEMA))


def make_case(id: str, changed: Changed, *, length: str) -> DocumentCase:
    """`length` is the window that it needs: "32k", "64k" or "128k"."""
    gold = {"old_value": changed.old, "new_value": changed.new}
    rivals = [value for pair in changed.near_misses for value in pair]
    slips = (*changed.near_misses[:1], (changed.new, changed.old))
    return DocumentCase(
        id=id,
        suite="long-document",
        slices={"task": length},
        prompt=prompt_for(changed.document),
        gold=gold,
        hints=Hints(schema=CHANGE_SCHEMA, document=changed.document),
        grade=partial(assert_change, old=changed.old, new=changed.new, rivals=rivals),
        right=script(gold),
        wrong=tuple(script({"old_value": old, "new_value": new}) for old, new in slips),
    )


def load(settings: DocumentsSettings) -> Loaded:
    cases = []
    for length, window in WINDOWS.items():
        tokens = window - ROOM - estimate_tokens(prompt_for(""))
        for n in range(len(_DEPTHS) * settings.documents_size):
            rng = item_rng(settings, "long-document", length, n)
            changed = write_file(rng, tokens, *_DEPTHS[n % len(_DEPTHS)])
            cases.append(make_case(f"long-document-{length}-{n}", changed, length=length))
    return Loaded(cases)


def length_of(document: str) -> str:
    """The smallest window that a user's document fits, or else "short" or "longer"."""
    tokens = estimate_tokens(prompt_for(document)) + ROOM
    if tokens < _LEAST_32K:
        return "short"
    return next((length for length, window in WINDOWS.items() if tokens <= window), "longer")


def report(rows: Sequence[Row]) -> Report:
    metrics, findings = {}, []
    for length in ("short", *WINDOWS, "longer"):
        own = [row for row in rows if row.slices["task"] == length]
        if not own and length not in WINDOWS:
            continue
        metrics[f"found_{length}"] = found = _found(own)
        if found.value is not None:
            count = sum(row.outcome == "correct" for row in own)
            findings.append(Remark(f"{length}: the change was found in {count} of {found.n}"))
        elif own:
            findings.append(Remark(f"{length}: no figure, as {found.facts['why']}", "not valid"))
    return Report(metrics, findings)


def _found(rows: Sequence[Row]) -> Metric:
    """A length is passed whole: a figure for only the documents that fit would claim too much."""
    attempted = len(graded(rows))
    if unsupported := sum(row.outcome == "unsupported" for row in rows):
        why = f"the model could not take {unsupported} of the {len(rows)} documents"
    elif not attempted:
        why = "no document of this length was attempted"
    else:
        return share(rows, lambda row: row.outcome == "correct")
    return Metric.of(value=None, unit="share", n=attempted, why=why)
