"""What a server says of itself and of its models."""

import hashlib
from dataclasses import dataclass, replace
from urllib.parse import quote

from benchproof.backends.http import Client
from benchproof.backends.systemone.values import part
from benchproof.core.json_types import Json, JsonObject

LLAMA, OLLAMA, VLLM, SGLANG = "llama-server", "ollama", "vllm", "sglang"
LLAMA_PYTHON = "llama-cpp-python"
_BY_OWNER = {
    "llamacpp": LLAMA,
    "vllm": VLLM,
    "sglang": SGLANG,
    "organization_owner": "lm-studio",
    "me": LLAMA_PYTHON,
}
_USUAL_SLOTS = {OLLAMA: 1, "lm-studio": 1, LLAMA_PYTHON: 1, VLLM: 64, SGLANG: 64}
# Few enough for a hosted service's rate limit.
_SLOTS_IF_UNKNOWN = 8


@dataclass(frozen=True, kw_only=True)
class Server:
    """None stands for what it does not say."""

    kind: str | None = None
    build: str | None = None
    # Of one request, not of all slots together.
    context: int | None = None
    slots: int | None = None
    images: bool | None = None
    tools: bool | None = None
    # What tells these weights from others of the same name.
    weights: JsonObject | None = None
    # The size of a hidden state, which no quantisation changes.
    width: int | None = None
    chat_template_sha256: str | None = None
    # BOS, or EOS where the model has none.
    start_text: str | None = None
    # Those of Ollama's Modelfile.
    parameters: str = ""

    @property
    def concurrency(self) -> int:
        return self.slots or _USUAL_SLOTS.get(self.kind or "", _SLOTS_IF_UNKNOWN)

    @property
    def is_engine(self) -> bool:
        """These refuse a prompt that is too long, and pass template switches on."""
        return self.kind in (LLAMA, VLLM, SGLANG)


def possible_roots(client: Client, model: str | None) -> list[str]:
    """Where the API may be, if the base URL has a /v1 too few or too many."""
    given = client.root.removesuffix("/chat/completions")
    if "/openai/deployments/" in given:
        return [given]
    if client.is_azure and given in ("", "/openai"):
        deployment = f"/openai/deployments/{quote(model or '', safe='')}"
        return [deployment] if client.query and model else ["/openai/v1", f"{given}/v1"]
    if given.endswith("/v1"):
        return [given, given.removesuffix("/v1")]
    return [given, f"{given}/v1"] if "/v1" in given else [f"{given}/v1", given]


def beside_api(client: Client, route: str) -> str:
    """The path of one of a server's own routes, such as "props"."""
    return f"{client.root.removesuffix('/v1')}/{route}"


async def listed_models(client: Client, root: str) -> list[JsonObject] | None:
    listing = await client.look(f"{root}/models") or {}
    if "data" not in listing:
        return None
    return [each for each in _items(listing["data"]) if isinstance(part(each, "id"), str)]


def find_listed(name: str | None, models: list[JsonObject]) -> JsonObject | None:
    spellings = (name, f"{name}:latest", f"models/{name}")
    for model in models:
        if model["id"] in spellings or name in _items(model.get("aliases")):
            return model
    return None


async def describe_server(client: Client, name: str | None, models: list[JsonObject]) -> Server:
    """A router and Ollama know a model's context only once it is loaded."""
    entry = find_listed(name, models) or (models[0] if len(models) == 1 else {})
    kind = _BY_OWNER.get(str((entry or next(iter(models), {})).get("owned_by")))
    context = _size(entry.get("max_model_len")) or _size(entry.get("context_length"))
    server = Server(kind=kind, context=context)
    if kind in (LLAMA, None):
        query = f"?model={quote(name, safe='')}&autoload=false" if name else ""
        props = await client.look(beside_api(client, f"props{query}")) or {}
        if "default_generation_settings" in props:
            return _llama_server(props, entry)
    if kind is None and (found := await client.look(beside_api(client, "api/version"))):
        return await _ollama(client, str(entry.get("id", name)), str(found.get("version")))
    if kind == VLLM:
        build = part(await client.look(beside_api(client, "version")), "version")
        return replace(server, build=build and str(build))
    return server


def _llama_server(props: JsonObject, entry: JsonObject) -> Server:
    weights = {
        "file": file_name(str(props.get("model_path") or "")),
        "parameters": part(entry, "meta", "n_params"),
        "bytes": part(entry, "meta", "size"),
    }
    return Server(
        kind=LLAMA,
        build=props.get("build_info"),
        context=_size(part(props, "default_generation_settings", "n_ctx")),
        slots=_size(props.get("total_slots")),
        images=part(props, "modalities", "vision"),
        tools=part(props, "chat_template_caps", "supports_tools"),
        weights={key: value for key, value in weights.items() if value},
        width=_size(part(entry, "meta", "n_embd")),
        chat_template_sha256=_sha256(props.get("chat_template")),
        start_text=props.get("bos_token") or props.get("eos_token") or None,
    )


async def _ollama(client: Client, name: str, build: str) -> Server:
    loaded = _items(part(await client.look(beside_api(client, "api/ps")), "models"))
    running = next((each for each in loaded if part(each, "name") == name), None)
    shown = await client.look(beside_api(client, "api/show"), {"model": name})
    abilities = _items(part(shown, "capabilities"))
    digest, family = part(running, "digest"), part(shown, "model_info", "general.architecture")
    return Server(
        kind=OLLAMA,
        build=build,
        context=_size(part(running, "context_length")),
        images="vision" in abilities if abilities else None,
        tools="tools" in abilities if abilities else None,
        weights={"digest": digest} if digest else None,
        width=_size(part(shown, "model_info", f"{family}.embedding_length")),
        chat_template_sha256=_sha256(part(shown, "template")),
        parameters=str(part(shown, "parameters")),
    )


def file_name(path: str) -> str:
    return path.replace("\\", "/").rstrip("/").rpartition("/")[2]


def _items(value: Json) -> list[Json]:
    return value if isinstance(value, list) else []


def _size(value: Json) -> int | None:
    return value if isinstance(value, int) and value > 0 else None


def _sha256(text: Json) -> str | None:
    return hashlib.sha256(str(text).encode(errors="replace")).hexdigest() if text else None
