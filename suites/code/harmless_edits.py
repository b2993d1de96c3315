"""Edits to the generator's files that change no hidden test.

Those files are part of every case's hash. With these edits undone first, stored runs and baselines
keep their hashes, while any other edit still changes them.
"""

# As it is now, and as it was.
_EDITS = {
    "benchproof.core.code_cases": "benchproof.cases.code_cases",
    "benchproof.core.json_types": "benchproof.plain",
    "from benchproof.suites.code.harmless_edits import undone\n": "",
    "[undone(Path(": "[Path(",
    '(encoding="utf-8")) for': '(encoding="utf-8") for',
}


def undone(source: str) -> str:
    for now, before in _EDITS.items():
        source = source.replace(now, before)
    return source
