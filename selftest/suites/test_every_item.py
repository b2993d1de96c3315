"""Every built-in item can be passed, and is failed by its plausible wrong answers."""

import pytest

from benchproof import registry
from benchproof.core.chat_cases import ChatCase
from benchproof.core.code_cases import CodeCase
from benchproof.graders.sandbox import sandbox_fault

# An episode, a timing or a distance has no right answer, and each has tests of its own.
SUITES = [
    suite
    for suite in registry.suites()
    if not (suite.files or suite.reads_user_file or suite.member)
    and suite.family not in ("vizdoom", "speed")
    and suite.name != "fidelity"
]


@pytest.mark.parametrize("suite", SUITES, ids=lambda suite: suite.name)
def test_right_answers_pass_and_wrong_ones_fail(project, suite):
    cases = suite.load(suite.settings(seed=7)).cases
    written = [case for case in cases if isinstance(case, ChatCase)]
    for case in written:
        assert case.right, f"{case.id} has no right answer"
        assert len(case.wrong) >= (2 if isinstance(case, CodeCase) else 1), (
            f"{case.id} needs wrong ones"
        )
    if any(isinstance(case, CodeCase) for case in cases) and (fault := sandbox_fault()):
        pytest.skip(fault)

    def counts(*options):
        result = project.run(f"--suite={suite.name}", "--seed=7", *options)
        return {name: n for name, n in result.manifest["suites"][suite.name]["counts"].items() if n}

    assert counts("--backend=oracle") == {"total": len(cases), "correct": len(cases)}
    samples = max((len(case.wrong) for case in written), default=1)
    rows = len(cases) * samples
    assert counts("--backend=decoy", f"--samples={samples}") == {"total": rows, "wrong": rows}
