"""Azure's addresses, and a server that takes one request at a time."""

import asyncio
import itertools

import pytest

from benchproof import BadInput
from benchproof.backends import create_backend
from benchproof.backends.resolving import check_url
from benchproof.core.settings import ModelSettings
from benchproof.core.workload import Workload, afresh
from selftest.backends.openai.chat_server import MARK, chat, delta, play, refusal, run, says
from selftest.scripted_server import Stream

DEPLOYMENT, VERSION = "/openai/deployments/mine", "api-version=2025-01-01-preview"
KEY = "0123456789abcdef"


@pytest.fixture
def azure(server, monkeypatch):
    def answer(request):
        if request.query != VERSION:
            return refusal("Resource not found", 404)
        return says("42") if request.headers["api-key"] == KEY else refusal("Access denied", 401)

    monkeypatch.setenv("BENCH_KEY", KEY)
    server.on(f"POST {DEPLOYMENT}/chat/completions", answer)
    return server


@pytest.mark.parametrize(
    ("path", "model"),
    [(DEPLOYMENT, None), (f"{DEPLOYMENT}/chat/completions", "gpt"), ("/", "mine")],
)
def test_azures_address_works_as_its_portal_shows_it(azure, path, model):
    assert run(f"{azure.url}{path}?{VERSION}", chat(), model=model)[1].text == "42"


def test_a_deployment_without_a_version_says_what_is_missing(azure):
    with pytest.raises(BadInput, match=r"must end in \?api-version"):
        run(azure.url + DEPLOYMENT)


def test_a_sign_in_token_is_not_sent_as_a_key(azure, monkeypatch):
    monkeypatch.setenv("BENCH_KEY", "eyJhbGciOi.payload.signature")
    azure.on(f"POST {DEPLOYMENT}/chat/completions", says("42"))
    run(f"{azure.url}{DEPLOYMENT}?{VERSION}")
    headers = azure.requests[-1].headers
    assert (headers["api-key"], headers["Authorization"][:10]) == (None, "Bearer eyJ")


def test_a_whole_run_on_azure_records_the_version_and_not_the_key(azure, project):
    project.env["BENCH_KEY"] = KEY
    project.write_rows("cases.jsonl", [{"id": "a", "prompt": MARK, "answer": 42}])
    done = project.run("--cases=cases.jsonl", f"--base-url={azure.url}{DEPLOYMENT}?{VERSION}")
    assert (done.code, done.outcomes) == (0, {"a": "correct"}), done.output
    assert (VERSION in str(done.manifest), KEY in str(done.manifest)) == (True, False)


@pytest.mark.parametrize("query", [f"api-key={KEY}", f"{VERSION}&key={KEY}"])
def test_no_other_query_is_taken(query):
    with pytest.raises(BadInput, match="put the key in BENCH_KEY"):
        check_url(f"https://model.invalid/openai?{query}")


def test_llama_cpp_python_never_gets_a_second_request_in_mid_stream(server):
    arrivals = itertools.count()

    def interruptible(body):
        latest.append(own := next(arrivals))

        def events():
            yield from (delta(content="42"), 0.02)
            yield from [delta("stop")] if latest[-1] == own else []
            yield "[DONE]"

        return Stream(events())

    async def four_at_once():
        afresh.set(True)
        backend = create_backend(ModelSettings(backend="openai", base_url=server.url, retries=0))
        try:
            await backend.open(Workload(cases=[]))
            return backend, await asyncio.gather(*(backend.chat(chat()) for _ in range(4)))
        finally:
            await backend.close()

    latest = []
    play(server, interruptible, owned_by="me")
    backend, replies = asyncio.run(four_at_once())
    assert (backend.concurrency, [reply.text for reply in replies]) == (1, ["42"] * 4)


def test_llama_cpp_python_is_asked_so_that_it_can_say_too_long(server):
    too_long = refusal("This model's maximum context length is 512 tokens.")
    play(server, lambda body: Stream([]) if body.get("stream") else too_long, owned_by="me")
    assert run(server.url, chat())[1].reason == "context"
