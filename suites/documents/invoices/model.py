"""An invoice as facts, in no language or layout. Its gold follows from them."""

import random
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date, timedelta
from decimal import ROUND_HALF_UP, Decimal

from benchproof.core.json_types import JsonObject
from benchproof.suites.documents.companies import (
    COUNTRIES,
    Company,
    Country,
    coined_names,
    company,
    digits,
)
from benchproof.suites.documents.invoices.goods import TRADES, Good

TRAPS = ("two-currencies", "credit-note", "several-vat-rates", "net-30", "foreign-total")
PLAIN = "plain"
_TRAPS_A_SET = 10
_NUMBERS = ("INV-{year}-####", "{year}/#####", "R######", "F{year}-###", "##-#####", "AR-######")
_CREDIT_NUMBERS = ("CN-{year}-###", "C######", "{year}/#####")
_ORDER_NUMBERS = ("45########", "PX-#####", "B-####-##", "#####-K", "EK######")
_REFERENCES = {"customer_number": "K-#####", "delivery_note": "DN-######", "quote": "Q-####-##"}
_IN_EUROS = {"EUR": "1", "USD": "0.92", "GBP": "1.17", "CHF": "1.05"}


def trap_of(n: int, set_size: int) -> str:
    """Ten of every `set_size` items are traps, spread evenly, two of each kind."""
    before, after = n * _TRAPS_A_SET // set_size, (n + 1) * _TRAPS_A_SET // set_size
    return TRAPS[before % len(TRAPS)] if after > before else PLAIN


def cents(amount: Decimal) -> Decimal:
    return amount.quantize(Decimal("0.01"), ROUND_HALF_UP)


def price_near(rng: random.Random, usual: float) -> Decimal:
    return Decimal(5 * rng.randint(round(usual * 15), round(usual * 26))) / 100


@dataclass(frozen=True)
class Line:
    good: Good
    quantity: int
    price: Decimal
    rate: Decimal

    @property
    def amount(self) -> Decimal:
        return self.quantity * self.price


@dataclass(frozen=True, kw_only=True)
class Invoice:
    """Amounts are positive here, also on a credit note."""

    trap: str
    country: Country
    vendor: Company
    customer: Company
    consignee: Company | None
    number: str
    issued: date
    days_to_pay: int | None
    order_number: str | None
    lines: tuple[Line, ...]
    discount_percent: int
    shipping: Decimal
    # What else is printed, and is easily taken for a field. The keys are those of words.toml.
    references: Mapping[str, str]
    other_dates: Mapping[str, date]
    deposit: Decimal
    previous_balance: Decimal
    foreign_currency: str
    exchange_rate: Decimal

    @property
    def due(self) -> date | None:
        return None if self.days_to_pay is None else self.issued + timedelta(self.days_to_pay)

    @property
    def subtotal(self) -> Decimal:
        return sum((line.amount for line in self.lines), Decimal(0))

    @property
    def discount(self) -> Decimal:
        return cents(self.subtotal * self.discount_percent / 100)

    @property
    def net(self) -> Decimal:
        return self.subtotal - self.discount + self.shipping

    @property
    def taxes(self) -> list[tuple[Decimal, Decimal, Decimal]]:
        """Each rate, what it is charged on, and the tax."""
        bases = {self.lines[0].rate: self.shipping - self.discount}
        for line in self.lines:
            bases[line.rate] = bases.get(line.rate, 0) + line.amount
        return [(rate, base, cents(base * rate / 100)) for rate, base in bases.items()]

    @property
    def tax(self) -> Decimal:
        return sum((tax for _, _, tax in self.taxes), Decimal(0))

    @property
    def total(self) -> Decimal:
        return self.net + self.tax

    def converted(self) -> tuple[Decimal, Decimal, Decimal]:
        """Net, tax and total in the foreign currency."""
        net, tax = cents(self.net * self.exchange_rate), cents(self.tax * self.exchange_rate)
        return net, tax, net + tax

    def gold(self) -> JsonObject:
        sign = -1 if self.trap == "credit-note" else 1
        return {
            "vendor_name": self.vendor.name,
            "vendor_tax_id": self.vendor.tax_id,
            "customer_name": self.customer.name,
            "invoice_number": self.number,
            "invoice_date": self.issued.isoformat(),
            "due_date": self.due.isoformat() if self.due else None,
            "purchase_order": self.order_number,
            "currency": self.country.currency,
            "net_amount": float(sign * self.net),
            "tax_amount": float(sign * self.tax),
            "total_amount": float(sign * self.total),
        }

    def slip(self) -> JsonObject:
        """The fields that a hasty reader gets wrong, as that reader gives them."""
        if self.trap == "credit-note":
            return {"total_amount": float(self.total)}
        if self.trap == "several-vat-rates":
            return {"tax_amount": float(self.taxes[0][2])}
        if self.trap == "net-30":
            return {"due_date": None}
        if self.trap == PLAIN:
            return {"total_amount": float(self.net)}
        return {"currency": self.foreign_currency, "total_amount": float(self.converted()[2])}


def make_invoice(rng: random.Random, trap: str) -> Invoice:
    has_rates, is_credit = trap == "several-vat-rates", trap == "credit-note"
    country = rng.choice([each for each in COUNTRIES if len(each.rates) > 1 or not has_rates])
    trade = "Catering" if has_rates else rng.choice(list(TRADES))
    vendor, customer, consignee = coined_names(rng, 3)
    issued = date(2023, 1, 1) + timedelta(rng.randrange(1090))
    lines = _lines(rng, trade, country.tax_rates if has_rates else country.tax_rates[:1])
    foreign = rng.choice([each for each in _IN_EUROS if each != country.currency])
    rate = Decimal(_IN_EUROS[country.currency]) / Decimal(_IN_EUROS[foreign])

    def sometimes(chance: float) -> bool:
        """A trap is left with its one difficulty, so that a miss says what was missed."""
        return rng.random() < chance and trap == PLAIN

    def number(patterns: tuple[str, ...]) -> str:
        return digits(rng, rng.choice(patterns).format(year=issued.year))

    references = {key: number((form,)) for key, form in _REFERENCES.items() if rng.random() < 0.5}
    days_before = {"order_date": rng.randint(9, 30), "delivery_date": rng.randint(1, 8)}
    days_before = {key: days for key, days in days_before.items() if rng.random() < 0.6}
    if is_credit:
        references["original_number"] = number(_NUMBERS)
        days_before = {"original_date": rng.randint(5, 25)}
    days_to_pay = 30 if trap == "net-30" else rng.choice((10, 14, 21, 28, 30, 45, 60))
    has_deposit = sometimes(0.25)
    return Invoice(
        trap=trap,
        country=country,
        vendor=company(rng, vendor, country, trade),
        customer=company(rng, customer, country),
        consignee=company(rng, consignee, country) if sometimes(0.4) else None,
        number=number(_CREDIT_NUMBERS if is_credit else _NUMBERS),
        issued=issued,
        days_to_pay=None if is_credit or sometimes(0.15) else days_to_pay,
        order_number=number(_ORDER_NUMBERS) if rng.random() < 0.7 else None,
        lines=lines,
        discount_percent=rng.choice((3, 5, 10, 15)) if sometimes(0.3) else 0,
        shipping=price_near(rng, 25) if sometimes(0.3) else Decimal(0),
        references=references,
        other_dates={key: issued - timedelta(days) for key, days in days_before.items()},
        deposit=Decimal(int(sum(line.amount for line in lines) / 3) * has_deposit),
        previous_balance=price_near(rng, 900) if sometimes(0.25) else Decimal(0),
        foreign_currency=foreign,
        exchange_rate=round(rate * rng.randint(980, 1020) / 1000, 4),
    )


def _lines(rng: random.Random, trade: str, rates: list[Decimal]) -> tuple[Line, ...]:
    goods = rng.sample(TRADES[trade], rng.randint(len(rates) + 1, 6))
    return tuple(
        Line(
            good,
            rng.randint(1, 4 if good.price > 200 else 24),
            price_near(rng, good.price),
            rates[n % len(rates)],
        )
        for n, good in enumerate(goods)
    )
