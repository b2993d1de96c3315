"""What `growth` leaves out: backends that run a model or call a server, and the newer features."""

import gzip
import random
import sys

import pandas as pd

from benchproof.core.downloads import data_folder
from selftest import lm_eval_tasks
from selftest.perf.decisions import WORDS, decision_rows
from selftest.perf.growth import RUN, at_both_sizes
from selftest.perf.harness import BENCHPROOF, loopback_server, write_jsonl
from selftest.tiny_models import export_to_onnx, save_tiny_classifier, save_tiny_model

_OWN = """
import zlib
class Model:
    def __init__(self, name): self.name = name
    def identity(self): return {"weights_sha256": self.name * 64}
    def decide(self, state, question):
        return question.options[zlib.crc32((self.name + state).encode()) % len(question.options)]
"""
_EVALUATE = "import benchproof as b, pandas as p; b.evaluate('mock', p.read_csv('t.csv'))"
_READ = "import benchproof; benchproof.read_run('first').to_pandas()"


def _write_cases(folder, count):
    rng, words = random.Random(count), WORDS.split()
    texts = [" ".join(rng.choices(words, k=30)) for _ in range(count)]
    labels = ("entailment", "neutral", "contradiction")
    table = pd.DataFrame({"text": texts, "label": rng.choices(labels, k=count)})
    table.to_csv(folder / "t.csv", index=False)
    table.assign(text="an example: " + table.text).to_csv(folder / "train.csv", index=False)
    table.assign(guess=rng.choices(labels, k=count)).to_csv(folder / "p.csv", index=False)
    several = [";".join(rng.sample(labels, 2)) for _ in texts]
    table.assign(label=several).to_csv(folder / "m.csv", index=False)
    table.to_parquet(folder / "t.parquet")
    (folder / "t.json.gz").write_bytes(gzip.compress(table.to_json(orient="records").encode()))
    write_jsonl(folder / "d.jsonl", decision_rows(count, 4, 15))
    checks = {"contains": "know", "regex": r"\w+", "not_contains": "sorry"}
    write_jsonl(folder / "c.jsonl", ({"prompt": text, **checks} for text in texts))
    lines = [{"name": name, "qty": n + 1} for n, name in enumerate(words[:5])]
    write_jsonl(folder / "i.jsonl", ({"prompt": t, "fields": {"items": lines}} for t in texts))
    (folder / "prompts.txt").write_text("\n".join(texts[: count // 10]))
    (folder / "own.py").write_text(_OWN)
    # ARC has too few documents, so they are repeated.
    lm_eval_tasks.arc(folder / "tasks", data_folder(), count // 20)
    documents = folder / "tasks/arc_easy-test.jsonl"
    documents.write_text(documents.read_text() * 20)


def _commands(models, url):
    mock, own = [*RUN, "--backend=mock"], [*RUN, "--cases=t.csv", "--backend=own:Model"]
    served = [*RUN, "--cases=d.jsonl", "--model=m", "--concurrency=16"]
    yield "openai", [*served, f"--base-url={url}"]
    yield "systemone", [*served, "--backend=systemone", "--dialect=generic", f"--base-url={url}"]
    yield "hf, a tiny decoder", [*RUN, "--cases=d.jsonl", f"--model={models / 'decoder'}"]
    encoder = [*RUN, "--cases=t.csv", f"--model={models / 'encoder'}"]
    yield "hf, a tiny encoder", encoder
    yield "onnx, the same", [*encoder, "--backend=onnx"]
    yield "predictions", [*RUN, "--cases=p.csv", "--prediction-column=guess"]
    for name in ("t.parquet", "t.json.gz", "c.jsonl"):
        yield f"--cases={name}", [*mock, f"--cases={name}"]
    yield "several labels", [*mock, "--cases=m.csv", "--label-separator=;"]
    yield "line items", [*RUN, "--backend=oracle", "--cases=i.jsonl"]
    yield "--shots", [*mock, "--cases=t.csv", "--shots=5", "--shots-from=train.csv"]
    yield "an lm-eval task", [*mock, "--suite=lm-eval:arc_easy", "--tasks-dir=tasks"]
    fidelity = [*mock, "--suite=fidelity"]
    yield "fidelity, a tenth", [*fidelity, "--prompts=prompts.txt", "--save-reference=r.jsonl"]
    yield "fidelity --reference", [*fidelity, "--reference=r.jsonl"]
    yield "a model of one's own", [*own, "--model=a", "--label=first"]
    yield "--reuse", [*own, "--model=a", "--reuse"]
    yield "--pick-best of 2", [*own, "--model=a", "--model=b", "--pick-best", "--margin=1"]
    yield "show --mistakes", [*BENCHPROOF, "show", "first", "--labels", "--mistakes"]
    yield "evaluate", [sys.executable, "-c", _EVALUATE]
    yield "read_run", [sys.executable, "-c", _READ]


def growth_features(folder, rounds):
    save_tiny_model(folder / "decoder", max_position_embeddings=2048)
    export_to_onnx(save_tiny_classifier(folder / "encoder"))
    with loopback_server("instant_loopback.py") as url:
        return at_both_sizes(folder, _write_cases, lambda *_: _commands(folder, url))
