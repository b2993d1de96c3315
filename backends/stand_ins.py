"""The backends that are no model."""

from benchproof.registry import BackendSpec

MOCK, RANDOM, ORACLE, DECOY = (
    BackendSpec(f"benchproof.backends.{factory}", is_model=False)
    for factory in ("mock:Mock", "random:Random", "oracle:Oracle", "oracle:Decoy")
)
REPLAY = BackendSpec(
    "benchproof.backends.replay:create",
    is_model=False,
    reads=lambda path: path.suffix.lower() in (".raw", ".jsonl", ".xlsx", ".csv", ".tsv"),
)
