"""Banking77 on each kind of model that needs no wrapper, beside its library's usual route."""

import csv
import json
import os
import sys
from pathlib import Path

from selftest.perf.decisions import latest_rows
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

FLAN = "google/flan-t5-small"
_FIT = """
import csv, sys, joblib
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
_, *rows = csv.reader(open(sys.argv[1], newline="", encoding="utf-8"))
pipeline = make_pipeline(TfidfVectorizer(), LogisticRegression(C=10, max_iter=500))
joblib.dump(pipeline.fit(*zip(*rows)), "tf-idf.joblib")
"""


def banking77(split):
    return Path(os.environ["BENCHPROOF_DATA"]).resolve() / f"banking77/{split}.csv"


def some_rows(label_step=1, row_step=1):
    with banking77("test").open(newline="", encoding="utf-8") as file:
        _, *rows = csv.reader(file)
    labels = sorted({label for _, label in rows})[::label_step]
    return [(" ".join(text.split()), label) for text, label in rows[::row_step] if label in labels]


def write_csv(path, rows):
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([("text", "label"), *rows])
    return path


def race(folder, rounds, title, route, model, rows, *options, python=PEERS / "python"):
    """Our time over the peer's, and for each row our call and the peer's answer."""
    if route == "seq2seq_chat":
        cases = write_jsonl(folder / "c.jsonl", ({"prompt": t, "contains": "e"} for t, _ in rows))
    else:
        cases = write_csv(folder / "c.csv", rows)
        options = (*options, f"--options={','.join(sorted({label for _, label in rows}))}")
    ours = [*BENCHPROOF, "run", f"--cases={cases}", f"--model={model}", *options]
    timed(ours, folder)
    calls = {_text(call): call for row in latest_rows(folder) for call in row["calls"]}
    calls = [calls[text] for text, _ in rows]
    if route == "seq2seq_decisions":
        rows = [(call["prompt"], label) for call, (_, label) in zip(calls, rows, strict=True)]
    given, out = write_csv(folder / "peer.csv", rows), folder / "peer.json"
    peer = [python, HERE / "usual_routes.py", route, model, given, out]
    timings = side_by_side({"benchproof": ours, "usual route": peer}, folder, rounds)
    report(f"{title}, {len(rows)} texts", timings)
    ratio = timings["benchproof"].seconds / timings["usual route"].seconds
    return ratio, list(zip(calls, json.loads(out.read_text()), strict=True))


def _text(call):
    request = call["request"]
    return request["state"] if "state" in request else request["messages"][-1]["content"]


def verdicts(ratio, pairs, figures=lambda call: call["probabilities"].values()):
    gaps = (abs(a - b) for call, peer in pairs for a, b in zip(figures(call), peer, strict=True))
    return [
        target("speed-up", 1 / ratio, at_least=1.5),
        target("largest difference", max(gaps), at_most=1e-4),
    ]


def tf_idf(folder, rounds):
    """Both sides load the fitted pipeline."""
    timed([sys.executable, "-c", _FIT, banking77("train")], folder)
    how = ("tf_idf", "tf-idf.joblib", some_rows(), "--backend=joblib:load")
    ratio, pairs = race(folder, rounds, "TF-IDF, 77 labels", *how, python=sys.executable)
    gap = max(abs(max(call["probabilities"].values()) - peer) for call, peer in pairs)
    return [
        target("times a plain script", ratio, at_most=1.6),
        target("largest difference", gap, at_most=1e-9),
    ]


def zero_shot(folder, rounds):
    how = ("zero_shot", "facebook/bart-large-mnli", some_rows(10, 10))
    return verdicts(*race(folder, rounds, "bart-large-mnli, 8 labels", *how))


def embedding(folder, rounds):
    how = ("embedding", "sentence-transformers/all-MiniLM-L6-v2", some_rows())
    found = race(folder, rounds, "all-MiniLM-L6-v2, 77 labels", *how)
    return verdicts(*found, lambda call: call["extra"]["similarities"])


def seq2seq(folder, rounds):
    how = ("seq2seq_decisions", FLAN, some_rows(10, 2))
    decided = verdicts(*race(folder, rounds, "flan-t5-small, 8 labels", *how))
    rows = [(f"Translate to German: {text}", "") for text, _ in some_rows(1, 10)]
    how = ("seq2seq_chat", FLAN, rows, "--max-tokens=64")
    ratio, pairs = race(folder, rounds, "flan-t5-small, replies", *how)
    same = sum(call["reply"] == peer for call, peer in pairs) / len(pairs)
    return [
        *decided,
        target("speed-up", 1 / ratio, at_least=1.5),
        target("equal replies", same, at_least=1),
    ]
