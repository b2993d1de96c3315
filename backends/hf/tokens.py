"""From a prompt's text to the tokens that the model reads, and those that mean each option."""

import hashlib
import itertools
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from functools import cached_property
from typing import Any

from benchproof.backends.hf.paths import shared_length
from benchproof.backends.layouts import LETTERS, Layout
from benchproof.decisions import DecisionRequest
from benchproof.errors import Unsupported
from benchproof.plain import JsonObject, as_text

# A noncharacter, put inside a control token's spelling where that is only quoted in a case.
_CUT = "\ufdd0"
# Some chat templates print the date, which would change the answers from day to day.
_TODAY = datetime(2026, 1, 1)


@dataclass(frozen=True)
class Encoded:
    text: str
    tokens: tuple[int, ...]
    option_tokens: tuple[int, ...]


def unquoted(text: str) -> str:
    """Text that went through `Encoder.quote`, as a person would read it."""
    return text.replace(_CUT, "")


class Encoder:
    def __init__(self, tokenizer: Any, layout: Layout) -> None:
        self.tokenizer = tokenizer
        self.layout = layout
        self.has_chat = bool(tokenizer.chat_template)
        added = tokenizer.added_tokens_decoder.values()
        spellings = sorted((t.content for t in added if t.special), key=len, reverse=True)
        self._control = re.compile("|".join(map(re.escape, spellings)) or "(?!)")
        opening = tokenizer("a").input_ids[:1]
        self._start = opening if opening == [tokenizer.bos_token_id] else []
        self._answers: dict[tuple[object, ...], tuple[int, ...]] = {}

    def identity(self) -> JsonObject:
        template = as_text(self.tokenizer.chat_template).encode()
        chat = hashlib.sha256(template).hexdigest() if self.has_chat else None
        return self.layout.identity() | {"chat_template_sha256": chat}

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
            text = self.chat_text(prompt.messages(), enable_thinking=False)
        tokens, option_tokens = self._in_context(text, prompt.codes)
        return Encoded(unquoted(text), tokens, option_tokens)

    def chat_text(self, messages: Sequence[JsonObject], **switches: Any) -> str:
        switches = {"add_generation_prompt": True, "strftime_now": _TODAY.strftime} | switches
        text: str = self.tokenizer.apply_chat_template(messages, tokenize=False, **switches)
        return text

    def encode(self, text: str) -> list[int]:
        """The one place that adds the start token, if the text does not already open with it."""
        pieces = self.tokenizer(text.split(_CUT), add_special_tokens=False).input_ids
        tokens = list(itertools.chain.from_iterable(pieces))
        return tokens if tokens[:1] == self._start else self._start + tokens

    def quote(self, text: str) -> str:
        """Keep text that spells a control token, such as an end of turn, from acting as one."""
        return self._control.sub(lambda found: found[0][0] + _CUT + found[0][1:], text)

    def _quoted(self, request: DecisionRequest) -> DecisionRequest:
        question = request.question
        question = replace(
            question,
            instructions=self.quote(as_text(question.instructions)),
            options=tuple(map(self.quote, question.options)),
            descriptions=tuple(t and self.quote(as_text(t)) for t in question.descriptions),
        )
        return replace(request, state=self.quote(as_text(request.state)), question=question)

    def _in_context(
        self, text: str, codes: tuple[str, ...]
    ) -> tuple[tuple[int, ...], tuple[int, ...]]:
        """Tokenise each code where it will stand: "A" after a line end, but " A" after a colon."""
        ends_open = text[-1:].isspace() or text.endswith((">", "(", "[", '"', "*"))
        answers = [code if ends_open or code[:1].isspace() else f" {code}" for code in codes]
        first = self.encode(text + answers[0])
        ending = (*first[-4:], *codes)
        if ending not in self._answers:
            whole = [first, *(self.encode(text + answer) for answer in answers[1:])]
            length = min(shared_length(first, tokens) for tokens in whole[1:])
            if any(len(tokens) != length + 1 for tokens in whole) or len(
                {tokens[-1] for tokens in whole}
            ) < len(whole):
                raise Unsupported(
                    "labels", f"the codes {', '.join(codes)} are not one distinct token each here"
                )
            self._answers[ending] = tuple(tokens[-1] for tokens in whole)
        return tuple(first[:-1]), self._answers[ending]
