"""The backend: a router that counts each team's keywords in a ticket."""

import hashlib
import json
from pathlib import Path


class Router:
    def __init__(self, path):
        """`path` is the value of --bench-model."""
        content = Path(path).read_bytes()
        self.keywords = json.loads(content)
        self.identity = {"keywords_sha256": hashlib.sha256(content).hexdigest()}

    def decide(self, state, question):
        text = state.lower()
        weights = {
            team: 4 ** sum(word in text for word in self.keywords.get(team, []))
            for team in question.options
        }
        return {team: weight / sum(weights.values()) for team, weight in weights.items()}
