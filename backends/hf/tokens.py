"""From a prompt's text to the tokens that the model reads, and those that mean each option."""

import hashlib
import itertools
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from functools import cached_property
from typing import TYPE_CHECKING, Any

from benchproof.backends.hf.paths import shared_length
from benchproof.backends.layouts import LETTERS, Layout
from benchproof.core.decisions import DecisionRequest
from benchproof.core.errors import Unsupported
from benchproof.core.images import Image
from benchproof.core.json_types import JsonObject, as_text
from benchproof.core.questions import Example

if TYPE_CHECKING:
    from benchproof.backends.hf.processor import ImagePrompt, Processor

# A noncharacter, put inside a control token's spelling where that is only quoted in a case.
CUT = "\ufdd0"
# Some chat templates print the date, which would change the answers from day to day.
_TODAY = datetime(2026, 1, 1)


@dataclass(frozen=True)
class Encoded:
    text: str
    tokens: tuple[int, ...]
    vision: "ImagePrompt | None" = None
    # For a decision.
    option_tokens: tuple[int, ...] = ()


def unquoted(text: str) -> str:
    """Text that went through `Encoder.quote`, as a person would read it."""
    return text.replace(CUT, "")


class Encoder:
    def __init__(
        self, tokenizer: Any, layout: Layout, processor: "Processor | None" = None
    ) -> None:
        self.tokenizer = tokenizer
        self.processor = processor
        if processor and not tokenizer.chat_template:
            tokenizer.chat_template = processor.chat_template
        self.layout = layout
        self.has_chat = bool(tokenizer.chat_template)
        added = tokenizer.added_tokens_decoder.values()
        special = {t.content for t in added if t.special}
        special.update(processor.placeholders if processor else ())
        spellings = sorted(special, key=len, reverse=True)
        self._control = re.compile("|".join(map(re.escape, spellings)) or "(?!)")
        opening = tokenizer("a").input_ids[:1]
        self._start = opening if opening == [tokenizer.bos_token_id] else []
        self._answers: dict[tuple[object, ...], tuple[int, ...]] = {}
        self._reads_strings: dict[str | None, bool] = {}

    def identity(self) -> JsonObject:
        chat = _sha256(self.tokenizer.chat_template) if self.has_chat else None
        identity = self.layout.identity() | {"chat_template_sha256": chat}
        if self.processor:
            identity["image_template_sha256"] = _sha256(self.processor.chat_template)
            identity["image_processor"] = self.processor.identity()
        return identity

    @cached_property
    def codes(self) -> tuple[str, ...]:
        """A to Z, then those pairs of letters that are one token."""
        pairs = ["".join(pair) for pair in itertools.product(LETTERS, repeat=2)]
        spelt = pairs if self.has_chat else [f" {pair}" for pair in pairs]
        encoded = self.tokenizer(spelt, add_special_tokens=False).input_ids
        return LETTERS + tuple(p for p, ids in zip(pairs, encoded, strict=True) if len(ids) == 1)

    def decision(self, request: DecisionRequest) -> Encoded:
        prompt = self.layout.render(self._quoted(request), self.codes, chat=self.has_chat)
        text = prompt.text
        if prompt.chat and self.has_chat:
            *earlier, asked = prompt.messages()
            messages = [*earlier, with_images(asked, request.images)]
            text = self.chat_text(messages, enable_thinking=False)
        elif request.images:
            raise Unsupported("image", "an image needs the chat template, which the layout omits")
        answers = _answers_after(text, prompt.codes)
        tokens, option_tokens = self._in_context(text, answers)
        if not request.images:
            return Encoded(unquoted(text), tokens, None, option_tokens)
        assert self.processor is not None
        vision = self.processor.prompt(text + answers[0], request.images, dropped=1)
        if vision.tokens[-1] != tokens[-1]:
            raise Unsupported("image", "the processor puts tokens of its own before the answer")
        return Encoded(unquoted(text), vision.tokens, vision, option_tokens)

    def chat_text(self, messages: Sequence[JsonObject], **switches: Any) -> str:
        switches = {"add_generation_prompt": True, "strftime_now": _TODAY.strftime} | switches
        template = None
        if self.processor and any(isinstance(each["content"], list) for each in messages):
            template = switches["chat_template"] = self.processor.chat_template
        if not self._takes_strings(template):
            messages = [_in_parts(message) for message in messages]
        text: str = self.tokenizer.apply_chat_template(messages, tokenize=False, **switches)
        return text

    def encode(self, text: str) -> list[int]:
        """The one place that adds the start token, if the text does not already open with it."""
        pieces = self.tokenizer(text.split(CUT), add_special_tokens=False).input_ids
        tokens = list(itertools.chain.from_iterable(pieces))
        return tokens if tokens[:1] == self._start else self._start + tokens

    def quote(self, text: str) -> str:
        """Keep text that spells a control token, such as an end of turn, from acting as one."""
        return self._control.sub(lambda found: found[0][0] + CUT + found[0][1:], text)

    def _takes_strings(self, template: str | None) -> bool:
        """A vision model's template may read only lists of parts, and drop a string unseen."""
        if template not in self._reads_strings:
            is_for_text = "image" not in as_text(template or self.tokenizer.chat_template)
            self._reads_strings[template] = is_for_text or self._shows_a_string(template)
        return self._reads_strings[template]

    def _shows_a_string(self, template: str | None) -> bool:
        try:
            return CUT in self.tokenizer.apply_chat_template(
                [{"role": "user", "content": CUT}], chat_template=template, tokenize=False
            )
        except Exception:
            # A template trips over a string in many ways.
            return False

    def _quoted(self, request: DecisionRequest) -> DecisionRequest:
        question = request.question
        question = replace(
            question,
            instructions=self.quote(as_text(question.instructions)),
            options=tuple(map(self.quote, question.options)),
            descriptions=tuple(t and self.quote(as_text(t)) for t in question.descriptions),
            examples=tuple(
                Example(self.quote(as_text(state)), self.quote(label))
                for state, label in question.examples
            ),
        )
        return replace(request, state=self.quote(as_text(request.state)), question=question)

    def _in_context(self, text: str, answers: list[str]) -> tuple[tuple[int, ...], tuple[int, ...]]:
        """Tokenise each answer where it will stand."""
        first = self.encode(text + answers[0])
        ending = (*first[-4:], *answers)
        if ending not in self._answers:
            whole = [first, *(self.encode(text + answer) for answer in answers[1:])]
            length = min(shared_length(first, tokens) for tokens in whole[1:])
            if any(len(tokens) != length + 1 for tokens in whole) or len(
                {tokens[-1] for tokens in whole}
            ) < len(whole):
                codes = ", ".join(map(str.strip, answers))
                raise Unsupported(
                    "labels", f"the codes {codes} are not one distinct token each here"
                )
            self._answers[ending] = tuple(tokens[-1] for tokens in whole)
        return tuple(first[:-1]), self._answers[ending]


def with_images(message: JsonObject, images: Sequence[Image]) -> JsonObject:
    """The images go before the text."""
    if not images:
        return message
    parts = [*({"type": "image"} for _ in images), *_in_parts(message)["content"]]
    return message | {"content": parts}


def _in_parts(message: JsonObject) -> JsonObject:
    content = message["content"]
    is_text = isinstance(content, str)
    return message | {"content": [{"type": "text", "text": content}]} if is_text else message


def _answers_after(text: str, codes: Sequence[str]) -> list[str]:
    """A code is "A" after a line end, but " A" after a colon."""
    ends_open = text[-1:].isspace() or text.endswith((">", "(", "[", '"', "*"))
    return [code if ends_open or code[:1].isspace() else f" {code}" for code in codes]


def _sha256(template: object) -> str:
    return hashlib.sha256(as_text(template).encode()).hexdigest()
