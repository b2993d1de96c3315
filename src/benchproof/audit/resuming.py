"""Whether a stored run is the one that is being asked for again."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from benchproof import registry
from benchproof.core.errors import BadInput
from benchproof.core.json_types import Json, JsonObject
from benchproof.records import OUTCOMES, BackendInfo, Gating, Manifest, SuiteResult
from benchproof.records.bundle import Bundle
from benchproof.records.model_files import FILES

# Parts of a backend's description, or of a layer's in it, that may differ between equal runs.
NOT_IDENTITY = ("observed", "remarks")
_SUITE_CHANGES = {
    "data_sha256": "its data differs",
    "selection_sha256": "other cases are selected",
    "scorer_version": "it is scored in another way, so finish it with the version of benchproof "
    "that began it and then `benchproof regrade` it, or run again without --resume",
}


def find_earlier(named: Sequence[str], folder: Path, plan: Manifest) -> Bundle:
    """Among the runs named, or with none named among all, the latest one of this model."""
    bundles = [each for run in named for each in Bundle.matching(run, folder)]
    if len(bundles) == 1:
        return bundles[0]
    bundles = bundles or Bundle.all_in(folder)
    settings, who = registry.relevant(plan.settings, plan.suites), ("model", "backend", "base_url")
    of_model = [
        (
            stored.suites.keys() == plan.suites.keys(),
            registry.relevant(stored.settings, plan.suites) == settings,
            index,
        )
        for index, stored in enumerate(bundle.manifest() for bundle in bundles)
        if all(stored.settings.get(key) == settings.get(key) for key in who)
        and (stored.shard and stored.shard.index) == (plan.shard and plan.shard.index)
    ]
    if not of_model:
        name = settings.get("model") or settings.get("backend")
        raise BadInput(f"there is no run of {name} to resume in {folder}")
    # Two profiles may share a model, so equal suites and settings outrank a later start.
    return bundles[max(of_model)[-1]]


def check_same_work(
    earlier: Manifest, settings: JsonObject, suites: Mapping[str, SuiteResult]
) -> None:
    shared = earlier.suites.keys() & suites.keys()
    before, after = (registry.relevant(each, shared) for each in (earlier.settings, settings))
    changes = list(changes_between(before, after))
    for name in sorted({*earlier.suites, *suites}):
        then, now = earlier.suites.get(name), suites.get(name)
        if then is None or now is None:
            changes.append(f"suite {name} is {'new' if then is None else 'no longer selected'}")
        elif keys := [key for key in _SUITE_CHANGES if getattr(then, key) != getattr(now, key)]:
            changes.append(f"suite {name}: {_SUITE_CHANGES[keys[0]]}")
        elif then.facts.get("shots") != now.facts.get("shots"):
            changes.append(f"suite {name}: its shots differ")
    refuse(earlier, changes)


def carry_gates_over(earlier: Manifest, plan: Manifest) -> None:
    """A gate cannot be moved or dropped once results are known. One that is added says so."""
    then, now = gates_asked(earlier), gates_asked(plan)
    if then:
        keys = sorted({*then, *now})
        refuse(earlier, [f"its --{key} differs" for key in keys if then.get(key) != now.get(key)])
    if now and plan.gating:
        was_added = earlier.gating is not None and earlier.gating.added_on_resume
        plan.gating.added_on_resume = was_added or not then


def gates_asked(manifest: Manifest) -> JsonObject:
    gating = manifest.gating or Gating()
    files = {"baseline": gating.baseline, "thresholds": gating.thresholds}
    terms = {"margin": gating.margin, "tolerance": gating.tolerance, "parity": gating.parity}
    hashes = {key: file.sha256 for key, file in files.items() if file}
    return hashes | {key: value for key, value in terms.items() if value is not None}


def check_rows_unaltered(bundle: Bundle, earlier: Manifest) -> None:
    """A file that has lost its end is made whole again. An edited one must not get a new hash."""
    if bundle.raw_path.exists() and earlier.raw_sha256 not in (None, bundle.raw_sha256()):
        now = Counter((row.suite, row.outcome) for row in bundle.rows())
        then = {(n, o): getattr(s.counts, o) for n, s in earlier.suites.items() for o in OUTCOMES}
        if not now < Counter(then):
            refuse(earlier, [f"{bundle.raw_path.name} was changed after the run"])


def check_same_model(earlier: Manifest, backend: BackendInfo) -> None:
    # A run that ended before its backend opened has no answers to be consistent with.
    if earlier.backend.is_model is not None:
        # A run of an earlier version does not hold all that is known of a model today.
        known = {k: v for k, v in backend.facts.items() if k != FILES or k in earlier.backend.facts}
        refuse(earlier, model_differences(earlier.backend, backend.replace(facts=known)))


def model_differences(then: BackendInfo, now: BackendInfo) -> list[str]:
    return list(changes_between(then.identity, now.identity, "the model's "))


def refuse(earlier: Manifest, changes: list[str]) -> None:
    if changes:
        raise BadInput(f"cannot resume {earlier.run_id}: {'; '.join(changes)}")


def changes_between(then: Json, now: Json, name: str = "") -> Iterator[str]:
    if isinstance(then, dict) and isinstance(now, dict):
        for key in sorted({*then, *now} - {*NOT_IDENTITY}):
            yield from changes_between(then.get(key), now.get(key), f"{name}{key} ")
    elif then != (list(now) if isinstance(now, tuple) else now):
        yield f"{name}was {then!r} and is now {now!r}"
