"""Task files that `include` lm-eval's own, and read local data in place of the hub's."""

import json
from importlib.util import find_spec
from pathlib import Path

SHIPPED = Path(find_spec("lm_eval").origin).parent / "tasks"


def write_task(folder, name, include=None, splits=None, more="", **settings):
    """`splits` has each split's documents. `more` is YAML, for what JSON cannot say."""
    folder.mkdir(exist_ok=True)
    config = {"include": str(SHIPPED / include)} if include else {"test_split": "test"}
    if splits:
        files = {split: str(folder / f"{name}-{split}.jsonl") for split in splits}
        for split, docs in splits.items():
            Path(files[split]).write_text("".join(json.dumps(doc) + "\n" for doc in docs))
        config |= {"dataset_path": "json", "dataset_name": None}
        config |= {"dataset_kwargs": {"data_files": files}}
    config |= {"task": name, **settings}
    lines = (f"{key}: {json.dumps(value)}\n" for key, value in config.items())
    (folder / f"{name}.yaml").write_text("".join(lines) + more)
    return folder


def lines_of(path, count=None):
    return [json.loads(line) for line in path.read_text().split("\n")[:count] if line]


def arc(folder, data, count, name="arc_easy"):
    """The public copy is reshaped, so it is put back as the hub has it."""
    docs = [
        {
            "question": row["query"].removeprefix("Question: "),
            "choices": {"text": row["choices"], "label": list("ABCDE"[: len(row["choices"])])},
            "answerKey": "ABCDE"[row["gold"]],
        }
        for row in lines_of(data / "arc" / f"{name}.jsonl", count)
    ]
    unused = {"training_split": None, "validation_split": None}
    return write_task(folder, name, f"arc/{name}.yaml", {"test": docs}, **unused)


def gsm8k(folder, data, count, name="gsm8k", include="gsm8k/gsm8k.yaml", shots=None, **settings):
    splits = {
        "test": lines_of(data / "gsm8k/test.jsonl", count),
        "train": lines_of(data / "gsm8k/train.jsonl", shots),
    }
    return write_task(folder, name, include, splits, **settings)


def bbh(folder, data, count, subject, style="fewshot"):
    docs = json.loads((data / "bbh" / f"{subject}.json").read_text())["examples"][:count]
    return write_task(
        folder, f"bbh_{style}_{subject}", f"bbh/{style}/{subject}.yaml", {"test": docs}
    )


def disagreement(rows, samples):
    """The largest difference of a likelihood, and how many replies and scores differ."""
    by_id, largest, replies, scores = {row["id"]: row for row in rows}, 0.0, set(), set()
    assert len(by_id) == len({(t, s["doc_id"]) for t, each in samples.items() for s in each})
    for task, logged in samples.items():
        for sample in logged:
            row = by_id[f"{task}/{sample['doc_id']}"]
            given = [a for call in row["calls"] for a in call.get("likelihoods") or [call["reply"]]]
            for answer, [response] in zip(given, sample["resps"], strict=True):
                if isinstance(answer, dict):
                    largest = max(largest, abs(answer["logprob"] - response[0]))
                elif answer != response:
                    replies.add(row["id"])
            for metric in sample["metrics"]:
                name = f"{metric},{sample['filter']}".removesuffix(",none")
                if row["facts"]["lm_eval"]["values"][name] != float(sample[metric]):
                    scores.add(row["id"])
    return largest, len(replies), len(scores)
