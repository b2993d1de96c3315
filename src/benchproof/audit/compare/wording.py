"""Items whose hashes differ only because the question was put in other words."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator
from typing import NamedTuple

from benchproof.audit.compare.candidates import Candidate
from benchproof.core.json_types import Json, JsonObject, as_text
from benchproof.records import Row

# Besides the gold, what a grade says about what counts as right.
_TERMS = ("tolerance", "among")


class Rewording(NamedTuple):
    ids: set[str]
    # How many items went from one wording to the other.
    changes: Counter[tuple[str, str]]


class _Asked(NamedTuple):
    subject: Json
    wording: list[str]
    # One for each grade. A case may end at its first wrong one.
    golds: list[Json]


def rewording(suite: str, before: Candidate, after: Candidate) -> Rewording:
    ours, theirs = before.items(suite), after.items(suite)
    both = ours.keys() & theirs.keys()
    changed = {id for id in both if ours[id][0].item_sha256 != theirs[id][0].item_sha256}
    found = Rewording(set(), Counter())
    if not changed:
        return found
    was, now = (dict(_asked(side, suite, both)) for side in (before, after))
    seen = changed & was.keys() & now.keys()
    for id in sorted(seen):
        one, other = was[id], now[id]
        golds = zip(one.golds, other.golds, strict=False)
        is_same = one.subject == other.subject and all(a == b is not None for a, b in golds)
        if is_same and one.wording != other.wording:
            found.ids.add(id)
            found.changes[_apart(one, other), _apart(other, one)] += 1
    # An item that a side left unattempted shows too little, but must still count against it.
    if seen and found.ids == seen:
        found.ids.update(changed)
    return found


def _apart(asked: _Asked, other: _Asked) -> str:
    return " | ".join(part for part in asked.wording if part not in other.wording)


def _asked(side: Candidate, suite: str, ids: Collection[str]) -> Iterator[tuple[str, _Asked]]:
    chats: dict[str | None, dict[str, _Asked]] = defaultdict(dict)
    for run in side.runs_of(suite):
        shots = run.manifest.suites[suite].facts.get("shots")
        count = shots.get("count", 0) if isinstance(shots, dict) else 0
        for row in run.rows():
            if row.suite == suite and row.id in ids and row.grades and (calls := row.own_calls):
                if calls[0].verb == "decide":
                    yield row.id, _decision(calls[0].request, _golds(row))
                elif calls[0].verb == "chat":
                    asked = _chat(calls[0].request, count, _golds(row))
                    chats[row.slices.get("type")][row.id] = asked
    for alike in chats.values():
        yield from _without_common(alike)


def _golds(row: Row) -> list[Json]:
    pinned = row.parity and row.parity.expected
    return [
        None
        if grade.gold is None
        else [grade.gold, grade.gold_probabilities, pinned, *map(grade.facts.get, _TERMS)]
        for grade in row.grades
    ]


def _decision(request: JsonObject, golds: list[Json]) -> _Asked:
    """Its wording is the instructions, and the options' descriptions and order."""
    question = request["question"]
    kind, criteria = question["type"], question.get("criteria") or {}
    options = sorted(criteria) if kind == "choice" else len(criteria) * (kind == "score")
    described = criteria.items() if isinstance(criteria, dict) else enumerate(criteria)
    wording = [
        as_text(question["instructions"]),
        *(f"{name}: {as_text(text)}" for name, text in described if text),
        *([f"options: {', '.join(criteria)}"] if kind == "choice" else []),
    ]
    return _Asked([request["state"], request.get("images"), kind, options], wording, golds)


def _chat(request: JsonObject, shots: int, golds: list[Json]) -> _Asked:
    """Its wording is the system prompt. Its subject is in paragraphs, for `_without_common`."""
    system = [as_text(m["content"]) for m in request["messages"] if m["role"] == "system"]
    turns = [m for m in request["messages"] if m["role"] != "system"][2 * shots :]
    subject = [as_text(request.get("tools"))] if "tools" in request else []
    for turn in turns:
        content = turn["content"]
        parts = content if isinstance(content, list) else [{"text": content or ""}]
        subject += [p for part in parts for p in as_text(part.get("text", part)).split("\n\n")]
    return _Asked(subject, system, golds)


def _without_common(alike: dict[str, _Asked]) -> Iterator[tuple[str, _Asked]]:
    """A paragraph that every prompt has is wording too, as long as each has more than that."""
    subjects = [{*asked.subject} for asked in alike.values()]
    common = set.intersection(*subjects)
    if common in subjects:
        common = set()
    for id, (subject, wording, golds) in alike.items():
        own = [part for part in subject if part not in common]
        yield id, _Asked(own, wording + [part for part in subject if part in common], golds)
