"""What is known to be no secret, among settings that a user writes for another program."""

import re

_WORDS = frozenset(
    """
    on off true false yes no none null auto default all any required enabled disabled allow deny
    minimal low medium high xhigh max min fast slow strict text json json_object json_schema
    cpu cuda mps rocm vulkan metal half float bfloat16 float16 float32 int4 int8 awq gptq
    serve server run start launch exec api_key
    """.split()  # noqa: SIM905
)
_NUMBER = r"[-+]?\d{1,9}(?:\.\d{1,17})?(?:e[-+]?\d{1,3})?(?:[kmg]i?b?|ms|[smh%])?"
_PLAIN = re.compile(
    rf"""
    {_NUMBER}(?:[,:x.]{_NUMBER})* | (?:cuda|vulkan):?\d | (?:i?q\d|b?fp?\d\d?)(?:_\w{{1,4}}){{0,2}}
    | (?:\{{[a-z_]+\}}:?)+ | sha256:[0-9a-f]{{64}}(?::{_NUMBER})? | \*\*\*[0-9a-f]{{0,6}}
    | \W{{0,3}}
    """,
    re.VERBOSE | re.IGNORECASE,
)
# The last words of a name whose value is a choice or a name, and never a key.
_NAME = re.compile(
    r"""(?:^|[-_.])(?:
    m|models?|model[-_](?:name|path|id)|alias|revision|tokenizer|lora|loras|adapter|mode|type|
    dtype|format|effort|verbosity|tier|quantizations?|backend|device|devices|parser|template|
    provider|order|only|ignore|sort|route|transforms|samplers|stop|tool[-_]choice|role|region|
    host|version|scaling|pooling|numa|ot|override[-_]tensor|sm|dev
    )$""",
    re.VERBOSE | re.IGNORECASE,
)
_FILE = re.compile(
    r"[^\s=?@]+\.(?:gguf|safetensors|onnx|bin|jinja|j2|gbnf|py|sh|json|ya?ml|toml|txt|log)", re.I
)
_PATH = re.compile(r"(?:~|\.{0,2})(?:/[\w.+-]+)+/?")
# As git and the model hub name their folders.
_COMMIT = re.compile(r"\b[0-9a-f]{40}\b")
_WORDY = re.compile(r"(?:(?:[A-Z]?[a-z]{1,16}|[A-Za-z0-9]{1,6}+)(?:[-_./ ,]++|$))*+")

# The prefixes that services give their keys, and a long run of both cases and digits.
KEY_SHAPE = re.compile(
    r"(?<![\w-])(?:sk|pk|hf|gsk|xai|pplx|nvapi|ghp|glpat)[-_](?=[\w-]*[A-Za-z0-9]{16})[\w-]+"
    r"|(?<=\bBearer )[^\s\"']{8,}"
    r"|(?<![A-Za-z0-9])(?=[A-Za-z]*\d)(?=[a-z0-9]*[A-Z])(?=[A-Z0-9]*[a-z])[A-Za-z0-9]{28,}"
)
_LONG_RUN = re.compile(r"[A-Za-z0-9]{20,}|(?=[A-Za-z]*\d)[A-Za-z0-9]{16,}|[0-9a-f]{4}-[0-9a-f]{12}")


def may_be_key(text: str) -> bool:
    return bool(KEY_SHAPE.search(text) or _LONG_RUN.search(_COMMIT.sub("", text)))


def is_plain(value: str) -> bool:
    """Harmless under any name: a number, a switch, a precision, a placeholder, a file."""
    if value.lower() in _WORDS or _PLAIN.fullmatch(value):
        return True
    return bool(_FILE.fullmatch(value) or (_PATH.fullmatch(value) and not may_be_key(value)))


def is_harmless(name: str, value: str) -> bool:
    return is_plain(value) or bool(_NAME.search(name) and not may_be_key(value))


def is_wordy(text: str) -> bool:
    """Made of words and short codes, as `v1beta` and `gpt-4o-mini` are."""
    return bool(_WORDY.fullmatch(text)) or is_plain(text)
