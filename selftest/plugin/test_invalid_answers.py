"""Most answers invalid for one cause stop a run. A model that is only weak does not."""

import random
from collections import Counter

import pytest

from benchproof import Decision, Question, Reply
from benchproof.records import as_row
from benchproof.stats.causes import are_mixed_up, cause_of
from selftest.project import ticket

TEAM = Question.choice("?", ["billing", "tech"])
MODEL = """
    import asyncio, random
    class Model:
        concurrency = 8
        async def decide(self, state, question):
            with open("calls.log", "a") as log:
                log.write(state + "\\n")
            await asyncio.sleep(random.random() / 500)
            return {
                "label": "LABEL_0",
                "logits": {"billing": 2.5, "tech": -1},
                "further": {"billing": 0.2, "tech": 0.1, "legal": 0.7},
            }.get(state, {"billing": 0.8, "tech": 0.1, "legal": 0.1})
    def listed(state, question):
        return [0.1, 0.9] if state == "billing" else [0.9, 0.1]
"""
RUN = ("--cases=t.jsonl", "--backend=model:Model")


def prepare(project, states):
    project.write("model.py", MODEL)
    project.write_rows("t.jsonl", [ticket(f"t{n}", state) for n, state in enumerate(states)])
    return project


def calls(project):
    return len((project.folder / "calls.log").read_text().splitlines())


def said(*answers, outcome="wrong", **more):
    made = [{"verb": "chat" if isinstance(a, Reply) else "decide", **a.record()} for a in answers]
    cause = cause_of(as_row({"suite": "s", "id": "a", "outcome": outcome, "calls": made, **more}))
    return cause and cause.said


@pytest.mark.parametrize(
    ("answer", "words"),
    [
        (Decision(TEAM, choice="LABEL_0"), "labels are not the options"),
        (Decision(TEAM, {"billing": 0.5, "technical": 0.5}), "labels are not the options"),
        (Decision(TEAM, {"billing": 1}), "an option has no probability"),
        (Decision(TEAM, {"billing": 90, "tech": 10}), "not a number from 0 to 1"),
        (Decision(TEAM, {"billing": 0.9, "tech": 0.8}), "do not sum to 1"),
        (Decision(TEAM), "chose no option"),
        (Reply(" "), "is empty"),
        (Reply("", "42"), "only thinking"),
        (Reply("", "So,", finish_reason="length"), "before the answer began"),
        (Reply("So,", finish_reason="length"), "ran into its token limit"),
    ],
)
def test_each_cause_is_told_from_typed_fields(answer, words):
    assert words in said(answer)
    assert said(answer, outcome="correct") is None


def test_what_a_weak_model_does_has_no_cause():
    further = Decision(TEAM, {"billing": 0.1, "tech": 0.1, "legal": 0.8})
    for answer in (Decision(TEAM, choice="tech"), further, Reply("I do not know."), Reply("{")):
        assert said(answer) is None


def test_a_game_has_the_cause_of_most_of_its_steps():
    good, bad = Decision(TEAM, choice="tech"), Decision(TEAM, choice="jump")
    assert said(good, bad, bad, outcome="measured") == said(bad)
    assert said(good, bad, outcome="measured") is None


def test_a_point_that_hits_only_in_another_convention_has_a_cause():
    point = Reply("(0.5, 0.5)")
    assert "--coordinates" in said(point, grades=[{"correct": False, "hits_as": ["0-1"]}])
    assert said(point, grades=[{"correct": False, "hits_as": []}]) is None


def test_half_is_scored_and_so_is_a_model_that_mostly_picks_its_further_label(project):
    result = prepare(project, ["label"] * 60 + ["further"] * 48 + ["good"] * 12).run(*RUN)
    assert (result.code, result.metric("accuracy")) == (0, 0.1), result.output
    assert result.by_id["t60"]["reason"] == "mismatch"
    # The further label keeps its share: nothing is spread over the options.
    brier = (48 * (0.8**2 + 0.1**2 + 0.7**2) + 12 * (0.2**2 + 0.1**2 + 0.1**2)) / 60
    assert result.metric("brier") == pytest.approx(brier)
    assert result.metric("ece") == pytest.approx((48 * 0.7 + 12 * 0.2) / 60)
    assert project.benchproof("verify", result.bundle.run_id).code == 0


def test_one_more_stops_alike_over_workers_and_on_resuming_until_it_is_allowed(project):
    alone = prepare(project, ["good", "label"] * 10 + ["label"]).run(*RUN)
    reason = alone.manifest["status_reason"]
    assert (alone.code, alone.manifest["status"], len(alone.rows)) == (1, "incomplete", 21)
    assert "labels are not the options" in reason
    assert ("LABEL_0" in reason, "t1: expected 'billing'" in alone.output) == (False, True)

    again = project.run(*RUN, "--resume")
    assert (again.code, calls(project)) == (1, 21)
    assert "t1: expected 'billing'" in again.output
    allowed = project.run(*RUN, "--resume", "--allow-invalid")
    assert (allowed.code, allowed.metric("accuracy"), calls(project)) == (0, 10 / 21, 21)

    spread = project.run(*RUN, "-n2")
    assert (spread.code, spread.manifest["status_reason"]) == (1, reason)


def test_a_fault_that_every_first_case_shows_stops_the_run_early(project):
    result = prepare(project, ["logits"] * 1000).run(*RUN)
    assert (result.code, calls(project) < 150) == (1, True)
    assert "not logits or percentages" in result.manifest["status_reason"]


def test_a_list_that_is_right_only_in_another_order_gets_no_score(project):
    teams = ["billing", "tech"] * 15
    prepare(project, []).write("t.csv", "text,label\n" + "".join(f"{t},{t}\n" for t in teams))
    result = project.run("--cases=t.csv", "--backend=model:listed")
    assert (result.code, result.manifest["status"]) == (1, "incomplete")
    assert "read in another order" in result.output


def test_labels_are_mixed_up_only_where_a_renaming_makes_a_good_model():
    draw = random.Random(0)

    def cells(answer, shares, sizes=(10, 30, 60, 300, 3000)):
        golds = draw.choices(range(len(shares)), shares, k=draw.choice(sizes))
        return Counter((str(gold), str(answer(gold, len(shares)))) for gold in golds)

    for shares in [[1, 1], [9, 1], [1] * 3, [20, 3, 1, 1], [1] * 30] * 10:
        assert not are_mixed_up(cells(lambda gold, k: 1, shares))
        assert not are_mixed_up(cells(lambda gold, k: draw.randrange(k), shares))
        assert not are_mixed_up(cells(lambda gold, k: draw.choice([gold, 1, 1]), shares))
        assert are_mixed_up(cells(lambda gold, k: (gold + 1) % k, shares, (300, 3000)))
    two_of_many = Counter({(n, n): 40 for n in "abcdef"} | {("x", "y"): 36, ("y", "x"): 35})
    assert are_mixed_up(two_of_many)
