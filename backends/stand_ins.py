"""The backends that are no model. Each is a module of this package, with a `create` function."""

from benchproof.registry import BackendSpec

MOCK, RANDOM, ORACLE, DECOY = (
    BackendSpec(f"benchproof.backends.{name}:create", is_model=False)
    for name in ("mock", "random", "oracle", "decoy")
)
REPLAY = BackendSpec(
    "benchproof.backends.replay:create",
    is_model=False,
    reads=lambda path: path.suffix.lower() in (".raw", ".jsonl", ".xlsx", ".csv", ".tsv"),
)
