"""The fields of contracts, about a quarter of which are not there."""

from benchproof.core.extraction import Field
from benchproof.suite import Loaded
from benchproof.suites.documents.case import DocumentCase, item_rng
from benchproof.suites.documents.contracts.drafting import draft
from benchproof.suites.documents.contracts.kinds import KINDS
from benchproof.suites.documents.contracts.model import make_contract
from benchproof.suites.documents.figures import field_report
from benchproof.suites.documents.forms import Form
from benchproof.suites.documents.suite import DocumentsSettings

NAME = "contracts"
SIZE = 50
FIELDS = (
    # Whether a guarantor or an affiliate is a party is a matter of opinion.
    Field("parties", "names", "The full name of every party to it", extras=2),
    # The other purposes in the text share few of its words, so a word that differs is a synonym.
    Field("purpose", "free", "What it is for: copy the phrase that says so, and no more", extras=3),
    Field("effective_date", "date", "The day on which it takes effect, if the text settles that"),
    Field("term_months", "number", "Its initial term in months; null if it has no fixed term"),
    Field(
        "renews_automatically",
        "boolean",
        "Whether a fixed term renews if nobody acts; null if renewal is not mentioned",
    ),
    Field(
        "notice_days",
        "number",
        "The days of notice with which one party may end it at any time without cause. "
        "Not the notice for a breach or for non-renewal",
    ),
    Field("payment_days", "number", "The days allowed for paying an invoice"),
    Field("monthly_fee", "amount", "The fixed fee for each month, before tax"),
    Field("liability_cap", "amount", "The sum to which a party's total liability is limited"),
    Field(
        "governing_law",
        "free",
        "The country or state whose law it says governs it: the name alone, such as Norway",
    ),
)
FORM = Form(
    "contract",
    FIELDS,
    "Extract its fields. Many contracts leave some out: do not guess those. "
    "Where one clause overrides another, give the value that prevails.",
)
make_case = FORM.make_case
report = field_report


def load(settings: DocumentsSettings) -> Loaded:
    return Loaded([_case(settings, n) for n in range(SIZE * settings.documents_size)])


def _case(settings: DocumentsSettings, n: int) -> DocumentCase:
    rng = item_rng(settings, NAME, n)
    contract = make_contract(rng, KINDS[n % len(KINDS)])
    return make_case(
        draft(rng, contract),
        contract.gold(),
        id=f"{NAME}-{n:03}",
        suite=NAME,
        slices={"task": contract.kind.name, "override": "yes" if contract.overridden else "no"},
        slips=contract.slips(),
    )
