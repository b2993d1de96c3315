"""A task's hidden tests: its written cases, then seeded examples with the reference's results."""

from functools import cache
from pathlib import Path
from random import Random

import hypothesis

from benchproof.core.code_cases import Check
from benchproof.core.json_types import derive_seed, digest
from benchproof.suites.code.harmless_edits import undone
from benchproof.suites.code.task import Task

EXAMPLES = 80
_TRIES = 4 * EXAMPLES
_BYTES_AN_EXAMPLE = 8192


def drawn_inputs(task: Task, seed: int) -> list[tuple[object, ...]]:
    """Distinct examples, decoded from seeded bytes.

    Hypothesis's own search would favour tiny examples, mix in constants from whatever modules
    are imported, and cache those in a .hypothesis folder. Its fuzzing entry point does none of it.
    """
    found: dict[str, tuple[object, ...]] = {}

    @hypothesis.settings(database=None, verbosity=hypothesis.Verbosity.quiet)
    @hypothesis.given(task.inputs)
    def collect(args: tuple[object, ...]) -> None:
        found[repr(args)] = args

    decode = collect.hypothesis.fuzz_one_input  # type: ignore[attr-defined]
    random = Random(derive_seed("code", task.name, seed))
    for _ in range(_TRIES):
        decode(random.randbytes(_BYTES_AN_EXAMPLE))
        if len(found) == EXAMPLES:
            return list(found.values())
    raise RuntimeError(f"{task.name}: its strategy gave only {len(found)} distinct inputs")


def hidden_checks(task: Task, seed: int) -> tuple[Check, ...]:
    return (*task.written, *map(task.check, drawn_inputs(task, seed)))


def checks_id(task: Task, seed: int) -> str:
    """Changes with anything that `hidden_checks` depends on."""
    return f"hypothesis-{hypothesis.__version__}:{digest([_shared_source(), task.source, seed])}"


@cache
def _shared_source() -> list[str]:
    files = ("hidden.py", "strategies.py", "task.py")
    return [undone(Path(__file__).with_name(name).read_text(encoding="utf-8")) for name in files]
