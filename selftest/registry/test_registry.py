import json
import subprocess
import sys
from dataclasses import fields

import pytest

from benchproof import registry
from benchproof.cli import main
from benchproof.core.settings import ModelSettings, RunSettings

HEAD = """
from dataclasses import dataclass
from benchproof import DecisionCase, Question
from benchproof.backends import BackendSpec, ModelSettings
from benchproof.suite import Finding, Loaded, RunSettings, Suite, option

def suites(name, settings=RunSettings, of=None, **more):
    question = Question.choice("Which?", ["a", "b"])
    case = DecisionCase(id="1", suite=of or name, state="a", question=question, label="a")
    return (Suite(name=name, about="", load=lambda _: Loaded([case]), settings=settings, **more),)

def having(name, base=RunSettings, **spec):
    members = {"__annotations__": {name: str}, name: option("", "x", **spec)}
    return dataclass(frozen=True, kw_only=True)(type("Own", (base,), members))
"""
TEST = """
import pytest
from benchproof.graders import assert_choice
from {} import IT

@pytest.mark.scored
@pytest.mark.cases(IT[0])
async def test_it(bench_model, case):
    assert_choice(await bench_model.decide(case.state, case.question), case.label)
"""
UNUSABLE = {
    "crashing": ("import absent_module", "it raised ModuleNotFoundError"),
    "exiting": ("raise SystemExit(3)", "it raised SystemExit"),
    "shapeless": ("IT = suites('shapeless')[0]", "it must name a tuple of Suite"),
    "usurping": ("IT = suites('triage')", "the suite name triage also belongs to benchproof"),
    "twin_a": ("IT = suites('twin')", "the suite name twin also belongs to twin_b"),
    "twin_b": ("IT = suites('twin')", "the suite name twin also belongs to twin_a"),
    "general": ("IT = suites('g', having('top_p'))", "the option --top-p also belongs to bench"),
    "doomed": ("IT = suites('d', having('doom_arms'))", "the option --doom-arms also belongs"),
    "misspelt": ("IT = suites('m', having('m_level', typ=int))", "it raised TypeError"),
    "undeclared": ("IT = suites('u', type('Own', (RunSettings,), {}))", "its settings must be"),
}


def plug_in(project, name, code, group="suites", test=TEST):
    """What an install leaves."""
    project.env["PYTHONPATH"] = str(project.folder / "site")
    package = f"{name}_package"
    project.write(f"site/{package}/__init__.py", HEAD + code)
    project.write(f"site/{package}/test_{name}.py", test.format(package))
    project.write(f"site/{name}-1.dist-info/METADATA", f"Name: {name}\nVersion: 1\n")
    points = f"[benchproof.{group}]\n{name} = {package}:IT\n"
    project.write(f"site/{name}-1.dist-info/entry_points.txt", points)


def stored(result):
    return json.loads(result.bundle.manifest_path.read_text())


def test_a_plug_in_that_cannot_be_used_is_named_and_the_rest_runs(project):
    for name, (code, _) in UNUSABLE.items():
        plug_in(project, name, code)
    plug_in(project, "mock", "IT = BackendSpec('elsewhere:Model')", "backends")
    plug_in(project, "good", "IT = suites('good', having('tb'))")
    result = project.run("--suite=triage,good", "--limit=1", "--backend=mock", "--bench-tb=y")
    assert (result.code, [*stored(result)["suites"]]) == (0, ["triage", "good"]), result.output
    assert stored(result)["settings"]["tb"] == "y"
    assert "--tb is pytest's own option" in result.output
    assert "the name mock also belongs to benchproof" in result.output
    for name, (_, why) in UNUSABLE.items():
        assert f"{name} ({name}_package:IT) is left out: {why}" in result.output
    refused = project.guest("", "--bench-backend=crashing")
    assert (refused.code, "Mend or uninstall crashing" in refused.output) == (4, True)


def test_a_plug_ins_broken_tests_fail_only_a_run_that_selects_them(project):
    plug_in(project, "broken", "IT = suites('broken')", test="import absent_module")
    assert project.run("--suite=triage", "--limit=1", "--backend=mock").code == 0
    both = project.run("--suite=triage,broken", "--limit=1", "--backend=mock")
    assert (both.code, [*stored(both)["suites"]]) == (1, ["triage"]), both.output
    assert "absent_module" in both.output


def test_list_goes_on_past_a_suite_that_crashes(project):
    plug_in(project, "crash", "IT = (Suite(name='crash', about='', load=lambda _: 1 / 0),)")
    result = project.benchproof("list", "--suite=crash,triage")
    assert (result.code, "ZeroDivisionError" in result.output) == (1, True)
    assert "189" in result.output


def test_cases_under_another_name_are_refused_as_their_options_would_go_unrecorded(project):
    plug_in(project, "named", "IT = suites('named', having('named_level'), of='other')")
    result = project.run("--suite=named", "--backend=mock")
    assert (result.code, "suite named loads cases of 'other'" in result.output) == (4, True)


def test_a_clone_with_stale_entry_points_is_told_to_install_again(project):
    project.write("site/benchproof-0.dist-info/METADATA", "Name: benchproof\nVersion: 0\n")
    project.env["PYTHONPATH"] = str(project.folder / "site")
    for result in (project.run("--backend=mock"), project.guest("")):
        assert (result.code, "pip install --editable ." in result.output) == (4, True)
        assert "Traceback" not in result.output


def test_a_manifest_holds_only_the_options_of_what_ran(project):
    words = ("--suite=triage,long-context", "--context-lengths=4000", "--limit=1")
    manifest = stored(project.run(*words, "--backend=mock", "--doom-seeds=1", "--calibrated"))
    general = {each.name for table in (RunSettings, ModelSettings) for each in fields(table)}
    assert {*manifest["settings"], *manifest["invocation"]} - general == {"context_lengths"}


@pytest.mark.parametrize(
    ("backend", "ran", "kept"),
    [
        ("mock", ["triage"], set()),
        ("hf", ["vizdoom-health"], {"episodes_per_seed", "calibrated"}),
        ("systemone", ["invoices:test_file:test_again"], {"documents_size", "dialect"}),
        # A user's own suite or factory can read any setting, so what was given stays.
        ("mock", ["routing"], {"coordinates"}),
        ("own.module:factory", ["screenspot-point"], {"coordinates", "dialect"}),
    ],
)
def test_released_settings_lose_the_options_of_what_did_not_run(backend, ran, kept):
    always = {"seed": 0, "backend": backend, "of_an_uninstalled_plug_in": 1}
    of_suites = {"episodes_per_seed": 1, "coordinates": "0-1", "documents_size": 1}
    released = always | of_suites | {"calibrated": False, "dialect": "ollama"}
    assert registry.relevant(released, ran).keys() == always.keys() | kept


@pytest.mark.parametrize(
    ("words", "shown"),
    [
        ([], {"--seed"}),
        (["--suite=triage"], {"--seed"}),
        (["--suite=vizdoom-health,latency"], {"--doom-seeds", "--repeats"}),
        (["--backend", "hf"], {"--calibrated"}),
    ],
)
def test_help_shows_a_suites_or_a_backends_options_with_its_name(capsys, words, shown):
    assert main(["run", "--help", *words]) == 0
    listed = capsys.readouterr().out.split()
    assert {"--seed", "--doom-seeds", "--repeats", "--calibrated"}.intersection(listed) == shown


def test_reading_every_option_imports_nothing_heavy():
    code = (
        "import sys, benchproof.registry as r; r.run_table(); r.model_table()\n"
        "print(*{'aiohttp', 'numpy', 'torch', 'PIL', 'jinja2', 'hypothesis'} & sys.modules.keys())"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).split() == []
