"""How runs differ, and which figures that leaves without meaning."""

from collections.abc import Iterator, Sequence

from benchproof import registry
from benchproof.audit.compare.runs import StoredRun
from benchproof.audit.resuming import NOT_IDENTITY
from benchproof.core.json_types import Json, JsonObject, as_text, digest

_DEVICE = ("device", "gpu")
# A kind of difference, and the name of the thing that differs.
Aspect = tuple[str, str]


def identity(run: StoredRun) -> str:
    """Equal for repeats: runs of one model with the same settings, whatever their seeds."""
    backend = dict(leaves(run.manifest.backend.identity, leaving_out=NOT_IDENTITY))
    return digest([backend, registry.relevant(run.manifest.settings, ()) | {"seed": None}])


def work_of(run: StoredRun, suite: str) -> str:
    """Equal for runs that asked this suite's cases in the same way, and scored them alike."""
    result = run.manifest.suites[suite]
    options = registry.relevant(run.manifest.settings, [suite]) | {"seed": None}
    hashes = [result.data_sha256, result.source_sha256]
    return digest([*hashes, result.scorer_version, result.facts, options])


def aspects(run: StoredRun, shared_suites: Sequence[str]) -> dict[Aspect, Json]:
    """Everything recorded about a run that could move a figure."""
    manifest, invocation = run.manifest, run.manifest.invocation
    found: dict[Aspect, Json] = {}
    for suite in shared_suites:
        if result := manifest.suites.get(suite):
            for key in ("data_sha256", "selection_sha256", "planned"):
                found["data", f"{suite} {key}"] = getattr(result, key)
            # Published figures stand beside a run, and say nothing about it.
            facts = {k: v for k, v in result.facts.items() if k != "references"}
            for key, value in leaves(facts):
                found["prompts" if key.startswith("shots") else "data", f"{suite} {key}"] = value
            found["prompts", f"{suite} source_sha256"] = result.source_sha256
            found["scorer", f"{suite} scorer_version"] = result.scorer_version
    for name, value in leaves(manifest.backend.to_json() | {"remarks_typed": None}):
        found[_backend_kind(name), name] = value
    how_run = {key: invocation.get(key) for key in ("concurrency", "timeout", "retries")}
    sections = {
        "settings": registry.relevant(manifest.settings, shared_suites) | how_run,
        "selection": manifest.selection.to_json(),
        "hardware": manifest.hardware,
        "software": manifest.packages | {"git": manifest.git and manifest.git.to_json()},
    }
    for kind, section in sections.items():
        found |= {(kind, name): value for name, value in leaves(section)}
    return found


def why_not_scores(runs: Sequence[StoredRun], suite: str) -> str | None:
    versions = sorted({run.manifest.suites[suite].scorer_version for run in runs})
    if len(versions) == 1:
        return None
    return (
        f"scorer versions {' and '.join(map(str, versions))} can score the same reply differently: "
        "`benchproof regrade` the older run"
    )


def why_not_timings(runs: Sequence[StoredRun], in_flight: Sequence[int]) -> str | None:
    """`in_flight`: for each candidate, the most calls that shared their time."""
    if any(run.manifest.backend.is_model is False for run in runs):
        return "a backend that is no model has no timings of its own"
    return why_not_measurements(runs, in_flight)


def why_not_measurements(runs: Sequence[StoredRun], in_flight: Sequence[int]) -> str | None:
    machines = [_machine(run) for run in runs]
    names = {name for machine in machines for name in machine}
    if unlike := [n for n in sorted(names) if len({as_text(m.get(n)) for m in machines}) > 1]:
        return f"the hardware differs ({', '.join(unlike)}): run both on one machine"
    levels = sorted({str(run.manifest.invocation.get("concurrency")) for run in runs})
    if max(in_flight) > 1 and len(levels) > 1:
        return f"the concurrency differs ({' and '.join(levels)}): run both at one --concurrency"
    if min(in_flight) == 1 < max(in_flight):
        return f"one side was timed alone, and the other with {max(in_flight)} calls at once"
    return None


def _machine(run: StoredRun) -> JsonObject:
    hardware = {key: value for key, value in run.manifest.hardware.items() if key != "python"}
    return hardware | {key: run.manifest.backend.facts.get(key) for key in _DEVICE}


def _backend_kind(name: str) -> str:
    if name in _DEVICE:
        return "hardware"
    if set(name.split(".")) & set(NOT_IDENTITY):
        return "observed"
    is_prompt = any(word in name for word in ("prompt", "template", "layout", "request_version"))
    return "prompts" if is_prompt else "backend"


def leaves(
    value: JsonObject, prefix: str = "", leaving_out: Sequence[str] = ()
) -> Iterator[tuple[str, Json]]:
    """Each value that is no object or null, under its dotted path."""
    for key, part in value.items():
        if key in leaving_out or part is None:
            continue
        if isinstance(part, dict):
            yield from leaves(part, f"{prefix}{key}.", leaving_out)
        else:
            yield f"{prefix}{key}", part
