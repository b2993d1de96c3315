"""A window on a desktop: a file manager, or a mail client."""

from random import Random

from benchproof.suites.screenspot.drawing.canvas import Area, Screen
from benchproof.suites.screenspot.drawing.words import MONTHS, PEOPLE, SUBJECTS

_SIZES = ((1280, 800), (1366, 768), (1440, 900))
_MENUS = ("File", "Edit", "View", "Tools", "Help")
_PLACES = ("Documents", "Pictures", "Music", "Videos", "Projects", "Recipes", "Travel", "School")
_FILES = (
    "budget.xlsx", "contract.pdf", "minutes.docx", "roadmap.pptx", "logo.svg", "backup.zip",
    "thesis.tex", "survey.csv", "floorplan.png", "interview.mp3", "readme.txt", "payroll.ods",
)  # fmt: skip
_MAILBOXES = ("Inbox", "Sent", "Drafts", "Spam", "Archive", "Receipts", "Newsletters")
_SIDEBAR = 190


def _window(random: Random, title: str, tools: list[str], hint: str) -> tuple[Screen, Area]:
    """Returns the screen, and the area under the toolbar."""
    full_width, full_height = random.choice(_SIZES)
    screen = Screen(random, full_width, full_height)
    theme = screen.theme
    screen.photo(random, (0, 0, full_width, full_height))
    screen.panel((0, full_height - 36, full_width, 36), "#14171c")
    clock = f"{random.randint(8, 19)}:{random.randint(0, 59):02}"
    screen.text(full_width - 20, full_height - 18, clock, 14, "#ffffff", "rm")

    width, height = random.randint(940, 1120), random.randint(580, 660)
    left = random.randint(16, full_width - width - 16)
    top = random.randint(12, full_height - height - 48)
    screen.panel((left, top, width, height), theme.page, theme.line)
    screen.panel((left + 1, top + 1, width - 2, 118), theme.panel)
    screen.text(left + 16, top + 19, title, 14, theme.faint)
    for place, name in enumerate(("close", "maximize", "minimize")):
        screen.icon(name, left + width - 24 - 44 * place, top + 19, 18)
    x = left + 6
    for menu in _MENUS:
        x = screen.link(x, top + 52, menu, f"open the {menu} menu", 14)
    for place, name in enumerate(tools):
        screen.icon(name, left + 30 + 46 * place, top + 93, 22)
    screen.field((left + width - 296, top + 77, 280, 32), hint, hint.lower(), 14)
    screen.rule(left, top + 119, width)
    return screen, (left + 1, top + 120, width - 2, height - 121)


def _sidebar(screen: Screen, area: Area, names: list[str], first: int) -> None:
    left, top, _, _ = area
    for place, name in enumerate(names):
        y = top + first + 38 * place
        screen.symbol("folder", left + 28, y + 17, 18, screen.theme.accent)
        screen.text(left + 48, y + 17, name, 15)
        screen.target((left + 8, y, _SIDEBAR - 16, 34), f"go to the {name} folder")


def file_manager(random: Random) -> Screen:
    tools = ["back", "forward", *random.sample(("refresh", "trash", "share", "printer", "gear"), 4)]
    screen, area = _window(random, "Shelf", tools, "Search for a file")
    theme, (left, top, width, height) = screen.theme, area
    screen.panel((left, top, _SIDEBAR, height), theme.panel)
    _sidebar(screen, area, random.sample(_PLACES, 6), 14)
    left, width = left + _SIDEBAR, width - _SIDEBAR
    for x, heading in ((48, "Name"), (width - 300, "Modified"), (width - 120, "Size")):
        screen.text(left + x, top + 20, heading, 13, theme.faint)
    selected = random.randrange(9)
    for place, name in enumerate(random.sample(_FILES, 9)):
        y = top + 40 + 42 * place
        if place == selected:
            screen.panel((left, y, width, 42), theme.line)
        else:
            screen.target((left, y, width, 42), f"open {name}")
        screen.rule(left, y, width)
        screen.symbol("file", left + 26, y + 21, 18, theme.faint)
        screen.text(left + 48, y + 21, name, 15)
        day = f"{random.randint(1, 28)} {random.choice(MONTHS)} 2025"
        screen.text(left + width - 300, y + 21, day, 14, theme.faint)
        size = f"{random.randint(4, 980)} KB"
        screen.text(left + width - 120, y + 21, size, 14, theme.faint)
        screen.entries.append({"name": name, "size": size})
    screen.details["selected"] = screen.entries[selected]["name"]
    return screen


def mail_client(random: Random) -> Screen:
    tools = random.sample(("refresh", "trash", "star", "printer", "gear", "calendar"), 5)
    screen, area = _window(random, "Postbox", tools, "Search the mail")
    theme, (left, top, width, height) = screen.theme, area
    screen.panel((left, top, _SIDEBAR, height), theme.panel)
    screen.button((left + 14, top + 14, _SIDEBAR - 28, 38), "Compose", "write a new message", 15)
    _sidebar(screen, area, ["Inbox", *random.sample(_MAILBOXES[1:], 5)], 66)
    left, width = left + _SIDEBAR, width - _SIDEBAR
    mails = list(zip(random.sample(PEOPLE, 7), random.sample(SUBJECTS, 7), strict=True))
    selected = random.randrange(len(mails))
    for place, (sender, subject) in enumerate(mails):
        y = top + 62 * place
        if place == selected:
            screen.panel((left, y, 310, 62), theme.line)
        else:
            screen.target((left, y, 310, 62), f"read the message from {sender}")
        screen.text(left + 16, y + 20, sender, 15)
        screen.text(left + 16, y + 42, subject, 13, theme.faint)
        screen.rule(left, y + 62, 310)
        screen.entries.append({"name": sender, "subject": subject})
    screen.panel((left + 310, top, 1, height), theme.line)
    sender, subject = mails[selected]
    screen.details["selected"] = sender
    left += 336
    screen.text(left, top + 36, subject, 21)
    screen.text(left, top + 68, f"From {sender}", 14, theme.faint)
    body = ("Hello,", "The details are as we agreed last week.", "Let me know what you think.")
    for place, line in enumerate(body):
        screen.text(left, top + 120 + 28 * place, line, 15)
    screen.button((left, top + 230, 104, 36), "Reply", "answer the open message", 15, False)
    return screen


LAYOUTS = (file_manager, mail_client)
