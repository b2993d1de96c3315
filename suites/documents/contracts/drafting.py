"""A contract's facts, written out as its text."""

import random
import textwrap
from collections.abc import Iterator
from datetime import timedelta
from decimal import Decimal

from benchproof.core.json_types import Json, JsonObject
from benchproof.suites.documents.contracts.model import Contract
from benchproof.suites.documents.local_forms import local_forms
from benchproof.suites.documents.phrasebook import phrases

_Clause = tuple[str, str]
_IN_WORDS = {
    **{1: "one", 2: "two", 3: "three", 4: "four", 5: "five", 6: "six", 7: "seven", 9: "nine"},
    **{10: "ten", 12: "twelve", 14: "fourteen", 15: "fifteen", 18: "eighteen", 20: "twenty"},
    **{21: "twenty-one", 24: "twenty-four", 28: "twenty-eight", 30: "thirty", 36: "thirty-six"},
    **{42: "forty-two", 45: "forty-five", 48: "forty-eight", 60: "sixty", 75: "seventy-five"},
    90: "ninety",
}
_HEADINGS = ("{n}. {heading}\n{text}", "{n}. {heading}. {text}", "Article {n} - {heading}\n{text}")
_UNTITLED = "({n}) {text}"
_SIGNERS = ("Director", "Managing Director", "Head of Legal", "Finance Director")


def _wording() -> JsonObject:
    return phrases(__file__, "clauses")


def draft(rng: random.Random, contract: Contract) -> str:
    return _Drafter(rng, contract).text()


class _Drafter:
    def __init__(self, rng: random.Random, contract: Contract) -> None:
        self.rng, self.contract = rng, contract
        # The day of the last signature is always printed.
        self.forms = local_forms(rng, "en", contract.country.code, contract.signed)
        self.number_form = rng.choice(("{n}", "{word} ({n})", "{word}"))
        self.roles = (*contract.kind.roles, "Guarantor")
        names = (*contract.kind.roles, *(each.name for each in contract.bystanders))
        self.names = dict(zip(("A", "B", "affiliate", "insurer", "adviser"), names, strict=True))

    def text(self) -> str:
        rng, title = self.rng, self.rng.choice(self.contract.kind.titles)
        form = rng.choice((*_HEADINGS, _UNTITLED))
        clauses = [
            form.format(n=n, heading=heading, text=text)
            for n, (heading, text) in enumerate(self.clauses(), 1)
        ]
        background = f"{self.say('frame', 'affiliate')} {self.say('frame', 'adviser')}"
        parts = [rng.choice((title, title.upper())), self.opening(), background, *clauses]
        text = "\n\n".join([*parts, self.say("frame", "closing"), *self.signatures()])
        if rng.random() < 0.5:
            return text
        lines = text.split("\n")
        return "\n".join(textwrap.fill(line, 88, break_on_hyphens=False) for line in lines)

    def opening(self) -> str:
        form = self.rng.choice(_wording()["frame"]["party"])
        parties = [
            form.format(name=p.name, address=", ".join(p.address), tax_id=p.tax_id, role=role)
            for p, role in zip(self.contract.parties, self.roles, strict=False)
        ]
        self.rng.shuffle(parties)
        return self.say("frame", "opening", parties="; and ".join(parties))

    def clauses(self) -> list[_Clause]:
        rng, contract, boilerplate = self.rng, self.contract, _wording()["boilerplate"]
        early = [self.clause(field) for field in ("purpose", "effective_date")]
        fields = ["term_months", "notice_days", "liability_cap", "governing_law"]
        fields += ["monthly_fee", "payment_days"] * contract.kind.is_paid
        rest = [self.clause(field) for field in fields]
        secrecy, *others = boilerplate
        for heading in (secrecy, *rng.sample(others, rng.randint(5, len(others)))):
            rest.append((heading, self.say("boilerplate", heading, days=self.some_days())))
        if len(contract.parties) > 2:
            rest.append(("Guarantee", self.say("frame", "guarantee")))
        rng.shuffle(rest)
        for clause in early:
            rest.insert(rng.randint(0, 3), clause)
        for rider in self.riders():
            rest.insert(rng.randint(2, len(rest)), (self.say("special", "headings"), rider))
        return rest

    def riders(self) -> Iterator[str]:
        contract = self.contract
        if contract.overridden:
            field, earlier = contract.overridden
            step = contract.terms[field] - earlier
            change = (
                self.difference(field, step)
                if contract.is_by_difference
                else self.restated(field, contract.terms[field])
            )
            yield f"{self.say('special', 'adopted')} {change}"
        if contract.declined:
            yield f"{self.say('special', 'declined')} {self.restated(*contract.declined)}"

    def restated(self, field: str, value: int) -> str:
        return self.say("special", field, value=self.written(field, value))

    def difference(self, field: str, step: int) -> str:
        is_period, size = field.endswith("_days"), abs(step)
        value = f"{size} day{'s' * (size > 1)}" if is_period else self.written(field, size)
        changed = (("reduced", "raised"), ("shortened", "lengthened"))[is_period][step > 0]
        return self.say("difference", field, changed=changed, value=value)

    def clause(self, field: str) -> _Clause:
        contract, value = self.contract, self.contract.terms[field]
        if contract.overridden and contract.overridden[0] == field:
            value = contract.overridden[1]
        if value is None:
            main = self.say(field, "absent")
        elif field == "effective_date" and contract.starts_on_signing:
            main = self.say(field, "on_signing")
        else:
            main = self.say(field, "stated", value=self.written(field, value))
        renews = contract.terms["renews_automatically"]
        if field == "term_months" and renews is not None:
            periods = {"renewal": self.months(self.rng.choice((3, 6, 12)))}
            periods["objection"] = self.some_days()
            main += " " + self.say("renews_automatically", str(renews).lower(), **periods)
        near = self.say(field, "near", other=self.written(field, contract.near_misses[field]))
        sentences = self.rng.sample((main, near), 2)
        return self.say(field, "headings"), " ".join(sentences).strip()

    def signatures(self) -> list[str]:
        parties, rng = self.contract.parties, self.rng
        days_early = [0, *rng.sample(range(1, 7), len(parties) - 1)]
        rng.shuffle(days_early)
        days = [self.forms.date(self.contract.signed - timedelta(n)) for n in days_early]
        return [
            f"For {party.name}\n[signed] {rng.choice(_SIGNERS)}\nDate: {day}"
            for party, day in zip(parties, days, strict=True)
        ]

    def say(self, topic: str, key: str, **slots: str) -> str:
        return str(self.rng.choice(_wording()[topic][key])).format(**self.names, **slots)

    def written(self, field: str, value: Json) -> str:
        if field == "effective_date":
            return self.forms.date(value)
        if field == "term_months":
            return self.months(value)
        if field in ("notice_days", "payment_days"):
            return self.period(value, "day", "week", 7)
        if field in ("monthly_fee", "liability_cap"):
            return self.forms.money(Decimal(value), self.contract.country.currency)
        return str(value)

    def some_days(self) -> str:
        return self.period(self.rng.choice((5, 10, 14, 30, 60)), "day", "week", 7)

    def months(self, count: int) -> str:
        return self.period(count, "month", "year", 12)

    def period(self, count: int, unit: str, larger: str, ratio: int) -> str:
        if count % ratio == 0 and self.rng.random() < 0.5:
            count, unit = count // ratio, larger
        number = self.number_form.format(n=count, word=_IN_WORDS[count])
        return f"{number} {unit}{'s' * (count > 1)}"
