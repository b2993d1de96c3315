"""Which examples `--shots` takes, and how they are put to a model."""

import random
from collections import Counter

import pytest

from benchproof.backends.layouts import LETTERS, Layout
from benchproof.core.errors import BadInput, Unsupported
from benchproof.core.json_types import digest
from benchproof.core.settings import RunSettings
from benchproof.loaders.load import load_cases
from benchproof.loaders.shots import with_shots

CASES = "text,label\nWhere is my card?,card\nI want a refund,refund\nIt crashed,bug\n"
TRAINING = [
    *(f"card question {n},card" for n in range(20)),
    *(f"refund question {n},Refund" for n in range(3)),
    *(f"bug question {n},bug" for n in range(3)),
]


@pytest.fixture
def shown(tmp_path):
    def shown(training, count, cases=CASES, seed=0, header="text,label", **options):
        (tmp_path / "cases.csv").write_text(cases)
        (tmp_path / "train.csv").write_text("\n".join([header, *training]))
        loaded = [load_cases(tmp_path / name, **options) for name in ("cases.csv", "train.csv")]
        return with_shots(*loaded, RunSettings(shots=count, seed=seed))

    return shown


def examples(shown):
    [only] = {case.question.examples for case in shown.cases}
    return only


def test_labels_take_turns_and_are_spelt_as_the_cases_spell_them(shown):
    labels = Counter(example.label for example in examples(shown(TRAINING, 6)))
    assert labels == {"card": 2, "refund": 2, "bug": 2}


def test_the_seed_chooses_and_the_order_of_the_file_does_not(shown):
    first, shuffled = shown(TRAINING, 5), random.Random(0).sample(TRAINING, len(TRAINING))
    assert examples(shown(shuffled, 5)) == examples(first)
    assert shown(shuffled, 5).facts == first.facts
    assert examples(shown(TRAINING, 5, seed=1)) != examples(first)
    assert shown(TRAINING, 5, seed=1).facts != first.facts


def test_a_copy_of_any_case_is_never_shown(shown):
    copies = ["where is my card,card", "I WANT  A REFUND!,bug", "It crashed,bug"]
    states = {example.state for example in examples(shown([*copies, *TRAINING], 26))}
    assert states == {row.partition(",")[0] for row in TRAINING}
    with pytest.raises(BadInput, match=r"there are 26: .* 3 repeat a case"):
        shown([*copies, *TRAINING], 27)


def test_a_label_that_is_no_option_is_not_shown(shown):
    with pytest.raises(BadInput, match="there are 26"):
        shown([*TRAINING, "hello,greeting"], 27)


def test_a_level_keeps_its_meaning_where_the_files_have_other_ranges(shown):
    cases = "text,label\nawful,1\nsuperb,5\n"
    found = shown(["fair,3", "good,4"], 2, cases, question_type="score")
    levels = found.cases[0].question.descriptions
    assert {state: levels[int(label)] for state, label in examples(found)} == {
        "fair": "3",
        "good": "4",
    }


def test_shots_leave_the_hashes_of_cases_alone(shown):
    bare, given = (shown(TRAINING, count).cases for count in (0, 3))
    assert [digest(c.content()) for c in bare] == [digest(c.content()) for c in given]
    assert bare[0].first_request().record() != given[0].first_request().record()


def test_prompts_share_the_examples_whose_codes_follow_a_rotation(shown):
    cases = shown(TRAINING, 3).cases
    texts = [Layout().render(case.first_request(), LETTERS).text for case in cases]
    [prefix] = {text.rpartition("Input: ")[0] for text in texts}
    bug = next(state for state, label in cases[0].question.examples if label == "bug")
    assert "A) bug\n" in prefix
    assert f"Input: {bug}\nAnswer: A\n" in prefix
    request = cases[0].first_request()
    turned = type(request)("x", request.question.reordered(["card", "refund", "bug"]))
    assert f"Input: {bug}\nAnswer: C\n" in Layout().render(turned, LETTERS).text


def test_a_template_shows_the_examples_or_declines(shown, tmp_path):
    request, path = shown(TRAINING, 3).cases[0].first_request(), tmp_path / "own.jinja"
    path.write_text("{{ state }}")
    with pytest.raises(Unsupported, match="no `examples`"):
        Layout(str(path)).render(request, LETTERS)
    path.write_text("{% for e in examples %}{{ e.option.name }} {% endfor %}{{ state }}")
    words = Layout(str(path)).render(request, LETTERS).text.split()
    assert sorted(words[:3]) == ["bug", "card", "refund"]


def test_chat_rows_get_turns_after_their_system_prompt(shown):
    header = "system,prompt,answer"
    training = ["Be brief.,What is 1 + 1?,2", "Be brief.,What is 3 + 3?,6"]
    [case] = shown(training, 1, f"{header}\nBe brief.,What is 3 + 3?,6\n", header=header).cases
    assert [turn.role for turn in case.messages] == ["system", "user", "assistant", "user"]
    assert case.messages[1].content.startswith("What is 1 + 1?")
    assert case.messages[2].content == "Final answer: 2"


def test_each_of_several_labels_is_shown_the_same_texts(shown):
    found = shown(["one,a;b", "two,b"], 2, "text,label\nx,a;b\ny,a\n", label_separator=";")
    given = {question.label: dict(question.examples) for question in found.cases[0].questions}
    assert given == {"a": {"one": "yes", "two": "no"}, "b": {"one": "yes", "two": "yes"}}


def test_a_reply_that_was_made_up_to_pass_checks_is_never_shown(shown):
    header = "prompt,equals,contains,not_contains"
    training = ["Greet,Hello,,", "Refuse,,,sorry", "Name a planet,,Mars,"]
    cases = f"{header}\nThank me,Thanks,,\n"
    [case] = shown(training, 1, cases, header=header).cases
    assert [turn.content for turn in case.shots] == ["Greet", "Hello"]
    with pytest.raises(BadInput, match="there are 1: a row needs the same kind of answer"):
        shown(training, 2, cases, header=header)
