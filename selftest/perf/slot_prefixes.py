"""Five fixed shots on managed llama-server, with the prefix copied, and read by each slot."""

import re

from selftest.gguf_model import smol_gguf
from selftest.perf.generation import number_rows
from selftest.perf.harness import BENCHPROOF, report, side_by_side, target, write_jsonl
from selftest.project import read_raw

PROBLEMS = 16


def varying(*runs):
    """How many problems got more than one reply in these runs."""
    replies = {(row["id"], row["calls"][0]["reply"]) for raw in runs for row in read_raw(raw)}
    ids = [id for id, _ in replies]
    return sum(ids.count(id) > 1 for id in set(ids))


def prompt_tokens(raw):
    log = raw.with_suffix(".log").read_text()
    return sum(map(int, re.findall(r"prompt eval time.*?(\d+) tokens", log)))


def slot_prefixes(folder, rounds, slots=16, flash_attention="off", at_least=4):
    """On a CPU, flash attention rounds by the size of a batch, which follows from timing."""
    cases = write_jsonl(folder / "shots.jsonl", number_rows(PROBLEMS, 5))
    run = [*BENCHPROOF, "run", f"--cases={cases}", f"--model={smol_gguf('F32')}"]
    run += [f"--concurrency={slots}", "--max-tokens=32"]
    run += ["--server-arg=--flash-attn", f"--server-arg={flash_attention}"]
    commands = {
        "copied": [*run, "--results-dir=copied"],
        # An option about the cache leaves the server to itself.
        "apart": [*run, "--results-dir=apart", "--server-arg=--cache-prompt"],
    }
    report(
        f"{PROBLEMS} problems, {slots} slots, flash attention {flash_attention}",
        side_by_side(commands, folder, rounds),
    )
    copied, apart = (sorted((folder / name).glob("*.raw")) for name in commands)
    print(f"  replies that vary between runs: copied {varying(*copied)}, apart {varying(*apart)}")
    fewer = prompt_tokens(apart[-1]) / prompt_tokens(copied[-1])
    return [
        target("times fewer prompt tokens evaluated", fewer, at_least=at_least),
        target("other replies", min(varying(copied[-1], each) for each in apart), at_most=0),
    ]
