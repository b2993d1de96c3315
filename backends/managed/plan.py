"""From a model's settings to the command that serves it."""

import os
import re
import shlex
import shutil
import socket
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from pathlib import Path

from benchproof.backends.managed import llama
from benchproof.backends.managed.gguf_files import Header, part_names, read_header
from benchproof.backends.managed.hub import HubFile
from benchproof.backends.managed.sizing import context_for, crowd_for, slots_for
from benchproof.core.cases import Case
from benchproof.core.errors import BadInput, suggestion
from benchproof.core.masking import shown_command, shown_words
from benchproof.core.settings import ModelSettings

HOST = "127.0.0.1"
# Not JSON, `${SHELL_VARIABLE}` or `{{jinja}}`.
_PLACEHOLDER = re.compile(r"(?<![${])\{([a-z_]+)\}")
_PLACEHOLDERS = ("host", "port", "model", "mmproj", "context", "parallel", "total_context")


@dataclass(frozen=True, kw_only=True)
class Launch:
    settings: ModelSettings = field(repr=False)
    command: tuple[str, ...] = field(repr=False)
    # What the profile adds to the environment.
    variables: dict[str, str] = field(repr=False)
    folder: Path
    port: int
    # The first part of each, where they are GGUF files.
    model: Path | None
    mmproj: Path | None
    header: Header
    # Tokens for each request, and such requests at once. None where the command does not take them.
    context: int | None
    slots: int | None

    @property
    def name(self) -> str:
        return Path(self.command[0]).name

    @property
    def base_url(self) -> str:
        return f"http://{HOST}:{self.port}/v1"

    @property
    def environment(self) -> dict[str, str]:
        withheld = {"BENCH_KEY", self.settings.key_env}
        if not self.settings.server_command:
            withheld |= llama.OVERRULED
        return {k: v for k, v in os.environ.items() if k not in withheld} | self.variables

    def shown(self) -> str:
        """For a shell, with any key masked."""
        variables = [f"{name}={value}" for name, value in self.variables.items()]
        prefix = ["env", *shown_words(variables)] if variables else []
        return shlex.join([*prefix, *shown_command(self.command)])


def plan_launch(
    settings: ModelSettings,
    folder: Path,
    *,
    cases: Iterable[Case | None] = (None,),
    concurrency: int | None = None,
    port: int | None = None,
    missing: Callable[[str], None] | None = None,
) -> Launch:
    """Downloads the model if need be. With `missing`, it only reports what is not here."""
    if settings.server_command:
        used = _placeholders_used(settings)
    else:
        llama.check_arguments(settings)
        used = set(_PLACEHOLDERS)
    program = _program(settings, folder, missing)
    is_gguf = (settings.model or "").lower().endswith(".gguf") and "model" in used
    model, header = _gguf(settings.model if is_gguf else None, folder, missing)
    mmproj, _ = _gguf(settings.mmproj, folder, missing)
    cases = list(cases)
    context, slots = _size(settings, header, cases, concurrency)
    parallel, pool = _for_crowd(settings, used, cases, context, slots)
    is_shared = pool < context * parallel
    slots = slots if is_shared else parallel
    port = port or free_port()
    values = {
        "host": HOST,
        "port": port,
        "model": model or settings.model,
        "mmproj": mmproj,
        "context": context,
        "parallel": parallel,
        "total_context": pool,
    }

    def fill(text: str) -> str:
        return _PLACEHOLDER.sub(lambda found: str(values[found[1]]), text)

    variables = dict(settings.server_env or {})
    if settings.server_command:
        command = [program, *map(fill, (*settings.server_command[1:], *settings.server_arg))]
        variables = {name: fill(value) for name, value in variables.items()}
    else:
        words = _llama_words(settings) + ["--kv-unified"] * is_shared
        command = [program, *map(fill, words), *settings.server_arg]
    return Launch(
        settings=settings,
        command=tuple(command),
        variables=variables,
        folder=folder,
        port=port,
        model=model,
        mmproj=mmproj,
        header=header,
        context=context if used & {"context", "total_context"} else None,
        slots=slots if "parallel" in used else None,
    )


def free_port(wanted: int = 0) -> int:
    try:
        with socket.create_server((HOST, wanted)) as probe:
            return int(probe.getsockname()[1])
    except (OSError, OverflowError) as fault:
        raise BadInput(f"cannot listen on port {wanted}: {fault}") from None


def _program(settings: ModelSettings, folder: Path, missing: Callable[[str], None] | None) -> str:
    """Looked for before any download."""
    environment = {**os.environ, **(settings.server_env or {})}
    named = settings.server_command[0] if settings.server_command else llama.PROGRAM
    try:
        if not settings.server_command:
            return llama.find_program(environment)
        sought = str(folder / named) if os.sep in named else named
        if not shutil.which(sought, path=environment.get("PATH")):
            raise BadInput(
                f"server_command's first word, {shown_command([named])[0]!r}, is no program here"
            )
    except BadInput as fault:
        if missing is None:
            raise
        missing(str(fault))
    return named


def _llama_words(settings: ModelSettings) -> list[str]:
    words = ["--model", "{model}", "--host", "{host}", "--port", "{port}"]
    if settings.mmproj:
        words += ["--mmproj", "{mmproj}"]
    if llama.own_number(settings, llama.CONTEXT) is None:
        words += ["--ctx-size", "{total_context}"]
    # Left to itself it makes its slots share one pool, and requests that fit alone fail together.
    if llama.own_number(settings, llama.SLOTS) is None:
        words += ["--parallel", "{parallel}"]
    return words


def _placeholders_used(settings: ModelSettings) -> set[str]:
    variables = (settings.server_env or {}).values()
    texts = (*(settings.server_command or ()), *settings.server_arg, *variables)
    used = {name for text in texts for name in _PLACEHOLDER.findall(text)}
    if unknown := sorted(used - set(_PLACEHOLDERS)):
        raise BadInput(
            f"server_command has no placeholder {{{unknown[0]}}}. "
            f"{suggestion(unknown[0], _PLACEHOLDERS)}Placeholders: {', '.join(_PLACEHOLDERS)}"
        )
    if "port" not in used:
        raise BadInput("server_command or server_env needs {port}, where the server is to listen")
    for name in ("model", "mmproj"):
        if name in used and not getattr(settings, name):
            raise BadInput(f"server_command has {{{name}}}, but the profile sets no {name}")
    if settings.mmproj and "mmproj" not in used:
        raise BadInput("server_command has no {mmproj}, so the projector would not be loaded")
    return used


def _gguf(
    name: str | None, folder: Path, missing: Callable[[str], None] | None
) -> tuple[Path | None, Header]:
    if name is None:
        return None, Header()
    path = folder / os.path.expanduser(name)
    try:
        if not os.path.exists(path) and (remote := HubFile.parse(name)):
            path = Path(name)
            if (here := remote.cached() if missing else remote.fetch()) is None:
                raise BadInput(f"{name} is not downloaded yet")
            path = here
        parts = [path.with_name(part) for part in part_names(path.name)]
        if absent := [part for part in parts if not os.path.isfile(part)]:
            raise BadInput(f"there is no file {absent[0]}. One on the hub is OWNER/REPO:FILE.gguf")
        return parts[0], read_header(parts[0])
    except BadInput as fault:
        if missing is None:
            raise
        missing(str(fault))
        return path, Header()


def _size(
    settings: ModelSettings, header: Header, cases: Iterable[Case | None], concurrency: int | None
) -> tuple[int, int]:
    """The context of each slot, and the number of slots."""
    wanted = settings.context or context_for(cases, settings)
    wanted = min(wanted, header.trained_context or wanted)
    if settings.server_command:
        return wanted, concurrency or slots_for(wanted)
    pool = llama.own_number(settings, llama.CONTEXT)
    if pool == 0:
        pool = header.trained_context
    slots = llama.own_number(settings, llama.SLOTS) or concurrency or slots_for(wanted, pool)
    return (pool // slots if pool else wanted), slots


def _for_crowd(
    settings: ModelSettings, used: set[str], cases: list[Case | None], context: int, slots: int
) -> tuple[int, int]:
    """The slots and the tokens in all, once a case's many short calls at once have room too.

    Giving each of 64 slots the longest case's context would not fit in memory, so those share one.
    """
    crowd, each = crowd_for(cases, settings)
    if settings.server_command:
        may_grow = context <= each or "total_context" not in used
        slots = max(slots, crowd) if may_grow else slots
        return slots, context * slots
    is_fixed = any(llama.own_number(settings, n) is not None for n in (llama.CONTEXT, llama.SLOTS))
    if is_fixed or crowd <= slots:
        return slots, context * slots
    return crowd, max(context * slots, min(each, context) * crowd)
