"""Decision rows: a state, named questions, and an answer to each. Each question is a case."""

from benchproof.core.cases import DecisionCase
from benchproof.core.errors import BadInput
from benchproof.core.json_types import Json, JsonObject
from benchproof.core.questions import Question
from benchproof.loaders.case_file import CaseFile
from benchproof.loaders.row_values import (
    is_number,
    read_name,
    read_object,
    read_paths,
    read_question,
    read_state,
)


def read_row(file: CaseFile, line: int, row: JsonObject) -> None:
    row_id = read_name(row, "id") or f"line-{line}"
    file.claim(line, "row id", row_id)
    questions = read_object(row, "questions", "names and their questions")
    if not questions:
        raise BadInput("`questions` is empty")
    labels, pins = _answers(row, "labels", questions), _answers(row, "expected", questions)
    images = tuple(map(file.image, read_paths(row, "images")))
    state = read_state(row, may_be_empty=bool(images))
    group, task, model = (read_name(row, key) for key in ("group", "task", "model"))
    several = len(questions) > 1

    for name, wire in questions.items():
        try:
            question = file.question(read_question, wire)
            label, pin = labels.get(name), pins.get(name)
            if label is None and pin is None:
                raise BadInput("it has no answer in `labels` or `expected`")
            case = DecisionCase(
                id=f"{row_id}:{name}" if several else row_id,
                suite=file.suite,
                group=group or (row_id if several else None),
                slices=file.slices(task or name, question.type),
                state=state,
                question=question,
                images=images,
                label=None if label is None else question.option_for(label),
                expected=None if pin is None else _pinned(question, pin),
                model=model,
            )
            file.add(line, case)
        except BadInput as fault:
            file.faults.add(line, f"question `{name}`: {fault}")


def _answers(row: JsonObject, key: str, questions: JsonObject) -> JsonObject:
    answers = read_object(row, key, "question names and their answers")
    for name in answers:
        if name not in questions:
            raise BadInput(
                f"`{key}` names `{name}`, which is not one of the questions: {', '.join(questions)}"
            )
    return answers


def _pinned(question: Question, answer: Json) -> str | float:
    """A score is pinned by its mean level, which may lie between two levels."""
    if question.type != "score":
        return question.option_for(answer)
    top = len(question.options) - 1
    if is_number(answer) and 0 <= answer <= top:
        return float(answer)
    if (level := question.find_option(answer)) is not None:
        return float(level)
    raise BadInput(f"`expected` must be a number from 0 to {top}, not {answer!r}")
