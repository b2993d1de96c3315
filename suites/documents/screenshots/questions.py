"""Questions about a generated screen: to read a value, to find an entry, or to work one out."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from random import Random

from benchproof.suites.screenspot.drawing import desktop, mobile, web
from benchproof.suites.screenspot.drawing.canvas import Screen


@dataclass(frozen=True)
class Question:
    kind: str
    text: str
    answer: str
    # The other values of its sort on the screen.
    rivals: tuple[str, ...]


def _about(screen: Screen, kind: str, text: str, field: str, place: int) -> Question:
    """Its answer is `field` of the entry at `place`, whose other fields `text` may name."""
    entry = screen.entries[place]
    rivals = tuple(other[field] for other in screen.entries if other[field] != entry[field])
    return Question(kind, text.format_map(entry), entry[field], rivals)


def _lookups(screen: Screen, rng: Random, **texts: str) -> Iterator[Question]:
    for field, text in texts.items():
        yield _about(screen, "read", text, field, rng.randrange(len(screen.entries)))


def _neighbour(screen: Screen, rng: Random, text: str) -> Question:
    upper = rng.randrange(len(screen.entries) - 1)
    side, named, asked = rng.choice((("below", upper, upper + 1), ("above", upper + 1, upper)))
    return _about(screen, "find", text.format(side, screen.entries[named]["name"]), "name", asked)


def _extremes(screen: Screen, values: list[int], least: str, most: str) -> Iterator[Question]:
    """A tie is not asked about."""
    for text, value in ((least, min(values)), (most, max(values))):
        if values.count(value) == 1:
            yield _about(screen, "work out", text, "name", values.index(value))


def _selected(screen: Screen) -> int:
    return [entry["name"] for entry in screen.entries].index(screen.details["selected"])


def _files(screen: Screen, rng: Random) -> Iterator[Question]:
    yield from _lookups(screen, rng, size="What is the size of {name}?")
    yield _about(screen, "find", "How large is the highlighted file?", "size", _selected(screen))
    sizes = [int(entry["size"].removesuffix(" KB")) for entry in screen.entries]
    yield from _extremes(screen, sizes, "Which file is smallest?", "Which file is largest?")
    limit = 100 * rng.randint(2, 7)
    count = str(sum(size > limit for size in sizes))
    if count != "0":
        yield Question("work out", f"How many files are larger than {limit} KB?", count, ())


def _mail(screen: Screen, rng: Random) -> Iterator[Question]:
    yield from _lookups(
        screen,
        rng,
        name='Who sent the message with the subject "{subject}"?',
        subject="What is the subject of the message from {name}?",
    )
    opened = _selected(screen)
    side, asked = ("above", opened - 1) if opened else ("below", 1)
    text = f"In the list, who sent the message directly {side} the one that is open?"
    yield _about(screen, "find", text, "name", asked)


def _preferences(screen: Screen, rng: Random) -> Iterator[Question]:
    yield _neighbour(screen, rng, 'Which entry is directly {} "{}"?')
    place = rng.randrange(3, 7)
    text = f"Counting from the top of the list, what is the {place + 1}th entry?"
    yield _about(screen, "work out", text, "name", place)


def _chats(screen: Screen, rng: Random) -> Iterator[Question]:
    yield from _lookups(
        screen,
        rng,
        name='Whose chat shows the message "{message}"?',
        message="What message is shown in the chat with {name}?",
    )
    yield _neighbour(screen, rng, "Whose chat is directly {} the one with {}?")


def _player(screen: Screen, rng: Random) -> Iterator[Question]:
    yield from _lookups(screen, rng, length='How long is the track "{name}", as shown?')
    text = "Who is the artist of the track that is playing?"
    yield Question("find", text, screen.details["artist"], ())


def _shop(screen: Screen, rng: Random) -> Iterator[Question]:
    yield from _lookups(screen, rng, price="What does the {name} poster cost?")
    cents = [int(entry["price"][1:].replace(".", "")) for entry in screen.entries]
    yield from _extremes(screen, cents, "Which poster costs least?", "Which poster costs most?")
    pair = rng.sample(range(len(cents)), 2)
    names = " and ".join(screen.entries[place]["name"] for place in pair)
    total = f"${sum(cents[place] for place in pair) / 100:.2f}"
    yield Question("work out", f"What do the {names} posters cost together?", total, ())


def _sign_up(screen: Screen, rng: Random) -> Iterator[Question]:
    upper = rng.randrange(len(screen.entries) - 1)
    text = f'Which field of the form is directly below "{screen.entries[upper]["name"]}"?'
    yield _about(screen, "find", text, "name", upper + 1)


def _tracker(screen: Screen, rng: Random) -> Iterator[Question]:
    yield from _lookups(
        screen,
        rng,
        author='Who opened the bug "{name}"?',
        number='What is the number of the bug "{name}"?',
        name="What is the title of bug #{number}?",
    )
    yield _neighbour(screen, rng, 'What is the title of the bug directly {} "{}"?')


Layout = Callable[[Random], Screen]
# Each screen, its platform, and what can be asked about it.
SCREENS: tuple[tuple[Layout, str, Callable[[Screen, Random], Iterator[Question]]], ...] = (
    (desktop.file_manager, "desktop", _files),
    (web.shop, "web", _shop),
    (mobile.chats, "mobile", _chats),
    (web.tracker, "web", _tracker),
    (desktop.mail_client, "desktop", _mail),
    (mobile.preferences, "mobile", _preferences),
    (web.sign_up, "web", _sign_up),
    (mobile.player, "mobile", _player),
)
