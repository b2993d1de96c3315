"""Long logs with one thread to ask about, at set depths, among threads just like it."""

from collections.abc import Iterator, Sequence
from datetime import date, timedelta
from itertools import cycle
from random import Random

from benchproof.core.errors import BadInput
from benchproof.core.json_types import derive_seed
from benchproof.suites.agent import logbook, threads
from benchproof.suites.agent.cases import Conversation, Turn, conversation, says
from benchproof.suites.agent.logbook import BUILDINGS, FIRM_KINDS, PLACES, Entry

SHORTEST, LONGEST = 1500, 500_000
# Each item's kind of thread, and how deep into the log each of its entries lies.
_ITEMS: dict[str, tuple[threads.Kind, tuple[float, ...]]] = {
    "early-fact": (threads.gate_codes, (0.04, 0.5, 0.95)),
    "middle-fact": (threads.gate_codes, (0.5, 0.6, 0.75)),
    "superseded": (threads.budget, (0.1, 0.35, 0.7, 0.92)),
    "scattered-sum": (threads.invoices, (0.08, 0.3, 0.55, 0.78, 0.94)),
    "two-steps": (threads.contractor, (0.2, 0.4, 0.65, 0.88)),
}
# Room for a chat template, and for the estimate's error on a short text.
_RESERVED_TOKENS = 80


def long_context_cases(lengths: Sequence[int], seed: int) -> list[Conversation]:
    for length in lengths:
        if not SHORTEST <= length <= LONGEST:
            raise BadInput(
                f"--context-lengths takes token counts from {SHORTEST} to {LONGEST}, not {length}"
            )
    return [_case(task, length, seed) for length in lengths for task in _ITEMS]


def _case(task: str, length: int, seed: int) -> Conversation:
    rng = Random(derive_seed(seed, "long-context", task, length))
    kind, depths = _ITEMS[task]
    firms = _names(rng, FIRM_KINDS)
    place, building = rng.choice(PLACES), rng.choice(BUILDINGS)
    project = f"{place} {building}"
    asked = kind(rng, project, firms)
    question, follow_up = asked.dialogue()

    near_misses = (
        f"{place} {rng.choice([other for other in BUILDINGS if other != building])}",
        f"{rng.choice([p for p in PLACES if p != place and p[:3] == place[:3]])} {building}",
    )
    kept = [Entry(depth, text) for depth, text in zip(depths, asked.entries, strict=True)]
    kept += [logbook.visit(rng, project) for _ in range(2)]
    for other in near_misses:
        kept += _scattered(rng, kind(rng, other, firms))
    others = (name for name in _names(rng, BUILDINGS) if name not in (project, *near_misses))

    # The random reference comes first, so that no two prompts share a start for a cache to hold.
    opening = (
        f"{rng.getrandbits(48):012X} is the reference of this log, kept in date order by a public "
        "works office. Read it, then answer the question that follows it."
    )
    closing = f"\n\nEnd of the log.\n\n{question.said}"
    room = length - _RESERVED_TOKENS - logbook.estimate_tokens(opening + closing)
    entries = logbook.fill(_filler(rng, others, firms), kept, room)
    log = logbook.write_log(entries, date(2030, 1, 1) + timedelta(rng.randrange(365)))
    return conversation(
        f"{task}-{length}",
        "long-context",
        {"task": task, "length": str(length)},
        (Turn(opening + log + closing, question.answer), follow_up),
        [(turn, says(str(slip))) for turn, slip in enumerate(asked.slips)],
    )


def _filler(rng: Random, projects: Iterator[str], firms: Iterator[str]) -> Iterator[list[Entry]]:
    for project, kind in zip(projects, cycle(threads.KINDS)):
        yield _scattered(rng, kind(rng, project, firms))
        yield [logbook.visit(rng, project)]
        yield [logbook.visit(rng, project)]


def _scattered(rng: Random, thread: threads.Thread) -> list[Entry]:
    depths = sorted(rng.random() for _ in thread.entries)
    return list(map(Entry, depths, thread.entries))


def _names(rng: Random, kinds: Sequence[str]) -> Iterator[str]:
    """Every place with every kind, once each, in a random order."""
    numbers = list(range(len(PLACES) * len(kinds)))
    while numbers:
        place, kind = divmod(numbers.pop(rng.randrange(len(numbers))), len(kinds))
        yield f"{PLACES[place]} {kinds[kind]}"
