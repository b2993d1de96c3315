"""lm-eval on a folder's tasks. In the peers' environment: MODEL FOLDER TASKS BATCH CHAT OUTPUT"""

import json
import sys
from pathlib import Path

import datasets
from lm_eval import simple_evaluate
from lm_eval.tasks import TaskManager

# It would report each load of a local file to the hub.
datasets.config.HF_UPDATE_DOWNLOAD_COUNTS = False
model, folder, tasks, batch, chat, output = sys.argv[1:]
results = simple_evaluate(
    model="hf",
    model_args={"pretrained": model, "dtype": "float32"},
    device="cpu",
    batch_size=int(batch),
    tasks=tasks.split(","),
    task_manager=TaskManager(include_path=folder, include_defaults=False),
    apply_chat_template=chat == "on",
    log_samples=True,
    bootstrap_iters=0,
)
Path(output).write_text(json.dumps(results, default=str))
