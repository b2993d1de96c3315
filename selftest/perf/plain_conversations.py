"""Conversations as one padded batch of `generate`: MODEL DIALOGUES.json MAX_TOKENS OUTPUT.json"""

import json
import sys
from pathlib import Path

import transformers

name, dialogues = sys.argv[1], json.loads(Path(sys.argv[2]).read_text())
tokenizer = transformers.AutoTokenizer.from_pretrained(name, padding_side="left")
model = transformers.AutoModelForCausalLM.from_pretrained(name, dtype="float32")
chats = [[] for _ in dialogues]
for turn in zip(*dialogues, strict=True):
    for chat, said in zip(chats, turn, strict=True):
        chat.append({"role": "user", "content": said})
    inputs = tokenizer.apply_chat_template(
        chats, add_generation_prompt=True, padding=True, return_tensors="pt"
    )
    tokens = model.generate(**inputs, max_new_tokens=int(sys.argv[3]), do_sample=False)
    for chat, reply in zip(chats, tokens[:, inputs.input_ids.shape[1] :], strict=True):
        text = tokenizer.decode(reply, skip_special_tokens=True)
        chat.append({"role": "assistant", "content": text})
replies = [message["content"] for chat in chats for message in chat[1::2]]
Path(sys.argv[4]).write_text(json.dumps(replies))
