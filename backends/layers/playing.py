"""A scripted reply as its speaker would give it behind a layer, for the oracle and the decoy."""

from benchproof.backends.layers import locate
from benchproof.backends.layers.positions import form_of, moved
from benchproof.backends.layers.replies import object_in, said
from benchproof.core.chat import ChatRequest, Reply
from benchproof.core.errors import Unsupported


def behind_layers(reply: Reply, meant_for: ChatRequest, asked: ChatRequest) -> Reply:
    prompt, hints = asked.messages[-1].content, meant_for.hints
    if hints and hints.if_absent:
        is_there = not _says(reply, Reply(hints.if_absent))
        if locate.BOX in prompt:
            return Reply("[0, 0, 1000, 1000]" if is_there else "none")
        if locate.LOOK in prompt or locate.TIE_BREAK in prompt:
            return Reply("yes" if is_there else "no")
    if meant_for.images and asked.images and meant_for.images[0].size != asked.images[0].size:
        try:
            return moved(reply, form_of(meant_for), meant_for.images[0].size, asked.images[0].size)
        except Unsupported:
            # The user's own layer resized it, and what that does to places is not known.
            return reply
    return reply


def _says(reply: Reply, other: Reply) -> bool:
    return (object_in(reply) or said(reply)) == (object_in(other) or said(other))
