"""A sequence classifier: with its fixed labels, and zero-shot if it is an NLI model."""

import re
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from benchproof.backends.answerability import check_labels, names_of
from benchproof.backends.base import Capabilities
from benchproof.backends.fixed_labels import OneQuestion, asked_label
from benchproof.backends.label_texts import given_template, in_words, label_texts, refuse_template
from benchproof.backends.reading import Reader, Rows, softmax
from benchproof.core.cases import DecisionCase
from benchproof.core.decisions import Decision, DecisionRequest
from benchproof.core.errors import BadInput, Unsupported
from benchproof.core.json_types import Json, JsonObject, as_text
from benchproof.core.questions import Question
from benchproof.core.settings import ModelSettings
from benchproof.core.trace import Trace
from benchproof.core.workload import Request, Workload

_PAIR = re.compile(r"\s*Premise:(.*)\nHypothesis:(.*)", re.DOTALL | re.IGNORECASE)
# These number their positions from one past the padding token.
_OFFSET_FAMILIES = re.compile("roberta|camembert|mpnet|longformer|data2vec-text|ibert|luke|xmod")
# That of transformers' zero-shot pipeline.
_HYPOTHESIS = "This example is {}."
_MULTI_LABEL = "multi_label_classification"


@dataclass(frozen=True, kw_only=True)
class Head:
    # In the order of the logits.
    labels: tuple[str, ...]
    max_tokens: int | None
    padding: int | None
    # True where a premise and a hypothesis go in as two texts.
    reads_pairs: bool
    # True where each logit rates its label apart from the others.
    is_multi_label: bool
    temperature: float = 1.0


def read_head(name: str, config: JsonObject, tokenizer_limit: float | None) -> Head:
    """From the keys of a config.json, and the tokenizer's `model_max_length`."""
    count = config.get("num_labels", 2)
    names = config.get("id2label") or {index: f"LABEL_{index}" for index in range(count)}
    labels = tuple(str(names[key]) for key in sorted(names, key=int))
    kind = "regression" if len(labels) == 1 else config.get("problem_type")
    if kind not in (None, "single_label_classification", _MULTI_LABEL):
        raise BadInput(f"{name} has a {kind} head, whose outputs are no labels: use a classifier")
    if len({label.strip().casefold() for label in labels}) < len(labels):
        raise BadInput(f"two labels of {name} have the same name: correct id2label in config.json")
    return Head(
        labels=labels,
        max_tokens=longest_input(config, tokenizer_limit),
        padding=config.get("pad_token_id"),
        reads_pairs="entailment" in map(str.casefold, labels) and kind != _MULTI_LABEL,
        is_multi_label=kind == _MULTI_LABEL,
    )


def longest_input(config: JsonObject, *stated: float | None) -> int | None:
    positions = config.get("max_position_embeddings") or config.get("n_positions")
    if positions and _OFFSET_FAMILIES.search(config.get("model_type", "")):
        positions -= config.get("pad_token_id", 1) + 1
    # A tokenizer without a limit states a huge one.
    limits = [int(limit) for limit in (positions, *stated) if limit and 0 < limit < 1e9]
    return min(limits, default=None)


class Classifier(Reader):
    """It reads the state and never the instructions."""

    def __init__(self, head: Head, settings: ModelSettings) -> None:
        super().__init__(settings, head.padding)
        if not head.reads_pairs:
            refuse_template(settings)
        self.capabilities = Capabilities(
            labels=None if head.reads_pairs or head.is_multi_label else head.labels,
            context_tokens=min(filter(None, (head.max_tokens, settings.context)), default=None),
        )
        self._head, self._template = head, given_template(settings) or _HYPOTHESIS
        self._places = {label.casefold(): place for place, label in enumerate(head.labels)}
        self._one_question = OneQuestion(())
        self._longest = lru_cache(256)(self._longest_of)
        # For each way of asking that the run has needed, whether it is zero-shot.
        self._ways: set[bool] = set()

    async def open(self, workload: Workload) -> None:
        self._one_question = OneQuestion(workload.cases)
        for case in workload.cases if self._head.reads_pairs else ():
            if isinstance(case, DecisionCase):
                with suppress(Unsupported):
                    self._ways.add(bool(self._hypotheses(case.state, case.question)))
        await super().open(workload)
        if self.width != len(self._head.labels):
            raise BadInput(
                f"the output of {self.model} for a text does not have the shape of a logit for "
                f"each of the {len(self._head.labels)} labels in its config.json"
            )

    def identity(self) -> JsonObject:
        head, read = self._head, "text pair" if self._head.reads_pairs else "text"
        described = {"labels": list(head.labels), "input": read, "temperature": head.temperature}
        return {"classifier": described | ({"multi_label": True} if head.is_multi_label else {})}

    def remarks(self) -> list[str]:
        names = {False: "fixed labels", True: "zero-shot by entailment"}
        return [*(names[way] for way in sorted(self._ways or [False])), *super().remarks()]

    def count_tokens(self, request: Request) -> int:
        assert isinstance(request, DecisionRequest)
        if self._head.is_multi_label:
            asked_label(self._head.labels, request.question)
        if hypotheses := self._hypotheses(request.state, request.question):
            texts: tuple[str, ...] = as_text(request.state), self._longest(hypotheses)
        else:
            texts = self._texts(request.state)
        if count := len(self.tokenize(*texts)["input_ids"]):
            return count
        raise Unsupported("type", "the state is empty, and a classifier reads nothing else")

    async def decide(self, request: DecisionRequest) -> Decision:
        question = request.question
        hypotheses = self._hypotheses(request.state, question)
        if question.label is None or not (hypotheses or self._head.is_multi_label):
            self._one_question.check(question)
        self._ways.add(bool(hypotheses))
        pairs = [(as_text(request.state), each) for each in hypotheses]
        texts: list[tuple[str, ...]] = [*pairs] or [self._texts(request.state)]
        inputs = [self.tokenize(*each) for each in texts]
        logits = await self.read(inputs) / self._head.temperature
        trace = Trace(
            prompt="\n".join([*texts[0], *hypotheses[1:]]),
            prompt_tokens=sum(len(each["input_ids"]) for each in inputs),
            output_tokens=0,
        )
        rated = self._by_entailment if hypotheses else self._by_label
        return Decision(question, rated(logits, question), trace=trace)

    def _by_label(self, logits: Rows, question: Question) -> dict[str, float | None]:
        if self._head.is_multi_label:
            logit = logits[0, asked_label(self._head.labels, question)]
            return dict(zip(question.options, softmax(np.array([logit, 0])), strict=True))
        by_name = zip(names_of(self._head.labels, question), softmax(logits[0]), strict=True)
        return dict.fromkeys(question.options) | dict(by_name)

    def _by_entailment(self, logits: Rows, question: Question) -> dict[str, float | None]:
        """Options compete by their entailment; one hypothesis competes with its opposite."""
        entailed = self._places["entailment"]
        is_choice = question.type == "choice"
        rivals = logits[:, entailed] if is_choice else logits[0, [entailed, self._opposite()]]
        return dict(zip(question.options, softmax(rivals), strict=True))

    def _opposite(self) -> int:
        for label, place in self._places.items():
            if label == "contradiction" or (len(self._places) == 2 and label != "entailment"):
                return place
        raise Unsupported("labels", "the model has no label 'contradiction' to stand for no")

    def _hypotheses(self, state: Json, question: Question) -> tuple[str, ...]:
        """None where the model's own labels answer."""
        if not self._head.reads_pairs:
            return ()
        try:
            check_labels(self._head.labels, question)
        except Unsupported:
            # Its own task under other names, which matching by entailment would garble.
            if _pair(state):
                raise
        else:
            return ()
        is_statement = "{}" not in self._template
        if question.type != "noul":
            return label_texts(question, self._template)
        if is_statement and question.label is not None:
            raise BadInput("--label-template needs {} where the name of each label goes")
        if not is_statement and question.label is None:
            raise Unsupported(
                "labels",
                "an NLI model needs the statement that yes stands for, "
                "as in --label-template='This is spam.'",
            )
        return (self._template.replace("{}", in_words(question.label or "")),)

    def _longest_of(self, hypotheses: tuple[str, ...]) -> str:
        return max(hypotheses, key=lambda each: len(self.tokenize("", each)["input_ids"]))

    def _texts(self, state: Json) -> tuple[str, ...]:
        if not self._head.reads_pairs:
            return (as_text(state),)
        if pair := _pair(state):
            return pair
        raise Unsupported(
            "type", 'an NLI model needs a state with a "Premise:" line, then a "Hypothesis:" line'
        )


def _pair(state: Json) -> tuple[str, str] | None:
    if isinstance(state, dict) and state.keys() == {"premise", "hypothesis"}:
        return as_text(state["premise"]), as_text(state["hypothesis"])
    found = _PAIR.fullmatch(as_text(state))
    return (found[1].strip(), found[2].strip()) if found else None
