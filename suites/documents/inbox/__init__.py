"""Emails to a supplier of business equipment, routed by a policy that the prompt states."""

from benchproof.core.settings import RunSettings
from benchproof.core.suite import Loaded
from benchproof.suites.documents.case import dice
from benchproof.suites.documents.inbox.case import InboxCase, make_case
from benchproof.suites.documents.inbox.emails import write_email
from benchproof.suites.documents.inbox.policy import CATEGORIES
from benchproof.suites.documents.inbox.score import report, routing_score

__all__ = ["load", "make_case", "parallel_case", "report", "routing_score"]

_ITEMS = 100


def load(settings: RunSettings) -> Loaded:
    count = _ITEMS * settings.documents_size
    return Loaded([_case(settings, n, "en", "inbox", f"inbox-{n}") for n in range(count)])


def parallel_case(settings: RunSettings, n: int, language: str, suite: str) -> InboxCase:
    """The same email in every language."""
    return _case(settings, n, language, suite, f"{suite}-inbox-{n}-{language}")


def _case(settings: RunSettings, n: int, language: str, suite: str, id: str) -> InboxCase:
    # Each run of items holds every category once, in a drawn order, so that an id tells nothing.
    block, place = divmod(n, len(CATEGORIES))
    order = dice(settings, suite, "inbox", "order", block).sample(CATEGORIES, len(CATEGORIES))
    email = write_email(dice(settings, suite, "inbox", n), order[place], language)
    return make_case(id, email.text, email.facts.labels(), suite=suite, slices={"trap": email.trap})
