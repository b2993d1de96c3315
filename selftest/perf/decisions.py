"""Decision workloads beside lm-eval, which gets the very prompts that benchproof rendered."""

import json
import math
import random
import string

from benchproof.records.bundle import Bundle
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
from selftest.project import read_raw
from selftest.tiny_models import SMOL

WORDS = """order parcel invoice refund account screen login charge delivery printer battery update
password address ticket courier warranty discount report server backup contract meeting payment
broken late missing wrong urgent slow cheap locked empty double needs shows failed arrived"""


def decision_rows(count, question_words, state_words):
    rng, words = random.Random(0), WORDS.split()

    def text(length):
        return " ".join(rng.choices(words, k=length))

    questions = [
        {
            "type": "choice",
            "instructions": text(question_words) + "?",
            "criteria": {name: text(question_words) for name in rng.sample(words, 5)},
        }
        for _ in range(5)
    ]
    for index in range(count):
        question = questions[index % 5]
        label = rng.choice(list(question["criteria"]))
        state = text(state_words)
        yield {
            "id": f"i{index}",
            "state": state,
            "questions": {"q": question},
            "labels": {"q": label},
        }


def latest_rows(folder):
    return list(read_raw(Bundle.all_in(folder / "results")[-1].raw_path))


def lm_eval(model, rows, folder, name):
    docs = []
    for row in rows:
        call, grade = row["calls"][0], row["grades"][0]
        prompt = call.get("prompt") or json.dumps(call["request"])
        codes = list(string.ascii_uppercase[: len(grade["options"])])
        docs.append(
            {"prompt": prompt, "codes": codes, "gold": grade["options"].index(grade["gold"])}
        )
    data = write_jsonl(folder / f"{name}-docs.jsonl", docs)
    return [PEERS / "python", HERE / "lm_eval_api.py", model, data, folder / f"{name}.json"]


def largest_difference(rows, results):
    samples = json.loads(results.read_text())["samples"]["same_prompts"]
    worst = 0.0
    for sample in samples:
        weights = [math.exp(float(reply[0])) for reply in sample["filtered_resps"]]
        ours = rows[sample["doc_id"]]["calls"][0]["probabilities"].values()
        worst = max(worst, *(abs(w / sum(weights) - p) for w, p in zip(weights, ours, strict=True)))
    return worst


def pair(folder, name, arguments, peer_model):
    """Our command, run once to warm the disk cache and get its prompts, and lm-eval's."""
    ours = [*BENCHPROOF, "run", *arguments]
    timed(ours, folder)
    rows = latest_rows(folder)
    return rows, {"benchproof": ours, "lm-eval": lm_eval(peer_model, rows, folder, name)}


def speedup(timings):
    return timings["lm-eval"].seconds / timings["benchproof"].seconds


def mock(folder, rounds):
    timings = {}
    for count in (1, 10_000):
        cases = write_jsonl(folder / f"mock{count}.jsonl", decision_rows(count, 6, 15))
        _, commands = pair(folder, f"mock{count}", [f"--cases={cases}", "--backend=mock"], "dummy")
        timings[count] = side_by_side(commands, folder, rounds)
        report(f"{count} mock items", timings[count])
    return [
        target("one item, seconds", timings[1]["benchproof"].seconds, at_most=1),
        target("10,000 items, speed-up", speedup(timings[10_000]), at_least=2.5),
        target("10,000 items, MB", timings[10_000]["benchproof"].peak_mb, at_most=200),
    ]


def shared_questions(folder, rounds):
    """100 decisions: 5 questions of about 169 tokens, states of about 25."""
    every = list(decision_rows(100, 17, 20))
    cases, first = (
        write_jsonl(folder / "c.jsonl", every),
        write_jsonl(folder / "c1.jsonl", every[:1]),
    )
    rows, commands = pair(folder, "c", [f"--cases={cases}", f"--model={SMOL}"], SMOL)
    _, one_item = pair(folder, "c1", [f"--cases={first}", f"--model={SMOL}"], SMOL)
    commands |= {f"{name}, one item": command for name, command in one_item.items()}
    timings = side_by_side(commands, folder, rounds)
    tokens = sum(row["calls"][0]["prompt_tokens"] for row in rows) / len(rows)
    report(f"100 decisions on 5 questions, {tokens:.0f} tokens a prompt", timings)
    net = {n: timings[n].seconds - timings[f"{n}, one item"].seconds for n in one_item}
    return [
        target("speed-up", speedup(timings), at_least=3.5),
        target("speed-up net of loading", net["lm-eval"] / net["benchproof"], at_least=6),
        target("largest difference", largest_difference(rows, folder / "c.json"), at_most=1e-4),
    ]


def jabr(folder, rounds):
    rows, commands = pair(folder, "jabr", ["--suite=jabr", f"--model={SMOL}"], SMOL)
    timings = side_by_side(commands, folder, 1)
    report(f"jabr, {len(rows)} decisions (one round)", timings)
    return [
        target("speed-up", speedup(timings), at_least=3),
        target("MB", timings["benchproof"].peak_mb, at_most=2000),
        target("largest difference", largest_difference(rows, folder / "jabr.json"), at_most=1e-4),
    ]
