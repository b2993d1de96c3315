"""A chat server whose first token and pace are known. It prints its base URL."""

import asyncio
import json
import socket
import time

from aiohttp import web

FIRST_TOKEN_S = 0.2
TOKENS_PER_S = 50
_TOKEN = b'data: {"choices":[{"index":0,"delta":{"content":" word"}}]}\n\n'
_ROLE = b'data: {"choices":[{"index":0,"delta":{"role":"assistant","content":""}}]}\n\n'
# A timer can be a millisecond late, so the wait for a first token ends in a spin.
_SPIN_S = 0.002


async def models(request):
    return web.json_response({"data": [{"id": "m"}]})


async def book(request):
    """llama-benchy downloads the text of its prompts."""
    return web.Response(text="The quick brown fox jumps over the lazy dog. " * 5000)


async def complete(request):
    first = time.perf_counter() + FIRST_TOKEN_S
    body = await request.json()
    count = body["max_tokens"]
    usage = {"prompt_tokens": len(json.dumps(body["messages"])) // 4, "completion_tokens": count}
    if not body.get("stream"):
        choice = {"index": 0, "message": {"content": " word" * count}, "finish_reason": "length"}
        return web.json_response({"choices": [choice], "usage": usage})
    response = web.StreamResponse(headers={"Content-Type": "text/event-stream"})
    await response.prepare(request)
    # An opening event with no text must stop no clock.
    await response.write(_ROLE)
    await asyncio.sleep(first - _SPIN_S - time.perf_counter())
    while time.perf_counter() < first:
        await asyncio.sleep(0)
    for step in range(1, count + 1):
        await response.write(_TOKEN)
        if step < count:
            await asyncio.sleep(first + step / TOKENS_PER_S - time.perf_counter())
    ending = {"choices": [{"index": 0, "delta": {}, "finish_reason": "length"}], "usage": usage}
    await response.write_eof(f"data: {json.dumps(ending)}\n\ndata: [DONE]\n\n".encode())
    return response


if __name__ == "__main__":
    app = web.Application()
    app.add_routes([web.get("/v1/models", models), web.get("/v1/book", book)])
    app.add_routes([web.post("/v1/chat/completions", complete)])
    listener = socket.create_server(("127.0.0.1", 0), backlog=256)
    print(f"http://127.0.0.1:{listener.getsockname()[1]}/v1", flush=True)
    web.run_app(app, sock=listener, backlog=256, print=None, access_log=None)
