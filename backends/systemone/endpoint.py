"""One server's `/v1/systemone` route."""

from dataclasses import replace

from benchproof.backends.http import Answer, Client, Refused
from benchproof.backends.systemone.answers import read_reply
from benchproof.backends.systemone.bodies import request_body
from benchproof.backends.systemone.dialects import Dialect, ImageForm
from benchproof.backends.systemone.limits import limit_of_refusal
from benchproof.core.decisions import Decision, DecisionRequest
from benchproof.core.images import Image
from benchproof.core.json_types import Json, JsonObject
from benchproof.core.masking import masked_table
from benchproof.core.settings import ModelSettings

ROUTE = "systemone"
# The official client's default, which servers of a single model take as well.
DEFAULT_MODEL = "jev-latest"
_MAKERS_KEYS = {"api.typesafe.ai": "TYPESAFE_API_KEY", "openrouter.ai": "OPENROUTER_API_KEY"}


class Endpoint:
    def __init__(self, settings: ModelSettings, *, is_managed: bool) -> None:
        self.client = Client(settings, is_managed=is_managed, fallback_keys=_MAKERS_KEYS)
        self.client.root = self.client.root.removesuffix(f"/{ROUTE}").removesuffix("/v1") + "/v1"
        self.settings = settings

    async def post(self, body: JsonObject, dialect: Dialect) -> Answer[Json]:
        return await self.client.post(ROUTE, self._completed(body, dialect))

    async def ask(
        self, request: DecisionRequest, dialect: Dialect, form: ImageForm | None = None
    ) -> Decision:
        try:
            answer = await self.post(request_body(request, dialect, form), dialect)
        except Refused as refusal:
            limit = limit_of_refusal(refusal.status, refusal.text, request, dialect)
            raise limit or refusal from None
        decision = read_reply(answer.body, request.question, dialect, answer.headers)
        sent = self._completed(request_body(request, dialect, form, Image.reference), dialect)
        sent |= masked_table(self.settings.extra_body or {})
        return replace(decision, trace=replace(decision.trace, sent=sent, attempts=answer.attempts))

    def _completed(self, body: JsonObject, dialect: Dialect) -> JsonObject:
        model = self.settings.model or (None if dialect.lists_options else DEFAULT_MODEL)
        return (self.settings.extra_body or {}) | ({"model": model} if model else {}) | body
