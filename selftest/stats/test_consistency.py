import pytest

from selftest.stats.builders import (
    call,
    decided,
    invalid,
    metrics,
    noul,
    pinned,
    row,
    stated,
    values,
)


def test_parity_agreement():
    rows = [row(i, "measured", parity=pinned(i > 0)) for i in range(4)]
    assert metrics([*rows, row(4)])["parity_agreement"] == {"value": 0.75, "n": 4}


def test_paraphrases_agree_when_both_are_wrong_alike():
    rows = [noul(f"a{i}", 0.1, True, group="a") for i in range(2)]
    rows += [noul(f"b{i}", yes, True, group="b") for i, yes in enumerate([0.9, 0.8, 0.1])]
    rows += [stated("c0", 0.9, True, group="c"), invalid("c1", group="c")]
    assert metrics(rows)["paraphrase_agreement"] == {"value": 0.5, "n": 4}


@pytest.mark.parametrize(
    ("other", "is_pair"),
    [
        (noul("y:spam", 0.9, True, group="g"), True),
        (decided("y:spam", {"no": 0.1, "yes": 0.9}, "yes", "noul", group="g"), True),
        (noul("x:urgent", 0.9, True, group="g"), False),
        (noul("y:spam", 0.9, False, group="g"), False),
        (noul("y:spam", 0.9, True, group="h"), False),
        (noul("y:spam", 0.9, True, group="g", slices={"task": "other"}), False),
        (noul("x:spam", 0.9, True, group="g", sample=1), False),
        (decided("y:spam", {"yes": 0.9, "maybe": 0.1}, "yes", "noul", group="g"), False),
    ],
    ids=["same", "option order", "question", "gold", "group", "task", "sample", "options"],
)
def test_what_counts_as_a_paraphrase(other, is_pair):
    got = values([noul("x:spam", 0.9, True, group="g"), other])
    assert ("paraphrase_agreement" in got) == is_pair


def test_one_case_under_two_settings_is_no_paraphrase():
    rows = [noul(name, 0.9, True, group="g") for name in ("x[terse]", "x[long]", "y[long]")]
    assert metrics(rows)["paraphrase_agreement"]["n"] == 1


def rotated(first, *others):
    return [call(answer=first), *(call(answer=a, rotation=k) for k, a in enumerate(others, 1))]


def test_flip_rate_counts_decisions():
    failed = call(rotation=2, error="timed out")
    got = metrics(
        [
            row(0, calls=rotated("a", "b", "c") + rotated("b", "b", "b")),
            row(1, calls=[*rotated("c"), *rotated("a", "a"), failed]),
            row(2, calls=[call(error="refused"), *rotated("a", "a")]),
            row(3, False, calls=rotated("a", None)),
            row(4, False, calls=rotated(None, None)),
            row(5, "error", calls=rotated("a", "a")),
        ]
    )["flip_rate"]
    assert (got["value"], got["n"]) == (0.4, 5)
    assert got["low"] < 0.4 < got["high"]
