"""The names that published sets give to a row's prompt and its answer."""

from functools import lru_cache

from benchproof.core.errors import BadInput
from benchproof.core.json_types import JsonObject
from benchproof.loaders.quiz import option_keys
from benchproof.loaders.spreadsheets import ANSWER_NAMES, FREE_ANSWERS, LISTS, QUESTION_NAMES
from benchproof.loaders.unread import words_of

_OWN_GOLD = ("answer", "tests", "test", "test_list", "fields")


def with_usual_names(row: JsonObject) -> JsonObject:
    if row.get("state") is not None or None not in (row.get("prompt"), row.get("answer")):
        return row
    names = _usual(tuple(key for key, value in row.items() if value is not None))
    return row | dict.fromkeys(names) | {new: row[old] for old, new in names.items()}


@lru_cache(maxsize=64)
def _usual(keys: tuple[str, ...]) -> dict[str, str]:
    """A second name for the prompt is left as it is, and so refused or shown as unread."""
    named = {words_of(key): key for key in keys if not key.startswith("_")}
    usual = {named[name]: name for name in LISTS if name in named and name not in keys}
    has_options = option_keys(keys) or not named.keys().isdisjoint(LISTS)
    # Elsewhere a `text` has a label, whose options are those of the whole file.
    texts = ("text",) * bool(has_options or "test_list" in keys)
    prompts = [named[n] for n in ("prompt", *QUESTION_NAMES, "input", *texts) if n in named]
    if prompts and "prompt" not in keys:
        usual[prompts[0]] = "prompt"
    if (prompts or "messages" in keys) and {*keys}.isdisjoint(_OWN_GOLD):
        answers = [named[n] for n in (ANSWER_NAMES if has_options else FREE_ANSWERS) if n in named]
        if len(answers) > 1:
            raise BadInput(
                f"{' or '.join(answers)} could be the answer: "
                f"choose, as in --columns={answers[0]}=answer"
            )
        usual |= dict.fromkeys(answers, "answer")
    return usual
