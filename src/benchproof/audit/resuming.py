"""Whether a stored run is the one that is being asked for again."""

from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

from benchproof.core.errors import BadInput
from benchproof.core.json_types import Json, JsonObject
from benchproof.records.bundle import Bundle, read_raw
from benchproof.records.model_files import FILES

# Parts of a backend's description that may differ between equal runs.
_NOT_IDENTITY = ("observed", "remarks")
_SUITE_CHANGES = {
    "data_sha256": "its data differs",
    "selection_sha256": "other cases are selected",
    "scorer_version": "it is scored in another way",
}


def find_earlier(named: Sequence[str], folder: Path, plan: JsonObject) -> Bundle:
    """Among the runs named, or with none named among all, the latest one of this model."""
    bundles = [each for run in named for each in Bundle.matching(run, folder)]
    if len(bundles) == 1:
        return bundles[0]
    bundles = bundles or Bundle.all_in(folder)
    settings, who = plan["settings"], ("model", "backend", "base_url")
    of_model = [
        (stored["suites"].keys() == plan["suites"].keys(), stored["settings"] == settings, index)
        for index, stored in enumerate(bundle.read_manifest() for bundle in bundles)
        if all(stored["settings"].get(key) == settings.get(key) for key in who)
        and stored.get("shard", {}).get("index") == plan.get("shard", {}).get("index")
    ]
    if not of_model:
        name = settings.get("model") or settings.get("backend")
        raise BadInput(f"there is no run of {name} to resume in {folder}")
    # Two profiles may share a model, so equal suites and settings outrank a later start.
    return bundles[max(of_model)[-1]]


def check_same_work(earlier: JsonObject, settings: JsonObject, suites: JsonObject) -> None:
    changes = list(changes_between(earlier["settings"], settings))
    for name in sorted({*earlier["suites"], *suites}):
        then, now = earlier["suites"].get(name), suites.get(name)
        if then is None or now is None:
            changes.append(f"suite {name} is {'new' if then is None else 'no longer selected'}")
        elif what := [words for key, words in _SUITE_CHANGES.items() if then[key] != now[key]]:
            changes.append(f"suite {name}: {what[0]}")
    refuse(earlier, changes)


def carry_gates_over(earlier: JsonObject, plan: JsonObject) -> None:
    """A gate cannot be moved or dropped once results are known. One that is added says so."""
    then, now = gates_asked(earlier), gates_asked(plan)
    if then:
        keys = sorted({*then, *now})
        refuse(earlier, [f"its --{key} differs" for key in keys if then.get(key) != now.get(key)])
    if now and (not then or earlier["gating"].get("added_on_resume")):
        plan["gating"]["added_on_resume"] = True


def gates_asked(manifest: JsonObject) -> JsonObject:
    gating = manifest.get("gating", {})
    files = {key: gating[key]["sha256"] for key in ("baseline", "thresholds") if key in gating}
    return files | {key: gating[key] for key in ("margin", "tolerance", "parity") if key in gating}


def check_rows_unaltered(bundle: Bundle, earlier: JsonObject) -> None:
    """A file that has lost its end is made whole again. An edited one must not get a new hash."""
    if earlier["raw_sha256"] is None or not bundle.raw_path.exists():
        return
    if bundle.raw_sha256() != earlier["raw_sha256"]:
        now = Counter((row["suite"], row["outcome"]) for row in read_raw(bundle.raw_path))
        then = Counter(
            {
                (name, outcome): count
                for name, suite in earlier["suites"].items()
                for outcome, count in suite["counts"].items()
                if outcome != "total"
            }
        )
        if not now < then:
            refuse(earlier, [f"{bundle.raw_path.name} was changed after the run"])


def check_same_model(earlier: JsonObject, backend: JsonObject) -> None:
    # A run that ended before its backend opened has no answers to be consistent with.
    if earlier["backend"]["is_model"] is not None:
        # A run of an earlier version does not hold all that is known of a model today.
        known = {k: v for k, v in backend.items() if k != FILES or FILES in earlier["backend"]}
        refuse(earlier, model_differences(earlier["backend"], known))


def model_differences(then: Json, now: Json) -> list[str]:
    return list(changes_between(then, now, "the model's "))


def refuse(earlier: JsonObject, changes: list[str]) -> None:
    if changes:
        raise BadInput(f"cannot resume {earlier['run_id']}: {'; '.join(changes)}")


def changes_between(then: Json, now: Json, name: str = "") -> Iterator[str]:
    if isinstance(then, dict) and isinstance(now, dict):
        for key in sorted({*then, *now} - {*_NOT_IDENTITY}):
            yield from changes_between(then.get(key), now.get(key), f"{name}{key} ")
    elif then != (list(now) if isinstance(now, tuple) else now):
        yield f"{name}was {then!r} and is now {now!r}"
