"""How a decision is put to a language model: a Jinja template, named and hashed."""

import hashlib
import string
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import jinja2
import jinja2.meta
from jinja2.sandbox import SandboxedEnvironment

from benchproof.core.decisions import DecisionRequest
from benchproof.core.errors import BadInput, Unsupported
from benchproof.core.json_types import JsonObject, as_text

LETTERS = tuple(string.ascii_uppercase)
DEFAULT = "options-first"
_VARIABLES = {"state", "instructions", "options", "type", "chat", "examples"}


@dataclass(frozen=True)
class Prompt:
    """A template may `{% set %}` any of these but `text`, which is its output."""

    text: str
    # What the model says to choose each option, in the options' order.
    codes: tuple[str, ...]
    # False sends the text as it is, without the model's chat template.
    chat: bool
    system: str | None

    def messages(self) -> list[JsonObject]:
        system = [{"role": "system", "content": self.system}] if self.system else []
        return [*system, {"role": "user", "content": self.text}]


class Layout:
    def __init__(self, template: str | None = None) -> None:
        """`template` is a file, or the name of a layout in this folder."""
        shipped = Path(__file__).with_name(f"{Path(template or DEFAULT).name}.jinja")
        is_shipped = template is None or (shipped.stem == template and shipped.is_file())
        path = shipped if is_shipped else Path(str(template)).expanduser()
        self.name, self._is_default = path.stem, is_shipped and path.stem == DEFAULT
        environment = SandboxedEnvironment(undefined=jinja2.StrictUndefined)
        try:
            source = path.read_text(encoding="utf-8-sig")
            used = jinja2.meta.find_undeclared_variables(environment.parse(source))
        except (OSError, UnicodeError) as fault:
            raise BadInput(f"cannot read the prompt template {path}: {fault}") from None
        except jinja2.TemplateSyntaxError as fault:
            raise BadInput(f"{path}:{fault.lineno}: {fault.message}") from None
        if "state" not in used:
            raise BadInput(f"{path} never uses {{{{ state }}}}, so the model would answer blind")
        if unknown := used - _VARIABLES - {"codes", "system"}:
            raise BadInput(
                f"{path} uses {min(unknown)!r}; a template has {', '.join(sorted(_VARIABLES))}"
            )
        self.sha256 = hashlib.sha256(source.encode()).hexdigest()
        self._template = environment.from_string(source)
        self._shows_examples = "examples" in used

    def identity(self) -> JsonObject:
        return {"prompt_layout": {"name": self.name, "sha256": self.sha256}}

    @cached_property
    def _for_examples(self) -> "Layout":
        """A file apart, so that runs without shots keep the hash of their layout."""
        if self._is_default:
            return Layout(f"{DEFAULT}-shots")
        raise Unsupported("type", f"the prompt template {self.name} has no `examples` for --shots")

    def render(
        self, request: DecisionRequest, codes: Sequence[str], *, chat: bool = True
    ) -> Prompt:
        question = request.question
        if question.examples and not self._shows_examples:
            return self._for_examples.render(request, codes, chat=chat)
        described = zip(codes, question.options, question.descriptions, strict=False)
        options = [
            {"code": code, "name": name, "description": "" if text is None else as_text(text)}
            for code, name, text in described
        ]
        by_name = {option["name"]: option for option in options}
        variables = {
            "examples": [
                {"state": as_text(state), "option": by_name.get(label)}
                for state, label in question.examples
            ],
            "state": as_text(request.state),
            "instructions": as_text(question.instructions),
            "options": options,
            "type": question.type,
            "chat": chat,
        }
        try:
            page = self._template.make_module(variables)
        except jinja2.TemplateError as fault:
            raise BadInput(f"the prompt template {self.name} failed: {fault}") from None
        chosen = tuple(map(str, getattr(page, "codes", codes[: len(options)])))
        if len(set(chosen)) != len(chosen) or len(chosen) != len(question.options):
            raise BadInput(f"the prompt template {self.name} must set one distinct code an option")
        return Prompt(str(page), chosen, getattr(page, "chat", chat), getattr(page, "system", None))
