"""The words in which an option is put to a model that was never trained on its name."""

import re
from dataclasses import dataclass

from benchproof.core.errors import BadInput, Unsupported
from benchproof.core.json_types import as_text
from benchproof.core.options import option
from benchproof.core.questions import Question
from benchproof.core.settings import ModelSettings

_CODE = re.compile(r"[A-Za-z]|[-+]?[\d.]+|LABEL_\d+", re.IGNORECASE)


@dataclass(frozen=True, kw_only=True)
class LabelSettings(ModelSettings):
    label_template: str | None = option(
        "the text that an NLI or embedding model reads for each label, with {} for its name",
        metavar="TEXT",
    )


def given_template(settings: ModelSettings) -> str | None:
    return settings.label_template if isinstance(settings, LabelSettings) else None


def refuse_template(settings: ModelSettings) -> None:
    if given_template(settings) is not None:
        raise BadInput(f"{settings.model} is no NLI or embedding model: leave out --label-template")


def in_words(name: str) -> str:
    return name.replace("_", " ").strip() or name


def label_texts(question: Question, template: str) -> tuple[str, ...]:
    """One for each option of a choice. A name that is only a code gives way to its description."""
    if question.type != "choice":
        raise Unsupported("labels", f"the options of a {question.type} say nothing by themselves")
    if "{}" not in template:
        raise BadInput("--label-template needs {} where the name of each option goes")
    are_codes = all(map(_CODE.fullmatch, question.options))
    texts = []
    for name, description in zip(question.options, question.descriptions, strict=True):
        said = as_text(description).strip().removesuffix(".") if description else ""
        if are_codes and not said:
            raise Unsupported(
                "labels", f"the option {name!r} says nothing by itself: name it, or describe it"
            )
        words = said if are_codes else ": ".join(filter(None, (in_words(name), said)))
        texts.append(template.replace("{}", words))
    if len(set(texts)) < len(texts):
        raise Unsupported("labels", "two options read the same")
    return tuple(texts)
