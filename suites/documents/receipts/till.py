"""A shop's receipt: what was bought, and the slip of paper."""

import random
from dataclasses import dataclass
from datetime import date, timedelta
from decimal import Decimal

from benchproof.core.images import Image
from benchproof.core.json_types import JsonObject
from benchproof.suites.documents.companies import COUNTRIES, coined_names, company, digits
from benchproof.suites.documents.invoices.model import cents, price_near
from benchproof.suites.documents.invoices.page import Row
from benchproof.suites.documents.local_forms import local_forms
from benchproof.suites.documents.pictures.wear import Wear, worn
from benchproof.suites.documents.scanned_invoices.sheet import Sheet, Type

SHOPS = {
    "Market": {"Milk": 2, "Rye bread": 4, "Apples": 3, "Cheddar": 6, "Olive oil": 9, "Rice": 3},
    "Cafe": {"Espresso": 3, "Soup": 7, "Croissant": 2, "Green tea": 3, "Salad": 9, "Cake": 5},
    "Hardware": {"Screws": 5, "Tape": 4, "Hammer": 16, "Paint": 22, "Gloves": 7, "Glue": 4},
    "Pharmacy": {"Plasters": 4, "Soap": 3, "Sun cream": 12, "Tissues": 2, "Shampoo": 6, "Comb": 3},
    "Books": {"Notebook": 6, "City map": 8, "Paperback": 11, "Pens": 4, "Diary": 13, "Bag": 3},
}
RETURN_WITHIN = timedelta(28)
_WIDTH, _MARGIN = 400, 22


@dataclass(frozen=True)
class Receipt:
    merchant: str
    day: date
    total: Decimal
    # A row of one cell is centred, one of two spans the slip, and an empty one is a rule.
    rows: tuple[Row, ...]

    def gold(self) -> JsonObject:
        return {"merchant": self.merchant, "date": str(self.day), "total": float(self.total)}


def make_receipt(rng: random.Random, shop: str) -> Receipt:
    country = rng.choice(COUNTRIES)
    [name] = coined_names(rng, 1)
    day = date(2023, 1, 1) + timedelta(rng.randrange(1090))
    forms = local_forms(rng, "en", country.code, day)
    bought = [
        (good, rng.choice((1, 1, 2, 3)), price_near(rng, usual))
        for good, usual in rng.sample(list(SHOPS[shop].items()), rng.randint(2, 6))
    ]
    total = sum((count * price for _, count, price in bought), Decimal(0))
    sums: list[tuple[str, Decimal]] = []
    if rng.random() < 0.3:
        saving = cents(total / 10)
        sums += [("Subtotal", total), ("Member saving", -saving)]
        total -= saving
    rate, total_label = country.tax_rates[0], rng.choice(("TOTAL", "Total due", "Amount due"))
    if country.code == "US":
        tax = cents(total * rate / 100)
        total += tax
        sums += [("Sales tax", tax), (total_label, total)]
    else:
        tax = cents(total * rate / (100 + rate))
        sums += [(total_label, total), (f"incl. VAT {forms.percent(rate)}", tax)]
    cash = (total // 10 + 1) * 10
    sums += rng.choice(([("Card", total)], [("Cash", cash), ("Change", cash - total)]))
    time = f"{rng.randint(8, 19):02}:{rng.randrange(60):02}"
    stamp: list[Row] = [(forms.date(day), time), (digits(rng, "Till #"), digits(rng, "No. ####"))]
    body = [
        *((f"{count} x {good}", forms.number(count * price)) for good, count, price in bought),
        (),
        *((label, forms.money(amount, country.currency)) for label, amount in sums),
    ]
    returns = f"Returns until {forms.date(day + RETURN_WITHIN)}"
    rows = (
        *((line,) for line in company(rng, name, country).address),
        (),
        *rng.choice(([*stamp, (), *body], [*body, (), *stamp])),
        (),
        (rng.choice(("Thank you", "Please keep your receipt", returns)),),
    )
    return Receipt(f"{name} {shop}", day, total, rows)


def draw_receipt(receipt: Receipt, type: Type, wear: Wear) -> Image:
    sheet, height = set_receipt(receipt, type)
    return worn(sheet.picture(height, 248), wear, behind="#707070")


def set_receipt(receipt: Receipt, type: Type) -> tuple[Sheet, int]:
    """The sheet, and its height."""
    sheet, left, middle, right = Sheet(_WIDTH), _MARGIN, _WIDTH // 2, _WIDTH - _MARGIN
    y = sheet.put(middle, _MARGIN, receipt.merchant, Type(type.family, 24, bold=True), "centre")
    for row in receipt.rows:
        if not row:
            sheet.rule(left, right, y + 7)
            y += 14
        elif len(row) == 1:
            y = sheet.put(middle, y, row[0], type, "centre")
        else:
            sheet.put(left, y, row[0], type)
            y = sheet.put(right, y, row[1], type, "right")
    return sheet, y + _MARGIN
