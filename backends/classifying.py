"""A sequence classifier as a fixed-label model, whichever runtime computes its logits."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from benchproof.backends.answerability import names_of
from benchproof.backends.base import Backend, Capabilities
from benchproof.backends.batching import Batcher, like_lengths
from benchproof.backends.one_question import OneQuestion
from benchproof.core.decisions import Decision, DecisionRequest
from benchproof.core.errors import BadInput, CallFailed, Unsupported
from benchproof.core.json_types import Json, JsonObject, as_text
from benchproof.core.settings import ModelSettings
from benchproof.core.trace import Trace
from benchproof.core.workload import Request, Workload

# `input_ids` and whatever else the model reads, with a value for each token.
Inputs = Mapping[str, Sequence[int]]
Arrays = dict[str, NDArray[np.int64]]

_PAIR = re.compile(r"\s*Premise:(.*)\nHypothesis:(.*)", re.DOTALL | re.IGNORECASE)
# These number their positions from one past the padding token.
_OFFSET_FAMILIES = re.compile("roberta|camembert|mpnet|longformer|data2vec-text|ibert|luke|xmod")
_TOKENS_A_PASS = 2048
_NOT_FINITE = "the logits are not finite; if the model is in float16, try float32"
_TRIAL = ("No.", "The lift in the north wing has been stuck since Monday, and nobody has come.")


@dataclass(frozen=True, kw_only=True)
class Head:
    # In the order of the logits.
    labels: tuple[str, ...]
    max_tokens: int | None
    # None where the model has no padding token, and so takes one text at a time.
    padding: int | None
    # True where a premise and a hypothesis go in as two texts.
    reads_pairs: bool
    temperature: float = 1.0


def read_head(name: str, config: JsonObject, tokenizer_limit: float | None) -> Head:
    """From the keys of a config.json, and the tokenizer's `model_max_length`."""
    count = config.get("num_labels", 2)
    names = config.get("id2label") or {index: f"LABEL_{index}" for index in range(count)}
    labels = tuple(str(names[key]) for key in sorted(names, key=int))
    kind = "regression" if len(labels) == 1 else config.get("problem_type")
    if kind not in (None, "single_label_classification"):
        raise BadInput(
            f"{name} has a {kind} head, whose outputs are not one choice among labels: "
            "use a single-label classifier"
        )
    if len({label.strip().casefold() for label in labels}) < len(labels):
        raise BadInput(f"two labels of {name} have the same name: correct id2label in config.json")
    positions = config.get("max_position_embeddings") or config.get("n_positions")
    if positions and _OFFSET_FAMILIES.search(config.get("model_type", "")):
        positions -= config.get("pad_token_id", 1) + 1
    # A tokenizer without a limit states a huge one.
    limits = [int(limit) for limit in (positions, tokenizer_limit) if limit and 0 < limit < 1e9]
    return Head(
        labels=labels,
        max_tokens=min(limits, default=None),
        padding=config.get("pad_token_id"),
        reads_pairs="entailment" in map(str.casefold, labels),
    )


class Classifier(Backend):
    """It reads the state alone, and answers only questions whose options are among its labels."""

    concurrency = 256
    batches = True
    # The largest error that padding may cause in the trial, as a share of the largest logit.
    tolerance = 5e-5

    def __init__(self, head: Head, settings: ModelSettings) -> None:
        if settings.prompt_template:
            raise BadInput(f"{settings.model} is a classifier, which takes no --prompt-template")
        self.model = settings.model
        limit = min(filter(None, (head.max_tokens, settings.context)), default=None)
        self.capabilities = Capabilities(labels=head.labels, context_tokens=limit)
        self._head = head
        self._is_asked_to_think = settings.thinking == "on"
        self._batcher = Batcher(self._classify)
        self._pads = False
        self._paths: Counter[str] = Counter()
        self._one_question = OneQuestion(())

    def load(self) -> None:
        raise NotImplementedError

    def tokenize(self, *texts: str) -> Inputs:
        """One text or a pair, neither cut nor padded. A control token's spelling stays text."""
        raise NotImplementedError

    def logits(self, arrays: Arrays) -> NDArray[Any]:
        raise NotImplementedError

    async def open(self, workload: Workload) -> None:
        self._one_question = OneQuestion(workload.cases)
        self.load()
        trial = [self.tokenize(text) for text in _TRIAL]
        try:
            alone = np.concatenate([self._run([inputs]) for inputs in trial])
        except Exception as fault:
            raise BadInput(f"{self.model} fails on a short text: {fault}") from None
        if alone.shape[1:] != (len(self._head.labels),):
            raise BadInput(
                f"{self.model} gives an output of shape {alone.shape[1:]} for a text, not a logit "
                f"for each of the {len(self._head.labels)} labels in its config.json"
            )
        self._pads = self._head.padding is not None and self._agrees_when_padded(trial, alone)

    async def close(self) -> None:
        await self._batcher.close()

    def identity(self) -> JsonObject:
        head, read = self._head, "text pair" if self._head.reads_pairs else "text"
        return {
            "classifier": {
                "labels": list(head.labels),
                "input": read,
                "temperature": head.temperature,
            }
        }

    def observed(self) -> JsonObject:
        return {"paths": dict(self._paths)}

    def remarks(self) -> list[str]:
        return ["fixed labels", *["cannot think"] * self._is_asked_to_think]

    def count_tokens(self, request: Request) -> int:
        assert isinstance(request, DecisionRequest)
        if count := len(self.tokenize(*self._texts(request.state))["input_ids"]):
            return count
        raise Unsupported("type", "the state is empty, and a classifier reads nothing else")

    async def decide(self, request: DecisionRequest) -> Decision:
        question, texts = request.question, self._texts(request.state)
        self._one_question.check(question)
        inputs = self.tokenize(*texts)
        probabilities = await self._batcher.submit(inputs)
        by_name = dict(zip(names_of(self._head.labels, question), probabilities, strict=True))
        trace = Trace(
            prompt="\n".join(texts), prompt_tokens=len(inputs["input_ids"]), output_tokens=0
        )
        return Decision(question, dict.fromkeys(question.options) | by_name, trace=trace)

    def _texts(self, state: Json) -> tuple[str, ...]:
        if not self._head.reads_pairs:
            return (as_text(state),)
        if isinstance(state, dict) and state.keys() == {"premise", "hypothesis"}:
            return as_text(state["premise"]), as_text(state["hypothesis"])
        if pair := _PAIR.fullmatch(as_text(state)):
            return pair[1].strip(), pair[2].strip()
        raise Unsupported(
            "type", 'an NLI model needs a state with a "Premise:" line, then a "Hypothesis:" line'
        )

    def _agrees_when_padded(self, trial: list[Inputs], alone: NDArray[np.float64]) -> bool:
        """Some architectures read padding, and quantising on the fly mixes a batch's rows."""
        try:
            error = np.abs(self._run(trial) - alone).max()
        except Exception:
            # As an export does whose batch size is fixed.
            return False
        return bool(error <= self.tolerance * np.abs(alone).max())

    def _classify(self, batch: Sequence[Inputs]) -> Iterator[dict[int, list[float] | Exception]]:
        lengths = {index: len(inputs["input_ids"]) for index, inputs in enumerate(batch)}
        for members in like_lengths(lengths, _TOKENS_A_PASS if self._pads else 0):
            rows = self._run([batch[index] for index in members]) / self._head.temperature
            self._paths["padded-batch" if self._pads else "one-at-a-time"] += len(members)
            yield {
                index: _softmax(row) if np.isfinite(row).all() else CallFailed(_NOT_FINITE)
                for index, row in zip(members, rows, strict=True)
            }

    def _run(self, batch: Sequence[Inputs]) -> NDArray[np.float64]:
        shape = len(batch), max(len(inputs["input_ids"]) for inputs in batch)
        fill = {"input_ids": self._head.padding or 0}
        arrays = {name: np.full(shape, fill.get(name, 0), np.int64) for name in batch[0]}
        for row, inputs in enumerate(batch):
            for name, values in inputs.items():
                arrays[name][row, : len(values)] = values
        return np.asarray(self.logits(arrays), np.float64)


def _softmax(logits: NDArray[Any]) -> list[float]:
    weights = np.exp(logits - logits.max())
    return list((weights / weights.sum()).tolist())
