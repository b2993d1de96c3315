"""Gives probabilities for the first two tickets only."""


class Model:
    def decide(self, state, question):
        return {"Billing desk": 0.9, "Tech desk": 0.1} if state < "2" else "Billing desk"
