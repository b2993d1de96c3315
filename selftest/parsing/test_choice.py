import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchproof.parsing.choice import read_choice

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


YES_NO = {"A": "Yes", "B": "No"}
CITIES = {"A": "Oslo", "B": "Bern", "C": "Riga"}
VERDICTS = ["No", "False", "Not enough data", "Cannot be determined", "Incorrect", "None of these"]


@pytest.mark.parametrize("text", [*VERDICTS, "does not exist", "is not continuous"])
@pytest.mark.parametrize("form", ["({}) {}", "{}) {}", "{}. {}", "{}: {}", "**({}) {}**"])
@pytest.mark.parametrize("mark", ["{}", "Final answer: {}", "So the correct answer is {}."])
def test_an_options_own_text_is_no_verdict_on_it(text, form, mark):
    reply = mark.format(form.format("B", text))
    assert read_choice(reply, {"A": "Yes", "B": text}) == "B"
    assert read_choice(reply, ["A", "B"]) == "B"


@pytest.mark.parametrize(
    ("options", "reply", "chosen"),
    [
        (CITIES, "Final answer: Bern", "B"),
        (CITIES, "Oslo is in Norway.\nFinal answer: **bern**.", "B"),
        (CITIES, "The answer is Bern, because it is Swiss.", "B"),
        (CITIES, "The capital is Bern.", "B"),
        (CITIES, "Final answer: Bern (B)", "B"),
        (CITIES, "Final answer: Bern or Oslo", None),
        (CITIES, "Final answer: B or Oslo", None),
        (CITIES, "Final answer: Bern, Oslo", None),
        (CITIES, "Final answer: not Bern", None),
        (CITIES, "Final answer: Berne", None),
        (CITIES, "Final answer: (A) Bern", None),
        (CITIES, "Final answer: A: Bern", None),
        (CITIES, "Bern is a city on the Aare.", None),
        (CITIES, "A) Oslo\nB) Bern\nC) Riga", None),
        (CITIES, "A) Oslo is Norwegian.\nB) Bern is Swiss.\n\nSo:\n\n**B) Bern**", "B"),
        (YES_NO, "Yes, the pieces are triangles.", "A"),
        (YES_NO, "The answer is no, there are not fewer.", "B"),
        (YES_NO, "Answer: A. No other one fits.", "A"),
        (YES_NO, "No idea.", None),
        ({"A": "8", "B": "8.5"}, "AB is 8. So EF is 8.5.", "B"),
        ({"A": "8", "B": "8.5"}, "AB is 8. So EF is 3.", None),
        ({"A": "8", "B": "2"}, "Final answer: 8 + 2", None),
        ({"A": "B", "B": "A"}, "Final answer: A", "A"),
        ({"A": "same", "B": "same"}, "Final answer: same", None),
        ({"A": "red", "B": "red and blue"}, "Final answer: red and blue", "B"),
        ({"A": "Vitamin B", "B": "Vitamin A"}, "Final answer: Vitamin A", "B"),
        (["A) Oslo", "B) Bern"], "Final answer: B", "B) Bern"),
        (["A) Oslo", "B) Bern"], "Final answer: Bern", "B) Bern"),
        (["A) Oslo", "B) Bern"], "So the answer is B) Bern.", "B) Bern"),
        ({"A": "(b)", "B": "(a)"}, "The answer is (B).", "B"),
        (CITIES, "So none of the options A, B, C is correct.", None),
        (CITIES, "Final answer: The city of Bern", "B"),
        (CITIES, "Final answer: Bern is the capital.", "B"),
        (CITIES, "The capital is Bern, not Oslo.", "B"),
        ({"A": "True", "B": "Cannot be determined"}, "It cannot be determined.", "B"),
        ({"1": "2", "2": "4"}, "Final answer: 2", "2"),
    ],
)
def test_an_option_is_known_by_its_text_too(options, reply, chosen):
    assert read_choice(reply, options) == chosen


@pytest.mark.parametrize(
    "reply",
    [
        "Point A is on line C. The angle at D is 40°, which corresponds to option B.",
        "(a) The work is 3 J. (b) The speed is 2 m/s. So the closest one is (B).",
        "- A: 0.8\n- C: 0.5\n\nThe closest value is:\n\n**B. 0.126 mm**",
        "The entry after A is C.\nTherefore, the correct option letter is B.",
        "The answer is (B).\n\nFinal answer:",
        "The answer is (B).\n\nSo, the final answer is: The",
        "The answer is (B), since x = \\boxed{70}.",
        "The answer is B.\n\nQuestion: Which is a metal?\nA. Tin\nB. Oak\nThe answer is A.",
        "Final answer: B\n\nWhich of these is a metal?\n(A) Tin\n(B) Oak\nFinal answer: A",
        "B\n\n**Q2:** Which is a metal?\nAnswer: A",
        "The answer is (B).\n\nNow, combining all the answers:\nThe answer is (F).",
        "Question: Which is a tree?\nAnswer: B\n\nQuestion: Which is a metal?\nAnswer: A",
        "Question: Which fails first?\nAnswer: A\n\nQuestion: And then?\nFinal answer: B",
        "Final answer: A\n\nBut does friction matter here? Wait, it does.\nFinal answer: B",
        "Answer: A\n\nIs that right?\nThe units differ, so the answer is B.",
        "The answer is A.\n\nNow let me check the units. They differ, so the answer is B.",
        *("La respuesta correcta es B.", "Respuesta final: B", "La bonne réponse est B."),
        *("La respuesta es la opción B.", "Réponse : B", "Die richtige Antwort ist B."),
        *(
            "정답은 B입니다.",
            "Final answer: B입니다",
            "答えはBです。",
            "正解は(B)です。",
            "故选B。",
        ),
        "The answer is B. Question: What is a metal? The answer is A.",
        "The answer is B.\n\nWhich one is a metal? The answer is A.",
        "Answer: B\n\nA metal that melts easily is\nA. Tin\nB. Oak\nAnswer: A",
        "Final answer: B<|im_end|>\n<|im_start|>user\nName a metal.\nFinal answer: A",
        "Final answer: A\n\nHold on, does tin float?\nThat was a mistake.\nFinal answer: B",
        *("La opción correcta es la B.", "C'est la réponse B.", "La respuesta sería B."),
        *("A resposta é B.", "La risposta corretta è B.", "Ответ: B"),
    ],
)
def test_the_answer_to_the_question_that_was_asked_stands(reply):
    assert read_choice(reply, LETTERS) == "B"


@pytest.mark.parametrize(
    "reply",
    [
        *("La respuesta es A o B.", "La réponse est A ou B.", "Die Antwort ist A oder B."),
        *(
            "答えはAまたはBです。",
            "答えはBではありません。",
            "정답은 A 또는 B입니다.",
            "答案是A或B",
        ),
        *("La respuesta no es B.", "La réponse n'est pas B.", "Die Antwort ist nicht B."),
        "For d = 3 the image is upright. The next lens has a focus at F",
    ],
)
def test_a_hedge_or_a_denial_in_another_language_is_no_choice(reply):
    assert read_choice(reply, LETTERS) is None
