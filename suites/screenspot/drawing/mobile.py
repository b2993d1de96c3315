"""A phone's screen: preferences, a list of chats, or a music player."""

from random import Random

from benchproof.suites.screenspot.drawing.canvas import PICTURE_COLOURS, Screen
from benchproof.suites.screenspot.drawing.words import PEOPLE, SUBJECTS

_WIDTH = 540
_HEIGHTS = (1110, 1170, 1200)
_PREFERENCES = {
    "Wi-Fi": "join a wireless network",
    "Bluetooth": "pair a Bluetooth device",
    "Battery": "check the battery usage",
    "Display": "change the screen brightness",
    "Sound": "change the ringtone",
    "Storage": "see how much space is left",
    "Language": "switch to another language",
    "Date and time": "change the time zone",
    "Software update": "install the latest system version",
    "Location": "turn off location tracking",
    "Passwords": "see my saved passwords",
}
_TRACKS = ("Paper Lanterns", "Low Tide", "Northern Line", "Glass Orchard", "Slow Comet", "Ember")


def _phone(random: Random, title: str, first: str, actions: list[str]) -> Screen:
    screen = Screen(random, _WIDTH, random.choice(_HEIGHTS))
    theme = screen.theme
    screen.panel((0, 0, _WIDTH, 124), theme.panel)
    screen.text(28, 24, f"{random.randint(7, 22)}:{random.randint(0, 59):02}", 18)
    screen.text(_WIDTH - 28, 24, "5G", 17, anchor="rm")
    for bar in range(4):
        screen.panel((_WIDTH - 90 + 7 * bar, 27 - 4 * bar, 4, 5 + 4 * bar), theme.ink)
    screen.icon(first, 42, 84, 30)
    screen.text(86, 84, title, 27)
    for place, name in enumerate(actions):
        screen.icon(name, _WIDTH - 42 - 62 * place, 84, 30)
    screen.panel((_WIDTH // 2 - 80, screen.height - 16, 160, 6), theme.faint, radius=3)
    return screen


def _tab_bar(screen: Screen, icons: list[str]) -> None:
    top = screen.height - 100
    screen.rule(0, top, _WIDTH)
    for place, name in enumerate(icons):
        screen.icon(name, _WIDTH * (2 * place + 1) // (2 * len(icons)), top + 40, 34)


def preferences(random: Random) -> Screen:
    screen = _phone(
        random, "This phone", "back", random.sample(("search", "microphone", "user"), 2)
    )
    for place, name in enumerate(random.sample(list(_PREFERENCES), 9)):
        y = 144 + 88 * place
        screen.panel((28, y + 22, 44, 44), random.choice(PICTURE_COLOURS), radius=12)
        screen.text(50, y + 44, name[0], 22, "#ffffff", "mm")
        screen.text(92, y + 44, name, 23)
        screen.symbol("chevron", _WIDTH - 40, y + 44, 20, screen.theme.faint)
        screen.rule(92, y + 87, _WIDTH - 92)
        screen.target((0, y, _WIDTH, 88), _PREFERENCES[name])
        screen.entries.append({"name": name})
    sign_out = (28, screen.height - 130, _WIDTH - 56, 62)
    screen.button(sign_out, "Sign out", "log out of this phone", 22, False)
    return screen


def chats(random: Random) -> Screen:
    screen = _phone(random, "Chats", "menu", random.sample(("search", "camera", "microphone"), 2))
    theme = screen.theme
    x = 20
    for tab in random.sample(("Unread", "Groups", "Pinned", "Muted"), 3):
        wish = "group" if tab == "Groups" else tab.lower()
        screen.button((x, 142, 124, 46), tab, f"show only {wish} chats", 19, False)
        x += 138
    talks = zip(random.sample(PEOPLE, 8), random.sample(SUBJECTS, 8), strict=True)
    for place, (person, message) in enumerate(talks):
        y = 206 + 98 * place
        screen.panel((22, y + 17, 64, 64), random.choice(PICTURE_COLOURS), radius=32)
        screen.text(54, y + 49, person[0], 26, "#ffffff", "mm")
        screen.text(104, y + 34, person, 22)
        screen.text(104, y + 65, message, 18, theme.faint)
        screen.text(_WIDTH - 24, y + 34, f"{place + 1} d", 16, theme.faint, "rm")
        screen.target((0, y, _WIDTH, 98), f"open the chat with {person}")
        screen.entries.append({"name": person, "message": message})
    _tab_bar(screen, ["home", *random.sample(("bell", "user", "gear", "calendar"), 3)])
    return screen


def player(random: Random) -> Screen:
    screen = _phone(random, "Now playing", "back", random.sample(("share", "download", "gear"), 2))
    theme = screen.theme
    playing, *queue = random.sample(_TRACKS, 3)
    screen.photo(random, (50, 154, 440, 380))
    screen.text(50, 580, playing, 30)
    screen.details["artist"] = artist = random.choice(PEOPLE)
    screen.text(50, 618, artist, 20, theme.faint)
    screen.icon("heart", 468, 594, 34)
    screen.panel((50, 662, 440, 6), theme.line, radius=3)
    screen.panel((50, 662, random.randint(40, 400), 6), theme.accent, radius=3)
    for x, name in ((150, "previous"), (270, "pause"), (390, "next")):
        screen.icon(name, x, 730, 44)
    screen.button((50, 796, 208, 54), "Lyrics", "show the words of this song", 20, False)
    screen.button((282, 796, 208, 54), "Sleep timer", "set a sleep timer", 20, False)
    screen.text(50, 882, "You might enjoy", 17, theme.faint)
    for place, track in enumerate(queue):
        y = 902 + 52 * place
        screen.text(50, y + 25, track, 21)
        length = f"3:{random.randint(10, 59)}"
        screen.text(490, y + 25, length, 18, theme.faint, "rm")
        screen.entries.append({"name": track, "length": length})
        screen.target((34, y, 472, 50), f"listen to {track}")
    _tab_bar(screen, ["home", *random.sample(("search", "bell", "user"), 2)])
    return screen


LAYOUTS = (preferences, chats, player)
