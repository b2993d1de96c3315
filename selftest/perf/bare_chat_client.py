"""The least that streamed chat calls can cost: URL CASES.jsonl AT_ONCE. It prints the accuracy."""

import asyncio
import json
import sys
from pathlib import Path

import aiohttp


async def is_right(session, url, row):
    body = {"model": "m", "messages": [{"role": "user", "content": row["prompt"]}], "stream": True}
    text = ""
    async with session.post(f"{url}/chat/completions", json=body) as response:
        async for line in response.content:
            if line.startswith(b"data: {"):
                for choice in json.loads(line[6:])["choices"]:
                    text += choice["delta"].get("content", "")
    return text.endswith(f" {row['answer']}.")


async def main(url, cases, at_once):
    rows = map(json.loads, Path(cases).read_text().splitlines())
    async with aiohttp.ClientSession() as session:

        async def work():
            return [await is_right(session, url, row) for row in rows]

        shares = await asyncio.gather(*(work() for _ in range(int(at_once))))
    print(sum(map(sum, shares)) / sum(map(len, shares)))


if __name__ == "__main__":
    asyncio.run(main(*sys.argv[1:]))
