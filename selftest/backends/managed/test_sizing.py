import base64
import json
import random
from pathlib import Path

import pytest
from huggingface_hub import hf_hub_download
from tokenizers import Tokenizer

from benchproof.backends.managed.sizing import context_for, slots_for, text_tokens
from benchproof.core.cases import DecisionCase
from benchproof.core.chat_cases import NumberCase
from benchproof.core.images import Image
from benchproof.core.questions import Question
from benchproof.core.settings import ModelSettings
from selftest.gguf_model import SMOL

PROSE = "The keeper of the lighthouse wrote to his sister about the storm. " * 500
RANDOM = random.Random(0)
TEXTS = {
    "prose": PROSE,
    "code": Path(json.decoder.__file__).read_text(),
    "figures": json.dumps([RANDOM.random() for _ in range(900)]),
    "base64": base64.b64encode(RANDOM.randbytes(9000)).decode(),
    "other scripts": "灯塔看守人写信给姐姐。 Смотритель маяка написал сестре. 🌊 " * 200,
    "random letters": "".join(RANDOM.choices("qxzjkvw", k=1500)),
}


def chat(prompt="Add 2 and 2.", **more):
    return NumberCase(id="n", suite="s", prompt=prompt, answer=4, **more)


def decision(**more):
    question = Question.choice("Who acts?", ["repairs", "sales"])
    return DecisionCase(id="d", suite="s", state="The lift is stuck.", question=question, **more)


@pytest.mark.parametrize("kind", TEXTS)
def test_the_estimate_is_never_below_a_real_tokenizers_count(kind):
    tokenizer = Tokenizer.from_file(hf_hub_download(SMOL, "tokenizer.json"))
    real = len(tokenizer.encode(TEXTS[kind]).ids)
    assert real <= text_tokens(TEXTS[kind]) <= 2.5 * real


def test_a_decision_needs_room_for_a_reply_only_where_the_model_may_write_one():
    cases = [decision(turns=500)]
    assert context_for(cases, ModelSettings(decide_by="logprobs")) == 2048
    assert context_for(cases, ModelSettings(backend="systemone")) == 2048
    assert context_for(cases, ModelSettings()) == 2048 + 4096


def test_the_longest_conversation_decides():
    settings = ModelSettings(max_tokens=1024)
    assert context_for([decision(), chat()], settings) == 3072
    assert context_for([chat(turns=4), chat()], settings) == 3072 + 3 * 2048
    assert context_for([chat(), chat(PROSE)], settings) > text_tokens(PROSE) + 1024
    assert context_for([decision(images=(Image(b"a"), Image(b"b")))], settings) == 3072 + 8192
    assert context_for([decision(), None], settings) == 4096 + 1024


def test_an_enlarged_image_gets_room_for_its_new_size():
    cases = [decision(images=(Image(b"a"),))]

    def context(*layers):
        return context_for(cases, ModelSettings(layer=layers))

    assert context("enlarge") == context("absent.py:own") == context()
    assert context("vote", "enlarge:3584") == context() - 4096 + 128 * 128


def test_long_contexts_get_fewer_slots():
    assert [slots_for(n) for n in (2048, 8192, 16384, 200_000)] == [4, 4, 2, 1]
