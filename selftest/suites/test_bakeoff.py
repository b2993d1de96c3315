import re

from selftest.gguf_model import WITH_TOOLS, llama_server_binary, smol_gguf


def test_the_suites_run_through_a_real_llama_server(project):
    llama_server_binary()
    result = project.run(
        "--suite=code,numeric,agent",
        "--limit=2",
        "--context-lengths=1500",
        f"--model={smol_gguf()}",
        "--server-arg=--chat-template-file",
        f"--server-arg={WITH_TOOLS}",
        "--preset=bakeoff",
        "--guard=off",
        "--samples=1",
        "--max-tokens=16",
    )
    assert (result.code, result.manifest["skipped"]) == (0, {}), result.output
    for name in ("code", "numeric", "agent", "long-context"):
        counts, metrics = (result.manifest["suites"][name][key] for key in ("counts", "metrics"))
        assert counts["correct"] + counts["wrong"] == 2
        assert metrics["first_answer_p50_ms"]["value"] > 0
    # Sixteen tokens hold no program, and a reply that is cut off earns nothing.
    assert re.search(r"\ncode +2 +0.0% .*cut off 100.0%", result.output)
    assert re.search(r"\ncode +0/2 +[\d,]+ +16 +0 +[\d.]+ +[\d.]+", result.output), result.output


def test_without_bubblewrap_code_cases_skip_and_say_how_to_get_it(project):
    project.env["PATH"] = str(project.folder)
    alone = project.run("--suite=code", "--backend=oracle")
    assert (alone.code, alone.rows) == (1, [])
    assert "bubblewrap" in alone.manifest["skipped"]["code"]
    assert "to resume" not in alone.output
    beside = project.run("--suite=code,numeric", "--backend=oracle")
    assert (beside.code, list(beside.manifest["skipped"])) == (0, ["code"])
