import platform
import resource
import shutil
from functools import partial

import pytest

from benchproof.graders.sandbox import Limits, Sandbox, SandboxFault, pool

OWN_TEST = """
async def test_double(bench_model, bench_sandbox):
    from benchproof.graders.code import assert_code
    await assert_code("def double(n): return 2 * n", "assert double(4) == 8", bench_sandbox)
"""


def simulate_bwrap(folder, monkeypatch, script):
    (folder / "bwrap").write_text(f"#!/bin/sh\n{script}\n")
    (folder / "bwrap").chmod(0o755)
    monkeypatch.setenv("PATH", str(folder))


def test_a_test_of_your_own(project, bench_sandbox):
    assert project.guest(OWN_TEST, "--bench-backend=mock").outcomes.popitem()[1] == "correct"


def test_it_starts_under_a_limit_on_cpu_time(project, bench_sandbox):
    limit = partial(resource.setrlimit, resource.RLIMIT_CPU, (100, 100))
    result = project.guest(OWN_TEST, "--bench-backend=mock", preexec_fn=limit)
    assert [*result.outcomes.values()] == ["correct"]


def test_the_grade_says_that_the_code_got_more_time(project, bench_sandbox):
    slow = "import time\ndef double(n): return time.sleep(0.5) or 2 * n"
    row = {"prompt": "Write double(n).", "tests": "assert double(4) == 8", "solution": slow}
    project.write_rows("code.jsonl", [row])
    tests = """
        from benchproof.graders.sandbox import Limits, Sandbox

        @pytest.mark.parametrize("case", load_cases("code.jsonl"))
        async def test_it(bench_model, case):
            with Sandbox(Limits(seconds=0.3)) as sandbox:
                await assert_code(await bench_model.chat(case.messages), case, sandbox)
    """
    [row] = project.guest(tests, "--bench-backend=oracle").rows
    assert row["outcome"] == "correct"
    assert row["grades"][0]["seconds_allowed"] > 0.3


def test_without_bwrap_it_skips_and_says_how_to_get_it(project):
    project.env["PATH"] = str(project.folder)
    output = project.guest(OWN_TEST, "--bench-backend=mock", "-rs").output
    assert "1 skipped" in output
    assert "install bubblewrap" in output or platform.system() != "Linux"


def test_macos_needs_a_container(monkeypatch):
    monkeypatch.setattr(platform, "system", lambda: "Darwin")
    with pytest.raises(SandboxFault, match="Linux container"):
        Sandbox()


def test_blocked_user_namespaces(bench_sandbox, tmp_path, monkeypatch):
    simulate_bwrap(tmp_path, monkeypatch, "echo 'bwrap: No permissions' >&2; exit 1")
    with pytest.raises(SandboxFault, match=r"bwrap: No permissions.*user namespaces.*sysctl"):
        Sandbox()


def test_without_namespaces_of_its_own_each_sample_gets_a_new_bwrap(
    bench_sandbox, tmp_path, monkeypatch
):
    withhold = 'for w; do shift; [ "$w" = CAP_SYS_ADMIN ] && w=CAP_CHOWN; set -- "$@" "$w"; done'
    simulate_bwrap(tmp_path, monkeypatch, f'{withhold}; exec {shutil.which("bwrap")} "$@"')
    with Sandbox() as sandbox:
        assert not sandbox.reuse


@pytest.mark.parametrize(("swapped", "by"), [("_GOOD", "_BAD"), ("_BAD", "_GOOD")])
def test_a_sandbox_that_misjudges_is_refused(bench_sandbox, monkeypatch, swapped, by):
    monkeypatch.setattr(pool, swapped, getattr(pool, by))
    with pytest.raises(SandboxFault, match=f"a known {swapped[1:].lower()} solution"):
        Sandbox()


@pytest.mark.parametrize("seconds", [0, -1, float("inf"), float("nan")])
def test_a_limit_is_a_number_above_zero(seconds):
    with pytest.raises(ValueError, match="`seconds`"):
        Limits(seconds=seconds)
