"""Made-up companies, and what their countries put on an invoice."""

import random
import re
from dataclasses import dataclass
from decimal import Decimal


@dataclass(frozen=True, kw_only=True)
class Country:
    code: str
    currency: str
    # The standard rate first, in per cent.
    rates: tuple[str, ...]
    legal_forms: tuple[str, ...]
    # In these, `#` is any digit.
    tax_id: str
    streets: tuple[str, ...]
    towns: tuple[str, ...]

    @property
    def tax_rates(self) -> list[Decimal]:
        return [Decimal(rate) for rate in self.rates]


COUNTRIES = (
    Country(
        code="GB",
        currency="GBP",
        rates=("20", "5"),
        legal_forms=("Ltd", "Limited", "plc", "LLP"),
        tax_id="GB#########",
        streets=("## Tannery Row", "Unit #, Kiln Park", "### Wharf Road", "## Cooper Street"),
        towns=("Leeds LS# #QT", "Bristol BS# #DX", "Derby DE# #HP", "Glasgow G# #RW"),
    ),
    Country(
        code="US",
        currency="USD",
        rates=("8.25",),
        legal_forms=("Inc", "LLC", "Corporation"),
        tax_id="##-#######",
        streets=("#### Quarry Avenue", "### Depot Street", "#### Alder Drive", "## Foundry Way"),
        towns=("Austin, TX 787##", "Dallas, TX 752##", "Fresno, CA 937##", "Reno, NV 895##"),
    ),
    Country(
        code="DE",
        currency="EUR",
        rates=("19", "7"),
        legal_forms=("GmbH", "AG", "KG"),
        tax_id="DE#########",
        streets=("Gerberweg ##", "Am Speicher #", "Lindenallee ###", "Werftstraße ##"),
        towns=("341## Kassel", "281## Bremen", "506## Köln", "861## Augsburg"),
    ),
    Country(
        code="FR",
        currency="EUR",
        rates=("20", "10", "5.5"),
        legal_forms=("SARL", "SAS", "SA"),
        tax_id="FR###########",
        streets=("## rue des Tanneurs", "# quai du Moulin", "### avenue des Forges"),
        towns=("6900# Lyon", "44#00 Nantes", "21#00 Dijon", "35#00 Rennes"),
    ),
    Country(
        code="ES",
        currency="EUR",
        rates=("21", "10", "4"),
        legal_forms=("SL", "SA", "SLU"),
        tax_id="ESB########",
        streets=("Calle del Molino ##", "Avenida del Puerto ###", "Paseo de la Fragua #"),
        towns=("4600# Valencia", "4100# Sevilla", "4800# Bilbao", "2900# Málaga"),
    ),
    Country(
        code="CH",
        currency="CHF",
        rates=("8.1", "2.6"),
        legal_forms=("AG", "GmbH", "SA"),
        tax_id="CHE-###.###.###",
        streets=("Sägereiweg ##", "Seegasse #", "Route du Moulin ##"),
        towns=("800# Zürich", "405# Basel", "100# Lausanne"),
    ),
)

# None has "rn", which a blurred scan turns into "m".
_BEGINNINGS = "Ald Brav Cald Dov Esk Fen Galv Hob Jor Kest Lurb Marl Nerv Pell Quen Rask Tesp Velm"
_ENDINGS = "avik exa ion ora quist und anta ero wick ovar essa adel"
_BUSINESSES = "Foods Dental Hotels Robotics Textiles Marine Studios Energy Optics Brewing Labs"


@dataclass(frozen=True)
class Company:
    name: str
    address: tuple[str, str]
    tax_id: str

    @property
    def short_name(self) -> str:
        return self.name.split()[0]


def digits(rng: random.Random, pattern: str) -> str:
    """Each run of `#` becomes a number of that length."""
    return re.sub(
        "#+", lambda run: str(rng.randrange(10 ** (len(run[0]) - 1), 10 ** len(run[0]))), pattern
    )


def coined_names(rng: random.Random, count: int) -> list[str]:
    """No two begin alike, so that a misread letter cannot turn one into another."""
    beginnings = rng.sample(_BEGINNINGS.split(), count)
    return [beginning + rng.choice(_ENDINGS.split()) for beginning in beginnings]


def company(rng: random.Random, name: str, country: Country, business: str = "") -> Company:
    business = business or rng.choice(_BUSINESSES.split())
    return Company(
        f"{name} {business} {rng.choice(country.legal_forms)}",
        (digits(rng, rng.choice(country.streets)), digits(rng, rng.choice(country.towns))),
        digits(rng, country.tax_id),
    )
