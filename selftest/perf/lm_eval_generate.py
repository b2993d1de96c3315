"""lm-eval's replies to raw prompts. Runs in the peers' environment: MODEL JOB.json OUTPUT.json"""

import json
import sys
from pathlib import Path

from lm_eval import simple_evaluate
from lm_eval.tasks import TaskManager

model, path, output = sys.argv[1], Path(sys.argv[2]), Path(sys.argv[3])
job, folder = json.loads(path.read_text()), path.with_suffix(".task")
folder.mkdir(exist_ok=True)
data = folder / "docs.jsonl"
data.write_text("".join(json.dumps({"prompt": p, "gold": ""}) + "\n" for p in job["prompts"]))
task = {
    "task": "same_prompts",
    "dataset_path": "json",
    "dataset_kwargs": {"data_files": {"test": str(data)}},
    "test_split": "test",
    "output_type": "generate_until",
    "doc_to_text": "prompt",
    "doc_to_target": "gold",
    "generation_kwargs": {"until": [], "do_sample": False} | job["generation"],
    "metric_list": [{"metric": "exact_match"}],
}
(folder / "task.yaml").write_text(json.dumps(task))
results = simple_evaluate(
    model="hf",
    model_args={"pretrained": model, "dtype": "float32"},
    device="cpu",
    batch_size=job["batch_size"],
    tasks=["same_prompts"],
    task_manager=TaskManager(include_path=str(folder), include_defaults=False),
    log_samples=True,
    bootstrap_iters=0,
)
samples = sorted(results["samples"]["same_prompts"], key=lambda sample: sample["doc_id"])
output.write_text(json.dumps([sample["resps"][0][0] for sample in samples]))
