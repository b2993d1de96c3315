from fractions import Fraction

from benchproof.cases.chat_cases import Number
from benchproof.chat import Reply
from benchproof.errors import WrongAnswer
from benchproof.graders.reply import answer_text, grading
from benchproof.reading.number import read_number

NUMBER_INSTRUCTION = 'End your reply with a line of the form "Final answer: <number>".'


def assert_number(reply: Reply | str, answer: Number, tolerance: Number = 0) -> None:
    with grading("number", str(answer), gold=str(answer)) as facts:
        found = read_number(answer_text(reply))
        if found is None:
            raise WrongAnswer("no answer", "the reply gives no number")
        facts["answer"] = str(found)
        if abs(found - Fraction(str(answer))) > Fraction(str(tolerance)):
            raise WrongAnswer("mismatch", "they differ")
