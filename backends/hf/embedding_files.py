"""How a model turns token states into one vector, as its sentence-transformers files say."""

import json
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from benchproof.backends.hf.folders import loading, read_object
from benchproof.core.errors import BadInput
from benchproof.core.hashes import quick_sha256
from benchproof.core.json_types import JsonObject

if TYPE_CHECKING:
    from benchproof.backends.hf.checkpoint import Checkpoint

# Each mode, by the switch that older files have for it. Several are joined in this order.
_MODES = {
    "pooling_mode_cls_token": "cls",
    "pooling_mode_max_tokens": "max",
    "pooling_mode_mean_tokens": "mean",
    "pooling_mode_mean_sqrt_len_tokens": "mean_sqrt_len_tokens",
    "pooling_mode_weightedmean_tokens": "weightedmean",
    "pooling_mode_lasttoken": "lasttoken",
}
_POOLING_KEYS = (
    *("word_embedding_dimension", "embedding_dimension", "pooling_mode", "include_prompt"),
    *_MODES,
)
_INPUT_KEYS = ("max_seq_length", "do_lower_case", "unpad_inputs")
_USUAL_INPUT = {
    "transformer_task": "feature-extraction",
    "modality_config": {"text": {"method": "forward", "method_output_name": "last_hidden_state"}},
    "module_output_name": "token_embeddings",
}
_MODEL_KEYS = (
    "__version__",
    "prompts",
    "default_prompt_name",
    "similarity_fn_name",
    "truncate_dim",
)
_USUAL_STEP = dict.fromkeys(("module_input_name", "module_output_name"), "sentence_embedding")
_DENSE_KEYS = ("in_features", "out_features", "bias", "activation_function")
_ACTIVATIONS = {"torch.nn.modules.activation.Tanh": True, "torch.nn.modules.linear.Identity": False}
_SIMILARITIES = ("cosine", "dot", "euclidean", "manhattan")


@dataclass(frozen=True)
class Dense:
    folder: str
    has_tanh: bool


@dataclass(frozen=True, kw_only=True)
class Recipe:
    pooling: tuple[str, ...]
    pools_prompt: bool
    # What follows the pooling. None stands for scaling to unit length.
    steps: tuple[Dense | None, ...]
    dimensions: int | None
    similarity: str
    state_prompt: str
    label_prompt: str
    lower_case: bool
    max_tokens: int | None


def listed_modules(checkpoint: "Checkpoint") -> list[tuple[str, str]]:
    """Each one's class and folder; none if the model was not saved as an embedding model."""
    with loading("modules.json"):
        file = checkpoint.find("modules.json")
        listed = json.loads(file.read_bytes()) if file else []
        modules = [(_kind(each["type"]), each["path"]) for each in listed]
    # A reranker lists a module that scores one token, and is still a language model.
    return [] if "LogitScore" in dict(modules) else modules


def read_recipe(checkpoint: "Checkpoint", name: str) -> Recipe:
    """Whatever in the files is not known is refused, as it may change the vectors."""

    def refuse(what: str) -> BadInput:
        return BadInput(
            f"{name} has {what}, which benchproof cannot reproduce: call its own library in a "
            "function of (states, question), and name that with --backend"
        )

    def config(file: str, known: Collection[str], usual: Mapping[str, object]) -> JsonObject:
        found = read_object(path) if (path := checkpoint.find(file)) else {}
        for key, value in found.items():
            if value and key not in known and usual.get(key) != value:
                raise refuse(f"`{key}` in {file}")
        return found

    modules = listed_modules(checkpoint)
    if modules[0] != ("Transformer", "") or [kind for kind, _ in modules[1:2]] != ["Pooling"]:
        raise refuse(f"the modules {', '.join(kind for kind, _ in modules)}")
    if checkpoint.find("model_head.pkl"):
        raise refuse("a SetFit head")
    steps: list[Dense | None] = []
    for kind, folder in modules[2:]:
        if kind not in ("Dense", "Normalize"):
            raise refuse(f"a {kind} module")
        own = config(f"{folder}/config.json", _DENSE_KEYS, _USUAL_STEP)
        if kind == "Dense" and own.get("activation_function") not in _ACTIVATIONS:
            raise refuse(f"the activation {own.get('activation_function')}")
        is_dense = kind == "Dense"
        steps.append(Dense(folder, _ACTIVATIONS[own["activation_function"]]) if is_dense else None)
    if not (pooling := config(f"{modules[1][1]}/config.json", _POOLING_KEYS, {})):
        raise BadInput(f"{name} lacks {modules[1][1]}/config.json, which says how it pools")
    modes = pooling.get("pooling_mode") or [m for key, m in _MODES.items() if pooling.get(key)]
    modes = (modes,) if isinstance(modes, str) else tuple(modes or ["mean"])
    text = config("sentence_bert_config.json", _INPUT_KEYS, _USUAL_INPUT)
    whole = config(
        "config_sentence_transformers.json", _MODEL_KEYS, {"model_type": "SentenceTransformer"}
    )
    similarity = whole.get("similarity_fn_name") or "cosine"
    if similarity not in _SIMILARITIES or not {*modes} <= {*_MODES.values()}:
        raise refuse(f"{'+'.join(modes)} pooling with {similarity} similarity")
    return Recipe(
        pooling=modes,
        pools_prompt=pooling.get("include_prompt", True),
        steps=tuple(steps),
        dimensions=whole.get("truncate_dim"),
        similarity=similarity,
        state_prompt=_prompt(whole, "query"),
        label_prompt=_prompt(whole, "document", "passage", "corpus"),
        lower_case=bool(text.get("do_lower_case")),
        max_tokens=text.get("max_seq_length"),
    )


def dense_file(checkpoint: "Checkpoint", dense: Dense) -> Path:
    for name in ("model.safetensors", "pytorch_model.bin"):
        if file := checkpoint.find(f"{dense.folder}/{name}"):
            return file
    raise BadInput(f"the model lacks {dense.folder}/model.safetensors")


def described(checkpoint: "Checkpoint", recipe: Recipe) -> JsonObject:
    def step(dense: Dense | None) -> Any:
        if dense is None:
            return "normalize"
        return {"dense_sha256": quick_sha256(dense_file(checkpoint, dense)), "tanh": dense.has_tanh}

    return vars(recipe) | {"pooling": [*recipe.pooling], "steps": [*map(step, recipe.steps)]}


def _kind(path: str) -> str:
    """A class of the model's own keeps its whole name, and so is never taken for a known one."""
    return path.rpartition(".")[2] if path.startswith("sentence_transformers.") else path


def _prompt(config: JsonObject, *names: str) -> str:
    prompts = config.get("prompts") or {}
    found = (prompts.get(name) for name in (*names, config.get("default_prompt_name")))
    return str(next(filter(None, found), ""))
