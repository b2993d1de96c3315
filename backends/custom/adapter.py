"""A `Backend` made of a user's plain object or function."""

import copy
import inspect
import time
from collections.abc import Mapping
from dataclasses import replace

from benchproof.backends.answerability import check_answerable
from benchproof.backends.base import Backend, Capabilities
from benchproof.backends.custom.batches import BATCH_SIZE, Batches
from benchproof.backends.custom.calling import call, crashes_as
from benchproof.backends.custom.list_order import ListOrder
from benchproof.backends.custom.loading import check_taken
from benchproof.backends.custom.results import LISTED, as_decision, as_reply
from benchproof.backends.custom.signatures import Method, find_verbs
from benchproof.backends.same_model import SameModel
from benchproof.backends.systemone.answers import read_reply
from benchproof.backends.systemone.bodies import TRIAL, request_body
from benchproof.backends.systemone.dialects import GENERIC
from benchproof.backends.systemone.limits import limit_in
from benchproof.backends.systemone.values import as_json, part
from benchproof.core.chat import ChatRequest, Reply
from benchproof.core.decisions import Decision, DecisionRequest
from benchproof.core.errors import BadInput, CallFailed, Unsupported
from benchproof.core.json_types import Json, JsonObject
from benchproof.core.questions import Question
from benchproof.core.settings import ModelSettings
from benchproof.core.workload import Workload


def _own_copy(request: DecisionRequest) -> Json:
    """The code may change what it is given, and evidence and later samples need it unchanged."""
    return copy.deepcopy(request.state)


class ObjectAdapter(Backend):
    def __init__(self, model: object, settings: ModelSettings, options: JsonObject) -> None:
        """`options` are those of the command line that no factory took."""
        self.name = str(settings.backend)
        self._model, self._settings, self._options = model, settings, options
        self._verbs = find_verbs(model)
        if not self._verbs:
            raise BadInput(
                f"{self.name} gives a {type(model).__name__}, which has none of "
                "decide(state, question), chat(messages), system_one(state, questions) "
                "and predict_proba(texts)"
            )
        for verb in self._verbs.values():
            check_taken(self.name, options, verb.takes)
        declared = getattr(model, "capabilities", None)
        declared = Capabilities(**declared) if isinstance(declared, Mapping) else declared
        self._declared = declared if isinstance(declared, Capabilities) else Capabilities()
        self.capabilities = self._capabilities()
        takes_batch = {verb.takes_batch for verb in self._verbs.values()}
        if len(takes_batch) > 1:
            raise BadInput(f"{self.name} takes a batch in only one of its two methods: use both")
        self.batches = True in takes_batch
        self._batches = Batches(self.name, settings.timeout)
        self._call = self._batches.call if self.batches else call
        self.concurrency = getattr(model, "concurrency", BATCH_SIZE if self.batches else 1)
        self._served_model: Json = None
        self._same_model = SameModel()
        self._list_order = ListOrder(self.capabilities.labels)

    async def open(self, workload: Workload) -> None:
        """A System One callable loads its weights on first use, which no case should pay for."""
        verb = self._verbs.get("decide")
        if verb is None or verb.shape != "system_one":
            return
        failed = f"{self.name} failed on a trial question"
        try:
            with crashes_as(BadInput, failed):
                check_answerable(self, TRIAL)
                trial = await self.decide(TRIAL)
        except CallFailed as fault:
            raise BadInput(f"{failed}: {fault}") from None
        except Unsupported:
            return
        self._served_model = part(trial.trace.extra, "model")

    async def end_batches(self) -> None:
        await self._batches.close()

    async def close(self) -> None:
        await self.end_batches()
        if callable(close := getattr(self._model, "close", None)):
            await call(close)

    async def decide(self, request: DecisionRequest) -> Decision:
        verb = self._verbs["decide"]
        if request.images and "images" not in verb.takes:
            raise Unsupported("image", "the model's function has no `images` parameter")
        optional = self._optional(verb, images=request.images, seed=request.seed)
        if verb.shape == "decide":
            return await self._decide(verb, request, optional)
        body = request_body(DecisionRequest(_own_copy(request), request.question), GENERIC)
        try:
            reply = await call(verb.function, body["state"], body["questions"], **optional)
        except ValueError as fault:
            # What their servers send as a refusal, these libraries raise.
            if limit := limit_in(str(fault), request):
                raise limit from None
            raise
        decision = read_reply(reply, request.question, GENERIC)
        self._same_model.check(part(decision.trace.extra, "model"))
        return decision

    async def _decide(
        self, verb: Method, request: DecisionRequest, optional: JsonObject
    ) -> Decision:
        async def ask(question: Question) -> Decision:
            result = await self._call(verb.function, _own_copy(request), question, **optional)
            return as_decision(result, question)

        started = time.perf_counter()
        decision = await ask(request.question)
        latency_ms = round((time.perf_counter() - started) * 1000, 3)
        if decision.trace is LISTED and await self._list_order.check(decision, ask):
            # The check's own call is no part of the answer's time.
            return replace(decision, trace=replace(LISTED, latency_ms=latency_ms))
        return decision

    async def chat(self, request: ChatRequest) -> Reply:
        verb = self._verbs["chat"]
        if request.images and not self._declared.images:
            # They come inside the messages, where a text model would pass over them.
            raise Unsupported("image", "the model's `capabilities` do not declare images")
        optional = self._optional(
            verb,
            tools=request.tools,
            schema=request.schema,
            max_tokens=self._settings.output_limit(request.max_tokens),
            seed=request.seed,
        )
        return as_reply(await self._call(verb.function, list(request.messages), **optional))

    def identity(self) -> JsonObject:
        own = getattr(self._model, "identity", None)
        own = own() if inspect.isroutine(own) else own
        served = {"served_model": self._served_model} if self._served_model else {}
        return served | (dict(own) if isinstance(own, Mapping) else {})

    def _optional(self, verb: Method, **offered: object) -> JsonObject:
        if verb.takes_batch:
            offered["seeds"] = offered.pop("seed")
        return self._options | {name: each for name, each in offered.items() if name in verb.takes}

    def _capabilities(self) -> Capabilities:
        """The functions say which verbs there are; a declaration adds limits, and chat's images."""
        can, decide, chat = self._declared, self._verbs.get("decide"), self._verbs.get("chat")
        return replace(
            can,
            types=can.types if decide else (),
            labels=None if can.labels is None else tuple(as_json([*can.labels])),
            images=can.images or bool(decide and "images" in decide.takes),
            chat=chat is not None,
            tools=bool(chat and "tools" in chat.takes),
        )
