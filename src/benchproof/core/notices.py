"""What a backend tells the user in mid-run. The plugin listens, as only it has the terminal."""

from collections.abc import Callable

listeners: list[Callable[[str], None]] = []


def notice(text: str) -> None:
    for listener in listeners:
        listener(text)
