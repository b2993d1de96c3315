"""Rows with calls, and ways to read a report."""

import base64
import gzip
import html
import re

from benchproof.core.json_types import digest
from selftest.stats.builders import decided


def decision(name, gold="a", a=0.8, state="a ticket", **rest):
    odds = {"a": a, "b": 1 - a}
    question = {"type": "choice", "instructions": "Which?", "criteria": {"a": "one", "b": "two"}}
    call = {"verb": "decide", "request": {"state": state, "question": question}}
    call |= {"probabilities": odds, "answer": max(odds, key=odds.get)} | rest.pop("call", {})
    return decided(name, odds, gold, item_sha256=digest(str(name)), calls=[call], **rest)


def chat(prompt, reply, **rest):
    request = {"messages": [{"role": "user", "content": prompt}]}
    return {"verb": "chat", "request": request, "reply": reply, **rest}


def words(path, section="summary|gates|suites"):
    """The text of these sections; None if the page has none of them."""
    found = re.findall(f'<section id="(?:{section})">(.*?)</section>', path.read_text(), re.DOTALL)
    return " ".join(html.unescape(re.sub("<[^>]+>", " ", " ".join(found))).split()) or None


def everything(path):
    """The file, and what is packed in it."""
    text = path.read_text()
    packed = re.findall('<script type="text/plain" (?:id="index"|class="block")>(.*?)<', text)
    return text + "".join(gzip.decompress(base64.b64decode(each)).decode() for each in packed)


def listed(page, count):
    """The ids on the browser's page, once it has found that many."""
    page.locator("#found").filter(has_text=re.compile(f" of {count:,}$")).wait_for()
    return page.locator(".case > summary > b").all_text_contents()


def opened(page, place=0):
    case = page.locator(".case").nth(place)
    case.locator("summary").first.press("Enter")
    case.locator(".attempts").wait_for()
    return case.locator(".attempts")
