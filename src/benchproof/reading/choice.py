import re
from collections.abc import Sequence


def read_choice(text: str, options: Sequence[str]) -> str | None:
    tail = re.split(r"(?i)answer(?: is|:)", text)[-1].strip().partition("\n")[0]
    named = [o for o in options if re.search(rf"(?i)(?<!\w){re.escape(o)}(?!\w)", tail)]
    return named[0] if len(named) == 1 else None
