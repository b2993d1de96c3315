"""The table of several models."""

import math
import re

from benchproof.records.environment import gpu_names
from selftest.bundles import command, item, store
from selftest.project import ticket
from selftest.scripted_server import server  # noqa: F401
from selftest.suites.speed.test_runs import CHAT, answer


def cells(markdown):
    titles, _, *rows = (
        line.strip("| ").split(" | ") for line in markdown.splitlines() if line[:1] == "|"
    )
    return {row[0]: dict(zip(titles[1:], row[1:], strict=True)) for row in rows}


def served(size, build="b7"):
    return {"served_by": {"kind": "llama-server", "build": build, "weights": {"bytes": size}}}


def test_a_row_for_each_model_with_what_differs_under_it(tmp_path, capsys):
    hardware = {"cpu": "Ryzen", "cores": 8, "memory_gib": 32, "gpus": ["RTX 4090"]}
    runs = [
        store(tmp_path, name, rows, backend=served(size, build), hardware=hardware).manifest_path
        for name, size, build, rows in [
            ("home/f16", 16_070_000_000, "b7", [item(n, n < 8) for n in range(10)]),
            ("home/q|2", 88_000_000, "b9", [item(0), item(1, "wrong"), item(2, "unsupported")]),
        ]
    ]
    code, output = command(capsys, "show", *runs, "--markdown")
    assert code == 0
    assert cells(output) == {
        "f16": {"size": "16.07 GB", "s accuracy": "80.0% (49.0-94.3%)"},
        "q\\|2": {"size": "88 MB", "s accuracy": "50.0% (9.5-90.5%)"},
    }
    for line in (
        "- NOT THE SAME CASES for every model: s\n",
        "- q\\|2: s: 1 of 3 unsupported\n",
        "- hardware: Ryzen, 8 cores, 32 GiB, RTX 4090, ",
        "- f16: build: llama-server b7",
        "- q\\|2: build: llama-server b9",
    ):
        assert line in output
    assert command(capsys, "show", *runs, "--markdown", "--misses")[0] == 4


def test_an_engine_run_of_several_models_ends_with_their_speeds(project, server):  # noqa: F811
    server.on("GET /v1/models", {"data": [{"id": name, "context_length": 4000} for name in "ab"]})
    server.on(f"POST {CHAT}", lambda request: answer(request.body))
    words = ("--suite=engine", "--engine-lengths=500", "--repeats=1", "--model=a", "--model=b")
    result = project.run(f"--base-url={server.url}", *words)
    titles, *rows = result.output.partition("all models =")[2].splitlines()[1:4]
    assert re.split("  +", titles) == ["model", "prefill/s at 500", "decode/s at 500"]
    for row, bundle in zip(rows, result.bundles, strict=True):
        metrics = bundle.manifest().suites["engine"].metrics
        prefill, decode = (metrics[f"{each}_tokens_per_s"].value for each in ("prefill", "decode"))
        assert row.split() == [bundle.manifest().backend.model, f"{prefill:,.0f}", f"{decode:,.1f}"]
    assert "the client's hardware: " in result.output


def test_gpus_are_named_from_a_simulated_tree_of_the_drivers_files(project):
    assert gpu_names(project.folder) == []
    project.write(
        "proc/driver/nvidia/gpus/0000:01:00.0/information", "Model: \t RTX 4090\nIRQ: 1\n"
    )
    project.write("sys/class/drm/card1/device/product_name", "Radeon PRO W7900\n")
    project.write("sys/class/drm/card2/device/product_name", "\n")
    assert gpu_names(project.folder) == ["RTX 4090", "Radeon PRO W7900"]


def test_decisions_show_their_distance_from_the_first_run(project):
    project.write_rows("t.jsonl", [ticket(f"t{n}") for n in range(4)])
    for name, odds in {"a": [0.8] * 4, "b": [0.8] * 4, "c": [0.8, 0.8, 0.8, 0.2]}.items():
        rows = [
            {"id": f"t{n}", "probabilities": {"billing": p, "tech": 1 - p}}
            for n, p in enumerate(odds)
        ]
        project.write_rows(f"{name}.jsonl", rows)
    result = project.run("--cases=t.jsonl", "--model=[abc].jsonl")
    assert "1 of 4" in result.output.partition("all models")[2]
    posted = project.benchproof("show", *(each.run_id for each in result.bundles), "--markdown")
    rows = cells(posted.output)
    assert [rows[f"{name}.jsonl"]["t changed"] for name in "abc"] == ["\\-", "0 of 4", "1 of 4"]
    assert rows["c.jsonl"]["t kl"].startswith(f"{0.6 * math.log(4) / 4:.2g} (")
    assert "measured from a.jsonl" in posted.output
