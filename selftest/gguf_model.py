"""A real GGUF model and a real llama-server for tests."""

import json
import os
import shutil
import socket
import subprocess
import tempfile
import time
import urllib.request
from contextlib import contextmanager, suppress
from pathlib import Path

import platformdirs
import pytest

SMOL = "HuggingFaceTB/SmolLM2-135M-Instruct"
# SmolLM2's own chat template has no tools.
WITH_TOOLS = Path(__file__).with_name("chatml_with_tools.jinja")


def smol_gguf(quantisation="Q8_0", layers=None) -> Path:
    """SmolLM2-135M-Instruct, converted once and kept in the user's cache.

    Any type but "Q8_0" and "F32" takes llama-quantize. With only its first `layers` it talks
    nonsense, but quickly.
    """
    from filelock import FileLock

    folder = platformdirs.user_cache_path("benchproof", ensure_exists=True) / "selftest"
    folder.mkdir(exist_ok=True)
    path = folder / f"smollm2-135m-instruct-{quantisation}{f'-{layers}' if layers else ''}.gguf"
    with FileLock(path.with_suffix(".lock")):
        if not path.exists():
            make = _convert if quantisation in ("Q8_0", "F32") else _quantise
            make(path.with_suffix(".partial"), quantisation, layers)
            path.with_suffix(".partial").replace(path)
    return path


def _quantise(target, quantisation, layers):
    binary = shutil.which("llama-quantize") or pytest.skip("needs llama-quantize on PATH")
    command = [binary, smol_gguf("F32", layers), target, quantisation, "1"]
    subprocess.run(command, check=True, capture_output=True)


def llama_server_binary():
    return shutil.which("llama-server") or pytest.skip("needs llama-server on PATH")


@contextmanager
def llama_server(*args, model=None):
    """Yields the base URL, ending in /v1. It runs on one thread, unless `args` say otherwise."""
    binary = llama_server_binary()
    model = model or smol_gguf()
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    command = [binary, "-m", model, "--host", "127.0.0.1", "--port", port, *args]
    with tempfile.TemporaryFile("w+", errors="replace") as log:
        server = subprocess.Popen(
            list(map(str, command)),
            env={"LLAMA_ARG_THREADS": "1", **os.environ},
            stdin=subprocess.DEVNULL,
            stdout=log,
            stderr=log,
        )
        try:
            if not answers(server, f"http://127.0.0.1:{port}/health"):
                log.seek(0)
                pytest.fail(f"llama-server did not start:\n{log.read()[-3000:]}")
            yield f"http://127.0.0.1:{port}/v1"
        finally:
            server.kill()
            server.wait()


def answers(server, url):
    """Whether a process that is starting comes to answer at this address."""
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    deadline = time.monotonic() + 180
    while server.poll() is None and time.monotonic() < deadline:
        with suppress(OSError), direct.open(url, timeout=5):
            return True
        time.sleep(0.05)
    return False


def _convert(target, quantisation, layers):
    import gguf
    from huggingface_hub import hf_hub_download

    def read(name):
        return json.loads(Path(hf_hub_download(SMOL, name)).read_text())

    config, tokenizer = read("config.json"), read("tokenizer.json")
    layers = layers or config["num_hidden_layers"]
    heads = {"q_proj": config["num_attention_heads"], "k_proj": config["num_key_value_heads"]}
    matrix_type, file_type = {
        "Q8_0": (gguf.GGMLQuantizationType.Q8_0, gguf.LlamaFileType.MOSTLY_Q8_0),
        "F32": (gguf.GGMLQuantizationType.F32, gguf.LlamaFileType.ALL_F32),
    }[quantisation]

    writer = gguf.GGUFWriter(target, "llama")
    writer.add_name("SmolLM2-135M-Instruct")
    writer.add_file_type(file_type)
    writer.add_block_count(layers)
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(heads["q_proj"])
    writer.add_head_count_kv(heads["k_proj"])
    writer.add_rope_freq_base(config["rope_theta"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])

    vocabulary = tokenizer["model"]["vocab"]
    tokens = sorted(vocabulary, key=vocabulary.get)
    special = {token["content"] for token in tokenizer["added_tokens"] if token["special"]}
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list(tokens)
    writer.add_token_types(
        [gguf.TokenType.CONTROL if token in special else gguf.TokenType.NORMAL for token in tokens]
    )
    writer.add_token_merges(tokenizer["model"]["merges"])
    writer.add_bos_token_id(config["bos_token_id"])
    writer.add_eos_token_id(config["eos_token_id"])
    writer.add_add_bos_token(False)
    writer.add_chat_template(read("tokenizer_config.json")["chat_template"])

    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, layers)
    for name, values in _bfloat16_tensors(hf_hub_download(SMOL, "model.safetensors")):
        if count := heads.get(name.split(".")[-2]):
            # llama.cpp rotates neighbouring rows; transformers pairs a head's two halves.
            values = (
                values.reshape(count, 2, -1, values.shape[1]).swapaxes(1, 2).reshape(values.shape)
            )
        stored = matrix_type if values.ndim == 2 else gguf.GGMLQuantizationType.F32
        if renamed := names.get_name(name, try_suffixes=[".weight"]):
            writer.add_tensor(renamed, gguf.quantize(values, stored), raw_dtype=stored)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


def _bfloat16_tensors(path):
    """As float32. numpy has no bfloat16, and importing torch takes longer than converting."""
    import numpy as np
    from safetensors import deserialize

    for name, tensor in sorted(deserialize(Path(path).read_bytes())):
        assert tensor["dtype"] == "BF16"
        widened = np.frombuffer(tensor["data"], np.uint16).astype(np.uint32) << 16
        yield name, widened.view(np.float32).reshape(tensor["shape"])
