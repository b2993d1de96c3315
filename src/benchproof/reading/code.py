import re


def read_code(text: str, entry_point: str | None = None) -> str | None:
    blocks: list[str] = re.findall(r"(?ms)^```[^\n]*\n(.*?)\n```", text) or [text]
    defining = [block for block in blocks if f"def {entry_point or ''}" in block]
    if defining:
        return defining[-1].strip("\n")
    return blocks[-1].strip("\n") if entry_point and "return" in blocks[-1] else None
