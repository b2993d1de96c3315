from itertools import permutations

import pytest

from benchproof.core.questions import Question


def sheet(*labels, column="label"):
    return f"text,{column}\n" + "".join(f"row {n},{label}\n" for n, label in enumerate(labels))


def test_options_do_not_depend_on_the_order_of_rows(load):
    for labels in permutations(["tech", "tech", "Sales", "Billing", "billing"]):
        cases = load("a.csv", sheet(*labels))
        assert cases[0].question.options == ("billing", "Sales", "tech")
        assert [case.label.lower() for case in cases] == [label.lower() for label in labels]
        assert all(case.question is cases[0].question for case in cases)


@pytest.mark.parametrize(
    ("labels", "keywords", "kind", "options", "gold"),
    [
        ("10|2.0|2", {}, "choice", "2|10", "10|2|2"),
        ("a b|a_b|A\xa0B.|a b|c\u200b|\uff43", {}, "choice", "a b|c", "a b|a b|a b|a b|c|c"),
        ("A|A-|A+", {}, "choice", "A|A+|A-", "A|A-|A+"),
        ("Yes|no|TRUE|false|Y|0", {}, "noul", "yes|no", "yes|no|yes|no|yes|no"),
        ("no|no", {}, "noul", "yes|no", "no|no"),
        ("yes|no|maybe", {}, "choice", "maybe|no|yes", "yes|no|maybe"),
        ("1|0", {}, "choice", "0|1", "1|0"),
        ("1.0|0", {"question_type": "noul"}, "noul", "yes|no", "yes|no"),
        ("yes|no", {"question_type": "choice"}, "choice", "no|yes", "yes|no"),
        ("B|n/a", {"options": ["c", " b", "n/a"]}, "choice", "c|b|n/a", "b|n/a"),
        ("us|US", {"options": ["US", "us"]}, "choice", "US|us", "us|US"),
        ("4|1|2", {"question_type": "score"}, "score", "0|1|2|3", "3|0|1"),
        ("Hi|lo", {"question_type": "score", "options": ["lo", "hi"]}, "score", "0|1", "1|0"),
        ("1|2", {"question": Question.score("?", ["1", "2", "3"])}, "score", "0|1|2", "0|1"),
        ("1|2", {"question": Question.score("?", ["a", "b", "c"])}, "score", "0|1|2", "1|2"),
        ("B", {"question": Question.choice("?", {"b": "Bee", "a": "Ay"})}, "choice", "b|a", "b"),
    ],
)
def test_the_question_that_labels_answer(load, labels, keywords, kind, options, gold):
    cases = load("a.csv", sheet(*labels.split("|")), **keywords)
    assert (cases[0].question.type, "|".join(cases[0].question.options)) == (kind, options)
    assert "|".join(case.label for case in cases) == gold


@pytest.mark.parametrize(
    ("labels", "keywords", "fault"),
    [
        ("a|a", {}, ": the labels ['a'] leave no choice"),
        ("yes|no|#N/A", {}, ":4: '#N/A' marks a missing label"),
        ("1|2|about 2", {}, ":4: 'about 2' is not one of the options (1, 2)"),
        ("a|c", {"options": ["a", "b"]}, ":3: 'c' is not one of the options (a, b)"),
        ("Us", {"options": ["US", "us"]}, ":2: 'Us' is not one of the options"),
        ("a|b", {"options": ["a", "b", ""]}, ": --options has an empty name"),
        ("a|b", {"options": ["a", "b", "a"]}, ": two options have the same name"),
        ("a|b", {"question_type": "rank"}, ": --question-type must be choice, noul or score"),
        ("a|b", {"question_type": "score"}, ": name the levels of the score"),
        ("1|2", {"question_type": "score", "options": ["a", "b", "c"]}, ":2: '1' is not one"),
        ("0|1", {"question": Question.score("?", ["1", "2"])}, ":2: '0' is not one"),
        ("yes|a", {"question_type": "noul"}, ":3: 'a' is not one of the options (yes, no)"),
        ("yes", {"question_type": "noul", "options": ["a", "b"]}, ": the options of a noul"),
        ("yes", {"question": Question.noul("?"), "options": ["a", "b"]}, ": a whole Question"),
    ],
)
def test_labels_that_do_not_fit(refusal, labels, keywords, fault):
    assert refusal("a.csv", sheet(*labels.split("|")), **keywords).startswith(f"a.csv{fault}")


def test_too_many_labels_suggest_the_wrong_column(refusal):
    assert "1001 different labels" in refusal("a.csv", sheet(*range(1001)))


def test_instructions(load):
    def asked(*labels, column="label", **keywords):
        cases = load("a.csv", sheet(*labels, column=column), label_column=column, **keywords)
        return cases[0].question.instructions

    assert asked("a", "b") == "Which label fits this text best?"
    assert asked("a", "b", column="Team") == "Which team fits this text best?"
    assert asked("yes", column="Spam") == 'Does "spam" apply to this text?'
    assert asked("yes", question="Is it spam?") == "Is it spam?"


def test_id_group_and_task_columns(load):
    text = "ID,task,group,text,label\n7.0,Mail,g,Hi,a\n8,mail,,Bye,b\n"
    assert [(case.id, case.group, case.slices) for case in load("a.csv", text)] == [
        ("7", "g", {"task": "mail", "type": "choice"}),
        ("8", None, {"task": "mail", "type": "choice"}),
    ]


def test_a_column_has_one_use(load):
    cases = load("a.csv", "Task,Group\nHi,a\nBye,b\n", text_column="task", label_column="GROUP")
    assert [(c.state, c.label, c.group, c.slices["task"]) for c in cases] == [
        ("Hi", "a", None, "a"),
        ("Bye", "b", None, "a"),
    ]


def test_text_and_label_win_over_other_names(load):
    [case] = load("a.csv", "message,category,text,label\nx,y,Hi,yes\n")
    assert (case.state, case.label) == ("Hi", "yes")


@pytest.mark.parametrize(
    ("text", "keywords", "fault"),
    [
        ("Title\nmail;team\nHi;a\n", {}, ":2: no text column among the columns ['mail', 'team']"),
        ("text,team\nHi,a\n", {}, ":1: no label column"),
        ("text,team\nHi,a\n", {"label_column": "tam"}, ":1: --label-column=tam is not among"),
        ("text,intent,class\nHi,a,b\n", {}, ":1: class or intent could be the label"),
        ("text,label,Label\nHi,a,b\n", {}, ":1: two columns are named `label`"),
        ("a,b\nc,d\n", {"text_column": "a", "label_column": "A"}, ":1: --text-column and"),
        ("id,text,label\n1,Hi,a\n1,Bye,b\n", {}, ":3: the id '1' is already used on line 2"),
        ("task,text,label\nmail,Hi,a\n,Bye,b\n", {}, ":3: the task is empty"),
        ("text,label\n", {}, " holds no cases"),
    ],
)
def test_columns_that_do_not_fit(refusal, text, keywords, fault):
    assert refusal("a.csv", text, **keywords).startswith(f"a.csv{fault}")
