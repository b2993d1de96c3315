"""A case that asks for a document's fields. Contracts and receipts are asked alike."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import partial

from benchproof.core.chat import Hints
from benchproof.core.extraction import Field, fields_instruction, fields_schema, lacking
from benchproof.core.images import Image
from benchproof.core.json_types import JsonObject
from benchproof.graders.fields import assert_fields, read_key
from benchproof.suites.documents.case import DocumentCase, script

# Its text, or its pages.
Document = str | Sequence[Image]


@dataclass(frozen=True)
class Form:
    """What is asked of one kind of document."""

    noun: str
    fields: tuple[Field, ...]
    advice: str

    def make_case(
        self,
        document: Document,
        gold: JsonObject,
        *,
        id: str,
        suite: str,
        group: str | None = None,
        slices: Mapping[str, str] | None = None,
        slips: Sequence[JsonObject] = (),
        unscored: Collection[str] = (),
    ) -> DocumentCase:
        """It asks for the fields of `gold` and the `unscored`. A slip is some answered wrongly.

        Raises ValueError, before any call is paid for, if `gold` does not fit the fields.
        """
        fields = tuple(field for field in self.fields if field.name in (*gold, *unscored))
        not_scored = list(dict.fromkeys(lacking(fields, gold)))
        read_key(gold, [field for field in fields if field.name in gold], not_scored)
        whole = dict.fromkeys(field.name for field in fields if field.name not in gold) | gold
        text, images = (document, ()) if isinstance(document, str) else (None, tuple(document))
        opening = (
            f"Read the {self.noun} in the {'image' if len(images) == 1 else 'images'}."
            if text is None
            else f"Read this {self.noun}.\n\n<document>\n{text}\n</document>"
        )
        return DocumentCase(
            id=id,
            suite=suite,
            group=group,
            slices=slices or {},
            prompt=f"{opening}\n\n{self.advice} {fields_instruction(fields)}",
            images=images,
            gold=gold,
            grade=partial(assert_fields, gold=gold, fields=fields, unscored=not_scored),
            hints=Hints(schema=fields_schema(fields), document=text),
            right=script(whole),
            wrong=tuple(script(whole | slip) for slip in slips),
        )
