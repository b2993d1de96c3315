"""A sequence classifier that was exported to ONNX, run on the CPU without torch."""

import glob
import os
from pathlib import Path
from typing import Any

import onnxruntime  # type: ignore[import-untyped, unused-ignore]
from numpy.typing import NDArray
from tokenizers import Tokenizer

from benchproof.backends.base import Backend
from benchproof.backends.classifying import Classifier, read_head
from benchproof.backends.hf.folders import files_sha256, loading, read_object
from benchproof.backends.hf.spec import HfSettings
from benchproof.backends.reading import Arrays, Inputs
from benchproof.core.errors import BadInput
from benchproof.core.json_types import JsonObject
from benchproof.core.settings import ModelSettings

# Each input that a graph may have, and the part of a tokenizer's encoding that feeds it.
_INPUTS = {"input_ids": "ids", "attention_mask": "attention_mask", "token_type_ids": "type_ids"}
_INTEGERS = {"tensor(int64)": "int64", "tensor(int32)": "int32"}


class OnnxClassifier(Classifier):
    name = "onnx"

    def __init__(self, graph: Path, settings: ModelSettings) -> None:
        config_file, tokenizer_file = _near(graph, "config.json"), _near(graph, "tokenizer.json")
        config = read_object(config_file)
        limits_file = tokenizer_file.with_name("tokenizer_config.json")
        limits = read_object(limits_file) if limits_file.is_file() else {}
        with loading(config_file):
            architectures = " ".join(config.get("architectures") or ())
            if architectures and "SequenceClassification" not in architectures:
                raise BadInput(f"{graph} is a {architectures}; onnx runs only sequence classifiers")
            head = read_head(str(graph), config, limits.get("model_max_length"))
        super().__init__(head, settings)
        with loading(tokenizer_file):
            self._tokenizer = Tokenizer.from_file(str(tokenizer_file))
        # The file keeps whatever cutting and padding were in use when it was saved.
        self._tokenizer.no_truncation()
        self._tokenizer.no_padding()
        self._tokenizer.encode_special_tokens = True
        self._graph = graph
        # Large weights lie beside the graph, as model.onnx.data or model.onnx_data.
        weights = graph.parent.glob(f"{glob.escape(graph.name)}*")
        self._identity = {"architecture": config.get("model_type"), "device": "cpu"}
        self._files = [*filter(Path.is_file, weights), config_file, tokenizer_file]
        self._session: Any = None

    def load(self) -> None:
        options = onnxruntime.SessionOptions()
        # A fault is raised as well as logged.
        options.log_severity_level = 4
        # As torch does, so that workers can divide the cores.
        options.intra_op_num_threads = int(
            os.environ.get("OMP_NUM_THREADS", "0").split(",")[0] or 0
        )
        with loading(self._graph):
            self._session = onnxruntime.InferenceSession(
                self._graph, options, providers=["CPUExecutionProvider"]
            )
        for given in self._session.get_inputs():
            if given.name not in _INPUTS or given.type not in _INTEGERS:
                raise BadInput(
                    f"{self._graph} has the input {given.name}, a {given.type}: export it with "
                    f"integer inputs from among {', '.join(_INPUTS)}"
                )
            if given.shape and isinstance(given.shape[-1], int):
                raise BadInput(
                    f"{self._graph} takes only texts of exactly {given.shape[-1]} tokens: "
                    "export it with a dynamic sequence axis"
                )

    async def close(self) -> None:
        await super().close()
        self._session = None

    def identity(self) -> JsonObject:
        return self._identity | {"weights_sha256": files_sha256(self._files)} | super().identity()

    def tokenize(self, *texts: str) -> Inputs:
        encoding = self._tokenizer.encode(texts[0], texts[1] if texts[1:] else None)
        return {name: getattr(encoding, part) for name, part in _INPUTS.items()}

    def outputs(self, arrays: Arrays) -> NDArray[Any]:
        session = self._session
        feed = {i.name: arrays[i.name].astype(_INTEGERS[i.type]) for i in session.get_inputs()}
        names = [output.name for output in session.get_outputs()]
        logits: NDArray[Any] = session.run(["logits" if "logits" in names else names[0]], feed)[0]
        return logits


def create(settings: ModelSettings) -> Backend:
    if not settings.model:
        raise BadInput("the onnx backend needs --model: an .onnx file or its folder")
    is_calibrated = isinstance(settings, HfSettings) and settings.calibrated
    if settings.dtype or is_calibrated or (settings.device or "cpu").lower() != "cpu":
        raise BadInput(
            "onnx runs a file as it was exported, on the CPU: "
            "leave out --device, --dtype and --calibrated"
        )
    return OnnxClassifier(_graph(Path(settings.model).expanduser()), settings)


def _graph(path: Path) -> Path:
    if path.is_file():
        return path
    found = sorted(path.glob("*.onnx")) or sorted(path.glob("onnx/*.onnx"))
    if not found:
        raise BadInput(f"{path} is not an .onnx file, or a folder with one in it")
    chosen = [graph for graph in found if graph.name == "model.onnx"] or found
    if len(chosen) > 1:
        raise BadInput(f"{path} holds several graphs: give one, such as --model={chosen[0]}")
    return chosen[0]


def _near(graph: Path, name: str) -> Path:
    # Links are not followed: in the hub's cache they lead away from the model's other files.
    for folder in graph.absolute().parents[:2]:
        if (folder / name).is_file():
            return folder / name
    raise BadInput(f"{graph} needs its model's {name}, beside it or one folder up")
