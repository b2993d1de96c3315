"""The backend's declaration. Every run imports it, so the model is in a module of its own."""

from dataclasses import dataclass

from benchproof.backends import BackendSpec, ModelSettings, option


@dataclass(frozen=True, kw_only=True)
class WordlistSettings(ModelSettings):
    wordlist_hits: int = option(
        "the listed words that make a message spam", 1, type=int, metavar="N"
    )


BACKEND = BackendSpec("benchproof_spam.wordlist:Wordlist", WordlistSettings)
