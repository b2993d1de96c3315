"""How right the speed suites are: against known delays, and against llama-bench."""

import json
import os
import shutil
import statistics
import subprocess

from benchproof.records.bundle import Bundle
from benchproof.stats.timings import samples
from benchproof.suites.speed.cases import REPLY_TOKENS
from selftest.gguf_model import SMOL, smol_gguf
from selftest.perf.harness import BENCHPROOF, PEERS, loopback_server, target, timed
from selftest.perf.timed_loopback import FIRST_TOKEN_S, TOKENS_PER_S
from selftest.project import read_raw

CROWD = 64
LENGTHS = (512, 2048)
THREADS = os.environ.get("BENCHPROOF_PERF_THREADS", "1")


def benchproof(folder, suite, *options):
    """The suite's metrics and rows."""
    timed([*BENCHPROOF, "run", f"--suite={suite}", *options], folder)
    bundle = Bundle.all_in(folder / "results")[-1]
    return bundle.read_manifest()["suites"][suite]["metrics"], list(read_raw(bundle.raw_path))


def own_readings(url, folder, rounds):
    """By concurrency: the median first token in ms, and the median decode rate."""
    sweep = [f"--base-url={url}", f"--sweep=1,{CROWD}", f"--repeats={rounds}"]
    metrics, rows = benchproof(folder, "throughput", *sweep)
    return {
        (clients := row["facts"]["clients"]): (
            metrics[f"ttft_p50_ms_at_{clients}"]["value"],
            statistics.median(call["decode_tokens_per_s"] for call in samples([row])),
        )
        for row in rows
    }


def benchy_readings(url, folder, rounds):
    from huggingface_hub import hf_hub_download

    saved = folder / "benchy.json"
    command = [
        # It keeps the text that it downloads in the home folder.
        *(shutil.which("env"), f"HOME={folder}", PEERS / "llama-benchy"),
        *(f"--base-url={url}", f"--book-url={url}/book", "--model=m"),
        f"--tokenizer={hf_hub_download(SMOL, 'tokenizer.json')}",
        *("--pp=512", f"--tg={REPLY_TOKENS}", f"--runs={rounds}", "--concurrency", 1, CROWD),
        *("--no-cache", "--skip-coherence", "--no-adapt-prompt", "--latency-mode=none"),
        *("--format=json", f"--save-result={saved}"),
    ]
    timed(command, folder)
    return {
        run["concurrency"]: tuple(
            statistics.median(run[name]["values"]) for name in ("e2e_ttft", "tg_req_throughput")
        )
        for run in json.loads(saved.read_text())["benchmarks"]
    }


def known_delays(folder, rounds):
    with loopback_server("timed_loopback.py") as url:
        own, peer = own_readings(url, folder, rounds), benchy_readings(url, folder, rounds)
    print(f"\nA first token after {FIRST_TOKEN_S * 1000:g} ms, then {TOKENS_PER_S} a second")
    errors = {}
    for tool, readings in (("benchproof", own), ("llama-benchy", peer)):
        for clients, (ttft_ms, rate) in readings.items():
            late, off = ttft_ms - FIRST_TOKEN_S * 1000, (rate / TOKENS_PER_S - 1) * 100
            errors[tool, clients] = abs(late), abs(off)
            print(f"  {f'{tool}, {clients} at once':<34}{late:+8.2f} ms{off:+8.2f} % decode")
    alone, crowded = errors["benchproof", 1], errors["benchproof", CROWD]
    return [
        target("first-token error alone, ms", alone[0], at_most=2),
        target(f"first-token error at {CROWD}, ms", crowded[0], at_most=5),
        target("decode error, %", max(alone[1], crowded[1]), at_most=2),
    ]


def llama_bench_rates(model, prompt_tokens, rounds):
    """Prefill of the whole prompt, and decode at that depth."""

    def rate(*sizes):
        command = ["llama-bench", "-m", model, "-t", THREADS, "-r", rounds, "-o", "json", *sizes]
        done = subprocess.run(list(map(str, command)), capture_output=True, check=True)
        [result] = json.loads(done.stdout)
        return statistics.median(result["samples_ts"])

    # The server turns flash attention on where it can; llama-bench must be told.
    both = ("-fa", 1)
    return {
        "prefill": rate(*both, "-p", prompt_tokens, "-n", 0),
        "decode": rate(*both, "-p", 0, "-n", REPLY_TOKENS, "-d", prompt_tokens),
    }


def against_llama_bench(folder, rounds, lengths=LENGTHS):
    model, verdicts = smol_gguf(), []
    server = [f"--server-arg={word}" for word in ("-t", THREADS, "-fa", "on")]
    for length in lengths:
        options = [f"--engine-lengths={length}", f"--repeats={max(rounds, 2)}", "--concurrency=1"]
        metrics, rows = benchproof(folder, "engine", f"--model={model}", *server, *options)
        tokens = round(metrics["prompt_tokens"]["value"])
        print(f"\nSmolLM2-135M Q8_0 on {THREADS} threads, after {tokens} tokens: tokens a second")
        for phase, peer in llama_bench_rates(model, tokens, rounds).items():
            own, its = (metrics[f"{by}{phase}_tokens_per_s"]["value"] for by in ("", "server_"))
            print(f"  {phase}: benchproof {own:.1f}, the server {its:.1f}, llama-bench {peer:.1f}")
            verdicts.append(target(f"{phase} difference, %", abs(own / peer - 1) * 100, at_most=10))
        first, *later = (call["prompt_tokens"] / call["ttft_ms"] for call in samples(rows))
        verdicts += [
            target("later prefill over the first", statistics.median(later) / first, at_most=1.1),
            target("cached tokens", sum(c["cached_tokens"] for c in samples(rows)), at_most=0),
        ]
    return verdicts
