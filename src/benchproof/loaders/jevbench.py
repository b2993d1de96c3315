"""JevBench items. Provenance can explain the answer, so none is kept but the gold distribution."""

from dataclasses import replace

from benchproof.core.cases import DecisionCase
from benchproof.core.errors import BadInput
from benchproof.core.json_types import Json, JsonObject
from benchproof.core.questions import Question, Rules
from benchproof.loaders.case_file import CaseFile
from benchproof.loaders.row_values import (
    check_keys,
    is_number,
    read_name,
    read_object,
    read_question,
    read_state,
)

RULES = Rules(
    name="jevbench", ties="alphabetical", named_choice_wins=False, rounding=0, other_labels=False
)
_SUM_LEEWAY = 0.02  # What upstream allows a model's distribution.


def read_row(file: CaseFile, line: int, row: JsonObject) -> None:
    provenance = read_object(row, "provenance", "notes on the item")
    check_keys(provenance, (), ("exclude_reason", "gold_probs"))
    if row["expected"] is None or provenance.get("exclude_reason"):
        return
    question = file.question(_question, row["question"], row["labels"])
    case = DecisionCase(
        **file.identity(line, row, question.type, read_name(row, "family") or file.suite),
        state=read_state(row),
        question=question,
        label=question.option_for(row["expected"]),
        gold_probabilities=_gold_probabilities(question, provenance),
    )
    file.add(line, case)


def _question(wire: Json, labels: Json) -> Question:
    """Criteria are stored alphabetically; `labels` has the order in which they are shown."""
    question = replace(read_question(wire), rules=RULES)
    if not isinstance(labels, list):
        raise BadInput("beside `question`, `labels` must be the list of its options")
    order = _each_option_once(question, labels, "labels")
    if question.type == "score" and order != question.options:
        raise BadInput("the `labels` of a score must count up from 0")
    return question.reordered(order)


def _gold_probabilities(question: Question, provenance: JsonObject) -> dict[str, float] | None:
    gold = read_object(provenance, "gold_probs", "labels and their probabilities")
    if not gold:
        return None
    options = _each_option_once(question, list(gold), "gold_probs")
    shares = gold.values()
    if not all(is_number(p) and 0 <= p <= 1 for p in shares) or abs(sum(shares) - 1) > _SUM_LEEWAY:
        raise BadInput("`gold_probs` must be numbers from 0 to 1 that add up to 1")
    return dict(zip(options, map(float, shares), strict=True))


def _each_option_once(question: Question, names: list[Json], key: str) -> tuple[str, ...]:
    options = tuple(question.find_option(name) or "" for name in names)
    if sorted(options) != sorted(question.options):
        raise BadInput(f"`{key}` must name each option once: {', '.join(question.options)}")
    return options
