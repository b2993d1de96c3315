"""What must be said beside a score. Programs read its kind and its counts, never its text."""

from collections import Counter
from collections.abc import Iterable

from msgspec import Struct

from benchproof.core.json_types import encodable

BEFORE_RESUMING = "before resuming"


class Remark(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    text: str
    kind: str = "note"
    # It stands beside the score wherever that is shown.
    is_warning: bool = False
    counts: dict[str, int] = {}
    # The text with `{name}` for each count, and the same for counts of one where that differs.
    wording: str | None = None
    singular: str | None = None

    def __str__(self) -> str:
        return self.text

    def __hash__(self) -> int:
        return hash(self.text)

    def before_resuming(self) -> "Remark":
        if self.kind == BEFORE_RESUMING:
            return self
        said = (self.text, self.wording, self.singular)
        text, wording, singular = (each and f"{BEFORE_RESUMING}: {each}" for each in said)
        return Remark(str(text), BEFORE_RESUMING, self.is_warning, self.counts, wording, singular)

    @classmethod
    def of(cls, said: object) -> "Remark":
        """A user's code may give plain text."""
        return said if isinstance(said, Remark) else cls(encodable(str(said)))

    @classmethod
    def warning(cls, text: str, kind: str = "note") -> "Remark":
        return cls(text, kind, is_warning=True)

    @classmethod
    def counting(
        cls,
        wording: str,
        kind: str,
        *,
        is_warning: bool = False,
        singular: str | None = None,
        **counts: int,
    ) -> "Remark":
        """One that is added up over workers and shards: `counting("{n} retries", "retry", n=3)`."""
        text = singular if singular and set(counts.values()) == {1} else wording
        for name, count in counts.items():
            text = text.replace(f"{{{name}}}", str(count))
        return cls(text, kind, is_warning, counts, wording, singular)


def added_up(remarks: Iterable[Remark]) -> list[Remark]:
    """Each once, with its counts summed over its repeats."""
    found: dict[tuple[str, str], Remark] = {}
    for remark in remarks:
        key = remark.kind, remark.wording or remark.text
        if remark.wording and key in found:
            counts = Counter(found[key].counts)
            counts.update(remark.counts)
            remark = Remark.counting(
                remark.wording,
                remark.kind,
                is_warning=remark.is_warning,
                singular=remark.singular,
                **counts,
            )
        found[key] = remark
    return list(found.values())
