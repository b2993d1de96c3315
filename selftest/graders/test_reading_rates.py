"""A score says how much of it rests on answers that were inferred or not read."""

from benchproof.records import as_row
from benchproof.stats.remarks import suite_remarks
from benchproof.stats.summary import standard_figures
from selftest.stats.builders import row


def test_a_run_shows_the_rates_beside_its_score(project):
    replies = ["Final answer: 7", "7", "So she has 7 left.", "Final answer: 7x + 1"]
    rows = [{"id": f"c{n}", "prompt": "How many?", "answer": 7} for n in range(4)]
    said = [{"id": f"c{n}", "reply": reply} for n, reply in enumerate(replies)]
    project.write_rows("cases.jsonl", rows)
    project.write_rows("replies.jsonl", said)
    run = project.run("--cases=cases.jsonl", "--backend=replay", "--model=replies.jsonl")
    readings = [row["grades"][0]["reading"] for row in run.rows]
    assert readings == ["marked", "marked", "inferred", "unread"]
    assert "UNREAD 25.0%; INFERRED 25.0%" in run.output


def test_small_rates_are_kept_but_not_shown():
    rows = [
        as_row(row(n, grades=[{"correct": True, "reading": reading}]))
        for n, reading in enumerate(["unread", "inferred", *["marked"] * 198])
    ]
    result = standard_figures(rows)["s"]
    assert (result.metrics["unread_rate"].value, result.metrics["unread_rate"].n) == (0.005, 200)
    assert suite_remarks(result) == []
