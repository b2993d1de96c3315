import asyncio
import json

import pytest

from benchproof import DecisionCase, Question
from benchproof.audit.row_checks import contradictions, departures
from benchproof.backends import create_backend
from benchproof.backends.batching import Batcher
from benchproof.backends.forecast import forecast
from benchproof.backends.layers.choosing import layers_for
from benchproof.backends.recording import BenchModel
from benchproof.core.chat_cases import JsonCase
from benchproof.core.settings import ModelSettings, RunSettings
from benchproof.core.workload import Workload
from benchproof.records.attempts import Attempt, running
from selftest.backends.layers.speakers import Speaker, picture, prompt, text_of
from selftest.gguf_model import llama_server
from selftest.project import ticket

LAYERS = ("locate", "enlarge:1400", "vote", "chunk:8000", "guided")
NARROW = """
    from benchproof import Unsupported

    def chat(messages):
        if len(messages[-1].content) > 60_000:
            raise Unsupported("context", "too long")
        return '{"old_value": "1 day", "new_value": "2 days"}'
"""


def test_the_oracle_passes_behind_every_layer(project):
    suites = "--suite=triage,agent,invoices,long-document,fabrication,screenspot-generated-point"
    result = project.run(suites, "--limit=2", "--backend=oracle", *(f"--layer={n}" for n in LAYERS))
    assert set(result.outcomes.values()) == {"correct"}, result.output
    taken = {step for row in result.rows for step in row["steps"]}
    assert taken >= {"locate.absent", "enlarge.scaled_back", "chunk.reread", "guided.ask"}
    assert "behind locate v1 > enlarge:1400 v1 > vote:3 v1 > chunk:8000 v1" in result.output


def test_a_recovered_overflow_is_verified_regraded_and_replayed(project):
    project.write("narrow.py", NARROW)
    selection = ["--suite=long-document", "-k", "32k-0"]
    first = project.run(*selection, "--backend=narrow:chat", "--layer=chunk")
    [row] = first.rows
    assert (row["outcome"], row["calls"][0]["recovered"], first.code) == ("wrong", True, 0)
    assert project.benchproof("verify", first.bundle.run_id).code == 0
    assert project.benchproof("regrade", first.bundle.run_id).rows == [row]
    again = project.run(*selection, f"--model={first.bundle.raw_path}")
    assert again.rows[0]["grades"] == row["grades"]
    assert "as answered behind chunk" in again.output


def test_profiles_run_bare_and_layered_models_whose_rows_hold_together(project):
    project.write_rows("t.jsonl", [ticket(id) for id in "abcdef"])
    profiles = '[profiles.bare]\nbackend="random"\n[profiles.voted]\nbackend="random"\n'
    project.write("benchproof.toml", profiles + 'layer=["vote"]')
    both = project.run("--cases=t.jsonl", "--model=bare", "--model=voted")
    [voted] = [each for each in both.bundles if "layers" in each.read_manifest()["backend"]]
    assert len(both.bundles) == 2
    for row in voted.rows():
        assert len(row.calls) == 2
        assert [*contradictions(row, None), *departures(row, None)] == []
        assert list(contradictions(row.replace(steps={}), None))
        assert list(departures(row.replace(facts={}), None))
    resume = ["--cases=t.jsonl", "--model=voted", f"--resume={voted.run_id}"]
    assert project.run(*resume).code == 0
    assert "layer was ['vote']" in project.run(*resume, "--layer=vote:5").output


def test_list_names_the_layers(project):
    listed = project.benchproof("list", "--suite=triage", "--backend=mock", "--layer=vote")
    assert "mock (NOT A MODEL, behind vote:3 v1)" in listed.output


def document_case(request):
    [message] = request.messages
    given = {"prompt": message.content, "images": message.images, "hints": request.hints}
    return JsonCase(id="a", suite="s", gold=None, **given)


LONG = "Some words of a long document.\n" * 2000
CHOICE = DecisionCase(id="a", suite="s", state="", question=Question.choice("?", ["a", "b"]))
ABSENT = document_case(prompt("?", (picture(),), subject="a cat", if_absent="no"))


@pytest.mark.parametrize(
    ("layers", "case", "calls", "unsupported"),
    [
        ("vote:5", CHOICE, 2, {}),
        ("guided", CHOICE, 1, {}),
        ("vote:5 locate", ABSENT, 15, {}),
        ("enlarge", document_case(prompt("Which pixel?", (picture(),))), 0, {"image": 1}),
        ("guided", document_case(prompt(LONG, document=LONG)), 0, {"context": 1}),
        ("chunk", document_case(prompt(LONG, document=LONG)), 13, {}),
    ],
)
def test_a_plan_counts_the_calls_of_layers(layers, case, calls, unsupported):
    settings, backend = ModelSettings(layer=tuple(layers.split())), Speaker([], context=8000)
    backend.count_tokens = lambda request: len(json.dumps(request.record())) // 4
    backend.layers = layers_for(settings)
    ahead = forecast(backend, [case], settings)
    assert (ahead.calls, ahead.unsupported) == (calls, unsupported)


def test_inner_calls_of_all_cases_share_batches_in_collection_order():
    batches, cohort = [], set()

    def compute(texts):
        batches.append("".join(text[0] for text in texts))
        yield dict.fromkeys(range(len(texts)), "not JSON")

    async def run():
        batcher = Batcher(compute)
        backend = Speaker(lambda request: batcher.submit(text_of(request)))
        backend.batches, backend.layers = True, layers_for(ModelSettings(layer=("vote", "guided")))
        model = BenchModel(backend, asyncio.get_running_loop(), RunSettings(), 2)

        async def body(name, position):
            cohort.add(attempt := Attempt(suite="s", id=name, position=position, cohort=cohort))
            running.ahead.set(attempt)
            await model.send(prompt(name, schema={"type": "object"}))
            cohort.remove(attempt)

        await asyncio.gather(body("b", 1), body("a", 0))

    asyncio.run(run())
    assert batches == ["aaabbb", "aaabbb"]


def test_a_real_server_refuses_a_document_whole_and_answers_it_in_pieces_under_a_schema():
    document = "".join(f"Crate {n} holds nails.\n" for n in range(58)) + "The boat is red.\n"
    schema = {"type": "object", "properties": {"colour": {"enum": ["red", "blue"]}}}
    schema |= {"required": ["colour"], "additionalProperties": False}
    asked = prompt(f"{document}\nThe boat's colour, as JSON?", document=document, schema=schema)
    attempt = Attempt(suite="s", id="a")

    async def run(url):
        layers = ("chunk", "guided")
        backend = create_backend(ModelSettings(base_url=url, layer=layers, max_tokens=16))
        running.ahead.set(attempt)
        try:
            await backend.open(Workload())
            model = BenchModel(backend, asyncio.get_running_loop(), RunSettings(), 1)
            return await model.send(asked), backend.describe()
        finally:
            await backend.close()

    with llama_server("--ctx-size", 512, "--parallel", 1) as url:
        reply, described = asyncio.run(run(url))
    assert json.loads(reply.text).keys() == {"colour"}
    assert (attempt.fault, attempt.calls[0]["recovered"]) == (None, True)
    assert "schema not enforced" not in described["remarks"]
