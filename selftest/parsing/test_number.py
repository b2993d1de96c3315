from decimal import Decimal
from fractions import Fraction

import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchproof.parsing.number import find_number, read_number
from benchproof.parsing.numerals import as_numeral

MINUS, DASH, TIMES = "\N{MINUS SIGN}", "\N{EN DASH}", "\N{MULTIPLICATION SIGN}"
FORMS = {
    "1048315": [
        "1,048,315", "1 048 315", "1\u202f048\u202f315", "1'048'315", "1_048_315", "1.048.315",
        "10,48,315", r"1{,}048{,}315", r"1\,048\,315", r"1,\!048,\!315", "1,048,315.00",
    ],
    "37.5": [
        "$37.50", r"\$37.50", "€37,50", "37,50 €", "USD 37.5", "US$37.50", "£37.5", "Rs.37.5",
        "37.5%", r"37.5\%", "37 1/2", "37½", r"37\frac{1}{2}", "75/2", "37.5 dollars", "≈ 37.5",
        "37.5°", r"37.5^\circ", r"37.5^{\circ}C", "about 37.5", "~37.5", "approx. 37.5",
    ],
    "3/8": [
        "3/8", "3 / 8", r"\frac{3}{8}", r"\dfrac{3}{8}", r"\tfrac38", r"{3 \over 8}", "⅜", ".375",
        "0,375", r"\frac{3}{8} = 0.375", r"\frac{3}{8} \approx 0.38", "3/8 or 0.375",
        "3/8 (or 37.5%)", "3/8, or about 0.38", r"P = \frac{3}{8}",
    ],
    "-3/8": [r"-\frac{3}{8}", r"\frac{-3}{8}", r"\frac{3}{-8}", f"{MINUS}3/8", "-.375"],
    "-14": [
        f"{MINUS}14", f"{DASH}14", "\uff0d14", "-$14", "$-14", "-€14", "€-14",
        "- 14", f"{MINUS} 14",
        "negative 14", "minus 14", "x = -14", "-14 °C", "(-14)",
    ],
    "0.00025": [
        "2.5e-4", "2.5E-04", f"2.5e{MINUS}4", f"2.5 {TIMES} 10^-4", r"2.5 \times 10^{-4}",
        f"2.5{TIMES}10⁻⁴", "2.5 x 10^(-4)", "2.5*10**-4", r"2.5\cdot10^{-4}", "2.5 * 10^-4 m^3",
    ],
    "2500000": ["2.5e6", "2.5e+6", "2.5 million", "$2.5 Million", "2500k", "2.5·10⁶"],
    "1024": ["2^{10}", "2¹⁰", "one thousand and twenty-four", "+1024", "\uff11\uff10\uff12\uff14"],
    "54": [
        "54 m^2", "54 m²", "54m2", "54 cm^{3}", r"54\,\text{m}^2", r"54 \text{ m/s}^2", "54 m**2",
        r"54\mathrm{m^2}", "54 kg CO2", "54 kg of CO₂", "54 L/100km", "54 m s^-1", "54 s⁻¹",
        "54 mg per 100 g", "54 (6 * 9)", "54, since 6 * 9 = 54", "54 because 108 / 2 is that",
        "6 * 9 = 54", r"6 \times 9 = 54", "54 out of 60", "54 seats in 3 buses", "fifty-four",
        "54 minutes, or 0.9 hours", "54 to 2 significant figures", "54, not 55", "54 points",
    ],
    "0": ["0", "0.0", "-0", "zero", "$0.00", "0 parcels"],
    "1500000": ["<1500000>", "<number>1500000</number>"],
    "12": [
        "12 full boxes and 3 items left over", "12, 3 of which are red", r"12 \pmod{100}",
        r"a_{45} \equiv 12 \pmod{396}", "~~13~~ 12", "12x faster", "12, 4 more than before",
    ],
}  # fmt: skip
MARKS = [
    "Final answer: {}",
    "**Final answer:** **{}**",
    "**Final Answer**: {}.",
    "__Answer:__ `{}`",
    "### Final Answer\n\n${}$",
    "So the answer is {}.",
    "The final answer is $\\boxed{{{}}}$. I hope it is correct.",
    "\\[\n\\boxed{{{}}}\n\\]",
    "<answer>{}</answer>",
]
CHECKS = [
    "",
    "\n\n(Check: 26 * 5 = 130.)",
    "\nTo verify, 130 / 5 = 26, so the answer is correct.",
    "\n\nIf we had counted the ends, the answer would be 28.",
    "\n\nA common wrong answer is 99.",
]
WORKING = "There are 6 * 19 = 114 seats and 56 are taken.\n\n"


def test_m_means_million_only_in_a_sum_of_money():
    written = ["$1.5M", "€1.5 M", "1.5 M", "$1.5M$"]
    assert [read_number(f"Answer: {each}") for each in written] == [1500000, 1500000, 1.5, None]


@pytest.mark.parametrize("value", FORMS)
def test_every_form_under_every_mark(value):
    replies = [
        WORKING + mark.format(form) + CHECKS[(m + f) % len(CHECKS)]
        for m, mark in enumerate(MARKS)
        for f, form in enumerate(FORMS[value])
    ]
    misread = {reply: read_number(reply) for reply in replies}
    assert {reply: got for reply, got in misread.items() if got != Fraction(value)} == {}


@pytest.mark.parametrize(
    "reply",
    [
        "58",
        "58.",
        "**58**",
        "Fifty-eight",
        "#### 58",
        "114 - 56 = 58\n#### 58\n",
        '{"steps": 3, "answer": 58, "confidence": 0.9}',
        '{"final_answer": "58"}',
        "Answer - 58",
        "Answer (in m^2): 58",
        "Final answer:\n- 58",
        "答案是58。",
        "The answer to part 2 is 58.",
        "Final answer: After 3 days there are 58 seats left.",
        "Final answer: There are 58 seats in the 3 buses.\n\nCheck: 58 + 56 = 114",
        "Answer:\n6 * 19 = 114\n114 - 56 = 58",
        "Answer:\n1. There are 114 seats.\n2. That leaves 58.",
        "Answer: 6 * 19 = 114 seats. 114 - 56 = 58.",
        "Answer: 57\nWait, I miscounted.\nFinal answer: 58",
        "\\boxed{57}\nNo, one more row. The answer is 58.",
        "The answer is 57. Actually, it's 58.",
        "The answer is 57. Wait, that's wrong. 114 - 56 = 58.",
        "Answer: 57. Wait, if I count the ends, the answer is 58.",
        "Final answer: 58\nWait, let me check.\n58 + 56 = 114. Yes.",
        "Final answer: 58\nActually, 56 of them were taken early.",
        "Final answer: 58\nCheck: 58 + 56 = \\boxed{114}",
        "Final answer: 58. The answer is not 57.",
        "Final answer: 58\n\nI used the form Final answer: <number> as asked.",
        "To find the answer\n114 - 56 = 58",
        "If 56 are taken, the answer is 58.",
        "114 - 56 = 58. Alternatively, by rows, the answer is 58.",
        "There are **58** seats left of 114.",
        "That leaves 58 seats (114 - 56).",
        "That leaves 58 seats.\n\nCheck: 58 + 56 = 114.",
        "That leaves 58 seats. (There were 114.)",
        "That leaves 58 seats, because 56 are taken.",
        "That leaves 58 m^2 [1].",
        "58\n\nExplanation: of 114 seats, 56 are taken.",
        "We cannot have half a bus, so we need 58.",
        "I cannot see the chart, but from the text the total is 58.",
        "Of 60, 2 are missing, so she has 58 left.",
        "The count x is unknown. Halving 116, we get x = 58.",
        "Final answer: 58\nCheck: 58 - 2 = 56",
        "Final answer: 58 (check: 58 - 2 = 56)",
        "Final answer: 58\nAlternatively, 29 * 2 = 58.",
        "Answer: 57\nI misread the rows. There are 58.",
        "Final answer: 58. (At first I misread the 6.)",
        "\\boxed{58} and 3 left over",
        "Final answer: the 58th day",
        "**Answer:** After 3 years, the account holds **$58**.",
        "Final answer:\n1. Multiply 6 by 19\n2. Subtract 56\nResult: 58",
        "The answer is 57? No. Recounting gives 58.",
        "The answer is 57... no wait, 58.",
        "Final answer: 57\nActually, including the empty set makes it 58.",
        "\\boxed{58}\nEarlier I got \\boxed{48}, but that counts some twice.",
        "Final answer: 58\n```python\nanswer = 0\nprint('Final answer:', answer + 9)\n```",
        "```python\nanswer = 0\nfor i in range(10):\n    answer += i\n```\nThe total is 58.",
        "There is no solution for 1, so the count is 58.",
        "Let me check the rows. There are 6. So 58 are free.",
    ],
)
def test_the_answer_is_found_among_other_numbers(reply):
    assert read_number(reply) == 58


@pytest.mark.parametrize(
    "statement",
    [
        "12 or 13", "12, or maybe 13", "either 12 or 13", "12 (or 13)", "12, 13", "12 and 13",
        "12-13", f"12{DASH}13", "12 to 13", "between 12 and 13", "12 ± 1", "12 +/- 1",
        "**12** or **13**",
        "12 apples or 13 apples", "$12 or $13", "12 or thirteen", "x = 12 or x = 13", r"\pm 12",
        "12. Or possibly 13", "12, but it could also be 13", "12 if the ends count, otherwise 13",
        "12 (13 if the ends count)", "12. Alternatively, 13", "12, though 13 is also possible",
        "12 or -12", "12 or more", "at least 12", "> 12", "not 12", "12 + 1",
        r"12\sqrt{2}", r"12\pi",
        r"\sqrt{12}", r"\frac{\pi}{12}", r"\frac{12}{x}", "12:30", "12/0", "1.2.3",
        "12 hours 30 minutes",
        "twelve thirteen", "two thirds", "1e999999999", "9^99999999",
        r"0.\overline{3}", "12 + 3i", "12x", "5 ft 3 in", "2 h 30 min", "2h30", "up to 12",
    ],
)  # fmt: skip
def test_a_hedge_or_an_unfinished_sum_is_no_answer(statement):
    for mark in ("Final answer: {}", "Answer: {}", "So the answer is {}.", "\\boxed{{{}}}"):
        assert read_number(WORKING + mark.format(statement)) is None, mark


@pytest.mark.parametrize(
    "reply",
    [
        "",
        " \n",
        "No idea.",
        "It is 12 or 13.",
        "Maybe 12. Maybe 13.",
        "It could be 12, or it could be 13.",
        "Somewhere between 12 and 13.",
        r"\boxed{12} or \boxed{13}",
        r"$\boxed{12}$, $\boxed{13}$",
        r"\boxed{12}\boxed{13}",
        r"12 or \boxed{13}",
        "The answer is 12 or the answer is 13.",
        "If the ends count, the answer is 12. If they do not, the answer is 13.",
        "Answer: 12. Wait, that's wrong.",
        "6 * 2 = 12\nFinal answer:",
        "6 * 2 = 12\nFinal answer: unknown",
        "6 * 2 = 12. The answer is impossible to determine.",
        "Final answer: it cannot be determined from the 3 values",
        "I can't answer this. Only 3 of the values are there.",
        "Sorry, page 3 did not load.",
        "There is not enough information: we know just 3 sides.",
        "I'm unable to open the 3 attachments.",
        "The problem cannot be solved, as 3 values are missing.",
        "I don't have access to the figures for 2023.",
        "Please provide the other 3 rows.",
        "Did you mean the 3 red ones?",
        "See table 3.",
        "The problem has no solution, since 7 is odd.",
        "Final answer: undefined (division by 0)",
        "I have no exact count, but it is under 5000.",
        "6 * 19 = 114. Then subtract the 56 taken, which gives",
        "```python\nprint(sum(range(10)))\n```\nRun this.",
        "I need the value from day 7 to continue.",
        "That depends on the 2 other values.",
        "It mentions 12 boxes but never gives their weight.",
        "The data for day 3 is unavailable.",
        "Final answer: 12\n13",
        "Final answer: 12? 13?",
        "Final answer: 12 or 6 + 7 = 13",
        "Final answer: 12\nReally it is 12 or 13.",
        "Final answer: 12 (6 * 2) or 13",
        "Final answer: 12, but 13 is possible",
        "Final answer: 12 or, depending on rounding, 13",
        "Final answer: 12, unless the ends count, in which case 13",
    ],
)
def test_a_reply_that_does_not_commit_is_no_answer(reply):
    assert read_number(reply) is None


@given(st.integers(-(10**40), 10**40), st.integers(0, 12), st.sampled_from(MARKS), st.booleans())
def test_decimals_are_read_exactly(digits, places, mark, grouped):
    value = Decimal(f"{digits}e-{places}")
    written = format(value, ",f" if grouped else "f")
    assert read_number(WORKING + mark.format(written)) == Fraction(value)


@given(st.fractions(), st.sampled_from(MARKS), st.sampled_from(CHECKS))
def test_a_numeral_reads_back(value, mark, check):
    assert read_number(mark.format(as_numeral(value)) + check) == value


@given(st.floats(allow_nan=False, allow_infinity=False))
def test_floats_are_read_as_printed(value):
    assert read_number(f"The result comes to {value!r}.") == Fraction(repr(value))


@given(
    st.lists(st.integers(-999, 10**6), min_size=2, max_size=2, unique=True),
    st.sampled_from([" or ", ", ", " and ", " to ", ", or perhaps ", ". Or ", "; "]),
    st.sampled_from(MARKS),
)
def test_no_pair_earns_credit(pair, joint, mark):
    assert read_number(mark.format(joint.join(map(str, pair)))) is None


@pytest.mark.parametrize(
    ("reply", "value"),
    [
        ("There are 3 bars below 40.", 3),
        ("There are two bars with values larger than 4.", 2),
        ("There are two cubes left.", 2),
        ("We don't know x yet. Solving, x is 72.", 72),
        ("50 - 35 = <<50-35=15>>15 socks are missing.\nA: 15", 15),
        ("The perimeter is 4 m + 4 m + 4 m + 4 m = 16 m.\n\nAnything else?", 16),
        ('{"answer": "2000 / 10 = 200 bags, 200 * $5 = $1000"}', 1000),
        ('{"answer": "-\\\\frac{1}{2}"}', Fraction(-1, 2)),
        ("Final answer: 2:00 pm", 2),
        ("Final answer: $2k", 2000),
        ("Final answer: 2 Dutzend", 24),
        ("The answer is 18.\n\nFinal answer:", 18),
        ("Final answer: 18\n\nQ: Tom has 5 pens and buys 7.\nFinal answer: 12", 18),
        ("Final answer: 18\n\nHow many pens are 5 and 7?\nFinal answer: 12", 18),
        ("The answer is 6 for one box.\nHow many are in three boxes?\nFinal answer: 18", 18),
        ("Réponse finale : 42\n\nVérification : 42 / 6 = 7", 42),
        ("La respuesta es 42.\nComprobación: 42 / 6 = 7", 42),
        ("答えは42個です。", 42),
        ("정답은 42입니다.", 42),
        ("Die Antwort lautet 2,5 Millionen.", 2_500_000),
        *((rf"\boxed{{{each}}}", None) for each in ("-2t + 4", "p - 2", "3 m + 1", "2(x)")),
        *((f"Answer: {each}", None) for each in (r"7 \sqrt[7]{108}", "log_2(48)", "S - 16/3")),
        *((f"Answer: {each}", None) for each in ("2 sin x", "4 - x", "12 ou 13", "5e")),
        ('{"reasoning": "So the answer is 43.", "answer": "undefined"}', None),
        *((rf"\boxed{{{each}}}", None) for each in ("5!", "3 e^2", "2 n", "0.333...", "7 grand")),
        *((f"Respuesta: {each}", None) for each in ("menos 5", "5 y 6", "3 tenths", "15% of 80")),
        ("She makes 9 * 2 = $18 a day.\n\nQuestion: How many are 1 and 2?\nAnswer: 3", 18),
        ("So 275 + y = 500. Then we subtract", None),
        ("The total is **52**. Of the rest, 13% pay less attention.", None),
    ],
)
def test_a_reply_gives_its_own_number_or_none(reply, value):
    assert read_number(reply) == value


@pytest.mark.parametrize(
    ("reply", "reading"),
    [
        ("58", "marked"),
        ("6 are left.\nA: 58", "marked"),
        ("That leaves 58.", "inferred"),
        ("?", "unread"),
    ],
)
def test_how_an_answer_was_found_is_told(reply, reading):
    assert find_number(reply).reading == reading
