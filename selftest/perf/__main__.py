"""`make perf`, or `python -m selftest.perf [WORKLOAD ...]`. Run it on an idle machine."""

import argparse
import compileall
import sys
import tempfile
from functools import partial
from pathlib import Path

from benchproof.records.environment import hardware
from selftest.perf import (
    chat_calls,
    comparing,
    decisions,
    doom_decisions,
    fidelity,
    generation,
    growth,
    growth_features,
    humaneval,
    model_card,
    model_kinds,
    picking,
    slot_prefixes,
    speed,
)

WORKLOADS = {
    "mock": decisions.mock,
    "shared-questions": decisions.shared_questions,
    "jabr": decisions.jabr,
    "tf-idf": model_kinds.tf_idf,
    "zero-shot": model_kinds.zero_shot,
    "embedding": model_kinds.embedding,
    "seq2seq": model_kinds.seq2seq,
    "arc-easy": model_card.arc_easy,
    "arc-card": model_card.arc_card,
    "item-by-item": model_card.item_by_item,
    "five-shots": generation.five_shots,
    "no-shots": generation.no_shots,
    "samples": generation.samples,
    "conversations": generation.conversations,
    "slot-prefixes": slot_prefixes.slot_prefixes,
    "slot-prefixes-flash": partial(
        slot_prefixes.slot_prefixes, slots=4, flash_attention="auto", at_least=1.5
    ),
    "chat-calls": chat_calls.chat_calls,
    "comparing": comparing.comparing,
    "humaneval": humaneval.humaneval,
    "doom-decisions": doom_decisions.doom_decisions,
    "known-delays": speed.known_delays,
    "llama-bench": speed.against_llama_bench,
    "quantisations": fidelity.in_order,
    "llama-perplexity": fidelity.against_llama_perplexity,
    "reruns": fidelity.reruns,
    "picking": picking.picking,
    "growth": growth.growth,
    "growth-features": growth_features.growth_features,
    "whole-runs": growth.whole_runs,
}

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("workloads", nargs="*", help=f"any of {', '.join(WORKLOADS)} (default: all)")
parser.add_argument("--rounds", type=int, default=3)
arguments = parser.parse_args()
if unknown := set(arguments.workloads) - set(WORKLOADS):
    parser.error(f"there is no workload {min(unknown)}")

# As pip has done for the peers. Otherwise PYTHONDONTWRITEBYTECODE would cost only benchproof.
for part in ("src/benchproof", "backends", "fixtures", "graders", "suites"):
    compileall.compile_dir(Path(__file__).parents[2] / part, quiet=1)

print(hardware())
verdicts = []
for name in arguments.workloads or WORKLOADS:
    with tempfile.TemporaryDirectory() as folder:
        verdicts += WORKLOADS[name](Path(folder), arguments.rounds)
sys.exit(not all(verdicts))
