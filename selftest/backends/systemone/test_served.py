import json
from functools import partial

import pytest

from benchproof import BadInput, CallFailed, Question, Unsupported
from benchproof.backends import create_backend
from benchproof.backends.systemone.spec import SystemOneSettings
from benchproof.core.errors import BackendDown
from benchproof.core.json_types import as_text
from selftest.backends.systemone.played import (
    NLI,
    NOUL,
    PATH,
    ROUTE,
    SCORE,
    better_jev,
    official,
    official_reply,
    opened,
)
from selftest.project import ticket
from selftest.scripted_server import Response


def many(count):
    return Question.choice("Which?", [f"option {number}" for number in range(count)])


def reason_for(model, *request):
    with pytest.raises(Unsupported) as refusal:
        model.ask(*request)
    return refusal.value.reason


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"base_url": None}, "no default address"),
        ({"dialect": "olama"}, "Did you mean ollama"),
        ({"extra_body": {"state": "x"}}, "cannot set `state`"),
    ],
)
def test_bad_settings_are_refused_at_once(server, settings, message):
    with pytest.raises(BadInput, match=message):
        create_backend(
            SystemOneSettings(backend="systemone", **{"base_url": server.url} | settings)
        )


def test_creating_makes_no_call_and_knows_a_named_dialects_limits(server):
    settings = SystemOneSettings(backend="systemone", base_url=server.url, dialect="ollama")
    assert create_backend(settings).capabilities.max_options == 26
    assert server.requests == []


@pytest.mark.parametrize("path", ["", "/", "/v1", "/v1/", "/v1/systemone"])
def test_the_address_works_with_or_without_v1(server, path):
    server.on("POST /api/v1/systemone", official)
    extra = {"keep_alive": "1h"}
    with opened(server, base_url=f"{server.url}/api{path}", extra_body=extra) as model:
        decision = model.ask("a billing matter")
    assert decision.answer == "billing"
    assert decision.trace.sent == server.requests[-1].body
    assert decision.trace.sent.items() >= {"model": "jev-latest", "keep_alive": "1h"}.items()


@pytest.mark.parametrize(
    ("dialect", "in_reply", "in_answers", "headers"),
    [
        ("generic", {}, {}, {}),
        ("typesafe", {}, {}, {"X-Typesafe-Request-Id": "1"}),
        ("openrouter", {"provider": "TypeSafe"}, {}, {}),
        ("von", {}, {"noul_raw": 0.0}, {}),
        ("laya", {}, {"answer_confidence": 0.8}, {}),
        ("opendecider", {}, {"level": 0}, {"x-typesafe-request-id": "1"}),
        ("vllm", {"diagnostics": {"noul": {"label_mass": 0.9}}}, {}, {}),
        ("sglang", {}, {"x_label_mass": 0.9}, {}),
    ],
)
def test_a_dialect_is_known_by_its_replies(server, dialect, in_reply, in_answers, headers):
    def marked(request):
        reply = official(request) | in_reply
        for answer in reply["answers"].values():
            answer |= in_answers
        return Response(reply, headers=headers)

    server.on(ROUTE, marked)
    with opened(server) as model:
        identity = model.backend.identity()
    assert identity == {"dialect": dialect, "served_model": "played-1.0", "request_version": 1}


@pytest.mark.parametrize(
    ("dialect", "route", "reply"),
    [
        ("llama-server", "GET /v1/models", {"data": [{"id": "m", "owned_by": "llamacpp"}]}),
        ("ollama", "GET /api/version", {"version": "0.35.1"}),
    ],
)
def test_a_dialect_is_known_by_its_other_routes(server, dialect, route, reply):
    server.on(ROUTE, official)
    server.on(route, reply)
    with opened(server) as model:
        assert model.backend.identity()["dialect"] == dialect


def test_better_jev_is_found_and_answers_every_type(server):
    server.on(ROUTE, better_jev)
    with opened(server) as model:
        assert model.backend.identity()["dialect"] == "better-jev"
        assert model.ask("a billing matter").distribution["billing"] == 0.8
        assert model.ask("x", NOUL).distribution == {"yes": 0.3, "no": 0.7}
        assert model.ask("do it today", SCORE).answer == "1"
        assert reason_for(model, "x", many(27)) == "option count"
    assert "model" not in server.requests[-1].body


@pytest.mark.parametrize("question", [many(3), NOUL])
def test_a_501_to_a_question_that_every_better_jev_takes_is_an_error(server, question):
    server.on(ROUTE, better_jev, Response({"detail": "Not Implemented"}, 501))
    with opened(server, dialect="better-jev") as model, pytest.raises(CallFailed, match="501"):
        model.ask("x", question)


@pytest.mark.parametrize("dialect", [None, "better-jev"])
def test_better_jevs_encoder_attempts_only_short_entailment_items(server, dialect):
    server.on(ROUTE, partial(better_jev, is_encoder=True))
    reversed_labels = Question.choice("", [label.title() for label in reversed(NLI)])
    with opened(server, dialect=dialect) as model:
        assert model.ask("neutral", reversed_labels).answer == "Neutral"
        assert reason_for(model) == "labels"
        assert reason_for(model, "x", NOUL) == "type"
        assert reason_for(model, "word " * 257, reversed_labels) == "context"


@pytest.mark.parametrize(
    ("step", "settings", "message"),
    [
        (Response("404 page not found", 404), {}, "404 page not found.*Check --base-url"),
        (Response({"error": "no such route"}), {}, "no such route"),
        (Response("<html>Welcome</html>"), {}, "not JSON"),
        ({"choices": []}, {}, "no `answers.decision`"),
        (Response({"error": "not for this GGUF"}, 501), {}, "needs a decision model"),
        (Response({"error": "model not found"}, 404), {"model": "jv"}, r"\(jv\).*lists jev-9"),
        (Response({"detail": {"message": "Unknown model"}}, 400), {}, "Check --model"),
        (Response({"detail": "Unauthorized"}, 401), {}, "BENCH_KEY"),
        (better_jev, {"dialect": "von"}, "Check --dialect=von"),
        (official, {"dialect": "better-jev"}, "Check --dialect=better-jev"),
    ],
)
def test_a_wrong_route_model_or_dialect_fails_with_the_cause(server, step, settings, message):
    server.on(ROUTE, step)
    server.on("GET /v1/models", {"models": [{"name": "jev-9"}]})
    with pytest.raises(BadInput, match=message), opened(server, **settings):
        pass
    assert len(server.bodies(PATH)) <= 3


def test_a_dead_address_fails_with_the_cause(server):
    server.stop()
    with pytest.raises(BadInput, match="cannot reach"), opened(server):
        pass


def test_known_limits_cost_no_call(server):
    server.on(ROUTE, official)
    with opened(server, dialect="ollama") as model:
        assert model.ask("x", many(26)).answer == "option 25"
        assert model.ask("x", Question.score("?", list("abcdefghij"))).answer == "9"
        calls = len(server.requests)
        assert reason_for(model, "x", many(27)) == "option count"
        assert reason_for(model, "x", Question.score("?", list("abcdefghijk"))) == "option count"
    assert len(server.requests) == calls


@pytest.mark.parametrize(
    ("status", "detail", "reason"),
    [
        (400, {"error_type": "max_tokens_exceeded"}, "context"),
        (
            422,
            "request of 9000 tokens (question+options 9) exceeds the 8192-token context",
            "context",
        ),
        (422, "'state' is longer than 200000 characters", "context"),
        (413, "state too large (50001 > 50000 chars)", "context"),
        (400, "the prompt has 9000 tokens, more than max_model_len=8192", "context"),
        (400, "Question 'q' is 9000 tokens, over the 8192 token limit", "context"),
        (413, "request body too large", "context"),
        (413, "too many choice options for 'decision' (101 > 100)", "option count"),
        (422, "question 'decision': at most 26 options (got 30)", "option count"),
        (400, "criteria must have 2-10 levels", "option count"),
        (400, "state must not be empty", "type"),
    ],
)
def test_a_refusal_that_names_a_limit_is_unsupported(server, status, detail, reason):
    server.on(ROUTE, official, Response({"detail": detail}, status))
    with opened(server, dialect="generic") as model:
        assert reason_for(model, "", many(30)) == reason


@pytest.mark.parametrize(
    ("status", "detail", "options"),
    [
        (422, "CUDA out of memory. Tried to allocate 20 MiB", 30),
        (422, "OptionMarkerBackend has no attribute 'model'", 30),
        (422, "maximum recursion depth exceeded in option_marker.py", 2),
        (500, "too many options", 30),
        (500, "prompt is too long", 2),
        (501, "not a decision model", 30),
    ],
)
def test_any_other_failure_stays_an_error(server, status, detail, options):
    server.on(ROUTE, official, Response({"detail": detail}, status))
    with opened(server, dialect="von") as model, pytest.raises(CallFailed, match=detail):
        model.ask("x", many(options))


def test_vons_header_alone_shows_a_cut(server):
    headers = {"x-von-truncated": "state; tokens=9000; kept=8192"}
    server.on(ROUTE, official, lambda request: Response(official(request), headers=headers))
    with opened(server, dialect="von") as model:
        assert reason_for(model) == "context"


@pytest.mark.parametrize("cuts", ["state", "whole prompt"])
def test_a_silent_cut_is_found_by_the_token_count(server, cuts):
    def cutting(request):
        words = len(as_text(request.body["state"]).split())
        rest = len(as_text(request.body["questions"]).split())
        tokens = min(words, 100) + rest if cuts == "state" else min(words + rest, 107)
        return official_reply(request.body, tokens=tokens)

    server.on(ROUTE, cutting)
    with opened(server) as model:
        assert reason_for(model, "word " * 101, NOUL) == "context"
        assert reason_for(model, {"log": "word " * 300}) == "context"
        assert model.ask("word " * 99, NOUL).answer == "yes"
        calls = len(server.requests)
        assert model.ask("word " * 50, NOUL).answer == "yes"
        assert len(server.requests) == calls + 1


def test_the_encoders_cut_shows_in_probabilities_that_no_longer_move(server):
    def encoder(request):
        reply = better_jev(request, is_encoder=True)
        share = 0.5 + len(request.body["state"][:600]) / 7001
        shares = dict(zip(NLI, (share, (1 - share) / 2, (1 - share) / 2), strict=True))
        reply["results"]["decision"] |= {"choice": NLI[0], "probabilities": shares}
        return reply

    server.on(ROUTE, encoder)
    question = Question.choice("", NLI)
    with opened(server, dialect="better-jev-encoder") as model:
        assert model.ask("antidote " * 60, question).answer == "entailment"
        assert reason_for(model, "antidote " * 70, question) == "context"


@pytest.mark.parametrize("tokens", [None, 7])
def test_a_count_that_grows_or_never_moves_is_no_cut(server, tokens):
    server.on(ROUTE, lambda request: official_reply(request.body, tokens=tokens))
    with opened(server, state="word " * 300) as model:
        assert model.ask("word " * 300).answer == "tech"


def test_a_retried_call_says_so(server):
    busy = Response({"detail": "busy"}, 503, {"Retry-After": "0"})
    server.on(ROUTE, official, busy, official)
    with opened(server, dialect="laya", retries=1) as model:
        assert model.ask().trace.attempts == 2


def test_the_model_that_answers_stands_beside_the_score_and_may_not_change(server):
    server.on(ROUTE, official, lambda request: official(request) | {"model": "played-1.1"})
    with opened(server, dialect="von", model="anything") as model:
        assert model.backend.remarks() == ["answers as played-1.0"]
        with pytest.raises(BackendDown, match=r"played-1\.1"):
            model.ask()


def test_a_whole_run(server, project):
    key = "canary-0123456789abcdef"

    def play(request):
        assert request.headers["Authorization"] == f"Bearer {key}"
        reply, state = official(request), request.body["state"]
        if state == "rude":
            reply["answers"]["decision"] = {"type": "refusal"}
        if state == "crash":
            return Response({"detail": f"failed for {key}"}, 422)
        return reply | {"truncation": {"kept_tokens": 1}} if state == "long" else reply

    server.on(ROUTE, play)
    states = ["billing", "tech", "rude", "long", "crash"]
    project.write_rows("own.jsonl", [ticket(state, state) for state in states])
    project.env["BENCH_KEY"] = key
    command = ["--cases=own.jsonl", "--backend=systemone", f"--base-url={server.url}"]
    result = project.run(*command)
    assert {id: (row["outcome"], row.get("reason")) for id, row in result.by_id.items()} == {
        "billing": ("correct", None),
        "tech": ("wrong", "mismatch"),
        "rude": ("wrong", "no answer"),
        "long": ("unsupported", "context"),
        "crash": ("error", None),
    }
    assert (result.code, result.manifest["status"]) == (1, "incomplete")
    assert key not in result.output + json.dumps([result.manifest, result.rows])
