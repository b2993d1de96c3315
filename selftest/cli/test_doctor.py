import os
import re
import socket
import tomllib
from importlib import metadata

import pytest

from benchproof import registry
from benchproof.backends.extras import check_extra
from benchproof.backends.hf import spec as hf_spec
from benchproof.backends.onnx import spec as onnx_spec
from benchproof.cli import main
from benchproof.fixtures.contention import gpus
from benchproof.suite import Finding, Suite
from selftest.backends.managed.parts import write_gguf
from selftest.gguf_model import llama_server_binary
from selftest.project import ROOT
from selftest.scripted_server import ScriptedServer


@pytest.fixture
def examine(project, monkeypatch, capsys):
    """Runs the command without the extras, whose import is slow."""
    monkeypatch.chdir(project.folder)
    monkeypatch.setenv("BENCHPROOF_DATA", str(project.folder / "data"))
    monkeypatch.delenv("LLAMA_SERVER", raising=False)
    for module in (hf_spec, onnx_spec):
        monkeypatch.setattr(
            module,
            "check_extra",
            lambda e, _, devices: check_extra(e, ["no-such-package"], devices),
        )
    return lambda: (main(["doctor"]), findings(capsys.readouterr().out))


def findings(output):
    rows = (re.split(r" {2,}", line, maxsplit=2) for line in output.splitlines()[1:])
    return {subject: f"{state}: {detail}" for state, subject, detail in rows}


def test_a_machine_with_everything_and_nothing_is_contacted_or_revealed(project_with_data):
    project, program = project_with_data, llama_server_binary()
    with socket.create_server(("127.0.0.1", 0)) as listener:
        url = f"http://127.0.0.1:{listener.getsockname()[1]}"
        project.env |= {"BENCH_URL": f"{url}/canary", "BENCH_KEY": "canary", "HF_ENDPOINT": url}
        project.write("benchproof.toml", '[profiles.far]\nmodel = "org/repo:m.gguf"')
        result = project.benchproof("doctor")
        listener.setblocking(False)
        with pytest.raises(BlockingIOError):
            listener.accept()
    found = findings(result.output)
    assert result.code == 0
    assert "canary" not in result.output
    assert found["BENCH_KEY"] == found["BENCH_URL"] == "-: set"
    assert re.fullmatch(rf"ok: {re.escape(program)}, build \d+ \(\w+\)", found["llama-server"])
    assert found["suite jabr-v1"] == "ok: hashes checked"
    assert found["extra hf"].startswith(f"ok: torch {metadata.version('torch')}")
    assert "devices: cpu" in found["extra hf"]
    assert "CPU" in found["extra onnx"]
    assert found["profile far"] == "missing: org/repo:m.gguf is not downloaded yet"


def test_a_bare_machine_is_told_how_to_get_each_thing(project):
    project.env |= {"PATH": str(project.folder), "LLAMA_SERVER": ""}
    project.write("torch.py", "raise OSError('libcudnn.so is missing')")
    result = project.benchproof("doctor")
    found = findings(result.output)
    assert re.match(r"missing: .* install .*llama\.cpp", found["llama-server"])
    assert re.match(r"missing: .*bubblewrap", found["sandbox"])
    assert found["suite jabr-v1"].endswith("run `benchproof fetch jabr-v1`")
    assert found["other suites"] == "ok: need no data files"
    assert found["extra hf"].startswith("broken: torch does not load (libcudnn.so is missing)")
    assert result.code == 1


@pytest.mark.parametrize(
    ("devices", "expected"),
    [
        ("  BLAS: MKL (0 MiB, 0 MiB free)", "missing: it sees no GPU"),
        ("  CUDA0: RTX 4090 (24080 MiB, 23000 MiB free)", "ok: CUDA0: RTX 4090 (24080 MiB"),
    ],
)
def test_gpu_offload_from_a_simulated_listing(examine, project, monkeypatch, devices, expected):
    script = f"#!/bin/sh\necho '  Device 0: noise' >&2; echo 'Available devices:'; echo '{devices}'"
    project.write("server", script).chmod(0o755)
    monkeypatch.setenv("LLAMA_SERVER", str(project.folder / "server"))
    code, found = examine()
    assert found["GPU offload"].startswith(expected)
    assert found["extra hf"].endswith("pip install '.[hf]'")
    assert code == 0


def test_what_is_broken_fails_the_command(examine, project, monkeypatch):
    project.write("server", "#!/bin/sh\necho 'no libcuda.so' >&2; exit 127").chmod(0o755)
    monkeypatch.setenv("LLAMA_SERVER", str(project.folder / "server"))
    project.write("benchproof.toml", "[profiles.a]\nmodel = 'm.gguf'\ntemprature = 1")
    suite = next(suite for suite in registry.suites() if suite.name == "jabr-v1")
    project.write(os.path.join("data", suite.files[0].name), "other data")
    code, found = examine()
    assert code == 1
    assert re.match(r"broken: .*status 127: no libcuda", found["llama-server"])
    assert re.match(r"broken: .*Did you mean temperature", found["benchproof.toml"])
    assert re.match(r"broken: .*is not the pinned file", found["suite jabr-v1"])


def test_the_guards_readings_are_shown_and_its_routers_are_not_contacted(
    examine, project, monkeypatch
):
    monkeypatch.setattr(gpus, "DRM", project.folder)
    for card, percent in [("card0", "80"), ("card1", "")]:
        project.write(f"{card}/device/vendor", "0x1002")
        project.write(f"{card}/device/gpu_busy_percent", percent)
    with ScriptedServer() as router:
        project.write("benchproof.toml", f"[guard]\nrouters = ['{router.url}']")
        code, found = examine()
    assert (code, router.requests) == (0, [])
    assert found["extra nvidia"].startswith("ok: nvidia-ml-py")
    assert re.match(r"ok: (busy|quiet): other processes use", found["guard cpu"])
    assert found["guard gpu card0"] == "ok: busy: 80% busy"
    assert found["guard gpu card1"].startswith("missing: unknown")
    assert router.url in found["guard routers"]


def test_each_profile_is_checked(examine, project):
    llama_server_binary()
    write_gguf(project.folder / "m.gguf")
    project.write(
        "benchproof.toml",
        """
        [profiles]
        fine = {model = "m.gguf"}
        lost = {model = "lost.gguf"}
        fixed = {model = "m.gguf", server_args = ["--port", 1]}
        keyed = {model = "m", base_url = "http://127.0.0.1:1/v1", key_env = "UNSET_KEY"}
        """,
    )
    code, found = examine()
    assert code == 1
    assert found["profile fine"] == "ok: backend openai"
    assert found["profile lost"].startswith("missing: there is no file")
    assert found["profile fixed"].startswith("broken: leave out --port")
    assert found["profile keyed"] == "missing: its key: set UNSET_KEY"


def test_a_plug_ins_own_check_is_shown_and_one_that_raises_costs_no_other(examine, monkeypatch):
    registry.run_table()  # It is kept, and must not be made from the suites below.
    checks = {"raising": lambda: 1 / 0, "own": lambda: [Finding("missing", "engine", "install it")]}
    suites = [Suite(name=name, about="", load=print, doctor=each) for name, each in checks.items()]
    monkeypatch.setattr(registry, "suites", lambda: suites)
    code, found = examine()
    assert (code, found["engine"]) == (1, "missing: install it")
    assert found["raising"].startswith("broken: its check raised ZeroDivisionError")


def test_every_extra_is_checked(examine):
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    _, found = examine()
    checked = {subject.split()[1] for subject in found if subject.startswith("extra ")}
    assert checked == project["optional-dependencies"].keys() - {"dev"}
