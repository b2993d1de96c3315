"""A simulated language model behind a chat route, or behind vLLM's, with faults to choose from."""

import math
import random
import threading
import time
from dataclasses import dataclass, field

from selftest.backends.openai.chat_server import CHAT, refusal, says, usage

WORDS = [f" w{number}" for number in range(30)]


@dataclass
class Toy:
    weights: int = 0
    # How far its logits are moved: always, and under each condition.
    drift: float = 0
    if_long: float = 0
    if_busy: float = 0
    if_cached: float = 0
    jitter: float = 0
    penalty: float = 0
    longest_list: int = 20
    characters_a_token: int = 4
    template_tokens: int = 5
    _in_flight: list = field(default_factory=list)
    _draws: random.Random = field(default_factory=lambda: random.Random(0))

    def logprobs(self, before, drift):
        own, moved = random.Random(f"{self.weights}{before}"), random.Random(before)
        logits = [
            own.gauss(0, 3) + moved.gauss(0, drift) + self._draws.gauss(0, self.jitter)
            for _ in WORDS
        ]
        total = math.log(sum(map(math.exp, logits)))
        return dict(sorted(((n, x - total) for n, x in enumerate(logits)), key=lambda e: -e[1]))

    def serve(self, server):
        server.on("GET /v1/models", {"data": [{"id": "toy"}]})
        server.on(f"POST {CHAT}", lambda request: self._chat(request.body))
        return f"--base-url={server.url}/v1"

    def _chat(self, body):
        if body.get("stream") or body["max_tokens"] < 8:
            return says("Hello", prompt=self._count(body))
        if body.get("top_logprobs", 0) > self.longest_list:
            return refusal("too many logprobs")
        prompt, written, content = body["messages"][-1]["content"], [], []
        drift = self.drift + self.if_long * (len(prompt) > 4000)
        drift += self.if_cached * body.get("cache_prompt", True)
        drift += self.if_busy and self.if_busy * self._has_company(body)
        penalty = 0 if "repetition_penalty" in body else self.penalty
        for _ in range(body["max_tokens"]):
            listed = self.logprobs(f"{prompt[-50:]}{written}", drift)
            written.append(max(listed, key=lambda n: listed[n] - penalty * (n in written)))
            top = [{"token": WORDS[n], "logprob": x} for n, x in listed.items()]
            own = {"token": WORDS[written[-1]], "logprob": listed[written[-1]]}
            content.append(own | {"top_logprobs": top[: body.get("top_logprobs")]})
        choice = {"message": {"content": "".join(WORDS[n] for n in written)}}
        choice |= {"logprobs": {"content": content}} if body.get("logprobs") else {}
        reply = {"choices": [choice | {"finish_reason": "length"}]}
        return usage(self._count(body), len(written)) | reply

    def _count(self, body):
        size = sum(len(turn["content"]) for turn in body["messages"])
        return self.template_tokens + size // self.characters_a_token

    def _has_company(self, body):
        """A batch's requests are the short ones that skip the cache, and they wait to meet."""
        if body["max_tokens"] > 8 or body.get("cache_prompt", True):
            return False
        self._in_flight.append(threading.get_ident())
        deadline = time.monotonic() + 5
        while len(self._in_flight) % 3 and time.monotonic() < deadline:
            time.sleep(0.001)
        return not len(self._in_flight) % 3

    def by_ids(self, body):
        """For `vllm` of test_raw_text.py, whose tokens are characters."""
        tokens, first = list(body["prompt"]), 1 if body.get("echo") else len(body["prompt"])
        tops = [None] if body.get("echo") else []
        for at in range(first, len(body["prompt"]) + body["max_tokens"]):
            listed = {65 + n: x for n, x in self.logprobs(str(tokens[:at]), self.drift).items()}
            tokens += [next(iter(listed))] * (at == len(tokens))
            kept = [tokens[at], *[*listed][: body["logprobs"]]]
            tops.append({f"token_id:{id}": listed.get(id, -30.0) for id in kept})
        names = [f"token_id:{id}" for id in tokens[-len(tops) :]]
        choice = {"text": "", "logprobs": {"tokens": names, "top_logprobs": tops}}
        return usage(len(body["prompt"]), 1) | {"choices": [choice | {"finish_reason": "length"}]}
