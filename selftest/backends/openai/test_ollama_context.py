"""A real Ollama, which cuts a long prompt without a word."""

import pytest

from benchproof import ChatRequest, Message
from selftest.backends.openai.chat_server import chat, run
from selftest.real_ollama import MODEL, ollama


@pytest.fixture(scope="module")
def url():
    with ollama(context=256) as served:
        yield served


def test_ollama_answers_what_fits_and_what_it_cuts_is_unsupported(url):
    capital = ChatRequest((Message("user", "What is the capital of France?"),))
    turns = Message("user", "word " * 300), Message("assistant", "Yes."), *capital.messages
    requests = capital, chat("word " * 300), ChatRequest(turns)
    backend, reply, cut, dropped = run(url, *requests, model=MODEL, max_tokens=12)
    assert "Paris" in reply.text
    assert (cut.reason, dropped.reason) == ("context", "context")
    assert backend.identity()["served_by"]["kind"] == "ollama"
    assert (backend.concurrency, backend.observed()["context_tokens"]) == (1, 256)
