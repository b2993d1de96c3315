"""How a gate speaks of an option. Its words go into manifests, which hold no case text."""

import re
from collections import Counter
from functools import cached_property

from benchproof.gates.baseline_rows import HASHED, concealed
from benchproof.gates.gate import ReadRows
from benchproof.stats.labels import FEWEST_SHARING

_LABEL = re.compile(r"[a-z0-9_.-]{1,32}")
_Options = tuple[str, ...]


class OptionNames:
    """Reads the run's rows only once a gate has something to name."""

    def __init__(self, read_rows: ReadRows) -> None:
        self._read_rows = read_rows

    def of(self, suite: str, id: str, answer: str) -> str:
        """`answer` is as a baseline keeps it."""
        for options in self._asked.get((suite, id), ()):
            for place, option in enumerate(options, 1):
                if concealed(option) == answer:
                    is_label = self._cases[option] >= FEWEST_SHARING or _LABEL.fullmatch(option)
                    return repr(option) if is_label else f"option {place}"
        return f"#{answer.removeprefix(HASHED)[:8]}" if answer.startswith(HASHED) else repr(answer)

    @cached_property
    def _asked(self) -> dict[tuple[str, str], list[_Options]]:
        asked: dict[tuple[str, str], list[_Options]] = {}
        copies: dict[_Options, _Options] = {}
        for row in self._read_rows():
            questions = (call.request.get("question", {}) for call in row.own_calls)
            found = {tuple(each["criteria"]) for each in questions if each.get("type") == "choice"}
            asked[row.suite, row.id] = [copies.setdefault(o, o) for o in sorted(found)]
        return asked

    @cached_property
    def _cases(self) -> Counter[str]:
        return Counter(name for asked in self._asked.values() for name in set().union(*asked))
