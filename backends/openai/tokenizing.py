"""An engine's own tokenizer and chat template, through its routes."""

import asyncio
from collections.abc import Sequence

from benchproof.backends.http import Refused
from benchproof.backends.openai.discovery import LLAMA, beside_api
from benchproof.backends.openai.endpoint import Endpoint
from benchproof.backends.spans import Span, Spanner, Tokens
from benchproof.backends.systemone.values import part
from benchproof.core.completions import Prompt
from benchproof.core.errors import CallFailed, Unsupported
from benchproof.core.json_types import Json, JsonObject

Spans = list[list[Span]]
_OF_TEMPLATES = ("chat_template", "chat_template_kwargs", "reasoning_effort")


class Tokenizer:
    def __init__(self, endpoint: Endpoint) -> None:
        self._endpoint = endpoint
        self._is_llama = endpoint.server.kind == LLAMA
        self._known: dict[tuple[str, bool], Tokens] = {}
        self._spanner = Spanner(self._looked_up, None, "")
        # The text of the token that it puts before every prompt, if it does that.
        self.added_start = ""
        # Some token that is a whole character.
        self.plain_token = 0
        self._spellings: dict[int, str] = {}
        self._is_whole: dict[int, bool] = {}

    async def open(self) -> None:
        plain, full = await self.encode("a", False), await self.encode("a", True)
        self.plain_token = plain[-1] if plain else 0
        if plain[:1] != full[:1]:
            self.added_start = await self.decode(full[:1])
            self._spanner = Spanner(self._looked_up, full[0], self.added_start)
        elif (text := self._endpoint.server.start_text) is not None:
            start = await self.encode(text, False)
            self._spanner = Spanner(self._looked_up, start[0] if len(start) == 1 else None, text)

    async def encode(self, text: str, adds_special: bool) -> Tokens:
        if self._is_llama:
            return await self._tokens({"content": text, "add_special": adds_special})
        return await self._tokens({"prompt": text, "add_special_tokens": adds_special})

    async def is_whole(self, token: int) -> bool:
        """False if it holds only some of a character's bytes."""
        if token not in self._is_whole:
            self._is_whole[token] = "\ufffd" not in await self.decode((token,))
        return self._is_whole[token]

    async def decode(self, tokens: Tokens) -> str:
        return _text(
            await self._post("detokenize", {"tokens": tokens, "skip_special_tokens": False})
        )

    async def spelling(self, token: int) -> str:
        """Decoded after another token, as the first one may lose its space."""
        if token not in self._spellings:
            self._spellings[token] = (await self.decode((self.plain_token, token))).lstrip()[1:]
        return self._spellings[token]

    async def prompt_tokens(self, text: str) -> Tokens:
        return await self.encode(text, not self._spanner.has_start(text))

    async def spans(self, context: str | None, texts: Sequence[str], window: int | None) -> Spans:
        """For each continuation, or for each whole text if there is no context."""
        wanted = self._spanner.to_encode(context, texts)
        found = await asyncio.gather(*(self.encode(*each) for each in wanted))
        # Nothing is awaited from here on, so no other call can come between.
        self._known = dict(zip(wanted, found, strict=True))
        if context is None:
            return [self._spanner.whole_text(text, window) for text in texts]
        return [[span] for span in self._spanner.continuations(context, texts)]

    async def text_of(self, prompt: Prompt) -> str:
        """Messages as the model's chat template writes them."""
        if isinstance(prompt, str):
            return prompt
        goes_on = prompt[-1].role == "assistant"
        thinking = self._endpoint.settings.thinking
        switch = {"chat_template_kwargs": {"enable_thinking": thinking == "on"}} if thinking else {}
        options = self._endpoint.fields.accepted(switch)
        body = {name: options[name] for name in _OF_TEMPLATES if name in options}
        body["messages"] = [message.wire() for message in prompt]
        if goes_on:
            body |= {"add_generation_prompt": False, "continue_final_message": True}
        try:
            text = await self._rendered(body)
        except Refused as fault:
            if not fault.is_about_request:
                raise
            cause = f"the server cannot apply its chat template: {fault.text}"
            raise Unsupported("type", cause) from None
        if goes_on and not text.rstrip().endswith(prompt[-1].content.strip()):
            raise Unsupported("type", "the server does not leave the assistant's last turn open")
        return text

    async def _rendered(self, body: JsonObject) -> str:
        if self._is_llama:
            return _text(await self._post("apply-template", body))
        tokens = await self._tokens(body)
        text = await self.decode(tokens)
        if await self.encode(text, False) != tokens:
            raise Unsupported("type", "the server cannot show the text of its chat template")
        return text

    def _looked_up(self, text: str, adds_special: bool) -> Tokens:
        return self._known[text, adds_special]

    async def _tokens(self, body: JsonObject) -> Tokens:
        tokens = part(await self._post("tokenize", body), "tokens")
        if not (isinstance(tokens, list) and all(type(token) is int for token in tokens)):
            raise CallFailed("the server's /tokenize gave no list of tokens")
        return tuple(tokens)

    async def _post(self, route: str, body: JsonObject) -> Json:
        client, name = self._endpoint.client, self._endpoint.name
        named = {"model": name} if name else {}
        return (await client.post(beside_api(client, route), named | body)).body


def _text(reply: Json) -> str:
    """Each server has a name of its own for it."""
    for name in ("prompt", "content", "text"):
        if isinstance(text := part(reply, name), str):
            return text
    raise CallFailed("the server gave no text for its tokens or its chat template")
