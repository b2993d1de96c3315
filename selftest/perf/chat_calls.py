"""Streamed chat calls to a loopback server, beside a bare aiohttp client and lm-eval's command."""

import json
import sys

from benchproof.records.bundle import Bundle
from selftest.perf.harness import (
    BENCHPROOF,
    HERE,
    PEERS,
    loopback_server,
    report,
    side_by_side,
    target,
    timed,
    write_jsonl,
)

AT_ONCE = 64
MAX_TOKENS = 64


def lm_eval(url, cases, folder):
    tasks = folder / "chat-task"
    tasks.mkdir(exist_ok=True)
    task = {
        "task": "same_prompts",
        "dataset_path": "json",
        "dataset_kwargs": {"data_files": {"test": str(cases)}},
        "test_split": "test",
        "output_type": "generate_until",
        "doc_to_text": "prompt",
        "doc_to_target": "The answer is {{answer}}.",
        "generation_kwargs": {"until": [], "max_gen_toks": MAX_TOKENS},
        "metric_list": [{"metric": "exact_match"}],
    }
    (tasks / "task.yaml").write_text(json.dumps(task))
    return [
        PEERS / "lm-eval",
        "--model=local-chat-completions",
        f"--model_args=model=m,base_url={url}/chat/completions,num_concurrent={AT_ONCE}",
        "--tasks=same_prompts",
        f"--include_path={tasks}",
        "--apply_chat_template",
        "--log_samples",
        f"--output_path={folder / 'chat-lm-eval'}",
    ]


def accuracies(folder, timings):
    """The server is always right, so anything under 1 means that calls were lost."""
    [suite] = Bundle.all_in(folder / "results")[-1].read_manifest()["suites"].values()
    peer = json.loads(max((folder / "chat-lm-eval").rglob("results_*.json")).read_text())
    return [
        suite["counts"]["correct"] / suite["counts"]["total"],
        float(timings["bare aiohttp"].output),
        peer["results"]["same_prompts"]["exact_match,none"],
    ]


def chat_calls(folder, rounds, count=2000):
    rows = (
        {"id": f"i{n}", "prompt": f"What is {n} plus 1?", "answer": n + 1} for n in range(count)
    )
    cases = write_jsonl(folder / "chat.jsonl", rows)
    with loopback_server("chat_loopback.py") as url:
        options = [f"--base-url={url}", f"--concurrency={AT_ONCE}", f"--max-tokens={MAX_TOKENS}"]
        commands = {
            "benchproof": [*BENCHPROOF, "run", f"--cases={cases}", *options],
            "bare aiohttp": [sys.executable, HERE / "bare_chat_client.py", url, cases, AT_ONCE],
            "lm-eval": lm_eval(url, cases, folder),
        }
        for command in commands.values():
            timed(command, folder)
        timings = side_by_side(commands, folder, rounds)
    report(f"{count} chat calls of 50 ms, {AT_ONCE} at once", timings)
    seconds = {name: timing.seconds for name, timing in timings.items()}
    return [
        target("times a bare client", seconds["benchproof"] / seconds["bare aiohttp"], at_most=2),
        target("speed-up", seconds["lm-eval"] / seconds["benchproof"], at_least=5),
        target("lowest accuracy", min(accuracies(folder, timings)), at_least=1),
    ]
