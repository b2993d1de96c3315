"""What to type after a run."""

import os
import shutil
import sys
from pathlib import Path

from benchproof.render.table import Part, Table

_PURPOSE = (
    "benchproof measures how often a model is right, whether its confidence can be trusted, how "
    "fast it is, and whether a change broke it. No model answered here, so these scores only show "
    "that the suites run. To go on:"
)
_FIRST_STEPS = {
    "run --model=MODEL --limit=20": "try a GGUF file or a hub id",
    "run --model=MODEL --cases=FILE": "score it on your own cases",
    "list": "see what each suite asks",
}


def program() -> str:
    """As the user can type it. After `make bench`, the virtual environment is not on the PATH."""
    beside = Path(sys.executable).with_name("benchproof")
    if shutil.which("benchproof") or not beside.exists():
        return "benchproof"
    return os.path.relpath(beside) if beside.is_relative_to(Path.cwd()) else str(beside)


def first_steps() -> list[Part]:
    """For someone who has just run everything with a stand-in."""
    return [
        "",
        _PURPOSE,
        Table(
            ["type", "to"], [[f"{program()} {words}", why] for words, why in _FIRST_STEPS.items()]
        ),
    ]
