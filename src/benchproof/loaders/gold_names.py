"""The keys of an answer, as the fields that they stand for."""

from collections.abc import Collection

from benchproof.core.json_types import Json, JsonObject
from benchproof.loaders.spelling import fold


def by_names(answer: JsonObject, names: Collection[str]) -> JsonObject:
    """`Due date` stands for `due_date`, unless another key or field is spelt alike."""
    if not (absent := {name: fold(name) for name in names if name not in answer}):
        return answer
    others: dict[str, list[Json]] = {}
    for name in answer.keys() - names:
        others.setdefault(fold(name), []).append(answer[name])
    return answer | {
        name: others[folded][0]
        for name, folded in absent.items()
        if len(others.get(folded, ())) == 1 == [*absent.values()].count(folded)
    }
