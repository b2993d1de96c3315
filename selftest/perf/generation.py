"""Generation on GSM8K, beside lm-eval and `generate`. It needs BENCHPROOF_DATA."""

import json
import os
import sys
from pathlib import Path

from selftest.perf.decisions import latest_rows, speedup
from selftest.perf.harness import (
    BENCHPROOF,
    HERE,
    PEERS,
    report,
    side_by_side,
    target,
    timed,
    write_jsonl,
)
from selftest.tiny_models import SMOL

FOLLOW_UPS = ["Check each step.", "Which numbers did you use?", "Say it simply.", "So what is it?"]
CONVERSING = """
import json, pathlib, pytest
from benchproof.core.chat import Message

@pytest.mark.parametrize("dialogue", json.loads(pathlib.Path("dialogues.json").read_text()))
async def test_conversation(bench_model, dialogue):
    messages = []
    for said in dialogue:
        messages.append(Message("user", said))
        messages.append((await bench_model.chat(messages, max_tokens=48)).message())
"""


def gsm8k(split, count):
    path = Path(os.environ["BENCHPROOF_DATA"]).resolve() / f"gsm8k/{split}.jsonl"
    return [json.loads(line) for line in path.read_text().splitlines()[:count]]


def number_rows(count, shots):
    worked = "".join(f"{r['question']}\n{r['answer']}\n\n" for r in gsm8k("train", shots))
    for index, row in enumerate(gsm8k("test", count)):
        answer = int(row["answer"].split("####")[1].replace(",", ""))
        yield {"id": f"p{index}", "prompt": worked + row["question"], "answer": answer}


def replies(folder):
    return [call["reply"] for row in latest_rows(folder) for call in row["calls"]]


def differing(ours, output):
    theirs = json.loads(output.read_text())
    return sum(a.strip() != b.strip() for a, b in zip(ours, theirs, strict=True))


def pair(folder, rows, batch_size, *options, **sampling):
    """Our command, run once to get its prompts, and lm-eval's on the same."""
    cases = write_jsonl(folder / "cases.jsonl", rows)
    ours = [*BENCHPROOF, "run", f"--cases={cases}", f"--model={SMOL}", "--max-tokens=128", *options]
    timed(ours, folder)
    job = {
        "prompts": [row["calls"][0]["prompt"] for row in latest_rows(folder)],
        "batch_size": batch_size,
        "generation": {"max_gen_toks": 128, **sampling},
    }
    (folder / "job.json").write_text(json.dumps(job))
    peer = [PEERS / "python", HERE / "lm_eval_generate.py", SMOL, folder / "job.json"]
    return {"benchproof": ours, "lm-eval": [*peer, folder / "peer.json"]}


def greedy(folder, rounds, shots, batch_size, at_least):
    timings = side_by_side(pair(folder, number_rows(48, shots), batch_size), folder, rounds)
    report(f"48 GSM8K problems, {shots} shots; lm-eval at batch {batch_size}", timings)
    return [
        target("speed-up", speedup(timings), at_least=at_least),
        target("MB", timings["benchproof"].peak_mb, at_most=2000),
        target("replies that differ", differing(replies(folder), folder / "peer.json"), at_most=0),
    ]


def five_shots(folder, rounds):
    """One round, as lm-eval takes minutes."""
    return greedy(folder, 1, shots=5, batch_size=12, at_least=6)


def no_shots(folder, rounds):
    return greedy(folder, rounds, shots=0, batch_size=48, at_least=2.5)


def samples(folder, rounds):
    """The two sides draw differently, so ours are held to those of our own first run."""
    options = ("--samples=8", "--temperature=0.8", "--top-k=50", "--top-p=1")
    sampling = {"do_sample": True, "temperature": 0.8, "top_k": 50}
    commands = pair(folder, number_rows(6, 2), 48, *options, **sampling)
    first = replies(folder)
    timings = side_by_side(commands, folder, rounds)
    report("8 samples of 6 GSM8K problems, 2 shots; lm-eval at batch 48", timings)
    changed = sum(a != b for a, b in zip(first, replies(folder), strict=True))
    return [
        target("speed-up", speedup(timings), at_least=3),
        target("distinct replies", len(set(first)), at_least=40),
        target("replies that changed between runs", changed, at_most=0),
    ]


def conversations(folder, rounds):
    dialogues = [[row["question"], *FOLLOW_UPS] for row in gsm8k("test", 16)]
    (folder / "dialogues.json").write_text(json.dumps(dialogues))
    (folder / "test_conversations.py").write_text(CONVERSING)
    guest = ("-q", "--disable-plugin-autoload", "-p", "benchproof.plugin")
    plain = [PEERS / "python", HERE / "plain_conversations.py", SMOL, "dialogues.json", 48]
    commands = {
        "benchproof": [sys.executable, "-m", "pytest", *guest, f"--bench-model={SMOL}"],
        "generate": [*plain, "peer.json"],
    }
    timings = side_by_side(commands, folder, rounds)
    report("16 conversations of five turns", timings)
    # Rows are stored as they end.
    rows = {
        row["calls"][0]["request"]["messages"][0]["content"]: row for row in latest_rows(folder)
    }
    ours = [call["reply"] for first, *_ in dialogues for call in rows[first]["calls"]]
    faster = timings["generate"].seconds / timings["benchproof"].seconds
    return [
        target("speed-up", faster, at_least=2),
        target("replies that differ", differing(ours, folder / "peer.json"), at_most=0),
    ]
