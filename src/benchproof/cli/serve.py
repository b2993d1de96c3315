"""`benchproof serve`: the server that a run would start, kept running until Ctrl-C."""

import signal
import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path

from benchproof.backends.managed.plan import free_port, plan_launch
from benchproof.backends.managed.process import running
from benchproof.backends.naming import needs_managed_server
from benchproof.backends.profiles import read_profiles
from benchproof.backends.resolving import resolve_models
from benchproof.core.errors import BadInput, suggestion
from benchproof.core.options import add_options, count
from benchproof.core.settings import ModelSettings, RunSettings, run_settings
from benchproof.core.terminal import printable


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "bench_model", nargs=1, metavar="MODEL", help="a profile, FILE.gguf or REPO:FILE.gguf"
    )
    parser.add_argument(
        "--print", action="store_true", help="show the command; start and download nothing"
    )
    parser.add_argument("--port", type=count, help="a loopback port (default: a free one)")
    parser.add_argument(
        "--concurrency", dest="bench_concurrency", type=count, metavar="N", help="server slots"
    )
    own = ("server_arg", "mmproj", "context", "max_tokens", "timeout")
    add_options(parser.add_argument, ModelSettings, only=own)
    add_options(parser.add_argument, RunSettings, only=("preset",))


def main(arguments: Namespace) -> int:
    launch = plan_launch(
        _model(arguments),
        Path.cwd(),
        concurrency=run_settings(arguments).concurrency,
        port=arguments.port if arguments.print else free_port(arguments.port or 0),
        missing=_say if arguments.print else None,
    )
    if arguments.print:
        print(printable(launch.shown()))
        return 0
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    # Standard output holds the address alone, for a script to read.
    with running(launch, sys.stderr.buffer) as server:
        print(launch.base_url, flush=True)
        ending = server.wait()
    _say(ending)
    return 1


def _model(arguments: Namespace) -> ModelSettings:
    [name], models = arguments.bench_model, resolve_models(arguments, Path.cwd())
    if len(models) > 1:
        raise BadInput(f"{name} matches {len(models)} models: serve takes one")
    if not needs_managed_server(models[0]):
        hint = "" if models[0].profile else suggestion(name, read_profiles(Path.cwd()))
        raise BadInput(
            f"{name} has no server to start. {hint}Name a GGUF file, or a profile that has a "
            "GGUF model or a server_command, and no base_url"
        )
    return models[0]


def _say(text: str) -> None:
    print(f"benchproof: {printable(text)}", file=sys.stderr)
