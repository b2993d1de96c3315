"""A chat server that adds one to a number in 50 ms. It prints its base URL."""

import asyncio
import json
import re
import socket

from aiohttp import web

DELAY_S = 0.05


async def models(request):
    return web.json_response({"data": [{"id": "m"}]})


async def complete(request):
    body = await request.json()
    number = re.search(r"\d+", body["messages"][-1]["content"])
    pieces = ["The", " answer", " is", f" {int(number[0]) + 1 if number else 0}", "."]
    usage = {"prompt_tokens": 20, "completion_tokens": len(pieces)}
    await asyncio.sleep(DELAY_S)
    if not body.get("stream"):
        message = {"role": "assistant", "content": "".join(pieces)}
        choice = {"index": 0, "message": message, "finish_reason": "stop"}
        return web.json_response({"choices": [choice], "usage": usage})
    events = [{"choices": [{"index": 0, "delta": {"content": piece}}]} for piece in pieces]
    events.append({"choices": [{"index": 0, "delta": {}, "finish_reason": "stop"}]})
    events.append({"choices": [], "usage": usage})
    response = web.StreamResponse(headers={"Content-Type": "text/event-stream"})
    await response.prepare(request)
    for event in events:
        await response.write(f"data: {json.dumps(event)}\n\n".encode())
    await response.write_eof(b"data: [DONE]\n\n")
    return response


if __name__ == "__main__":
    app = web.Application()
    app.add_routes([web.get("/v1/models", models), web.post("/v1/chat/completions", complete)])
    listener = socket.create_server(("127.0.0.1", 0), backlog=256)
    print(f"http://127.0.0.1:{listener.getsockname()[1]}/v1", flush=True)
    web.run_app(app, sock=listener, backlog=256, print=None, access_log=None)
