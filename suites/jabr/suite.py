"""jabr/classifier-benchmark (CC0 1.0): synthetic cases, written and cross-reviewed by LLMs."""

from functools import partial

from benchproof.core.downloads import DataFile
from benchproof.loaders.jabr import lock_digest
from benchproof.loaders.load import load_cases
from benchproof.suite import Loaded, Suite

_UPSTREAM = "https://raw.githubusercontent.com/jabr/classifier-benchmark"


def _version(
    version: str, commit: str, digest: str, about: str, published: dict[str, float]
) -> Suite:
    name = f"jabr-{version}"
    # The lock digest covers the cases and not the comments, which differ between commits.
    file = DataFile(
        f"jabr/{version}.toml",
        f"{_UPSTREAM}/{commit}/cases/{version}.toml",
        digest,
        partial(lock_digest, suite_name=version),
    )
    references = [
        {"name": model, "metric": "accuracy", "value": value} for model, value in published.items()
    ]
    facts = {"references": references} if references else {}
    return Suite(
        name=name,
        family="jabr",
        about=about,
        files=(file,),
        load=lambda _: Loaded(load_cases(file.checked_path(name), suite=name), facts=facts),
        scorer_version=2,
    )


V1 = _version(
    "v1",
    "c5137a7e6bcf8553c3fda32df046a6ac3226b9ca",
    "22342af4e2c68f02964a684a7d5876211e6ac5c073931468e8e7a174c8cf072c",
    "8 everyday classification tasks",
    {"Jev 1.13": 76 / 78, "Von 1.0.1": 72 / 78, "GLiNER2": 0.795, "Laya": 0.615},
)
V2 = _version(
    "v2",
    "f5d8ce11742592f380056145725b38cd64f1b93e",
    "f9d74c2885657a21690f10e5ca76e4a273b82e851fb61e9f6c00f9dc00d02ceb",
    "49 classification tasks",
    # Early published tables count 869 cases, and the locked version has 866.
    {},
)
SUITES = (V1, V2)
