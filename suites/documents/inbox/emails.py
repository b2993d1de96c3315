"""An email written from drawn facts, among sentences that only sound like facts of the policy."""

from dataclasses import dataclass
from datetime import date, timedelta
from random import Random

from benchproof.core.json_types import JsonObject
from benchproof.suites.agent.logbook import PLACES
from benchproof.suites.documents.inbox.policy import CATEGORIES, Facts
from benchproof.suites.documents.phrasebook import people, phrases

# What could stop a sender's work, and what they could go to law about.
_CAN_HALT = ("billing", "delivery", "fault", "quote")
_CAN_SUE = ("billing", "delivery", "return", "fault", "cancellation", "privacy")
# Some of a category's requests tell of this other one, so denying it would contradict them.
_NEVER_DENIED = {"billing": "cancellation", "delivery": "fault", "quote": "fault"}
# None lies on a limit of the policy, where it would matter how the days are counted.
_DEADLINES = (None,) * 10 + (1, 1, 1, 4, 5, 6, 11, 16, 23)
_SIGNALS = ("standstill", "unanswered", "lawyer", "platinum")
# How often a signal that does not hold is mentioned anyway.
_DECOY = 0.33
_TRAPS = ("none", "negation", "quoted", "subject", "negation", "quoted", "all")


@dataclass(frozen=True)
class Email:
    text: str
    facts: Facts
    # How it brings up a category that is not its own.
    trap: str


def write_email(rng: Random, category: str, language: str) -> Email:
    words, trap = phrases(__file__, language), rng.choice(_TRAPS)
    is_quoting = trap in ("quoted", "all")
    facts = Facts(
        category=category,
        standstill=category in _CAN_HALT and rng.random() < 0.25,
        deadline=rng.choice(_DEADLINES),
        # Beside thanks for settling an earlier message, it would read as a contradiction.
        unanswered=not is_quoting and rng.random() < 0.35,
        lawyer=category in _CAN_SUE and rng.random() < 0.14,
        platinum=rng.random() < 0.22,
    )
    sent = date(2031, 1, 1) + timedelta(rng.randrange(365))
    [sender], firm = people(rng, 1), rng.choice(PLACES)
    others = [other for other in CATEGORIES if other != category]
    denied = rng.choice([other for other in others if other != _NEVER_DENIED.get(category)])
    earlier, headed = rng.sample([other for other in others if other != denied], 2)

    opening = [rng.choice(words["settled"])] if is_quoting else []
    request = [_request(rng, words, category)]
    if trap in ("negation", "all"):
        request.insert(rng.randrange(2), rng.choice(words[denied]["denials"]))
    remarks = _remarks(rng, words, facts, sent)
    cut = rng.randint(0, len(remarks))
    paragraphs = [
        rng.choice(words["greetings"]),
        _after_greeting(" ".join(opening + request), language),
        " ".join(remarks[:cut]),
        " ".join(remarks[cut:]),
        f"{rng.choice(words['closings'])}\n{sender}\n{firm} {rng.choice(words['firms'])}",
        rng.choice(words["footers"]),
    ]
    if is_quoting:
        paragraphs.append(_quoted(rng, language, earlier, sender, sent))
        subject = "Re: " + rng.choice(words[earlier]["subjects"])
    elif trap == "subject":
        subject = rng.choice(words[headed]["subjects"])
    else:
        subject = rng.choice(words[category]["subjects"] + words["subjects"])
    header = words["header"].format(
        sender=f"{sender} <{sender.lower().replace(' ', '.')}@{firm.lower()}.example>",
        date=_written(sent, words),
        subject=words["shout"] * (rng.random() < 0.2) + subject,
    )
    return Email("\n\n".join([header, *filter(None, paragraphs)]), facts, trap)


def _after_greeting(text: str, language: str) -> str:
    """A German letter goes on in lower case, unless it goes on with the polite "you"."""
    is_lowered = language == "de" and not text.startswith(("Sie ", "Ihr"))
    return text[0].lower() + text[1:] if is_lowered else text


def _request(rng: Random, words: JsonObject, category: str) -> str:
    template: str = rng.choice(words[category]["requests"])
    return template.format(
        ref=rng.randrange(10_000, 100_000), n=rng.randint(3, 24), goods=rng.choice(words["goods"])
    )


def _remarks(rng: Random, words: JsonObject, facts: Facts, sent: date) -> list[str]:
    # What speaks of "this matter" comes before any other matter that it could be taken to mean.
    first: list[str] = []
    remarks: list[str] = []
    for signal in _SIGNALS:
        if getattr(facts, signal):
            (remarks if signal == "platinum" else first).append(rng.choice(words[signal]["holds"]))
        elif rng.random() < _DECOY:
            remarks.append(rng.choice(words[signal]["decoys"]))
    if facts.deadline is not None:
        due = _written(sent + timedelta(facts.deadline), words)
        days = rng.choice([days for days in (1, 5, 12) if days != facts.deadline])
        former = _written(sent + timedelta(days), words)
        remarks.append(rng.choice(words["deadline"]["holds"]).format(date=due, former=former))
    if rng.random() < _DECOY:
        soon = _written(sent + timedelta(rng.choice((1, 4))), words)
        remarks.append(rng.choice(words["deadline"]["decoys"]).format(date=soon))
    rng.shuffle(first)
    rng.shuffle(remarks)
    return first + remarks


def _quoted(rng: Random, language: str, category: str, sender: str, sent: date) -> str:
    """The sender's own message of some weeks ago, whose troubles are over."""
    words = phrases(__file__, language)
    request = _after_greeting(_request(rng, words, category), language)
    lines = [rng.choice(words["greetings"]), request]
    for signal, fitting in (("standstill", _CAN_HALT), ("lawyer", _CAN_SUE)):
        if category in fitting and rng.random() < 0.4:
            lines.append(rng.choice(words[signal]["holds"]))
    then = _written(sent - timedelta(rng.randint(20, 90)), words)
    heading, mark = rng.choice(words["quoting"])
    quoted = (mark + line for line in (*lines, sender))
    return "\n".join([heading.format(sender=sender, date=then), *quoted])


def _written(day: date, words: JsonObject) -> str:
    number = words["first"] if day.day == 1 else day.day
    return str(
        words["date"].format(day=number, month=words["months"][day.month - 1], year=day.year)
    )
