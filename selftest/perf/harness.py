"""Times whole processes side by side."""

import json
import os
import statistics
import subprocess
import sys
import tempfile
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).parents[2]
HERE = Path(__file__).parent
PEERS = Path(os.environ.get("BENCHPROOF_PEERS", ROOT / ".peers")) / "bin"
BENCHPROOF = [sys.executable, "-m", "benchproof"]


@dataclass(frozen=True)
class Timing:
    seconds: float
    peak_mb: float
    output: str


# A child's peak memory starts at its parent's, so a process of a few megabytes starts it.
_STOPWATCH = """
import os, sys, time
started = time.perf_counter()
_, status, usage = os.wait4(os.posix_spawn(sys.argv[2], sys.argv[2:], os.environ), 0)
with open(sys.argv[1], "w") as figures:
    print(time.perf_counter() - started, usage.ru_maxrss, file=figures)
sys.exit(status != 0)
"""
_MAXRSS_UNIT = 1 if sys.platform == "darwin" else 1024


def timed(command, folder):
    with tempfile.TemporaryFile("w+") as log, tempfile.NamedTemporaryFile("r") as figures:
        stopwatch = [sys.executable, "-I", "-S", "-c", _STOPWATCH, figures.name]
        done = subprocess.run([*stopwatch, *map(str, command)], cwd=folder, stdout=log, stderr=log)
        log.seek(0)
        output = log.read()
        if done.returncode:
            sys.exit(f"{command} failed:\n{output[-3000:]}")
        seconds, peak = map(float, figures.read().split())
    return Timing(seconds, peak * _MAXRSS_UNIT / 1e6, output)


def side_by_side(commands, folder, rounds):
    """Alternates the commands, so that drift hits them alike, and keeps each one's median."""
    runs = {name: [] for name in commands}
    for _ in range(rounds):
        for name, command in commands.items():
            runs[name].append(timed(command, folder))
    return {
        name: Timing(
            statistics.median(t.seconds for t in each),
            max(t.peak_mb for t in each),
            each[-1].output,
        )
        for name, each in runs.items()
    }


@contextmanager
def loopback_server(script):
    """The address of a server in a process of its own, which prints it first."""
    with subprocess.Popen(
        [sys.executable, HERE / script], stdout=subprocess.PIPE, text=True
    ) as server:
        try:
            yield server.stdout.readline().strip()
        finally:
            server.kill()


def report(title, timings):
    print(f"\n{title}")
    for name, timing in timings.items():
        print(f"  {name:<34}{timing.seconds:8.2f} s{timing.peak_mb:8.0f} MB", flush=True)


def target(name, value, *, at_least=None, at_most=None):
    is_met = value >= at_least if at_most is None else value <= at_most
    bar = f"at least {at_least}" if at_most is None else f"at most {at_most}"
    print(f"  {name}: {value:.4g} ({bar}: {'met' if is_met else 'NOT MET'})", flush=True)
    return is_met


def write_jsonl(path, rows):
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))
    return path
