"""HumanEval+ and MBPP+ (Liu et al., Apache-2.0), in the release that has ready tests."""

from benchproof.core.downloads import DataFile, file_sha256
from benchproof.suite import Loaded, Suite


def _suite(name: str, about: str, release: str, stem: str, digest: str) -> Suite:
    path = f"{stem}-OriginFmt.jsonl.gz"
    url = f"https://raw.githubusercontent.com/evalplus/{release}/{path}"
    file = DataFile(f"{name}/{path}", url, digest, file_sha256)

    def load(_: object) -> Loaded:
        from benchproof.suites.evalplus.cases import load

        return load(name, file.checked_path(name))

    return Suite(
        name=name, family="evalplus", about=about, files=(file,), load=load, on_request=True
    )


HUMANEVAL = _suite(
    "humaneval-plus",
    "HumanEval+: 164 functions to complete, tested in the sandbox",
    "humanevalplus_release/200defce9e3429d28ca215b6dd061c0f7f31c18b",
    "HumanEvalPlus",
    "daa7661c8189924068069b0872a440b491edb60f8bdf431d5957adc88d18bae5",
)
MBPP = _suite(
    "mbpp-plus",
    "MBPP+: 378 short programs, tested in the sandbox",
    "mbppplus_release/dadf43da556a00f7bacd71cb154f2932757d9144",
    "MbppPlus",
    "7a5aec547b134fa297ee6c45f829298aa3f58de02547b8d8a5c3d85d9cb10efc",
)
SUITES = (HUMANEVAL, MBPP)
