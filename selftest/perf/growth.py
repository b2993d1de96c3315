"""Each loader, backend, generator and command at its usual size and at ten times that."""

import csv
import json
import os
import random
import sys

from openpyxl import Workbook
from PIL import Image

from benchproof.records.bundle import Bundle
from selftest.perf.decisions import WORDS, decision_rows
from selftest.perf.harness import BENCHPROOF, ROOT, report, target, timed, write_jsonl
from selftest.tiny_models import SMOL

_USUAL = 2_000
RUN = [*BENCHPROOF, "run", "-q"]
_OWN = "def decide(state, question):\n    return {o: 1 / 5 for o in question.options}\n"


def _write_cases(folder, count):
    rng, words = random.Random(count), WORDS.split()
    texts = [(" ".join(rng.choices(words, k=30)), rng.choice(words[:6])) for _ in range(count)]
    rows = list(decision_rows(count, 8, 40))
    write_jsonl(folder / "d.jsonl", rows)
    write_jsonl(folder / "a.jsonl", ({"id": r["id"], "choice": r["labels"]["q"]} for r in rows))
    write_jsonl(
        folder / "n.jsonl",
        ({"id": n, "prompt": f"{text} {n}", "answer": n} for n, (text, _) in enumerate(texts)),
    )
    fields = {"shop": "Corner Cafe", "total": 7.5, "date": "2026-03-04", "tip": None}
    write_jsonl(folder / "e.jsonl", ({"prompt": text, "fields": fields} for text, _ in texts))
    book = Workbook(write_only=True)
    sheet = book.create_sheet()
    with (folder / "t.csv").open("w", newline="") as file:
        for row in [("text", "label"), *texts]:
            csv.writer(file).writerow(row)
            sheet.append(row)
    book.save(folder / "t.xlsx")
    cases = ",\n".join(f"{{ state = {json.dumps(text)}, expected = true }}" for text, _ in texts)
    task = '[[task]]\nid = "t"\ntype = "noul"\nquestion.instructions = "Urgent?"\n'
    (folder / "t.toml").write_text(f"{task}cases = [{cases}]\n")
    (folder / "own.py").write_text(_OWN)
    for kind in ("jpg", "pdf"):
        for n in range(count // 100):
            Image.effect_noise((1240, 1754), 8 + n % 9).save(folder / f"{n}.{kind}")
        lines = "".join(f"{n}.{kind},{n}.50\n" for n in range(count // 100))
        (folder / f"{kind}.csv").write_text(f"file,total\n{lines}")


def _commands(folder, scale):
    """Later ones read what earlier ones wrote."""
    mock, decisions = [*RUN, "--backend=mock"], "--cases=d.jsonl"
    for name in ("d.jsonl", "n.jsonl", "t.csv", "t.xlsx", "t.toml"):
        yield f"--cases={name}", [*mock, f"--cases={name}", f"--label={name}"]
    for name in ("e.jsonl", "jpg.csv", "pdf.csv"):
        yield f"--cases={name}", [*RUN, "--backend=oracle", f"--cases={name}"]
    for name in ("random", "oracle", "own:decide"):
        yield f"--backend={name}", [*RUN, decisions, f"--backend={name}", f"--label={name}"]
    stored = Bundle.all_in(folder / "results")
    [run] = [b for b in stored if b.read_manifest()["invocation"].get("label") == "d.jsonl"]
    yield "replay of rows", [*RUN, decisions, "--model=a.jsonl"]
    yield "replay of .raw", [*RUN, decisions, f"--model={run.raw_path}"]
    for option in ("--layer=vote", "--plan", "-n2"):
        yield option, [*mock, decisions, option]
    yield "--resume", [*mock, decisions, f"--resume={run.run_id}", "--label=d.jsonl"]
    for shard in ("1/2", "2/2"):
        yield f"--shard={shard}", [*mock, decisions, f"--shard={shard}", "--results-dir=shards"]
    yield "merge", [*BENCHPROOF, "merge", "shards"]
    yield "accept", [*BENCHPROOF, "accept", run.run_id, "--reason=first", "--output=base.jsonl"]
    yield "--baseline", [*mock, decisions, "--baseline=base.jsonl"]
    yield "--margin", [*mock, decisions, "--baseline=base.jsonl", "--margin=5"]
    for words in (["show"], ["show", "--misses"], ["show", "--calibration"], ["verify"]):
        yield " ".join(words), [*BENCHPROOF, *words, run.run_id]
    yield "compare", [*BENCHPROOF, "compare", run.run_id, "random"]
    yield "report", [*BENCHPROOF, "report", run.run_id, "random", "-o", "page.html"]
    yield "regrade", [*BENCHPROOF, "regrade", run.run_id]
    yield "list", [*BENCHPROOF, "list", decisions]
    yield "export", [*BENCHPROOF, "export", decisions, "--out=export"]
    documents = [*RUN, "--backend=oracle", f"--documents-size={scale}"]
    yield "documents in text", [*documents, "--suite=documents-text"]
    for cache in ("cold", "warm"):
        yield f"documents in images, {cache}", [*documents, "--suite=documents-images"]


def growth(folder, rounds):
    return at_both_sizes(folder, _write_cases, _commands)


def at_both_sizes(folder, write_cases, commands):
    timings = {}
    for scale in (1, 10):
        (place := folder / str(scale)).mkdir()
        os.environ["BENCHPROOF_IMAGE_CACHE"] = str(place / "cache")
        write_cases(place, _USUAL * scale)
        timings[scale] = {name: timed(words, place) for name, words in commands(place, scale)}
        report(f"{scale} times the usual size, of {_USUAL:,} cases", timings[scale])
    pairs = [(timings[1][name], timings[10][name]) for name in timings[1]]
    return [
        target("most growth in time", max(b.seconds / a.seconds for a, b in pairs), at_most=11),
        target("most growth in memory", max(b.peak_mb / a.peak_mb for a, b in pairs), at_most=11),
    ]


def whole_runs(folder, rounds):
    os.environ["BENCHPROOF_IMAGE_CACHE"] = str(folder / "cache")
    cases = write_jsonl(folder / "cases.jsonl", decision_rows(100_000, 8, 40))
    suites = [sys.executable, "-m", "pytest", ROOT / "suites", "--backend=mock", "-q"]
    model = [*RUN, "--suite=triage", f"--model={SMOL}"]
    commands = {
        "every suite, cold": suites,
        "every suite, warm": suites,
        "--suite=triage": [*suites, "--suite=triage"],
        "-k triage": [*suites, "-k", "triage"],
        "100,000 cases": [*RUN, "--backend=mock", f"--cases={cases}", "--label=long"],
        "its report": [*BENCHPROOF, "report", "long", "-o", "page.html"],
        "SmolLM2 on triage": model,
        "SmolLM2 on triage, -n2": [*model, "-n2"],
        "doctor": [*BENCHPROOF, "doctor"],
    }
    timings = {name: timed(words, folder) for name, words in commands.items()}
    report("Whole runs", timings)
    return [
        target("seconds for every suite", timings["every suite, cold"].seconds, at_most=60),
        target("MB for 100,000 cases", timings["100,000 cases"].peak_mb, at_most=800),
    ]
