"""ViZDoom's decisions beside a plain loop of one forward pass a step, on the same prompts."""

import json
import sys

from benchproof.core.downloads import data_folder
from selftest.perf.decisions import latest_rows
from selftest.perf.harness import BENCHPROOF, report, side_by_side, target, timed, write_jsonl
from selftest.tiny_models import SMOL

# As many as play side by side: one scenario and rubric on the published seeds.
EPISODES = 8
# Neighbouring steps differ little, which would flatter a shared prefix.
STRIDE = 8
PLAIN_LOOP = """
import json, sys, torch, transformers
name, prompts, out = sys.argv[1:]
tokenizer = transformers.AutoTokenizer.from_pretrained(name)
model = transformers.AutoModelForCausalLM.from_pretrained(name, dtype=torch.float32)
codes, actions = tokenizer.convert_tokens_to_ids(["A", "B", "C"]), []
with torch.inference_mode():
    for line in open(prompts):
        inputs = tokenizer(json.loads(line), add_special_tokens=False, return_tensors="pt")
        logits = model(**inputs, use_cache=False, logits_to_keep=1).logits
        actions.append(int(logits[0, -1, codes].argmax()))
with open(out, "w") as file:
    json.dump(actions, file)
"""


def recorded_states(folder, count):
    """Half from each scenario of the rule's own games, in the order that a run would ask them."""
    wording = data_folder() / "vizdoom/von-wording.toml"
    playing = ["--suite=vizdoom", "-k", "rule", "--backend=oracle", f"--doom-wording={wording}"]
    timed([*BENCHPROOF, "run", *playing], folder)
    rows = sorted(latest_rows(folder), key=lambda row: row["id"])
    for episodes in (rows[:EPISODES], rows[EPISODES:]):
        steps = zip(*(row["calls"][::STRIDE] for row in episodes), strict=False)
        yield from [call for step in steps for call in step][: count // 2]


def pair(folder, name, calls):
    """Both commands, and the actions that benchproof chose in a run that warms the disk cache."""
    cases = [
        {
            "id": f"{number:03}",
            "state": call["request"]["state"],
            "questions": {"action": call["request"]["question"]},
            "labels": {"action": call["answer"]},
        }
        for number, call in enumerate(calls)
    ]
    file = write_jsonl(folder / f"{name}.jsonl", cases)
    ours = [*BENCHPROOF, "run", f"--cases={file}", f"--model={SMOL}", f"--concurrency={EPISODES}"]
    timed(ours, folder)
    made = [row["calls"][0] for row in sorted(latest_rows(folder), key=lambda row: row["id"])]
    prompts = write_jsonl(folder / f"{name}-prompts.jsonl", [call["prompt"] for call in made])
    plain = [sys.executable, "-c", PLAIN_LOOP, SMOL, prompts, folder / f"{name}-actions.json"]
    actions = [list(call["probabilities"]).index(call["answer"]) for call in made]
    return {"benchproof": ours, "plain loop": plain}, actions


def doom_decisions(folder, rounds, count=200):
    states = list(recorded_states(folder, count))
    assert len(states) == count
    commands, actions = pair(folder, "states", states)
    one_state, _ = pair(folder, "first", states[:1])
    commands |= {f"{name}, one state": command for name, command in one_state.items()}
    timings = side_by_side(commands, folder, rounds)
    report(f"{count} ViZDoom decisions in Von's wording, {EPISODES} at a time", timings)
    net = {
        name: timings[name].seconds - timings[f"{name}, one state"].seconds for name in one_state
    }
    plain = json.loads((folder / "states-actions.json").read_text())
    differing = sum(ours != theirs for ours, theirs in zip(actions, plain, strict=True))
    return [
        target("speed-up net of loading", net["plain loop"] / net["benchproof"], at_least=3),
        target("actions that differ", differing, at_most=0),
    ]
