from types import SimpleNamespace

import pytest

from benchproof.cli import main
from benchproof.core.errors import BadInput
from benchproof.plugin.arguments import check_repeats


def check(typed, addopts="", is_standalone=True):
    given = SimpleNamespace(args=typed.split())
    config = SimpleNamespace(getini=lambda _: addopts.split(), invocation_params=given)
    return check_repeats(config, is_standalone)


@pytest.mark.parametrize(
    ("words", "advice"),
    [
        ("--cases=a.csv --cases b.csv", "--cases .* keep one"),
        ("--prompt-template=a -x --bench-prompt-template=b", "--bench-prompt-template"),
        ("--options=a,b --options=c", "with commas"),
        ("-k a -kb", "-k is given twice"),
    ],
)
def test_a_second_value_is_refused_wherever_both_are_written(words, advice):
    for typed, addopts in ((words, ""), ("", words)):
        with pytest.raises(BadInput, match=advice):
            check(typed, addopts)


def test_what_loses_nothing_may_be_repeated():
    assert check("--limit=3 --limit 3 --suite=a --suite=b --plan --plan") is None
    assert check("--bench-limit=3", addopts="--bench-limit=50") is None
    assert check("--seed=1 --seed=2 -k a -k b", is_standalone=False) is None


def test_a_run_stops_before_its_first_call(project):
    result = project.run("--backend=mock", "--cases=a.csv", "--cases=b.csv")
    assert (result.code, result.bundles) == (4, [])
    assert "--cases is given twice" in result.output


@pytest.mark.parametrize("words", ["list --cases=a --cases=b", "show --suite=a --sui=b"])
def test_subcommands_refuse_too(capsys, words):
    with pytest.raises(SystemExit, match="4"):
        main(words.split())
    assert "given twice" in capsys.readouterr().err
