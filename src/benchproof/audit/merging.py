"""The shards of a run as one bundle, with the figures and gates of the whole."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

from benchproof import registry
from benchproof.audit.resuming import changes_between, gates_asked, model_differences
from benchproof.audit.stored import check_unchanged, write_run
from benchproof.core.errors import BadInput
from benchproof.core.json_types import JsonObject, digest
from benchproof.gates.gate import some
from benchproof.records import Gating, Manifest, MergedShard, Remark, Shard, SuiteResult, added_up
from benchproof.records.bundle import Bundle

_NO_REPORT = Remark.warning("WITHOUT ITS OWN REPORT, which only its tests can make", "no_report")


def merge(bundles: Sequence[Bundle], folder: Path, label: str | None) -> Bundle:
    """Nothing is written unless the shards are one run, whole."""
    stored = [(_finished_shard(bundle), bundle) for bundle in bundles]
    stored.sort(key=lambda each: _part(each[0]).index)
    shards, bundles = [shard for shard, _ in stored], [bundle for _, bundle in stored]
    first = shards[0]
    for other in shards[1:]:
        if changes := "; ".join(_differences(first, other)):
            raise BadInput(
                f"{other.run_id} is not of the same run as {first.run_id}: {changes}. "
                "Run every shard with the same command, code and version of benchproof"
            )
    _check_indices(shards)
    _check_rows(shards, bundles)
    merged = Bundle.new(folder, label or first.backend.model or str(first.backend.name))
    rows = (row for bundle in bundles for row in bundle.rows())
    write_run(merged, _plan(shards, label), rows, registry.reporters(), _shortfalls)
    return merged


def _part(manifest: Manifest) -> Shard:
    if manifest.shard is None:
        raise BadInput(f"{manifest.run_id} is not a shard: it was run without --shard")
    return manifest.shard


def _finished_shard(bundle: Bundle) -> Manifest:
    manifest = bundle.manifest()
    if _part(manifest) and not manifest.is_complete:
        why = manifest.status_reason or "it has not finished"
        raise BadInput(f"{bundle.run_id} would leave a gap ({why}): finish it with --resume")
    check_unchanged(bundle, manifest)
    return manifest


def _differences(one: Manifest, other: Manifest) -> Iterator[str]:
    def same(manifest: Manifest) -> JsonObject:
        suites = {
            name: {"data_sha256": suite.data_sha256, "scorer_version": suite.scorer_version}
            | {"the hash of its tests' code": suite.source_sha256}
            | {"shots": suite.facts.get("shots")}
            | _part(manifest).whole[name].to_json()
            for name, suite in manifest.suites.items()
        }
        return {
            "the number of shards": _part(manifest).count,
            "the setting": registry.relevant(manifest.settings, manifest.suites),
            "--slice-by": manifest.invocation.get("slice_by"),
            "the gate": gates_asked(manifest),
            "the commit": manifest.git and manifest.git.commit,
            "benchproof": manifest.packages.get("benchproof"),
            "suite": suites,
        }

    yield from changes_between(same(one), same(other))
    yield from model_differences(one.backend, other.backend)


def _check_indices(shards: Sequence[Manifest]) -> None:
    count, runs = _part(shards[0]).count, defaultdict(list)
    for shard in shards:
        runs[_part(shard).index].append(shard.run_id)
    for index, names in runs.items():
        if len(names) > 1:
            raise BadInput(f"the shards overlap: {' and '.join(names)} are both {index}/{count}")
    if missing := [f"{index}/{count}" for index in range(1, count + 1) if index not in runs]:
        raise BadInput(f"the shards leave a gap: {some(missing)} not given")


def _check_rows(shards: Sequence[Manifest], bundles: Sequence[Bundle]) -> None:
    """That the rows make up the whole selection, each once, but for cases that were skipped."""
    seen: dict[str, Counter[tuple[str, int]]] = defaultdict(Counter)
    for row in (row for bundle in bundles for row in bundle.rows()):
        seen[row.suite][row.id, row.sample] += 1
    for name, whole in _part(shards[0]).whole.items():
        if twice := [item for (item, _), times in seen[name].items() if times > 1]:
            raise BadInput(f"the shards overlap: {name} has {some(twice)} twice")
        has_skips = len(seen[name]) < whole.planned and any(name in s.skipped for s in shards)
        if not has_skips and digest(sorted(i for i, _ in seen[name])) != whole.selection_sha256:
            raise BadInput(f"the shards leave a gap: their rows are not {name}'s selected cases")


def _shortfalls(merged: Manifest) -> list[str]:
    """The shards are complete, and leave no gap."""
    has_rows = any(suite.counts.total for suite in merged.suites.values())
    return [] if has_rows else ["every case was skipped"]


def _plan(shards: Sequence[Manifest], label: str | None) -> Manifest:
    first = shards[0]
    remarks = [remark for shard in shards for remark in shard.backend.remarks]
    if any(shard.hardware != first.hardware for shard in shards):
        remarks.append(Remark("shards ran on different hardware", "mixed_hardware"))
    invocation = {key: value for key, value in first.invocation.items() if key != "shard"}
    return first.replace(
        started=min(shard.started for shard in shards),
        finished=max(shard.finished or "" for shard in shards),
        backend=first.backend.replace(remarks=added_up(remarks)),
        invocation=invocation | ({"label": label} if label else {}),
        gating=_gating([shard.gating for shard in shards if shard.gating]),
        shard=None,
        merged_from=[
            MergedShard(**{key: getattr(shard, key) for key in MergedShard.__struct_fields__})
            for shard in shards
        ],
        workers=[],
        skipped={name: _why_skipped(name, shards) for shard in shards for name in shard.skipped},
        git=first.git and first.git.replace(dirty=any(s.git and s.git.dirty for s in shards)),
        suites={name: _suite_plan(name, shards) for name in first.suites},
    )


def _why_skipped(name: str, shards: Sequence[Manifest]) -> Remark:
    reasons = added_up(shard.skipped[name] for shard in shards if name in shard.skipped)
    return reasons[0] if len(reasons) == 1 else Remark("; ".join(map(str, reasons)), "skipped")


def _suite_plan(name: str, shards: Sequence[Manifest]) -> SuiteResult:
    plan = shards[0].suites[name].replace(**_part(shards[0]).whole[name].to_json())
    if any(shard.suites[name].has_report for shard in shards) and name not in registry.reporters():
        plan.notes = [*plan.notes, _NO_REPORT]
    return plan


def _gating(parts: Sequence[Gating]) -> Gating | None:
    """What was asked is the same in each; what was found is put together."""
    if not parts:
        return None
    whole = parts[0].replace(
        narrowed_by=[each for each in parts[0].narrowed_by if each != "--shard"],
        added_on_resume=any(part.added_on_resume for part in parts),
        missing={},
        unanswered_pins={},
    )
    for part in parts:
        for suite, found in part.missing.items():
            whole.missing.setdefault(suite, {}).update(found)
        for suite, ids in part.unanswered_pins.items():
            whole.unanswered_pins.setdefault(suite, []).extend(ids)
    return whole
