"""The shards of a run as one bundle, with the figures and gates of the whole."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

from benchproof.audit.resuming import changes_between, gates_asked, model_differences
from benchproof.audit.stored import current_manifest
from benchproof.audit.tallies import added_up
from benchproof.core.errors import BadInput
from benchproof.core.json_types import JsonObject, digest
from benchproof.gates.baseline import Baseline, load_baseline
from benchproof.gates.gate import some
from benchproof.gates.judging import judge
from benchproof.plugin.recorder import Recorder
from benchproof.records.bundle import Bundle, read_raw
from benchproof.stats.figures import built_in_reporters

_PLAN = ("data_sha256", "source_sha256", "scorer_version", "available", "notes", "facts")


def merge(bundles: Sequence[Bundle], folder: Path, label: str | None) -> Bundle:
    """Nothing is written unless the shards are one run, whole."""
    shards = sorted(
        ((_finished_shard(b), b) for b in bundles), key=lambda s: s[0]["shard"]["index"]
    )
    manifests = [manifest for manifest, _ in shards]
    first = manifests[0]
    for other in manifests[1:]:
        if changes := list(_differences(first, other)):
            names = f"{other['run_id']} is not of the same run as {first['run_id']}"
            raise BadInput(f"{names}: {'; '.join(changes)}")
    _check_indices(manifests)
    skipped = _check_rows(shards)
    baseline = _baseline(first)

    bundle = Bundle.new(folder, label or first["backend"]["model"] or first["backend"]["name"])
    with bundle.claimed():
        recorder = Recorder(bundle, _plan(manifests, label), Path.cwd(), None)
        recorder.manifest |= _circumstances(manifests)
        with bundle.writing():
            try:
                for _, shard in shards:
                    for row in read_raw(shard.raw_path):
                        recorder.append(row)
            except OSError:
                recorder.abandon()
                raise

        def gates(manifest: JsonObject) -> JsonObject:
            return {"gates": judge(manifest, lambda: read_raw(bundle.raw_path), baseline)}

        recorder.close(skipped, None, built_in_reporters(), {}, gates)
    return bundle


def _circumstances(manifests: Sequence[JsonObject]) -> JsonObject:
    first = manifests[0]
    return {
        "git": first["git"] and first["git"] | {"dirty": any(m["git"]["dirty"] for m in manifests)},
        "packages": first["packages"],
        "hardware": first["hardware"],
        "started": min(each["started"] for each in manifests),
    }


def _finished_shard(bundle: Bundle) -> JsonObject:
    manifest = current_manifest(bundle)
    if "shard" not in manifest:
        raise BadInput(f"{bundle.run_id} is not a shard: it was run without --shard")
    if manifest["status"] != "complete":
        why = manifest["status_reason"] or "it has not finished"
        raise BadInput(f"{bundle.run_id} would leave a gap ({why}): finish it with --resume")
    if not bundle.raw_path.is_file():
        raise BadInput(f"{bundle.raw_path} is missing: put it beside its manifest")
    if bundle.raw_sha256() != manifest["raw_sha256"]:
        raise BadInput(f"{bundle.raw_path} has changed since its run")
    return manifest


def _differences(one: JsonObject, other: JsonObject) -> Iterator[str]:
    def same(manifest: JsonObject) -> JsonObject:
        suites = {
            name: {key: suite[key] for key in ("data_sha256", "scorer_version")}
            | {"the hash of its tests' code": suite.get("source_sha256")}
            | manifest["shard"]["whole"][name]
            for name, suite in manifest["suites"].items()
        }
        return {
            "the number of shards": manifest["shard"]["count"],
            "the setting": manifest["settings"],
            "the gate": gates_asked(manifest),
            "the commit": (manifest["git"] or {}).get("commit"),
            "benchproof": manifest["packages"].get("benchproof"),
            "suite": suites,
        }

    yield from changes_between(same(one), same(other))
    yield from model_differences(one["backend"], other["backend"])


def _check_indices(manifests: Sequence[JsonObject]) -> None:
    count, runs = manifests[0]["shard"]["count"], defaultdict(list)
    for manifest in manifests:
        runs[manifest["shard"]["index"]].append(manifest["run_id"])
    for index, names in runs.items():
        if len(names) > 1:
            raise BadInput(f"the shards overlap: {' and '.join(names)} are both {index}/{count}")
    if missing := [f"{index}/{count}" for index in range(1, count + 1) if index not in runs]:
        raise BadInput(f"the shards leave a gap: {some(missing)} not given")


def _check_rows(shards: Sequence[tuple[JsonObject, Bundle]]) -> int:
    """That the rows make up the whole selection, each once. Returns how many were skipped."""
    seen: dict[str, Counter[tuple[str, int]]] = defaultdict(Counter)
    for _, bundle in shards:
        for row in read_raw(bundle.raw_path):
            seen[row["suite"]][row["id"], row["sample"]] += 1
    skipped = 0
    for name, whole in shards[0][0]["shard"]["whole"].items():
        if twice := [item for (item, _), times in seen[name].items() if times > 1]:
            raise BadInput(f"the shards overlap: {name} has {some(twice)} twice")
        lacking = whole["planned"] - len(seen[name])
        if lacking > 0 and any(name in manifest["skipped"] for manifest, _ in shards):
            skipped += lacking
        elif digest(sorted(item for item, _ in seen[name])) != whole["selection_sha256"]:
            raise BadInput(f"the shards leave a gap: their rows are not {name}'s selected cases")
    return skipped


def _baseline(manifest: JsonObject) -> Baseline | None:
    if (described := manifest.get("gating", {}).get("baseline")) is None:
        return None
    baseline = load_baseline(Path(described["path"]).expanduser())
    if baseline.sha256 != described["sha256"]:
        raise BadInput(f"{described['path']} is not the baseline that the shards were run with")
    return baseline


def _plan(manifests: Sequence[JsonObject], label: str | None) -> JsonObject:
    first = manifests[0]
    remarks = [each for manifest in manifests for each in manifest["backend"].get("remarks", [])]
    if any(each["hardware"] != first["hardware"] for each in manifests):
        remarks.append("shards ran on different hardware")
    invocation = {key: value for key, value in first["invocation"].items() if key != "shard"}
    gating = _gating([each["gating"] for each in manifests if "gating" in each])
    optional = {"gating": gating, "bars": first.get("bars")}
    kept = ("run_id", "raw_sha256", "git", "hardware", "packages")
    return {
        "backend": first["backend"] | ({"remarks": added_up(remarks)} if remarks else {}),
        "settings": first["settings"],
        "invocation": invocation | ({"label": label} if label else {}),
        "selection": first["selection"],
        **{key: value for key, value in optional.items() if value},
        "merged_from": [{key: each[key] for key in kept} for each in manifests],
        "skipped": _skipped(manifests),
        "suites": {name: _suite_plan(name, manifests) for name in first["suites"]},
    }


def _skipped(manifests: Sequence[JsonObject]) -> dict[str, str]:
    reasons = defaultdict(list)
    for manifest in manifests:
        for name, why in manifest["skipped"].items():
            reasons[name].append(why)
    return {name: "; ".join(added_up(each)) for name, each in reasons.items()}


def _suite_plan(name: str, manifests: Sequence[JsonObject]) -> JsonObject:
    plan = {key: value for key, value in manifests[0]["suites"][name].items() if key in _PLAN}
    has_report = any("findings" in each["suites"][name] for each in manifests)
    if has_report and name not in built_in_reporters():
        plan["notes"] = [*plan["notes"], "WITHOUT ITS OWN REPORT, which only its tests can make"]
    return dict(plan | manifests[0]["shard"]["whole"][name])


def _gating(parts: Sequence[JsonObject]) -> JsonObject:
    """What was asked is the same in each; what was found is put together."""
    whole = {key: value for part in parts for key, value in part.items()}
    missing: JsonObject = defaultdict(dict)
    unanswered: JsonObject = defaultdict(list)
    for part in parts:
        for suite, found in part.get("missing", {}).items():
            missing[suite] |= found
        for suite, ids in part.get("unanswered_pins", {}).items():
            unanswered[suite] += ids
    if whole:
        whole["narrowed_by"] = [each for each in whole["narrowed_by"] if each != "--shard"]
    found = {"missing": dict(missing), "unanswered_pins": dict(unanswered)}
    return whole | {key: value for key, value in found.items() if value}
