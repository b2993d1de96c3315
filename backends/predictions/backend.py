"""Answers each case with its row of a file. Nothing is made up: no figure, and no timing."""

from pathlib import Path

from benchproof.backends.base import Backend, Capabilities
from benchproof.backends.predictions.matching import Labelled, Line, is_own_file, match
from benchproof.backends.predictions.reading import Columns
from benchproof.backends.predictions.spec import PredictionSettings
from benchproof.core.decisions import Decision, DecisionRequest
from benchproof.core.downloads import file_sha256
from benchproof.core.errors import BadInput, CallFailed
from benchproof.core.json_types import Json, JsonObject, as_text
from benchproof.core.questions import Question
from benchproof.core.workload import Workload
from benchproof.loaders.files import Faults, check_file
from benchproof.loaders.spelling import fold
from benchproof.loaders.tabular import read_table
from benchproof.records.attempts import running


class Predictions(Backend):
    name = "predictions"
    answers_live = False
    capabilities = Capabilities(images=True)

    def __init__(self, settings: PredictionSettings) -> None:
        if not settings.model:
            raise BadInput("name the file of predictions with --model=FILE")
        if not settings.prediction_column:
            raise BadInput("name the column of predicted labels with --prediction-column=NAME")
        if settings.confidence_column and settings.probability_columns:
            raise BadInput("the probabilities give the confidence: leave out --confidence-column")
        if settings.layer:
            raise BadInput("predictions were made earlier, with no layer: leave out --layer")
        self.model, self._settings = settings.model, settings
        self._path = Path(settings.model).expanduser()
        check_file(self._path)
        # For each case, its answer to each of its questions; or why it has none.
        self._answers: dict[str, list[Decision] | str] = {}
        self._matched_by: str | None = None

    def identity(self) -> JsonObject:
        return {"file_sha256": file_sha256(self._path)}

    def remarks(self) -> list[str]:
        return [f"column {self._settings.prediction_column}"]

    def observed(self) -> JsonObject:
        return {"matched_by": self._matched_by} if self._matched_by else {}

    async def open(self, workload: Workload) -> None:
        cases = [case for case in workload.cases if isinstance(case, Labelled)]
        if not cases:
            raise BadInput("predictions are scored against labelled texts: name them with --cases")
        if len({case.suite for case in cases}) > 1:
            raise BadInput("a file of predictions is for one suite: name it with --suite")
        if len({case.id for case in cases}) < len(cases):
            raise BadInput("a file holds one prediction a case: leave out --samples")
        headings, lines = self._read(cases)
        columns = Columns(self._settings, headings, lines)
        self._matched_by, found = match(self._path, lines, cases)
        faults = Faults(self._path)
        asked: dict[int, Question] = {}
        for case in cases:
            own, read = found[case.id], []
            question = case.first_request().question
            if own and asked.setdefault(own[0].number, question) != question:
                faults.add(own[0].number, "one prediction cannot answer several questions")
            for line in own:
                with faults.at(line.number):
                    read.append(columns.decisions(line, case))
            if len(read) > 1 and any(each != read[0] for each in read):
                faults.add(
                    own[1].number,
                    f"line {own[0].number} has the same {self._matched_by} and another prediction: "
                    "give each row an id of its own",
                )
            lacking = f"{self._path.name} has no prediction for this case"
            self._answers[case.id] = read[0] if read and read[0] else lacking
        faults.raise_any()
        if is_own_file(self._path, cases):
            columns.refuse_the_labels([(found[case.id][0], case) for case in cases])

    async def decide(self, request: DecisionRequest) -> Decision:
        attempt = running.attempt()
        answers = self._answers.get(attempt.id, ()) if attempt else ()
        if isinstance(answers, str):
            raise CallFailed(answers)
        for decision in answers:
            if decision.question is request.question:
                return decision
        raise CallFailed("a file of predictions answers only a case's own question, in no rotation")

    def _read(self, cases: list[Labelled]) -> tuple[tuple[str, ...], list[Line]]:
        settings = self._settings
        named = filter(None, [settings.prediction_column, settings.confidence_column])
        own = cases[0].read_from if is_own_file(self._path, cases) else None
        table = read_table(self._path, [*named], source=own and own.given)
        names = {column: fold(column) for column in table.columns}
        return table.columns, [
            Line(number, {names[key]: _cell(value) for key, value in row.items()})
            for number, row in table.rows
        ]


def _cell(value: Json) -> str:
    return "" if value is None else as_text(value) if isinstance(value, list | bool) else str(value)
