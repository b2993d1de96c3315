"""Plays a chat server, and drives the backend in this process."""

import asyncio
import json
import math
from dataclasses import dataclass

from benchproof import ChatRequest, DecisionRequest, Message, Question, Tool
from benchproof.backends import create_backend
from benchproof.backends.answerability import check_answerable
from benchproof.core.cases import Case
from benchproof.core.settings import ModelSettings
from benchproof.core.workload import Workload
from selftest.scripted_server import Response, Stream

CHAT = "/v1/chat/completions"
# In every request under test, and in none of those that check the server.
MARK = "zebra"
TOOLS = (Tool("f", "Does it.", {"type": "object"}),)


def delta(finish=None, **fields):
    return {"choices": [{"index": 0, "delta": fields, "finish_reason": finish}]}


def usage(prompt=10, completion=3, **more):
    counts = {"prompt_tokens": prompt, "completion_tokens": completion, **more}
    return {"choices": [], "usage": counts}


def says(*pieces, finish="stop", prompt=10, completion=3):
    """A piece is text, or an event as it is."""
    events = [delta(content=each) if isinstance(each, str) else each for each in pieces]
    opening = delta(role="assistant", content=None)
    return Stream([opening, *events, delta(finish), usage(prompt, completion), "[DONE]"])


def likeliest(probabilities):
    top = [{"token": token, "logprob": math.log(p)} for token, p in probabilities.items()]
    logprobs = {"content": [top[0] | {"top_logprobs": top}]}
    choice = {"message": {"content": top[0]["token"]}, "logprobs": logprobs}
    return usage(10, 1) | {"choices": [choice | {"finish_reason": "length"}]}


def refusal(text, status=400):
    return Response({"error": {"message": text}}, status)


def words_in(body, *fields):
    return len(json.dumps([body.get(name) for name in ("messages", *fields)]).split())


def usual(body):
    if body.get("logprobs"):
        return likeliest({"A": 0.9, "B": 0.1})
    return says("Hello", prompt=words_in(body, "tools"))


def refusing(*names, text="Unknown name {}"):
    def answer(body):
        found = [name for name in names if name in body]
        return refusal(text.format(found[0])) if found else usual(body)

    return answer


def play(server, reply=usual, check=usual, models=("m",), **listed):
    """`reply` answers the requests under test and `check` the others: a step, or body -> step."""

    def answer(request):
        step = reply if MARK.encode() in request.raw else check
        return step(request.body) if callable(step) else step

    server.on("GET /v1/models", {"data": [{"id": name, **listed} for name in models]})
    server.on(f"POST {CHAT}", answer)


def asked(server):
    return [r.body for r in server.requests if r.path == CHAT and MARK.encode() in r.raw]


def chat(text="", images=(), **more):
    return ChatRequest((Message("user", f"{MARK} {text}", images),), **more)


def decision(options=("billing", "tech", "sales"), **more):
    question = {"type": "choice", "instructions": "Who?", "criteria": dict.fromkeys(options)}
    return DecisionRequest(MARK, Question.from_wire(question), **more)


@dataclass(frozen=True, kw_only=True)
class Asking(Case):
    request: object

    def first_request(self):
        return self.request


def run(url, *requests, foreseen=True, managed=None, **settings):
    """The backend, then the answer or the exception of each request."""

    async def answer(backend, request):
        check_answerable(backend, request)
        return await getattr(backend, request.verb)(request)

    async def session():
        backend = create_backend(ModelSettings(backend="openai", base_url=url, **settings))
        backend.server = managed
        cases = [Asking(id="c", suite="s", request=each) for each in requests if foreseen]
        results = [backend]
        try:
            await backend.open(Workload(cases=cases))
            for request in requests:
                results += await asyncio.gather(answer(backend, request), return_exceptions=True)
        finally:
            await backend.close()
        return results

    return asyncio.run(session())
