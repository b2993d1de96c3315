"""lm-eval by its quickest route. Runs in the peers' environment: MODEL DATA.jsonl OUTPUT.json"""

import json
import sys
from pathlib import Path

from lm_eval import simple_evaluate
from lm_eval.tasks import TaskManager

model, data, output = sys.argv[1], Path(sys.argv[2]), Path(sys.argv[3])
folder = data.with_suffix(".task")
folder.mkdir(exist_ok=True)
task = {
    "task": "same_prompts",
    "dataset_path": "json",
    "dataset_kwargs": {"data_files": {"test": str(data)}},
    "test_split": "test",
    "output_type": "multiple_choice",
    "doc_to_text": "prompt",
    "doc_to_choice": "codes",
    "doc_to_target": "gold",
    "target_delimiter": "",
    "metric_list": [{"metric": "acc"}],
}
(folder / "task.yaml").write_text(json.dumps(task))
options = {"model": "dummy"}
if model != "dummy":
    arguments = {"pretrained": model, "dtype": "float32"}
    options = {"model": "hf", "model_args": arguments, "device": "cpu", "batch_size": 8}
results = simple_evaluate(
    tasks=["same_prompts"],
    task_manager=TaskManager(include_path=str(folder), include_defaults=False),
    log_samples=True,
    bootstrap_iters=0,
    **options,
)
output.write_text(json.dumps(results, default=str))
