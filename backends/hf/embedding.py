"""An embedding model answers with the option whose text lies nearest to the state."""

import asyncio
from functools import lru_cache
from typing import Any

import numpy as np
import torch
import transformers
from numpy.typing import NDArray

from benchproof.backends.base import Capabilities
from benchproof.backends.classifying import longest_input
from benchproof.backends.hf.checkpoint import Checkpoint
from benchproof.backends.hf.embedding_files import Dense, dense_file, described, read_recipe
from benchproof.backends.hf.folders import loading
from benchproof.backends.hf.reader import TorchReader
from benchproof.backends.label_texts import given_template, label_texts
from benchproof.backends.reading import Arrays, Inputs, Rows
from benchproof.core.decisions import Decision, DecisionRequest
from benchproof.core.errors import Unsupported
from benchproof.core.json_types import JsonObject, as_text
from benchproof.core.questions import Question
from benchproof.core.settings import ModelSettings
from benchproof.core.trace import Trace
from benchproof.core.workload import Request, afresh

# Among the inputs, 1 for each token that is pooled.
_POOLED = "pooled"
_QUESTIONS_KEPT = 64


class Embedder(TorchReader):
    """Similarities are no probabilities, so it gives none, and has no calibration figures."""

    def __init__(self, checkpoint: Checkpoint, settings: ModelSettings) -> None:
        self.checkpoint, tokenizer = checkpoint, checkpoint.tokenizer
        with loading(settings.model):
            self._recipe = recipe = read_recipe(checkpoint, settings.name)
        super().__init__(settings, tokenizer.pad_token_id)
        is_half = checkpoint.config.model_type in ("t5", "mt5", "umt5")
        self.auto_class = (
            transformers.AutoModelForTextEncoding if is_half else transformers.AutoModel
        )
        stated = recipe.max_tokens or tokenizer.model_max_length
        limit = longest_input(checkpoint.text_config.to_dict(), stated, settings.context)
        self.capabilities = Capabilities(context_tokens=limit)
        self._template = given_template(settings) or "{}"
        self._dense: dict[Dense, dict[str, torch.Tensor]] = {}
        self._vectors: dict[tuple[str, ...], Rows] = {}
        # A request is counted and then answered, and most ask the same question.
        self._state = lru_cache(1)(lambda text: self._inputs(recipe.state_prompt, text))
        self._last: tuple[Question, tuple[str, ...], list[Inputs]] | None = None

    def load(self) -> None:
        super().load()
        for dense in filter(None, self._recipe.steps):
            with loading(file := dense_file(self.checkpoint, dense)):
                stored = transformers.modeling_utils.load_state_dict(str(file))
            self._dense[dense] = {k: v.to(self.weights.device).float() for k, v in stored.items()}

    def identity(self) -> JsonObject:
        return super().identity() | {"embedding": described(self.checkpoint, self._recipe)}

    def remarks(self) -> list[str]:
        return [f"nearest label by {self._recipe.similarity}", *super().remarks()]

    def count_tokens(self, request: Request) -> int:
        assert isinstance(request, DecisionRequest)
        self._labels(request.question)
        return len(self._state(as_text(request.state))["input_ids"])

    async def decide(self, request: DecisionRequest) -> Decision:
        question, text = request.question, as_text(request.state)
        state, (texts, labels) = self._state(text), self._labels(question)
        if (vectors := self._vectors.get(texts)) is None or afresh.get():
            vectors, own = await asyncio.gather(self.read(labels), self.read([state]))
            if len(self._vectors) >= _QUESTIONS_KEPT:
                self._vectors.clear()
            self._vectors[texts] = vectors
        else:
            own = await self.read([state])
        nearness = _similarities(own[0], vectors, self._recipe.similarity)
        trace = Trace(
            prompt=self._recipe.state_prompt + text,
            prompt_tokens=len(state["input_ids"]),
            output_tokens=0,
            extra={"similarities": nearness.round(6).tolist()},
        )
        return Decision(question, choice=question.options[nearness.argmax()], trace=trace)

    @torch.inference_mode()
    def outputs(self, arrays: Arrays) -> NDArray[Any]:
        inputs = self.tensors(arrays)
        mask = inputs.pop(_POOLED, inputs["attention_mask"])[..., None].float()
        states = self.weights(**inputs).last_hidden_state.float()
        vectors = torch.cat([_pooled(states, mask, mode) for mode in self._recipe.pooling], dim=-1)
        for step in self._recipe.steps:
            if step is None:
                vectors = torch.nn.functional.normalize(vectors, dim=-1)
                continue
            weight, bias = self._dense[step]["linear.weight"], self._dense[step].get("linear.bias")
            vectors = torch.nn.functional.linear(vectors, weight, bias)
            vectors = vectors.tanh() if step.has_tanh else vectors
        return vectors[:, : self._recipe.dimensions].cpu().numpy()

    def _labels(self, question: Question) -> tuple[tuple[str, ...], list[Inputs]]:
        if self._last is None or self._last[0] != question:
            texts = label_texts(question, self._template)
            inputs = [self._inputs(self._recipe.label_prompt, text) for text in texts]
            tokens = {tuple(each["input_ids"]) for each in inputs}
            if len(tokens) < len(texts):
                raise Unsupported("labels", "the model's tokenizer reads two options the same")
            limit, longest = self.capabilities.context_tokens, max(map(len, tokens))
            if limit and longest > limit:
                said = f"an option has {longest} tokens; the model takes {limit}"
                raise Unsupported("context", said)
            self._last = question, texts, inputs
        return self._last[1:]

    def _inputs(self, prompt: str, text: str) -> Inputs:
        if self._recipe.lower_case:
            prompt, text = prompt.lower(), text.lower()
        inputs, skipped = self.tokenize(prompt + text), 0
        if prompt and not self._recipe.pools_prompt:
            alone = self.tokenize(prompt)["input_ids"]
            skipped = len(alone) - (alone[-1] in self.checkpoint.tokenizer.all_special_ids)
        if (pooled := len(inputs["input_ids"]) - skipped) < 1:
            raise Unsupported("type", "the text is empty, and the model reads nothing else")
        return {**inputs, _POOLED: [0] * skipped + [1] * pooled}


def _pooled(states: torch.Tensor, mask: torch.Tensor, mode: str) -> torch.Tensor:
    places = torch.arange(1, states.shape[1] + 1, device=states.device)[:, None]
    if mode in ("cls", "lasttoken"):
        chosen = (mask if mode == "cls" else mask * places).argmax(dim=1)[:, 0]
        return states[range(len(states)), chosen]
    if mode == "max":
        return states.masked_fill(mask == 0, -torch.inf).amax(dim=1)
    weights = mask * places if mode == "weightedmean" else mask
    total = weights.sum(dim=1)
    return (states * weights).sum(dim=1) / (total.sqrt() if "sqrt" in mode else total)


def _similarities(vector: Rows, others: Rows, kind: str) -> Rows:
    if kind in ("euclidean", "manhattan"):
        return -np.asarray(np.linalg.norm(others - vector, 2 if kind == "euclidean" else 1, axis=1))
    lengths = np.sqrt(np.einsum("ij,ij->i", others, others) * (vector @ vector))
    products = np.einsum("ij,j->i", others, vector)
    return np.asarray(products / np.maximum(lengths, 1e-12) if kind == "cosine" else products)
