"""What rows have in common is stored once, and every row reads back as it was written."""

import gc
import json
from contextlib import closing
from random import Random

import pytest

from benchproof.core.errors import BadInput
from benchproof.records import Call, Grade, Row, sharing
from benchproof.records.raw import RawWriter, StoredRows, checked_rows, encode_row, read_rows
from selftest.project import SCHEMAS

OPTIONS = [f"a_long_name_for_intent_{n}" for n in range(77)]
QUESTION = {"type": "choice", "criteria": dict.fromkeys(OPTIONS)}
LISTED = "\n".join(OPTIONS)


def decided(n, outcome="correct", state=None):
    dice, state = Random(n), state or f"message {n}"
    # The model's order is not the question's.
    given = {option: dice.random() / 77 for option in sorted(OPTIONS)}
    call = Call(
        verb="decide",
        request={"state": state, "question": QUESTION},
        probabilities=given,
        answer=None,
        prompt=f"System: {LISTED.upper()}\n{state}\nOptions: {LISTED}",
    )
    distribution = {option: given[option] for option in OPTIONS}
    grade = Grade(grader="choice", correct=True, options=OPTIONS, probabilities=distribution)
    return Row(
        suite="s",
        id=str(n),
        sample=0,
        score=None,
        outcome=outcome,
        item_sha256="a" * 64,
        calls=[call],
        grades=[grade],
    )


def written(path, rows):
    with closing(RawWriter(path)) as writer:
        for row in rows:
            writer.append(row)
    return path.read_bytes().splitlines(keepends=True)


def whole(rows):
    """As text, in which the order of keys and every digit count."""
    return list(map(encode_row, rows))


@pytest.fixture
def path(tmp_path):
    return tmp_path / "run.raw"


def test_a_later_row_holds_only_its_own_text_and_one_copy_of_its_probabilities(path):
    rows = [decided(n) for n in range(30)]
    lines = written(path, rows)
    assert whole(read_rows(path)) == whole(rows)
    [call], given = json.loads(lines[-1])["calls"], rows[-1].calls[0].probabilities
    assert call["request"]["state"] == "message 29"
    assert max(given, key=given.get) in call["probabilities"]["likeliest"]
    assert len(lines[-1]) < 1700
    for line in lines[:4]:
        SCHEMAS["row"].validate(json.loads(line))
    stored = StoredRows(path)
    assert whole(stored[row.key] for row in reversed(rows)) == whole(reversed(rows))


def test_short_values_and_those_of_one_row_alone_stay_in_place(path):
    def asked(n):
        messages = [{"role": "user", "content": f"{n}" * 3000}]
        request = {"messages": messages, "tools": OPTIONS[:20]}
        call = Call(verb="chat", request=request, sent={"messages": messages}, reply=LISTED)
        return decided(n).replace(calls=[call], grades=[])

    rows = [asked(n) for n in range(5)]
    assert written(path, rows) == whole(rows)


@pytest.mark.parametrize("state", [{"$shared": "x"}, {"$joined": ["a", "b"]}, {"shared": {}}])
def test_a_users_data_is_never_taken_for_a_reference(path, state):
    rows = [decided(0), decided(1), decided(2, state=state), decided(3)]
    written(path, rows)
    assert whole(read_rows(path)) == whole(rows)


def test_any_mix_of_long_texts_and_values_reads_back(path):
    dice = Random(0)
    pieces = ["", "é" * 999, "x" * 1000, "x" * 1700, "ab" * 600, LISTED, "?"]

    def value(depth):
        if depth and dice.random() < 0.6:
            values = [value(depth - 1) for _ in range(dice.randrange(3))]
            return values if dice.random() < 0.5 else dict(zip("ab", values, strict=False))
        return "".join(dice.choices(pieces, k=dice.randrange(4)))

    rows = [decided(n, state=value(2)) for n in range(300)]
    for row in rows:
        row.facts, row.calls[0].prompt = {"seen": value(2)}, value(0)
        if dice.random() < 0.5:
            row.grades[0].probabilities[OPTIONS[0]] = 0.5
            row.calls[0].probabilities[OPTIONS[1]] = dice.choice([None, 0, "high", 5e-324, -0.0])
    lines = written(path, rows)
    assert whole(read_rows(path)) == whole(rows)
    assert sum(map(len, lines)) < sum(map(len, whole(rows))) / 2


def test_a_kill_at_any_point_costs_only_the_row_that_was_being_written(path):
    rows = [decided(n) for n in range(5)]
    content = b"".join(written(path, rows))
    for end in range(0, len(content), 1499):
        path.write_bytes(content[:end])
        with closing(RawWriter(path)) as writer:
            writer.drop_errors()
            for row in rows[content[:end].count(b"\n") :]:
                writer.append(row)
        assert whole(read_rows(path)) == whole(rows)


def test_what_a_dropped_error_listed_is_not_lost(path):
    rows = [decided(0), decided(1, "error"), decided(2), decided(3)]
    assert json.loads(written(path, rows)[1])["shared"]
    with closing(RawWriter(path)) as writer:
        writer.drop_errors()
        writer.append(decided(1))
    assert whole(read_rows(path)) == whole(map(decided, (0, 2, 3, 1)))


def test_a_row_that_never_reached_the_file_lists_nothing(path):
    sharer, lines = sharing.Sharer(), []
    for n in range(4):
        line = sharer.pack(encode_row(decided(n)))
        if n != 1:
            lines.append(line)
            sharer.commit()
    path.write_bytes(b"".join(lines))
    assert whole(read_rows(path)) == whole(map(decided, (0, 2, 3)))


def test_a_missing_line_is_named_as_the_cause(path):
    path.write_bytes(written(path, map(decided, range(4)))[-1])
    with pytest.raises(BadInput, match=r"run.raw:1: .* no line before it lists"):
        list(read_rows(path))
    [(number, fault)] = checked_rows(path)
    assert (number, "no line before it lists" in fault) == (1, True)


def test_a_readers_memory_is_bounded(path, monkeypatch):
    monkeypatch.setattr(sharing, "MOST_SHARED", 20_000)
    rows = [decided(n, state=f"{n // 2:03}" * 1000) for n in range(60)]
    listed = [json.loads(line).get("shared", {}) for line in written(path, rows)]
    assert 20_000 < len(json.dumps(listed)) < 30_000
    assert whole(read_rows(path)) == whole(rows)


def test_workers_shards_a_resume_and_a_regrade_keep_the_rows_of_a_plain_run(project):
    questions = {"intent": QUESTION | {"instructions": "Which intent?"}}
    project.write_rows(
        "t.jsonl",
        [
            {"id": n, "state": f"text {n}", "questions": questions, "labels": {"intent": option}}
            for n, option in enumerate(OPTIONS[:12])
        ],
    )

    def run(*more):
        return project.run("--cases=t.jsonl", "--backend=random", *more)

    def answers(result):
        assert result.bundle.raw_path.read_bytes().splitlines()[-1].count(b"intent_") < 20
        return {row["id"]: (row["grades"], row["calls"][0]["request"]) for row in result.rows}

    first = run()
    plain = answers(first)
    assert answers(run("-n2")) == plain
    shards = [run(f"--shard={n}/2").bundle.run_id for n in (1, 2)]
    assert answers(project.benchproof("merge", *shards)) == plain
    raw = first.bundle.raw_path
    raw.write_bytes(raw.read_bytes()[:-9000])
    assert answers(run(f"--resume={first.bundle.run_id}")) == plain
    assert project.benchproof("verify", first.bundle.run_id).code == 0
    assert answers(project.benchproof("regrade", first.bundle.run_id)) == plain


def test_a_row_that_was_read_leaves_nothing_for_the_collector(path):
    """Commands on stored runs seldom collect garbage, so a cycle would hold every row."""
    written(path, map(decided, range(20)))
    gc.collect()
    gc.disable()
    try:
        assert sum(1 for _ in read_rows(path)) == 20
        assert gc.collect() == 0
    finally:
        gc.enable()
