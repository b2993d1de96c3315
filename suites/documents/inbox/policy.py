"""The routing policy: in words for the model, and as code for the gold."""

from collections.abc import Mapping
from dataclasses import dataclass

from benchproof.graders.labels import Options


@dataclass(frozen=True)
class Policy:
    text: str
    # The labels of category, urgency and department.
    options: Options


_HOME = {
    "billing": "finance",
    "delivery": "logistics",
    "return": "logistics",
    "fault": "support",
    "quote": "sales",
    "cancellation": "sales",
    "privacy": "legal",
}
CATEGORIES = tuple(_HOME)
POLICY = Policy(
    """\
Go by what the newest message says is so now. Subject lines, quoted earlier messages, settled \
matters and words such as "urgent" decide nothing.

category: what the sender wants now.
- billing: an invoice, charge or payment explained or corrected
- delivery: news of goods that have not arrived, or a change to how they will be delivered
- return: to send back goods that work
- fault: help with a product that does not work properly
- quote: a price for something not yet ordered
- cancellation: to end a contract or subscription
- privacy: personal data disclosed, corrected or erased, or no longer used

urgency: the first that applies.
- high: the sender's work is at a standstill, or they need an answer within 2 days of the \
email's date
- medium: they need an answer within 7 days of the email's date, or they have written about this \
same matter before and had no reply
- low: anything else

department: the first that applies.
- legal: the category is privacy, or the sender has involved a lawyer in this matter or \
threatens legal action
- key_accounts: the sender's own company is a Platinum customer now
- finance for billing, logistics for delivery and return, support for fault, sales for quote and \
cancellation""",
    {
        "category": CATEGORIES,
        "urgency": ("high", "medium", "low"),
        "department": ("finance", "logistics", "support", "sales", "key_accounts", "legal"),
    },
)


@dataclass(frozen=True, kw_only=True)
class Facts:
    """What an email says, as far as the policy cares."""

    category: str
    standstill: bool = False
    # Days from the email's date until an answer is needed.
    deadline: int | None = None
    unanswered: bool = False
    lawyer: bool = False
    platinum: bool = False

    def labels(self) -> Mapping[str, str]:
        return {
            "category": self.category,
            "urgency": self._urgency(),
            "department": self._department(),
        }

    def _urgency(self) -> str:
        if self.standstill or self._is_due_within(2):
            return "high"
        return "medium" if self.unanswered or self._is_due_within(7) else "low"

    def _is_due_within(self, days: int) -> bool:
        return self.deadline is not None and self.deadline <= days

    def _department(self) -> str:
        if self.lawyer or self.category == "privacy":
            return "legal"
        return "key_accounts" if self.platinum else _HOME[self.category]
