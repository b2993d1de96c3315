"""lm-eval's own tasks, run by it and by benchproof. They need BENCHPROOF_DATA."""

import json

from benchproof.core.downloads import data_folder
from benchproof.records.bundle import Bundle
from selftest import lm_eval_tasks
from selftest.gguf_model import smol_gguf
from selftest.perf.decisions import latest_rows
from selftest.perf.harness import BENCHPROOF, HERE, PEERS, report, side_by_side, target, timed
from selftest.tiny_models import SMOL

BATCH_SIZES = (8, 16, 32, 64)


def ours(tasks, model=SMOL, chat="off"):
    suites = ",".join(f"lm-eval:{task}" for task in tasks)
    options = ["--tasks-dir=tasks", f"--suite={suites}", f"--chat-template={chat}"]
    return [*BENCHPROOF, "run", f"--model={model}", *options]


def theirs(tasks, batch, chat="off"):
    script = HERE / "lm_eval_folder.py"
    return [PEERS / "python", script, SMOL, "tasks", ",".join(tasks), batch, chat, "peer.json"]


def agreement(title, folder, tolerance=1e-3):
    samples = json.loads((folder / "peer.json").read_text())["samples"]
    largest, replies, scores = lm_eval_tasks.disagreement(latest_rows(folder), samples)
    return [
        target(f"{title}, largest difference", largest, at_most=tolerance),
        target(f"{title}, other replies", replies, at_most=0),
        target(f"{title}, other scores", scores, at_most=0),
    ]


def arc_easy(folder, rounds):
    """The first 300. lm-eval runs once at each batch size, and then at its best."""
    lm_eval_tasks.arc(folder / "tasks", data_folder(), 300)
    timed(ours(["arc_easy"]), folder)
    sizes = {f"lm-eval, batch {size}": theirs(["arc_easy"], size) for size in BATCH_SIZES}
    tried = side_by_side(sizes, folder, 1)
    report("ARC-Easy, 300 documents (one round)", tried)
    best = min(tried, key=lambda name: tried[name].seconds)
    timings = side_by_side({"benchproof": ours(["arc_easy"]), best: sizes[best]}, folder, rounds)
    report("ARC-Easy, 300 documents", timings)
    values = [row["facts"]["lm_eval"]["values"] for row in latest_rows(folder)]
    right = {name: sum(each[name] for each in values) for name in ("acc", "acc_norm")}
    return [
        target("speed-up", timings[best].seconds / timings["benchproof"].seconds, at_least=3.5),
        target("acc, documents off 0.5000", abs(right["acc"] - 150), at_most=0),
        target("acc_norm, documents off 0.4267", abs(right["acc_norm"] - 128), at_most=0),
        *agreement("hf", folder),
    ]


def item_by_item(folder, rounds):
    """Replies with and without the chat template, and likelihoods through llama-server."""
    tasks, data, verdicts = folder / "tasks", data_folder(), []
    lm_eval_tasks.arc(tasks, data, 30)
    lm_eval_tasks.gsm8k(tasks, data, 3)
    for subject in ("navigate", "date_understanding"):
        lm_eval_tasks.bbh(tasks, data, 3, subject)
    every = ["arc_easy", "gsm8k", "bbh_fewshot_navigate", "bbh_fewshot_date_understanding"]
    print("\nItem by item against lm-eval")
    for chat in ("off", "on"):
        timed(ours(every, chat=chat), folder)
        timed(theirs(every, 3, chat), folder)
        verdicts += agreement(f"chat template {chat}", folder)
    timed(ours(["arc_easy"], smol_gguf("F32")), folder)
    timed(theirs(["arc_easy"], 16), folder)
    return [*verdicts, *agreement("llama-server, F32", folder, tolerance=0.05)]


def arc_card(folder, rounds):
    """All of ARC, for the card's 37.3: the mean `acc_norm` of the two sets. It has no target."""
    tasks = ["arc_easy", "arc_challenge"]
    for name in tasks:
        lm_eval_tasks.arc(folder / "tasks", data_folder(), None, name)
    print("\nAll of ARC, acc_norm")
    for chat in ("off", "on"):
        timed(ours(tasks, chat=chat), folder)
        suites = Bundle.all_in(folder / "results")[-1].read_manifest()["suites"]
        scores = [suites[f"lm-eval:{name}"]["metrics"]["acc_norm"] for name in tasks]
        shown = ("{value:.2%} ({low:.1%} to {high:.1%})".format_map(each) for each in scores)
        mean = sum(each["value"] for each in scores) / len(scores)
        print(f"  chat template {chat}: {' and '.join(shown)}, mean {mean:.2%}", flush=True)
    return []
