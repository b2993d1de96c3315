"""The model behind these runs. `--model=N` makes it slip on about one request in N."""

import re
import zlib


class Clerk:
    def __init__(self, every):
        self.every = int(every)

    def _slips(self, text):
        return zlib.crc32(text.encode()) % self.every == 0

    def decide(self, state, question):
        sure = 0.6 + zlib.crc32(state.encode()) % 7 / 20
        is_billing = ("refund" in state) != self._slips(state)
        billing = round(sure if is_billing else 1 - sure, 2)
        return {"billing": billing, "tech": round(1 - billing, 2)}

    def chat(self, messages):
        text = messages[-1].content
        first, second = map(int, re.findall(r"\d+", text)[:2])
        total = first + second + self._slips(f"{first} {second}")
        if "Receipt" in text:
            return f'{{"shop": "Corner Cafe", "total": {total}}}'
        if "odd or even" in text:
            return f"Final answer: {'odd' if total % 2 else 'even'}"
        return f"Final answer: {total}"
