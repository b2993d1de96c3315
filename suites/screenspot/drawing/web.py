"""A web page: a shop, a sign-up form, or a project's tracker."""

from random import Random

from benchproof.suites.screenspot.drawing.canvas import Screen
from benchproof.suites.screenspot.drawing.words import PEOPLE

_SIZES = ((1280, 720), (1440, 810), (1600, 900))
_DEPARTMENTS = ("Garden", "Kitchen", "Toys", "Books", "Sports", "Furniture", "Clothing")
_POSTERS = (
    "Alpine Dawn", "Desert Road", "Quiet Valley", "Blue Ridge", "Summer Dunes", "Highland Mist",
    "Red Canyon", "Evening Moor",
)  # fmt: skip
_COMPANY_PAGES = {
    "Pricing": "see what the plans cost",
    "Careers": "look for a job at this company",
    "Blog": "read the blog",
    "Docs": "read the documentation",
    "Contact": "get in touch with the company",
}
_FIELDS = {
    "Full name": "enter my name",
    "Email address": "enter my email address",
    "Phone number": "enter my phone number",
    "Password": "choose a password",
    "Postcode": "enter my postcode",
}
_BUGS = (
    "Dates are off by one day", "Crash when the disk is full", "Typo on the welcome page",
    "Export drops the last row", "Slow start on old laptops", "Dark theme hides the cursor",
    "Totals ignore the discount", "Upload stalls at 99 percent", "Wrong currency on invoices",
)  # fmt: skip


def _page(random: Random, brand: str, links: dict[str, str], icons: list[str]) -> Screen:
    screen = Screen(random, *random.choice(_SIZES))
    theme, width = screen.theme, screen.width
    screen.panel((0, 0, width, 72), theme.panel)
    screen.rule(0, 72, width)
    screen.icon("menu", 40, 36, 24)
    screen.text(76, 36, brand, 25, theme.accent)
    x = random.randint(240, 340)
    for label in random.sample(list(links), 4):
        x = screen.link(x, 36, label, links[label], 17) + 10
    for place, name in enumerate(random.sample(icons, 3)):
        screen.icon(name, width - 48 - 56 * place, 36, 25)
    return screen


def shop(random: Random) -> Screen:
    links = {name: f"browse the {name.lower()} department" for name in _DEPARTMENTS}
    screen = _page(random, "Poplar Lane", links, ["cart", "user", "bell", "search"])
    theme, width, height = screen.theme, screen.width, screen.height
    screen.text(60, 128, "Posters", 32)
    screen.button((width - 370, 108, 140, 40), "Filters", "filter the posters", 16, False)
    screen.button((width - 214, 108, 154, 40), "Sort by price", "order them by price", 16, False)
    card, tall = (width - 120 - 3 * 28) // 4, height - 440
    for place, name in enumerate(random.sample(_POSTERS, 4)):
        left = 60 + (card + 28) * place
        screen.photo(random, (left, 180, card, tall))
        screen.text(left, 208 + tall, name, 20)
        price = f"${random.randint(9, 59)}.90"
        screen.text(left + card, 208 + tall, price, 18, theme.faint, "rm")
        screen.entries.append({"name": name, "price": price})
        screen.button((left, 238 + tall, card, 44), "Buy now", f"buy the {name} poster", 16)
    screen.rule(0, height - 72, width)
    x = screen.link(48, height - 36, "Returns", "find out how to send an item back", 15)
    screen.link(x + 12, height - 36, "Gift cards", "buy a gift card", 15)
    return screen


def sign_up(random: Random) -> Screen:
    screen = _page(random, "Cloudberry", _COMPANY_PAGES, ["search", "gear", "share", "bell"])
    width, height = screen.width, screen.height
    half, side = width // 2, random.randrange(2)
    screen.photo(random, (half * side, 73, half, height - 73))
    left, top = half * (1 - side) + (half - 400) // 2, height // 2 - 220
    screen.text(left, top, "Welcome aboard", 32)
    screen.text(left, top + 40, "The first thirty days are free.", 16, screen.theme.faint)
    for place, hint in enumerate(random.sample(list(_FIELDS), 4)):
        screen.field((left, top + 80 + 64 * place, 400, 46), hint, _FIELDS[hint], 16)
        screen.entries.append({"name": hint})
    screen.button((left, top + 346, 400, 48), "Create account", "submit the form", 17)
    screen.button((left, top + 408, 400, 48), "Log in", "sign in to an existing account", 17, False)
    return screen


def tracker(random: Random) -> Screen:
    tabs = ("Code", "Wiki", "Releases", "Security", "Insights")
    links = {name: f"switch to the {name} tab" for name in tabs}
    screen = _page(random, "Forgeline", links, ["bell", "user", "gear", "star", "calendar"])
    theme, width, height = screen.theme, screen.width, screen.height
    left = random.randint(80, 200)
    inner = width - 2 * left
    screen.field((left, 108, inner - 330, 42), "Search the bugs", "search for a bug", 16)
    screen.button((left + inner - 314, 108, 140, 42), "Labels", "manage the labels", 16, False)
    screen.button((left + inner - 158, 108, 158, 42), "New bug", "report a new bug", 16)
    for place, title in enumerate(random.sample(_BUGS, (height - 200) // 76)):
        y = 174 + 76 * place
        screen.panel((left, y, inner, 77), None, theme.line)
        screen.panel((left + 22, y + 20, 14, 14), "#2da44e", radius=7)
        screen.text(left + 52, y + 27, title, 19)
        number, author = str(940 - 31 * place - random.randrange(30)), random.choice(PEOPLE)
        screen.text(left + 52, y + 54, f"#{number} opened by {author}", 14, theme.faint)
        screen.entries.append({"name": title, "number": number, "author": author})
        screen.target((left, y, inner, 76), f'open the bug "{title}"')
    return screen


LAYOUTS = (shop, sign_up, tracker)
