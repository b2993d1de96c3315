import re
from fractions import Fraction


def read_number(text: str) -> Fraction | None:
    found = re.findall(r"-?\d{1,99}(?:\.\d{1,99})?", text.replace(",", ""))
    return Fraction(found[-1]) if found else None
