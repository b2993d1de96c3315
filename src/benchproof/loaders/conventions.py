"""What a user can state about their files, where the files themselves leave it open."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields

from benchproof.core.errors import BadInput
from benchproof.core.options import flag_of
from benchproof.core.settings import GOLD_OPTIONS, SPREADSHEET_OPTIONS, RunSettings

_CHOICES = {"date_order": ("dmy", "mdy"), "blank": ("absent", "unknown"), "pdf": ("text", "images")}


@dataclass(frozen=True)
class Conventions:
    """Each is the option of the same name, and None where it was not given."""

    # As a mapping, or as on the command line: NAME=TYPE.
    field_types: Mapping[str, str] | Sequence[str] | None = None
    date_order: str | None = None
    blank: str | None = None
    pdf: str | None = None

    def __post_init__(self) -> None:
        for name, choices in _CHOICES.items():
            if (value := getattr(self, name)) not in (None, *choices):
                raise BadInput(f"{flag_of(name)} must be {' or '.join(choices)}, not {value!r}")

    @classmethod
    def of(cls, settings: RunSettings) -> "Conventions":
        return cls(settings.field_types, settings.date_order, settings.blank, settings.pdf)

    def flags(self) -> list[str]:
        """The options that were given."""
        return [flag_of(each.name) for each in fields(self) if getattr(self, each.name)]

    def types(self) -> dict[str, str]:
        if isinstance(self.field_types, Mapping):
            return dict(self.field_types)
        types: dict[str, str] = {}
        for pair in self.field_types or ():
            name, _, kind = (part.strip() for part in pair.rpartition("="))
            if not name or types.setdefault(name, kind.lower()) != kind.lower():
                raise BadInput(
                    f"--field-types takes each field once, as total=amount,due=date, not {pair!r}"
                )
        return types


def check_case_options(settings: RunSettings) -> None:
    if settings.cases and settings.suite:
        raise BadInput("--cases runs one file alone, so it cannot be combined with --suite")
    given = [flag_of(name) for name in SPREADSHEET_OPTIONS if getattr(settings, name)]
    if given and not settings.cases:
        raise BadInput(f"options such as {given[0]} need the file that --cases names")
    given = [flag_of(name) for name in GOLD_OPTIONS if getattr(settings, name)]
    if given and not settings.own_data:
        raise BadInput(f"{given[0]} is about your own files: name them with --cases or --documents")
