"""References, prompts and texts as files, and the suite among the other commands."""

import json
import math

import pytest

from benchproof.core.errors import BadInput
from benchproof.suites.fidelity.loading import load
from benchproof.suites.fidelity.suite import FidelitySettings

MOCK = ("--suite=fidelity", "--backend=mock")
SAME = '[[threshold]]\nmetric = "verdict"\nmax = 0\n'


def cases(**given):
    return load(FidelitySettings(**{k: str(v) for k, v in given.items()})).cases


def test_own_prompts_are_messages_or_raw_text(project):
    turns = [{"role": "system", "content": "Be brief."}, {"role": "user", "content": "Hi"}]
    rows = [{"prompt": "Hi"}, {"id": 7, "messages": turns}, {"text": "Once upon"}]
    found = cases(prompts=project.write_rows("own.jsonl", rows))
    assert [case.id for case in found] == ["line-1", "7", "line-3"]
    assert [len(found[0].asked.prompt), len(found[1].asked.prompt)] == [1, 2]
    assert found[2].asked.prompt == "Once upon"


@pytest.mark.parametrize(
    ("rows", "said"),
    [
        ([{"prompt": "Hi", "system": "Be brief."}], "unknown field `system`"),
        ([{"prompt": "Hi", "text": "Hi"}], "needs one of"),
        ([{"prompt": " "}], "may be empty"),
        ([{"messages": []}], "may be empty"),
        ([{"messages": [{"role": "assistant", "content": "Hi"}]}], "must be the user's"),
        ([{"id": "a", "prompt": "Hi"}] * 2, "is taken"),
        ([], "has no prompt|is empty"),
    ],
)
def test_a_bad_prompt_is_refused(project, rows, said):
    with pytest.raises(BadInput, match=said):
        cases(prompts=project.write_rows("own.jsonl", rows))


def test_a_reference_that_is_not_whole_is_refused(project):
    project.run(*MOCK, "--limit=3", "--save-reference=whole")
    head, *lines = (project.folder / "whole").read_text().splitlines(keepends=True)
    assert len(cases(reference=project.folder / "whole")) == 3
    misfit = json.loads(lines[0])
    misfit["answer"]["tokens"] = [1]
    for text, said in [
        (head + "".join(lines[1:]), "does not hold its 3 prompts"),
        (head + "".join(lines)[:-9], "is damaged"),
        (head + json.dumps(misfit), "do not go together"),
        (head.replace(":1,", ":2,", 1), "upgrade benchproof"),
        ("".join(lines), "is not a reference"),
    ]:
        with pytest.raises(BadInput, match=said):
            cases(reference=project.write("broken", text))
    with pytest.raises(BadInput, match="--prompts is for making a reference"):
        cases(reference=project.folder / "whole", prompts="own.txt")
    with pytest.raises(BadInput, match="left alone"):
        cases(save_reference=project.write("notes.txt", "Mine"))


def test_a_run_that_is_held_to_nothing_passes_no_gate(project):
    project.write("same.toml", SAME)
    result = project.run(*MOCK, "--limit=2", "--thresholds=same.toml")
    [gate] = result.manifest["gates"]
    assert (gate["verdict"], bool(result.code)) == ("invalid", True)
    assert "give --reference" in gate["summary"]


def test_a_stopped_run_writes_its_reference_only_once_resumed(project):
    project.write(
        "flaky.py",
        """
        import os
        class Model:
            def chat(self, messages):
                if "tides" in str(messages) and not os.path.exists("mended"):
                    raise OSError("down")
                return "one two three"
        """,
    )
    command = ("--suite=fidelity", "--backend=flaky:Model", "--save-reference=own")
    assert project.run(*command).code
    assert not (project.folder / "own").exists()
    project.write("mended", "")
    assert project.run(*command, "--resume").code == 0
    assert len(cases(reference=project.folder / "own")) == 35


def test_perplexity_counts_every_word_and_the_run_can_be_checked(project):
    text = project.write("text.txt", "word " * 1000 + "x" * 4500)
    assert "".join(c.text for c in cases(perplexity=text) if hasattr(c, "text")) == text.read_text()
    project.run(*MOCK, "--limit=2", "--save-reference=own")
    project.write("bars.toml", f'{SAME}[[threshold]]\nmetric = "perplexity"\nmax = 21\n')
    options = ("--reference=own", "--perplexity=text.txt", "--thresholds=bars.toml")
    result = project.run(*MOCK, *options, "--report=report.html")
    # The mock model gives each word the log-probability -3.
    assert (result.code, result.metric("perplexity")) == (0, pytest.approx(math.exp(3)))
    for command in ("verify", "regrade"):
        checked = project.benchproof(command, result.bundle.manifest_path)
        assert checked.code == 0, checked.output


def test_workers_are_refused(project):
    result = project.run(*MOCK, "--limit=2", "-n2")
    assert result.code
    assert "leave out -n" in result.output
