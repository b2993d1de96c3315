"""Routes a ticket by its first keyword. It stands in for your model."""

KEYWORDS = {
    "refund": "billing",
    "invoice": "billing",
    "charged": "billing",
    "password": "account",
    "log in": "account",
}


def decide(state, question):
    return next((team for word, team in KEYWORDS.items() if word in state.lower()), "tech")
