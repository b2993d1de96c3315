"""What a prompt's row keeps, from which every figure and the verdict follow."""

from typing import Literal

import msgspec

from benchproof.records import Row
from benchproof.suites.fidelity.distance import Gap
from benchproof.suites.fidelity.origin import Origin
from benchproof.suites.fidelity.reference import Answer, Reference, Trial

# A trial asks for the reply's start again, under another condition.
TRIAL_TOKENS = 8
# In a row that is `unsupported`, the name of the reference whose tokenizer it lacks.
OTHER_TOKENIZER = "other_tokenizer_than"

# The reference is either the `first` of several models, or the `only` one.
Role = Literal["candidate", "first", "only"]
Condition = Literal["alone", "template", "plain", Trial]


class Measured(msgspec.Struct, kw_only=True, omit_defaults=True):
    role: Role
    origin: Origin
    reference: Origin
    gaps: dict[Condition, Gap]
    # The reference's gaps from itself.
    noise: dict[Trial, Gap] = {}
    # How its prompt differs, where the ids do.
    template: str | None = None
    # By the server's count, where it tells no ids.
    more_prompt_tokens: int | None = None
    messages: int = 1
    # Tokens of a plain reply that were not the likeliest: the reference's, and its own.
    overruled: tuple[int, int] | None = None


def measured(row: Row) -> Measured | None:
    is_measured = row.outcome == "measured" and "gaps" in row.facts
    return msgspec.convert(row.facts, Measured) if is_measured else None


def reference_in(row: Row) -> Reference | None:
    if (own := measured(row)) is None or "answer" not in row.facts:
        return None
    return Reference(own.origin, msgspec.convert(row.facts["answer"], Answer, str_keys=True))
