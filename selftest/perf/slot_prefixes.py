"""Five fixed shots on managed llama-server, with the prefix copied, and read by each slot."""

import re

from benchproof.core.downloads import data_folder
from selftest.gguf_model import smol_gguf
from selftest.lm_eval_tasks import lines_of
from selftest.perf.harness import BENCHPROOF, report, side_by_side, target, write_jsonl
from selftest.project import read_raw

PROBLEMS = SLOTS = 16


def slot_prefixes(folder, rounds, flash_attention="off"):
    """On a CPU, flash attention is slow beside other slots, and rounds by the size of a batch."""
    data = data_folder() / "gsm8k"
    solved = lines_of(data / "train.jsonl", 5)
    shots = "".join(f"Question: {row['question']}\nAnswer: {row['answer']}\n\n" for row in solved)
    rows = [
        {"id": str(n), "prompt": f"{shots}Question: {row['question']}", "answer": 0}
        for n, row in enumerate(lines_of(data / "test.jsonl", PROBLEMS))
    ]
    run = [*BENCHPROOF, "run", f"--cases={write_jsonl(folder / 'shots.jsonl', rows)}"]
    run += [f"--model={smol_gguf('F32')}", f"--concurrency={SLOTS}", "--max-tokens=32"]
    run += ["--server-arg=--flash-attn", f"--server-arg={flash_attention}"]
    commands = {
        "copied": [*run, "--results-dir=copied"],
        # An option about the cache leaves the server to itself.
        "apart": [*run, "--results-dir=apart", "--server-arg=--cache-prompt"],
    }
    report(
        f"{PROBLEMS} problems, {SLOTS} slots, flash attention {flash_attention}",
        side_by_side(commands, folder, rounds),
    )
    read, replies = {}, {}
    for name in commands:
        raw = max((folder / name).glob("*.raw"), key=lambda path: path.stat().st_mtime)
        counts = re.findall(r"prompt eval time.*?(\d+) tokens", raw.with_suffix(".log").read_text())
        read[name] = sum(map(int, counts))
        replies[name] = {(row["id"], row["calls"][0]["reply"]) for row in read_raw(raw)}
    return [
        target("times fewer prompt tokens evaluated", read["apart"] / read["copied"], at_least=4),
        target("other replies", len(replies["copied"] - replies["apart"]), at_most=0),
    ]
