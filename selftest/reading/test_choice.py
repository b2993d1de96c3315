import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchproof.reading.choice import read_choice

LETTERS = list("ABCDEFGHIJ")
MARKS = [
    "{}", "{}.", "({})", "**{}**", "{}) the heavier wheel", "{}. The heavier wheel", "Answer: {}",
    "Answer: ${}$", r"Answer: \({}\)", "**Answer:** **{}**", "**Answer: {}**", "ANSWER: [{}]",
    "answer = '{}'", r"$\boxed{{{}}}$", r"\boxed{{\text{{({})}}}}", r"\boxed{{\textbf{{{}}}}}",
    "<answer>{}</answer>", '{{"answer": "{}"}}', "The correct answer is option {}.",
    "The best choice is ({}).", "## Answer\n\n{}", "Final answer: {} because it is heavier",
    "Option {} is correct.", "I would go with {}.", "It must be {}.", "Verdict: {}", "答案\uff1a{}",
    "Answer: _{}_", "Answer: `{}`", "The answer is:\n\n**{}. A heavier wheel**",
    "Answer: **{}** increases", r"\boxed{{{}}} increases with load", "Answer: ${}$ doubles",
    "Final answer: <option>{}</option>", "The closest option is {} (too low).",
]  # fmt: skip


@pytest.mark.parametrize("mark", MARKS)
def test_every_letter_under_a_mark(mark):
    assert [read_choice(mark.format(letter), LETTERS) for letter in LETTERS] == LETTERS
    assert [read_choice(mark.format(letter.lower()), LETTERS) for letter in LETTERS] == LETTERS


@pytest.mark.parametrize(
    "reply",
    [
        "A heavier wheel stores more, so B.",
        "A heavier wheel stores more. I think it is B.",
        "A good look shows that B is correct.",
        "The answer is a bit subtle, but I choose B.",
        "Answer: A heavier wheel wins, so B.",
        "Answer: B, a heavier wheel",
        "Answer: B (not C)",
        "Answer: B, not A or C.",
        "The answer is B; A, C and D are distractors.",
        "Answer: B\n\nMaybe C looks tempting, but it is wrong.",
        "Answer: B\nActually, D ignores friction.",
        "Answer: A\nNo, B.",
        "Answer: A\nOn reflection I misread the units, so it is B.",
        "Answer: B, because neither A nor C holds.",
        "Answer: B, and C ignores friction.",
        "Answer: B. A, C, or D would break the rule.",
        "Answer: B\n\nA) is too low.\nC) is too high.",
        "Answer: B\n\nAnswer C is tempting. The answer is not D.",
        "Answer: B\nIf there were no friction, the answer would be C.",
        "Answer: B\nA common wrong answer is C.",
        "Answer: B\nOption C is correct only in a vacuum.",
        "Answer: B. Both A and C",
        "Answer: B) A and C",
        "Answer: B) A or C",
        "Answer: B (either A or C)",
        "Answer: B (A and C ignore friction)",
        "Final answer: <B>",
        "Answer: ~~A~~ B",
        "The answer is A... no wait, B.",
        "- A: incorrect\n- B: correct\n- C: incorrect",
        "Answer:\nA) too low\nB) right\nC) too high\n\nSo B.",
        "After eliminating A, C and D, we are left with B.",
        "Only B satisfies both conditions.",
        "Answer: B, though I am not sure.",
        "Answer: A is wrong, B is right.",
        "It is A or C at first sight. Final answer: B",
        "The answer is A. Wait, no, it's B.",
        "Answer: A\nActually, B is correct.",
        "Answer: A\nCorrection: B",
        "Answer: A. Sorry, I meant B.",
        "Answer: A. I was wrong. It is B.",
        "Final answer: A\nOn reflection the answer should be B.",
        "\\boxed{A}\nI change my answer to B.",
        "A) too low\nB) right\nC) too high\n\nB",
        "B\n\nC ignores friction.",
        "Not A, not C. That leaves B.",
        "Vitamin C is in it, e.g. in a lemon. Answer: B",
    ],
)
def test_the_choice_is_found_among_other_letters(reply):
    assert read_choice(reply, LETTERS) == "B"


@pytest.mark.parametrize(
    "reply",
    [
        "", "B or C", "B/C", "Answer: B/C", "Answer: B, C", "Answer: B and C", "Answer: BC",
        "Answer: (B) or (C)", "Answer: (B) (C)", "Answer: **B** or **C**", "answer: b or c",
        "Answer: either B or C", "Answer: B (or C)", "Answer: B, or maybe C", "Answer: B or A",
        "Answer: A or B", "Answer: B) 12 or C) 13", "Answer: B. Or C.", "Answer: B, possibly C",
        "Answer: B\nC", "Answer: B, but it could also be C.", "Answer: B, but C is also possible.",
        "Answer: B if it is cold, otherwise C.", "Answer: B. I cannot decide between B and C.",
        "Answer: B. Alternatively, C.", "Answer: both B and C", "Answer: B & C", "Answer: B-C",
        r"\boxed{B} or \boxed{C}", r"\boxed{B}, \boxed{C}", r"\boxed{B, C}",
        r"\boxed{B \text{ or } C}",
        "The answer is B or the answer is C.", "B is correct. C is correct.", "A B C D",
        "A) low\nB) high\nC) higher", "Answer: not B", "The answer is not B.", "B is wrong.",
        "Answer: A\nFinal answer: none of them", "Answer: A\nFinal answer: K", "Is it B?",
        "Answer: I do not know", "Answer: a tricky one", "A heavier wheel stores more.",
        "Option C ignores friction.", "I cannot answer without figure B.", "Because Dogs Bark",
        "Answer: A. Wait, that's wrong.", "Answer: A\nFinal answer: B or C",
        "B and C is correct", "Answer: B? C?", "Answer: A and D seem equally good",
        "It is 40 °C.", "Answer: Hepatitis B", "It is rich in vitamin D.", "Answer: B. B or C.",
        "Answer:\nA) 1\nB) 2\nC) 3", "Answer: B) 12 and C) 14", "Final answer: <option>",
        "Answer: B/C because it is heavier", "Answer: B, C since both hold",
    ],
)  # fmt: skip
def test_a_hedge_or_a_mere_mention_is_no_choice(reply):
    assert read_choice(reply, LETTERS) is None


TWELVE = [str(n) for n in range(1, 13)]


@pytest.mark.parametrize(
    ("options", "reply", "chosen"),
    [
        (["valid", "invalid"], "The argument is **INVALID**.", "invalid"),
        (["valid", "invalid"], "Verdict: valid. Nothing in it is invalid.", "valid"),
        (["valid", "invalid"], "Verdict: not valid", None),
        (["valid", "invalid"], "It isn't valid.", None),
        (["valid", "invalid"], "It is non-valid.", None),
        (["valid", "invalid"], "It is not valid; it is invalid.", "invalid"),
        (["valid", "invalid"], "Verdict: valid or invalid", None),
        (["valid", "invalid"], "I validated it.", None),
        (["valid", "invalid"], "It is far from valid.", None),
        (["valid", "invalid"], "It looks valid at first, but it is invalid.", "invalid"),
        (["valid", "invalid"], "Final answer: <valid>", "valid"),
        (["yes", "no"], "Short answer: no.\nLong answer: yes in theory, but not here.", "no"),
        (["spam", "not spam"], "This is not spam.", "not spam"),
        (["spam", "not_spam"], "Label: Not Spam", "not_spam"),
        (["safe", "very safe", "unsafe"], "Answer: very safe", "very safe"),
        (["refund", "refund request"], "Category: refund-request", "refund request"),
        (["positive", "negative"], "Sentiment: positive\nIt has few negative words.", "positive"),
        (["yes", "no"], "Yes, there is no doubt.", "yes"),
        (["yes", "no"], "No, it is not.", "no"),
        (["yes", "no"], "Answer: no idea", None),
        (["yes", "no"], "Answer: No, it is closed.", "no"),
        (["yes", "no"], "Yes and no.", None),
        (["true", "false"], "Answer: False", "false"),
        (["C", "C++", "C#"], "Answer: C++", "C++"),
        (["C", "C++", "C#"], "Answer: **C#**.", "C#"),
        (["C", "Go"], "Answer: C++", None),
        (["A", "A+", "A-"], "Answer: A-", "A-"),
        (["us", "US"], "Answer: US", "US"),
        (["I", "II", "III"], "I think the answer is II.", "II"),
        (["café", "thé"], "Answer: CAFÉ", "café"),
        (["caf", "thé"], "Answer: café", None),
        (["是", "否"], "答案\uff1a否", "否"),
        (["$5", "$50"], "Answer: $50", "$50"),
        (["<", ">", "="], "Answer: >", ">"),
        (["Tea or coffee", "Tea"], "Answer: tea or coffee", "Tea or coffee"),
        (["Tea", "My answer is 0"], "So.\nFinal answer: My answer is 0", "My answer is 0"),
        (TWELVE, "Answer: **11**.", "11"),
        (TWELVE, "Of the 3 left, the answer is (10).", "10"),
        (TWELVE, "Answer: 13", None),
        (TWELVE, "Answer: 1.2", None),
        (TWELVE, "Answer: -1", None),
        (TWELVE, "Answer: 1,200", None),
        (TWELVE, "Answer: 1 or 2", None),
        (TWELVE, "Answer: 1,2", None),
        (["-1", "0", "1"], "Answer: \N{MINUS SIGN}1", "-1"),
    ],
)  # fmt: skip
def test_labels_match_whole(options, reply, chosen):
    assert read_choice(reply, options) == chosen


WORDS = st.lists(st.text("bcdxz12", min_size=1, max_size=3), min_size=2, max_size=6, unique=True)


@given(WORDS, st.sampled_from(MARKS), st.randoms())
def test_labels_that_hold_one_another_are_told_apart_in_any_order(options, mark, random):
    chosen = options[0]
    random.shuffle(options)
    assert read_choice(mark.format(chosen), options) == chosen


@given(WORDS, st.sampled_from(MARKS), st.sampled_from([" or ", "/", ", or maybe "]))
def test_no_pair_earns_credit(options, mark, joint):
    assert read_choice(mark.format(joint.join(options[:2])), options) is None
