"""What a table says: headings over sub-headings, rows that may share a label, and blank cells."""

from dataclasses import dataclass
from random import Random


@dataclass(frozen=True)
class Table:
    title: str
    footnote: str
    # Each heading, with the sub-headings that it is merged over.
    headings: tuple[tuple[str, tuple[str, ...]], ...]
    rows: tuple[tuple[str | None, ...], ...]
    # Whether equal neighbours in the first column are one merged cell.
    merges_rows: bool

    def columns(self) -> list[str]:
        return [
            name
            for heading, subs in self.headings
            for name in [f"{heading} / {sub}" for sub in subs] or [heading]
        ]


# A title; then, as "heading: values", the rows' groups and the rows' labels; the merged
# headings; and as "heading=kind of value", their sub-headings and the columns that stand alone.
_TOPICS = (
    (
        "Sales by product",
        "Region: North, South, East, West, Export",
        "Product: Kettles, Toasters, Blenders, Fans, Heaters, Irons, Scales, Mixers, Grills, Lamps",
        "Q1, Q2, Q3, Q4",
        "Units=count, Revenue=money, Returns=small",
        "Change=change, Margin=percent",
    ),
    (
        "Stock count",
        "Aisle: Fixings, Plumbing, Garden, Outlet, Trade",
        "Item: Hinges, Washers, Brackets, Valves, Hoses, Clamps, Anchors, Rivets, Seals, Hooks",
        "Main store, Depot, In transit",
        "Booked=count, Counted=count, Damaged=small",
        "Code=code, Unit cost=price",
    ),
    (
        "Shift plan",
        "Team: Packing, Dispatch, Returns, Reception, Repairs",
        "Name: Okoye, Silva, Chen, Levi, Kaya, Haddad, Marchand, Duarte, Weber, Romano",
        "Monday, Tuesday, Thursday, Friday",
        "Start=early, End=late, Station=small",
        "Badge=code, Rate=price",
    ),
    (
        "Water samples",
        "Basin: Upper, Middle, Lower, Coastal",
        "Site: Weir, Mill pond, Ford, Outfall, Marsh, Bridge, Spring, Quarry, Lock, Harbour",
        "Nitrate, Chloride, Sulphate",
        "Spring=reading, Summer=reading, Autumn=reading",
        "Sample=code, Trend=change",
    ),
    (
        "Budget review",
        "Office: Central, Harbour, Airport, Campus",
        "Cost: Travel, Training, Rent, Software, Postage, Catering, Energy, Cleaning, Legal, Print",
        "2022, 2023, 2024, 2025",
        "Plan=money, Actual=money, Share=percent",
        "Account=code, Status=status",
    ),
    (
        "Freight rates",
        "Service: Express, Standard, Economy, Night",
        "To: Lisbon, Ghent, Turin, Gdansk, Bergen, Porto, Leeds, Graz, Nantes, Bremen",
        "Parcel, Pallet, Crate",
        "Price=price, Days=small, Fuel=percent",
        "Cut-off=late, Route=code",
    ),
    (
        "Support desk",
        "Tier: Gold, Silver, Basic, Trial",
        "Queue: Billing, Login, Delivery, Refunds, Mobile, Reports, Imports, Setup, Email, Other",
        "March, April, May, June",
        "Opened=count, Closed=count, Late=percent",
        "Review=status, Growth=change",
    ),
)
_FOOTNOTES = ("", "", "Figures are provisional.", "Source: internal records", "Page 2 of 3")


def compose_table(rng: Random, number: int, *, merges_rows: bool) -> Table:
    """Tables take the topics in turn."""
    title, groups, labels, merged, subs, alone = _TOPICS[number % len(_TOPICS)]
    spans, width = rng.choice(((2, 2), (2, 2), (2, 3), (3, 2)))
    sub_kinds = dict(each.split("=") for each in _some(rng, subs, width))
    blocks = [(name, tuple(sub_kinds), [*sub_kinds.values()]) for name in _some(rng, merged, spans)]
    name, kind = rng.choice(alone.split(", ")).split("=")
    blocks.insert(rng.choice((0, spans)), (name, (), [kind]))
    kinds = [kind for _, _, own in blocks for kind in own]

    (group_heading, group_names), (label_heading, label_names) = (
        groups.split(": "),
        labels.split(": "),
    )
    sizes = [rng.randint(2, 3), rng.randint(1, 3), rng.randint(2, 3)]
    rng.shuffle(sizes)
    stubs = [[label] for label in rng.sample(label_names.split(", "), sum(sizes))]
    headings = [(label_heading, ()), *((name, own) for name, own, _ in blocks)]
    if merges_rows:
        chosen = zip(_some(rng, group_names, len(sizes)), sizes, strict=True)
        each_row = [group for group, size in chosen for _ in range(size)]
        stubs = [[group, *stub] for group, stub in zip(each_row, stubs, strict=True)]
        headings.insert(0, (group_heading, ()))

    places = len(stubs) * len(kinds)
    blanks, currency = rng.sample(range(places), rng.randint(3, places // 6)), rng.choice("$£€")
    values = [
        None if place in blanks else _value(rng, kinds[place % len(kinds)], currency)
        for place in range(places)
    ]
    rows = tuple(
        (*stub, *values[n * len(kinds) : (n + 1) * len(kinds)]) for n, stub in enumerate(stubs)
    )
    return Table(title, rng.choice(_FOOTNOTES), tuple(headings), rows, merges_rows)


def _some(rng: Random, listed: str, count: int) -> list[str]:
    """In their own order."""
    names = listed.split(", ")
    return [names[n] for n in sorted(rng.sample(range(len(names)), count))]


def _value(rng: Random, kind: str, currency: str) -> str:
    tenths = f"{rng.randint(0, 39)}.{rng.randint(1, 9)}"
    return {
        "small": str(rng.randint(1, 24)),
        "count": f"{rng.randint(20, 2400):,}",
        "money": f"{rng.randint(800, 96000):,}",
        "price": f"{currency}{rng.randint(4, 140)}.{rng.randrange(100):02}",
        "reading": f"{rng.randint(0, 60)}.{rng.randrange(100):02}",
        "percent": f"{tenths}%",
        "change": f"{rng.choice('+-')}{tenths}%",
        "early": f"{rng.randint(5, 11):02}:{5 * rng.randrange(12):02}",
        "late": f"{rng.randint(13, 21)}:{5 * rng.randrange(12):02}",
        "code": f"{''.join(rng.sample('ACEFHKMNRTWX', 2))}-{rng.randint(100, 999)}",
        "status": rng.choice(("Open", "Agreed", "On hold", "Closed", "Queried")),
    }[kind]
