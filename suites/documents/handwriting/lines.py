"""Notes from a workplace. Their words are drawn apart, so that a line cannot be guessed."""

import re
from random import Random

_WORDS = {
    "name": "Priya Tomas Helen Marek Yusuf Bianca Oscar Wendy Felix Zara Gwen Dmitri Keith Ruby",
    "thing": "ladder folder toolbox parcel blanket kettle scanner jacket router bucket drill tray",
    "things": "hinges gloves brackets lemons towels cables valves napkins bulbs crates filters",
    "kind": "spare broken yellow heavy narrow square frozen dusty purple wooden damp second",
    "place": "garage cellar lobby kitchen archive workshop attic office pantry yard van shed",
    "where": "behind beside under near outside above",
    "day": "Monday Tuesday Wednesday Thursday Friday Saturday Sunday",
    "month": "January February March April June July August October November December",
    "do": "return check move label wrap weigh fix clean collect replace",
    "did": "borrowed dropped ordered packed found moved signed_for painted",
}
_WITHOUT_DIGITS = (
    "{name} {did} the {kind} {thing} on {day}",
    "Please {do} the {kind} {things} for {name}",
    "The {kind} {thing} is {where} the {place}",
    "Ask {name} to {do} the {thing} by {day}",
    "Has {name} {did} any {kind} {things}?",
    "No more {things} in the {place}, tell {name}",
    "{do} {things} and {kind} {thing} before {month}",
    "{name} left a {kind} {thing} {where} the {place}",
    "{day}: {do} the {thing}, then the {place}",
    "Keep {kind} {things} out of the {place}",
)
_WITH_DIGITS = (
    "Order {count} {kind} {things} by {date} {month}",
    "Call {name} on 07700 900{three} after {time}",
    "{name} paid {amount} for the {kind} {thing}",
    "Room {three}: {do} the {thing} at {time}",
    "Invoice {five} is short by {amount}",
    "{count} {things} in bay {letter}-{date}, {count} in the {place}",
    "Meter read {five} on {date} {month}",
    "Gate code {four}, ask for {name}",
    "The {thing} weighs {amount} kg, lot {four}",
    "Meet {name} {day} {time}, desk {three}",
)


def compose_line(rng: Random, number: int, *, with_digits: bool) -> str:
    """Lines take the patterns in turn."""
    patterns = _WITH_DIGITS if with_digits else _WITHOUT_DIGITS
    return re.sub(r"{(\w+)}", lambda slot: _filling(rng, slot[1]), patterns[number % len(patterns)])


def _filling(rng: Random, slot: str) -> str:
    match slot:
        case "count":
            return str(rng.randint(12, 480))
        case "date":
            return str(rng.randint(2, 28))
        case "time":
            return f"{rng.randint(7, 18)}:{5 * rng.randrange(12):02}"
        case "amount":
            return f"{rng.randint(3, 98)}.{rng.randint(11, 99)}"
        case "letter":
            return rng.choice("ACEFHKMRW")
        case "three" | "four" | "five":
            digits = 3 + ("three", "four", "five").index(slot)
            return str(rng.randrange(10 ** (digits - 1), 10**digits))
    return rng.choice(_WORDS[slot].split()).replace("_", " ")
