"""Random-weight models of several families, small enough to build in a moment."""

import asyncio

from benchproof.backends import create_backend
from benchproof.backends.answerability import check_answerable
from benchproof.backends.hf.spec import HfSettings
from benchproof.core.workload import Workload

SMOL = "HuggingFaceTB/SmolLM2-135M-Instruct"
SMOL_VLM = "HuggingFaceTB/SmolVLM-256M-Instruct"
SST2 = "distilbert/distilbert-base-uncased-finetuned-sst-2-english"
NLI = ("CONTRADICTION", "Neutral", "entailment")

_SMALL = {
    "hidden_size": 64,
    "intermediate_size": 96,
    "num_hidden_layers": 2,
    "num_attention_heads": 4,
    "num_key_value_heads": 2,
    "max_position_embeddings": 1024,
}
_CLASSIFIER = {
    "hidden_size": 32,
    "intermediate_size": 48,
    "num_hidden_layers": 1,
    "num_attention_heads": 2,
    "max_position_embeddings": 400,
}
_BOTH = ["sliding_attention", "full_attention"]
_DELTA_NET = {
    "layer_types": ["linear_attention", "full_attention"],
    "head_dim": 16,
    "linear_key_head_dim": 16,
    "linear_value_head_dim": 16,
    "linear_num_key_heads": 2,
    "linear_num_value_heads": 4,
}
_EXPERTS = {"num_experts": 4, "num_experts_per_tok": 2, "moe_intermediate_size": 32}
_LONGROPE = {
    "rope_type": "longrope",
    "rope_theta": 10000.0,
    "short_factor": [1.0] * 8,
    "long_factor": [4.0] * 8,
    "original_max_position_embeddings": 40,
}
FAMILIES = {
    "llama": _SMALL,
    "qwen3": _SMALL | {"head_dim": 16},
    "qwen3_moe": _SMALL | _EXPERTS,
    "gpt2": {"n_embd": 64, "n_layer": 2, "n_head": 4},
    "gemma2": _SMALL | {"head_dim": 16, "sliding_window": 9, "final_logit_softcapping": 2.0},
    "gemma3_text": _SMALL | {"head_dim": 16, "sliding_window": 9, "layer_types": _BOTH},
    "cohere": _SMALL | {"logit_scale": 0.5},
    "granite": _SMALL | {"logits_scaling": 3.0},
    "mistral": _SMALL | {"sliding_window": 40},
    "phi3": _SMALL | {"rope_parameters": _LONGROPE, "original_max_position_embeddings": 40},
    "bloom": {"hidden_size": 64, "n_layer": 2, "n_head": 4},
    "gpt_neo": {
        "hidden_size": 64,
        "num_layers": 2,
        "num_heads": 4,
        "attention_types": [[["global", "local"], 1]],
        "window_size": 20,
    },
    "qwen3_5_text": _SMALL | _DELTA_NET,
    "qwen3_next": _SMALL | _DELTA_NET | _EXPERTS | {"shared_expert_intermediate_size": 32},
    "lfm2": _SMALL | {"layer_types": ["conv", "full_attention"]},
    "mamba": {"hidden_size": 64, "num_hidden_layers": 2, "state_size": 8},
    "rwkv": {"hidden_size": 64, "num_hidden_layers": 2, "attention_hidden_size": 64},
}

_MARKS = {"image_token": "<image>", "boi_token": "<start_of_image>", "eoi_token": "<end_of_image>"}
_MARKS |= {"video_token": "<video>", "around_token": "<fake_token_around_image>"}
# Like many that are published, it shows nothing of a message whose content is a string.
_PARTS_ONLY = (
    "{% for m in messages %}<|im_start|>{{ m.role }}\n{% for part in m.content %}"
    "{% if part.type == 'image' %}MARK{% elif part.type == 'text' %}{{ part.text }}{% endif %}"
    "{% endfor %}<|im_end|>\n{% endfor %}"
    "{% if add_generation_prompt %}<|im_start|>assistant\n{% endif %}"
)
_TOWER = {"hidden_size": 16, "intermediate_size": 16, "patch_size": 8}
_SIGLIP = _TOWER | {"num_hidden_layers": 1, "num_attention_heads": 2, "image_size": 32}
_QWEN_TOWER = _TOWER | {"depth": 1, "num_heads": 2, "out_hidden_size": 64}
_FULL_FIRST = ["full_attention", "linear_attention"]
_MROPE = {"rope_type": "default", "rope_theta": 100.0, "mrope_section": [4, 2, 2]}
_MROPE |= {"partial_rotary_factor": 1.0}
# From the ids of `_MARKS` to the text model's settings and the whole model's.
_VISION_FAMILIES = {
    "qwen3_5": lambda ids: (
        FAMILIES["qwen3_5_text"] | {"rope_parameters": _MROPE, "layer_types": _FULL_FIRST},
        {"vision_config": _QWEN_TOWER, "video_token_id": ids["video_token"]},
    ),
    "qwen3_vl": lambda ids: (
        FAMILIES["qwen3"] | {"rope_parameters": _MROPE},
        {
            "vision_config": _QWEN_TOWER | {"deepstack_visual_indexes": [0]},
            "video_token_id": ids["video_token"],
        },
    ),
    "gemma3": lambda ids: (
        FAMILIES["gemma3_text"],
        {"vision_config": _SIGLIP, "mm_tokens_per_image": 16},
    ),
    "llava": lambda ids: (
        _SMALL,
        {
            "vision_config": _SIGLIP | {"model_type": "siglip_vision_model"},
            "vision_feature_select_strategy": "full",
            "vision_feature_layer": -1,
        },
    ),
    "idefics3": lambda ids: (_SMALL, {"vision_config": _SIGLIP, "scale_factor": 2}),
}


def tiny_model(family, vocab_size=300, seed=0, **changes):
    import torch
    import transformers

    ids = {"vocab_size": vocab_size, "pad_token_id": 0, "bos_token_id": 1, "eos_token_id": 2}
    config = transformers.AutoConfig.for_model(family, **FAMILIES[family] | ids | changes)
    torch.manual_seed(seed)
    return _enliven(transformers.AutoModelForCausalLM.from_config(config).eval())


def _enliven(model):
    """Default weights are so small that context hardly matters, and a leak would go unseen."""
    import torch

    with torch.no_grad():
        for weight in model.parameters():
            if weight.dim() > 1:
                weight.normal_(std=0.15)
    return model


def save_tiny_model(folder, family="llama", seed=0, **changes):
    """A checkpoint folder with a real tokenizer and chat template."""
    import transformers

    tokenizer = transformers.AutoTokenizer.from_pretrained(SMOL)
    tiny_model(family, len(tokenizer), seed, **changes).save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    return folder


def save_tiny_vision_model(folder, family="qwen3_5", processor=False):
    """The vision class, which holds the text model. Qwen's processor needs `without_video`."""
    import transformers

    tokenizer = transformers.AutoTokenizer.from_pretrained(SMOL, extra_special_tokens=_MARKS)
    ids = {name: tokenizer.convert_tokens_to_ids(mark) for name, mark in _MARKS.items()}
    text, settings = _VISION_FAMILIES[family](ids)
    text = text | {"vocab_size": len(tokenizer), "pad_token_id": 0, "eos_token_id": 2}
    config = transformers.AutoConfig.for_model(
        family, text_config=text, image_token_id=ids["image_token"], **settings
    )
    transformers.set_seed(0)
    _enliven(transformers.AutoModelForImageTextToText.from_config(config)).save_pretrained(folder)
    (_tiny_processor(family, tokenizer) if processor else tokenizer).save_pretrained(folder)
    if processor and family.startswith("qwen"):
        video = '{"video_processor_type": "Qwen3VLVideoProcessor"}'
        (folder / "video_preprocessor_config.json").write_text(video)
    return folder


def _tiny_processor(family, tokenizer):
    import transformers as t

    square = {"height": 32, "width": 32}
    if family.startswith("qwen"):
        size = {"shortest_edge": 32 * 32, "longest_edge": 128 * 128}
        images = t.Qwen2VLImageProcessorPil(patch_size=8, size=size)
        kind, mark, more = t.Qwen3VLProcessor, "<start_of_image><image><end_of_image>", {}
    elif family == "gemma3":
        images = t.Gemma3ImageProcessorPil(size=square)
        kind, mark, more = t.Gemma3Processor, "<start_of_image>", {"image_seq_length": 16}
    elif family == "llava":
        images = t.CLIPImageProcessorPil(size={"shortest_edge": 32}, crop_size=square)
        kind, mark = t.LlavaProcessor, "<image>"
        more = {"patch_size": 8, "vision_feature_select_strategy": "full"}
    else:
        sizes = {"size": {"longest_edge": 64}, "max_image_size": {"longest_edge": 32}}
        images = t.Idefics3ImageProcessorPil(**sizes)
        kind, mark, more = t.Idefics3Processor, "<image>", {"image_seq_len": 4}
    return kind(images, tokenizer, chat_template=_PARTS_ONLY.replace("MARK", mark), **more)


def without_video(monkeypatch):
    """Qwen's processor without its video half, which alone needs torchvision."""
    import transformers

    attributes = classmethod(lambda _: ["image_processor", "tokenizer"])
    monkeypatch.setattr(transformers.Qwen3VLProcessor, "get_attributes", attributes)


def save_tiny_classifier(folder, family="bert", labels=NLI, **changes):
    """A sequence classifier with a real tokenizer. `labels` is their names, or only their count."""
    import torch
    import transformers

    tokenizer = transformers.AutoTokenizer.from_pretrained(SST2)
    tokenizer.model_input_names = ["input_ids", "attention_mask"] + ["token_type_ids"] * (
        family == "bert"
    )
    head = (
        {"num_labels": labels} if isinstance(labels, int) else {"id2label": dict(enumerate(labels))}
    )
    ids = {
        "vocab_size": len(tokenizer),
        "pad_token_id": 0,
        "bos_token_id": 101,
        "eos_token_id": 102,
    }
    config = transformers.AutoConfig.for_model(family, **_CLASSIFIER | ids | head | changes)
    torch.manual_seed(0)
    model = transformers.AutoModelForSequenceClassification.from_config(config)
    _enliven(model).save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    return folder


def export_to_onnx(folder):
    """Adds onnx/model.onnx to a checkpoint, as on the hub."""
    import torch
    import transformers

    model = transformers.AutoModelForSequenceClassification.from_pretrained(folder)
    tokenizer = transformers.AutoTokenizer.from_pretrained(folder)
    sample = dict(tokenizer(["a b c", "d"], ["e", "f"], padding=True, return_tensors="pt"))
    (folder / "onnx").mkdir()
    torch.onnx.export(
        model,
        kwargs=sample,
        f=folder / "onnx/model.onnx",
        output_names=["logits"],
        dynamic_shapes={name: {0: "batch", 1: "tokens"} for name in sample},
    )
    return folder


def save_adapter(folder, model, seed=0, **lora):
    """Trains nothing, but moves every weight that training would. Returns the adapted model."""
    import peft
    import torch

    defaults = {"r": 4, "target_modules": ["q_proj", "v_proj"], "task_type": "CAUSAL_LM"}
    adapted = peft.get_peft_model(model, peft.LoraConfig(lora_dropout=0.5, **defaults | lora))
    torch.manual_seed(seed)
    with torch.no_grad():
        for weight in adapted.parameters():
            if weight.requires_grad:
                weight.add_(torch.randn_like(weight) * 0.15)
    adapted.save_pretrained(folder)
    return adapted.eval()


def ask(folder, requests, rounds=None, faults=False, **settings):
    """Sends the requests at once, as look-ahead does, or as many at a time as `rounds` lists.

    Returns the answers, among which are any exceptions if `faults`, and the description.
    """

    async def run():
        backend = create_backend(HfSettings(model=str(folder), **settings))

        async def one(request):
            check_answerable(backend, request)
            return await getattr(backend, request.verb)(request)

        try:
            await backend.open(Workload())
            answers = []
            for count in rounds or [len(requests)]:
                sent = map(one, requests[len(answers) :][:count])
                answers += await asyncio.gather(*sent, return_exceptions=faults)
            return answers, backend.describe()
        finally:
            await backend.close()

    return asyncio.run(run())
