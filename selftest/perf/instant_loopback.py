"""A chat and System One server that answers at once. It prints its base URL."""

import socket

from aiohttp import web


async def models(request):
    return web.json_response({"data": [{"id": "m"}]})


async def chat(request):
    words = len(str((await request.json())["messages"]).split())
    choice = {"index": 0, "message": {"role": "assistant", "content": "A"}, "finish_reason": "stop"}
    usage = {"prompt_tokens": words, "completion_tokens": 1}
    return web.json_response({"choices": [choice], "usage": usage})


async def system_one(request):
    answers = {}
    for name, question in (await request.json())["questions"].items():
        options = list(question["criteria"])
        shares = dict.fromkeys(options, 1 / len(options))
        answers[name] = {"type": "choice", "choice": options[0], "probabilities": shares}
    return web.json_response({"model": "m", "answers": answers})


if __name__ == "__main__":
    app = web.Application()
    app.router.add_get("/v1/models", models)
    app.router.add_post("/v1/chat/completions", chat)
    app.router.add_post("/v1/systemone", system_one)
    listener = socket.create_server(("127.0.0.1", 0), backlog=256)
    print(f"http://127.0.0.1:{listener.getsockname()[1]}/v1", flush=True)
    web.run_app(app, sock=listener, backlog=256, print=None, access_log=None)
