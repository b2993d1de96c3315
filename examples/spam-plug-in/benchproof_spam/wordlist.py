"""The model: a message is spam if it holds enough listed words."""

import re

from benchproof import Unsupported

WORDS = {"cash", "claim", "click", "free", "prize", "urgent", "winner", "won"}


class Wordlist:
    def __init__(self, settings):
        self.needed = settings.wordlist_hits

    def decide(self, state, question):
        if set(question.options) != {"spam", "wanted"}:
            raise Unsupported("labels", "it only tells spam from wanted messages")
        hits = WORDS.intersection(re.findall(r"\w+", state.lower()))
        return "spam" if len(hits) >= self.needed else "wanted"
