import asyncio
import gc
import json
import os
import re
import signal
import sys
import threading
import weakref
from concurrent.futures import ThreadPoolExecutor
from decimal import Decimal

import numpy as np
import pandas as pd
import psutil
import pytest

from benchproof import BadInput, Question, evaluate, read_run
from benchproof.audit.compare.repeats import repeats
from benchproof.audit.compare.runs import StoredRun
from benchproof.cli import main
from benchproof.core.errors import BenchError
from benchproof.plugin.recorder import Recorder
from selftest.project import ROOT, ticket

TEXTS = ["a refund, please", "it crashes", "another refund", "the\nscreen is black"]
LABELS = ["billing", "tech", "tech", "tech"]
ROWS = [{"text": text, "label": label} for text, label in zip(TEXTS, LABELS, strict=True)]


@pytest.fixture(autouse=True)
def _in_a_folder_of_its_own(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def route(state, question):
    return "billing" if "refund" in state else "tech"


def first(state, question):
    return question.options[0]


def accuracy(model=route, cases=ROWS, **options):
    return evaluate(model, cases, quiet=True, **options).metrics["accuracy"].value


def test_the_result_is_the_stored_run(capsys):
    run = evaluate(route, ROWS, label="mine")
    assert "75.0%" in capsys.readouterr().out
    assert run.metrics["accuracy"].value == 0.75
    assert run.passed
    assert read_run(run.id) == read_run("mine") == read_run(run.bundle.manifest_path) == run
    assert [row.outcome for row in run.rows] == ["correct", "correct", "wrong", "correct"]
    table = run.to_pandas()
    assert table[["state", "gold"]].values.tolist() == [[*row.values()] for row in ROWS]
    assert table["answer"].tolist() == ["billing", "tech", "billing", "tech"]
    assert "75.0%" in repr(run)
    assert "<table" in run._repr_html_()


def test_the_commands_handle_its_evidence(capsys):
    ours, theirs = evaluate(route, ROWS, quiet=True), evaluate(first, ROWS, quiet=True)
    assert capsys.readouterr() == ("", "")
    assert main(["verify", ours.id]) == 0
    assert re.search(r"(?m)^ *passed: .*data", capsys.readouterr().out)
    assert main(["compare", ours.id, theirs.id]) == 0
    assert main(["regrade", ours.id]) == 0
    assert main(["report", ours.id, theirs.id]) == 0


def test_a_frame_a_list_and_a_file_are_the_same_cases():
    for label in ("label", "target"):
        frame = pd.DataFrame({"text": TEXTS, label: pd.Categorical(LABELS)})
        frame.to_csv("mine.csv", index=False)
        runs = [evaluate("mock", "mine.csv"), evaluate("mock", frame, suite="mine")]
        runs.append(evaluate("mock", frame.to_dict("records"), suite="mine"))
        assert len({run.manifest.suites["mine"].data_sha256 for run in runs}) == 1


@pytest.mark.parametrize("dtype", ["int8", "float32", "Int64", "category"])
def test_numbered_labels(dtype):
    def number(state, question):
        assert question.options == ("3", "10")
        return {np.int64(3): np.float32(0.75), np.int64(10): np.float32(0.25)}

    frame = pd.DataFrame({"text": TEXTS, "label": pd.Series([3, 3, 3, 10], dtype=dtype)})
    assert accuracy(number, frame) == 0.75


def test_an_index_names_the_cases_or_is_a_column():
    frame = pd.DataFrame(ROWS)
    ids = {
        ("3", "0"): frame.iloc[[3, 0]],
        ("case-1", "case-2"): frame[:2].set_index("text"),
        ("case-1", "case-2", "case-3"): frame.iloc[[0, 1, 1]],
    }
    for expected, cases in ids.items():
        assert tuple(row.id for row in evaluate(route, cases).rows) == expected


def test_numbers_stay_exact_and_kinds_may_be_mixed():
    frame = pd.DataFrame({"prompt": ["1/10?"], "answer": np.array([0.1], dtype="float32")})
    assert accuracy(lambda messages: "0.1", frame) == 1
    rows = [{"prompt": "?", "answer": Decimal("0.10000000000000000001")}, ticket("t")]
    run = evaluate(lambda messages: "0.1", pd.DataFrame(rows))
    assert sorted(row.outcome for row in run.rows) == ["unsupported", "wrong"]


def test_a_path_in_a_row_starts_from_the_current_folder():
    import PIL.Image

    PIL.Image.new("RGB", (8, 4)).save("wide.png")
    rows = [row | {"image": "wide.png"} for row in ROWS[:2]]
    assert accuracy(lambda state, question, images: route(state, images[0].picture()), rows) == 1


def test_options_in_python_types():
    asked = []
    rows = [{"text": "x", "label": "Billing, other"}]
    options = {"thinking": False, "samples": np.int64(2), "limit": None, "rotate_options": False}
    model = lambda state, question: asked.append(question.options)  # noqa: E731
    run = evaluate(model, rows, options=["Billing, other", "tech"], **options)
    assert asked == [("Billing, other", "tech")] * 2
    assert run.manifest.settings["thinking"] == "off"
    assert accuracy(first, ROWS, question=Question.choice("Who?", ["tech", "billing"])) == 0.75
    run = evaluate("oracle", ["triage"], limit=3, shard=(1, 1))
    assert run.metrics["accuracy"].value == 1


@pytest.mark.parametrize(
    ("model", "cases", "options", "said"),
    [
        (route, ROWS, {"limt": 3}, "no option `limt`. Did you mean limit"),
        (route, ROWS, {"limit": 0}, "^limit: needs a whole number from 1"),
        (route, ROWS, {"limit": True}, "^limit cannot be True"),
        (route, ROWS, {"rotate_options": "no"}, "^rotate_options cannot be 'no'"),
        (route, ROWS, {"question": ["a", "b"]}, "^question cannot be"),
        (route, ROWS, {"device": "cuda"}, "runs as it is: leave out device"),
        (route, ROWS, {"resume": True}, "checkpoint="),
        (route, ROWS, {"suite": "../up"}, "cannot be '../up'"),
        (route, ROWS, {"keyword": "nothing_at_all"}, "no case is selected"),
        (route, ROWS, {"label_column": "team"}, "label_column"),
        (lambda text: "tech", ROWS, {}, r"function of \(state, question\)"),
        ("mock", ROWS, {"checkpoint": 1}, "in memory"),
        (None, ROWS, {}, "takes one model"),
        (route, "triaje", {}, "Did you mean triage"),
        (route, "lost.csv", {}, "does not exist"),
        (route, [], {}, "is empty"),
        (route, {"text": TEXTS}, {}, "must be a path"),
        (route, [("a", "b")], {}, "row 1 is a tuple"),
        (route, [{"text": b"a", "label": "b"}], {}, "row 1, `text`: a bytes"),
        (route, [*ROWS, {"text": "a", "label": np.nan}], {}, ":5: the label is empty"),
        (route, pd.DataFrame([*ROWS, {"label": "tech"}]), {}, ":5: the text is empty"),
        (route, pd.DataFrame([["a", "b"]], columns=["text"] * 2), {}, "two columns"),
    ],
)
def test_bad_input_is_refused_and_leaves_no_run(model, cases, options, said, tmp_path):
    with pytest.raises(BadInput, match=said):
        evaluate(model, cases, **options)
    assert not [*tmp_path.glob("results/*.json")]


def test_an_incomplete_run_has_no_score_and_resumes_only_as_the_same_checkpoint():
    asked = []

    def flaky(state, question):
        asked.append(state)
        return 1 / (len(asked) - 2) and route(state, question)

    run = evaluate(flaky, ROWS, checkpoint=1)
    assert not run.passed
    with pytest.raises(BenchError, match=r"(?s)1 of 4 cases ended in an error.*ZeroDivisionError"):
        run.metrics  # noqa: B018
    with pytest.raises(BadInput, match="in_memory was '1' and is now '2'"):
        evaluate(flaky, ROWS, checkpoint=2, resume=run.id)
    assert accuracy(flaky, checkpoint=1, resume=True) == 0.75
    assert asked[4:] == [TEXTS[1]]


def test_only_calls_that_name_one_checkpoint_are_repeats():
    runs = [evaluate(route, ROWS, checkpoint=name) for name in (None, None, "a", "b", "a")]
    groups = repeats([StoredRun.read(run.bundle) for run in runs])
    assert [len(group) for group in groups] == [1, 1, 2, 1]


def test_a_layer_and_a_gate_apply_to_a_model_in_memory():
    before = evaluate(route, ROWS)
    assert not evaluate(first, ROWS, baseline=before.bundle.manifest_path, margin=1).passed
    assert len(evaluate(route, ROWS, layer="vote:3").manifest.backend.facts["layers"]) == 1


def test_inside_an_event_loop_and_from_threads():
    async def slowly(state, question):
        await asyncio.sleep(0)
        return route(state, question)

    async def cell():
        loop, task, handler = asyncio.get_running_loop(), asyncio.current_task(), _sigint()
        found = accuracy(slowly)
        await asyncio.sleep(0)
        assert (asyncio.get_running_loop(), asyncio.current_task(), _sigint()) == (
            loop,
            task,
            handler,
        )
        return found

    assert asyncio.run(cell()) == 0.75
    with ThreadPoolExecutor(3) as threads:
        assert [*threads.map(accuracy, [route, first, slowly])] == [0.75, 0.25, 0.75]


def test_an_interruption_while_the_run_closes_is_raised_afterwards(monkeypatch):
    close = Recorder.close

    def interrupted(*arguments, **keywords):
        signal.raise_signal(signal.SIGINT)
        close(*arguments, **keywords)

    monkeypatch.setattr(Recorder, "close", interrupted)
    with pytest.raises(KeyboardInterrupt):
        evaluate(route, ROWS, label="closing")
    assert read_run("closing").passed


def _sigint():
    return signal.getsignal(signal.SIGINT)


def test_a_backend_that_is_named_is_imported_afresh(tmp_path):
    for answer, expected in (("'tech'", 0.75), ("'billing'", 0.25)):
        (tmp_path / "my_router.py").write_text(f"def ask(state, question): return {answer}")
        assert accuracy(None, backend="my_router:ask") == expected
    assert str(tmp_path) not in sys.path


def test_a_call_leaves_the_process_as_it_was(monkeypatch):
    class Model:
        def decide(self, state, question):
            raise ValueError

        def close(self):
            pytest.fail("it is the caller's")

    def state():
        return [
            [signal.getsignal(number) for number in signal.Signals],
            (gc.isenabled(), gc.get_threshold()),
            (set(sys.modules), [*sys.path], [*sys.meta_path], dict(os.environ), sys.stdout),
            (threading.active_count(), psutil.Process().num_fds(), np.random.get_state()[2]),
        ]

    monkeypatch.delattr(gc, "freeze")
    monkeypatch.setenv("PYTEST_ADDOPTS", "--an-option-of-the-host")
    evaluate(Model(), ROWS)
    before, model = state(), Model()
    assert evaluate(model, ROWS).manifest.status_reason == "4 of 4 cases ended in an error"
    assert state() == before
    reference = weakref.ref(model)
    del model
    gc.collect()
    assert reference() is None


def test_evidence_of_format_1_is_read():
    for path in (ROOT / "selftest/evidence/format-1").glob("**/*.manifest.json"):
        stored, run = json.loads(path.read_text()), read_run(path)
        assert len(run.to_pandas()) == sum(s["counts"]["total"] for s in stored["suites"].values())
        assert run.id in repr(run)
    assert stored["format"] == 1


def test_columns_may_be_numbered():
    table = pd.DataFrame(zip(TEXTS, LABELS, strict=True))
    assert accuracy(cases=table, text_column=0, label_column=1) == 0.75


def declaring(**members):
    def decide(self, state, question):
        return [0.9, 0.1] if "refund" in state else [0.1, 0.9]

    return type("Own", (), members | {"decide": decide})()


@pytest.mark.parametrize("concurrency", [0, None, "4"])
def test_a_concurrency_under_which_no_case_could_start_is_refused(concurrency):
    with pytest.raises(BadInput, match=r"`concurrency` of .* must be a whole number from 1"):
        accuracy(declaring(concurrency=concurrency))


def test_labels_may_be_declared_as_an_array():
    assert accuracy(declaring(capabilities={"labels": np.array(["billing", "tech"])})) == 0.75


def test_an_identity_may_use_the_manifests_own_keys():
    identity = {"model": {"revision": 3}, "layers": 12, "remarks": 5, "name": "router"}
    backend = evaluate(declaring(identity=identity), ROWS, quiet=True).manifest.backend
    assert (backend.name, backend.model, "layers" in backend.facts) == ("router", None, False)
    assert (backend.facts["own_model"], backend.facts["own_layers"]) == ({"revision": 3}, 12)
