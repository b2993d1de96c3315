"""`--reuse`: finds the stored runs whose model and settings are this run's."""

from collections.abc import Iterator
from dataclasses import fields

from benchproof import registry
from benchproof.audit.resuming import changes_between, model_differences
from benchproof.backends.reuse import EarlierAnswers
from benchproof.core.errors import BadInput
from benchproof.core.json_types import Json, JsonObject, storable
from benchproof.core.masking import masked_run
from benchproof.core.options import recorded
from benchproof.plugin.state import Bench, Run
from benchproof.records import BackendInfo
from benchproof.records.bundle import Bundle
from benchproof.records.environment import loaded_packages
from benchproof.records.model_files import FILES

# The keys of an identity that stand for the weights themselves, and not for their name.
_OF_WEIGHTS = ("weights_sha256", "gguf_sha256", "revision", "digest")


def earlier_answers(bench: Bench, run: Run, model: BackendInfo) -> EarlierAnswers:
    settings = bench.settings
    if settings.baseline is not None and settings.margin is None:
        raise BadInput("a parity gate must hear the model again: leave out --reuse")
    # A server may not be serving the file that is hashed here.
    is_file = "model" in model.facts.get(FILES, {}) and not run.model.base_url
    if not (model.is_model and (is_file or _names_weights(model.facts))):
        raise BadInput(
            f"--reuse cannot identify the weights of {run.model.name}, so it cannot tell whether "
            "they have changed: leave it out"
        )
    named = [Bundle.find(name, bench.results_dir) for name in settings.reuse or ()]
    usable = []
    for bundle in named or reversed(Bundle.all_in(bench.results_dir)):
        if not (obstacle := next(_obstacles(bundle, run, model), None)):
            usable.append((bundle.run_id, bundle.rows()))
        elif named and len(bench.runs) == 1:
            raise BadInput(f"cannot reuse {bundle.run_id}: {obstacle}")
    return EarlierAnswers(usable, is_sampled=run.model.temperature > 0)


def _names_weights(facts: Json) -> bool:
    return isinstance(facts, dict) and (
        any(map(facts.get, _OF_WEIGHTS)) or any(map(_names_weights, facts.values()))
    )


def _obstacles(bundle: Bundle, run: Run, model: BackendInfo) -> Iterator[str]:
    try:
        stored = bundle.manifest()
    except BadInput as fault:
        yield str(fault)
        return
    yield from model_differences(stored.backend, model)
    now = masked_run(storable({"settings": recorded(run.model, "settings")}))["settings"]
    yield from changes_between(_of_the_model(stored.settings), _of_the_model(now))
    for name, version in loaded_packages().items():
        yield from changes_between(stored.packages.get(name, version), version, f"{name} ")
    if not bundle.raw_path.exists() or stored.raw_sha256 != bundle.raw_sha256():
        yield "it did not end, or its rows have been changed"


def _of_the_model(settings: JsonObject) -> JsonObject:
    own = {each.name for each in fields(registry.model_table())}
    return {name: value for name, value in registry.relevant(settings, ()).items() if name in own}
