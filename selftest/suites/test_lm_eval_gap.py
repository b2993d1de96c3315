"""The gap report on real models' replies, against figures that are counted here."""

import re

import datasets
import pytest

import benchproof
from benchproof.backends.mock import Mock
from benchproof.core.chat import Reply
from benchproof.core.errors import Unsupported
from benchproof.suites.lm_eval.reading import gold_of
from selftest.lm_eval_tasks import lines_of, write_task

STRICT, FLEXIBLE = "exact_match,strict-match", "exact_match,flexible-extract"


@pytest.fixture
def replay(tmp_path, monkeypatch):
    """Runs a task whose Nth document is `<N>`, and is answered by `answer(N)`."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(datasets.config, "HF_DATASETS_CACHE", tmp_path / "cache")

    def replay(include, docs, answer, **options):
        async def complete(self, request):
            return answer(int(re.findall(r"<(\d+)>", request.prompt)[-1]))

        monkeypatch.setattr(Mock, "complete", complete)
        plain = {"training_split": None, "fewshot_split": None, "num_fewshot": 0}
        plain |= {"fewshot_config": None}
        write_task(tmp_path / "tasks", "real", include, {"test": docs}, **plain)
        run = benchproof.evaluate("mock", "lm-eval:real", tasks_dir="tasks", quiet=True, **options)
        return run.manifest.suites["lm-eval:real"]

    return replay


def sums(rows):
    return [{"question": f"<{n}>", "answer": f"#### {row['gold']}"} for n, row in enumerate(rows)]


def test_points_that_the_pattern_missed(replay, public_data):
    """These replies end on `A: 18`, which upstream graded, and not on `#### 18`."""
    rows = lines_of(public_data / "replies/gsm8k-gpt3.jsonl", 200)
    published = ["20", f"{FLEXIBLE}=90"]
    suite = replay(
        "gsm8k/gsm8k.yaml", sums(rows), lambda n: Reply(rows[n]["reply"]), published=published
    )
    right = sum(row["upstream_verdict"] for row in rows) / len(rows)
    assert suite.metrics[STRICT].value == 0 < right == suite.metrics["gap_missed"].value
    assert suite.metrics[f"published:{STRICT}"].facts["verdict"] == "within reach"
    assert suite.metrics[f"published:{FLEXIBLE}"].facts["verdict"] == "out of reach"


def test_no_document_is_counted_under_two_causes(replay):
    replies = [
        *[Reply("#### 7")] * 6,
        *[Reply("So it is 7.")] * 4,
        *[Reply("So it is 7", finish_reason="length")] * 3,
        Reply("#### 7\n7", finish_reason="length"),
        Reply("#### 7\nNo, wait. Final answer: 8"),
        Reply("#### 9"),
    ]

    def answer(n):
        if n >= len(replies):
            raise Unsupported("context", "too long")
        return replies[n]

    docs = [{"question": f"<{n}>", "answer": f"{n}\n#### 7"} for n in range(20)]
    suite = replay("gsm8k/gsm8k.yaml", docs, answer, published="50%")
    values = {name: metric.value for name, metric in suite.metrics.items()}
    assert values[STRICT] == 8 / 16
    gaps = [values[f"gap_{name}"] for name in ("missed", "lucky", "cut_off", "unfit")]
    assert gaps == [4 / 16, 1 / 16, 3 / 16, 4 / 20]
    assert suite.metrics[f"published:{STRICT}"].facts["verdict"] == "within noise"
    assert [each.counts for each in suite.findings if each.is_warning] == [{"n": 4}]


@pytest.mark.parametrize(
    ("target", "question", "options", "reply", "opinion"),
    [
        ("#### 1,200", "", [], "That makes $1200.", "right"),
        ("(B)", "Options:\n(A) a cat\n(B) a dog", [], "It must be a dog.", "right"),
        ("B", "A. 3\nB. 4", [], "The answer is A.", "other"),
        ("No", "", ["No", "Yes"], "Yes or no, I cannot say.", "unread"),
        ("0011", "", [], "11", None),
        ("apple pear", "", [], "apple pear", None),
    ],
)
def test_only_a_number_or_an_option_is_read_again(target, question, options, reply, opinion):
    gold = gold_of(target, question, options)
    assert (gold and gold.opinion(reply)) == opinion
