"""System One servers played from their makers' descriptions, and a backend to ask them."""

import asyncio
import base64
import io
from contextlib import contextmanager
from dataclasses import dataclass

import PIL.Image
from typesafe_sdk._schemas.models import SystemOneRequest, SystemOneResponse

from benchproof import DecisionCase, DecisionRequest, Image, Question
from benchproof.backends import create_backend
from benchproof.backends.answerability import check_answerable
from benchproof.backends.systemone.spec import SystemOneSettings
from benchproof.core.json_types import as_text
from benchproof.core.workload import Workload
from selftest.scripted_server import Response

PATH = "/v1/systemone"
ROUTE = f"POST {PATH}"
CHOICE = Question.choice("Which team?", {"billing": "refund or invoice", "tech": None})
NOUL = Question.noul("Is it urgent?")
SCORE = Question.score("How soon?", ["later", "today", "now"])
NLI = ["entailment", "neutral", "contradiction"]
_COLOURS = {(255, 0, 0): "red", (0, 128, 0): "green", (0, 0, 255): "blue", (255, 255, 0): "yellow"}


def square(colour, format="PNG"):
    file = io.BytesIO()
    PIL.Image.new("RGB", (8, 8), colour).save(file, format)
    return Image(file.getvalue(), f"image/{format.lower()}")


def colour_of(encoded):
    with PIL.Image.open(io.BytesIO(base64.b64decode(encoded, validate=True))) as image:
        return _COLOURS[image.getpixel((0, 0))]


def favouring(names, text):
    """0.8 for the first name that the text holds, or else for the last."""
    best = next((name for name in names if name.split(":")[0] in text), names[-1])
    return best, {name: 0.8 if name == best else 0.2 / (len(names) - 1) for name in names}


def official_reply(body, seen="", tokens=None):
    """Both the request and the reply must pass the official client's models."""
    SystemOneRequest.model_validate(body)
    text, answers = f"{seen} {as_text(body['state'])}", {}
    for name, question in body["questions"].items():
        answer = answers[name] = {"type": question["type"]}
        if question["type"] == "noul":
            answer["noul"] = 0.7
        elif question["type"] == "choice":
            best, shares = favouring(list(question["criteria"]), text)
            answer |= {"choice": best, "probabilities": shares, "confidence": 0.6}
        else:
            legend = {str(level): each for level, each in enumerate(question["criteria"])}
            _, shares = favouring(list(legend), text)
            mean = sum(int(level) * share for level, share in shares.items())
            answer |= {"score": mean, "legend": legend, "probabilities": shares, "confidence": 0.6}
    usage = {"input_tokens": tokens or len(text.split()) + 10, "output_tokens": 0}
    reply = {"model": "played-1.0", "answers": answers, "usage": usage}
    SystemOneResponse.model_validate(reply)
    return reply


def official(request):
    """It ignores the fields that it does not know, images too."""
    if any("options" in question for question in request.body["questions"].values()):
        missing = {"loc": ["body", "questions", "criteria"], "msg": "Field required", "type": "x"}
        return Response({"detail": [missing]}, 422)
    return official_reply(request.body)


def sighted(form):
    """It reads images in one form. Of the others it ignores `assets` and refuses `images`."""

    def answer(request):
        body, encoded = request.body, []
        if form == "assets":
            assets = body.get("assets", {}).items()
            encoded = [each["data_base64"] for name, each in assets if name in str(body["state"])]
        for each in body.get("images", []) if form != "assets" else []:
            if each.startswith("data:image/png;base64,") != (form == "data-urls"):
                return Response({"error": "cannot decode the image"}, 400)
            encoded.append(each.rpartition(",")[2])
        return official_reply(body, " ".join(map(colour_of, encoded)))

    return answer


def better_jev(request, is_encoder=False):
    body, results = request.body, {}
    for name, question in body["questions"].items():
        names = question.get("levels" if question["type"] == "score" else "options")
        if not isinstance(body["state"], str) or (question["type"] != "noul" and not names):
            return Response({"detail": "malformed question"}, 422)
        if (is_encoder and question.get("options") != NLI) or len(names or ()) > 26:
            return Response({"detail": "not supported by this checkpoint"}, 501)
        if question["type"] == "noul":
            results[name] = 0.3
            continue
        seen = colour_of(question["image"]) if "image" in question else ""
        best, shares = favouring(names, f"{seen} {body['state']}")
        named = {"choice": best} if question["type"] == "choice" else {"score": 1.0}
        results[name] = named | {"probabilities": shares, "confidence": 0.8}
    return {"model": "ekvachan", "results": results, "usage": {"latency_ms": 30.1}}


@dataclass
class Opened:
    backend: object
    runner: asyncio.Runner

    def ask(self, state="a crash", question=CHOICE, images=()):
        request = DecisionRequest(state, question, tuple(images))
        check_answerable(self.backend, request)
        return self.runner.run(self.backend.decide(request))


@contextmanager
def opened(server, state="short", images=(), **settings):
    """Open for a selection of one case, which has this state and these images."""
    case = DecisionCase(id="1", suite="own", state=state, question=CHOICE, images=tuple(images))
    settings = {"backend": "systemone", "base_url": server.url, "retries": 0} | settings
    backend = create_backend(SystemOneSettings(**settings))
    with asyncio.Runner() as runner:
        try:
            runner.run(backend.open(Workload(cases=[case])))
            yield Opened(backend, runner)
        finally:
            runner.run(backend.close())
