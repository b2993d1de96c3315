"""Rows that are answered in free text: with a number, one of some options, or a few words."""

import re
from decimal import Decimal
from fractions import Fraction
from string import ascii_uppercase

from benchproof.core.chat import Reply
from benchproof.core.chat_cases import CheckedCase, NumberCase, Script, TextChoiceCase
from benchproof.core.errors import BadInput
from benchproof.core.json_types import Json, JsonObject
from benchproof.core.questions import MAX_OPTIONS
from benchproof.loaders.case_file import CaseFile
from benchproof.loaders.row_values import check_plain, read_text
from benchproof.loaders.spelling import fold
from benchproof.loaders.unread import is_filled
from benchproof.parsing.instructions import CHOICE_INSTRUCTION, NUMBER_INSTRUCTION, TEXT_INSTRUCTION

_GROUPS = r"(?:[1-9]\d{0,2}(?:,\d{3})+|\d*)"
_PLAIN_NUMBER = re.compile(rf"[-+]?{_GROUPS}(?:\.\d*)?(?:[eE][-+]?\d{{1,3}})?")
# 2,1 may be a decimal or a pair, and 2k may be 2000 or twice k.
_DOUBTFUL = re.compile(rf"[^\W\d_]|(?<![\d.,' ]) *(?!{_GROUPS}(?![\d,]))\d+,\d+(?![\d.,])")
# As in "A: Bern", "(B) No" and "- C. Oslo", at the start of a line or else within one.
_LABEL_OF_LINE = re.compile(r"^[ \t]*(?:[-*][ \t]+)?[(\[]?([A-Za-z])[)\].:][ \t]+", re.MULTILINE)
_LABEL_IN_LINE = re.compile(r"(?<!\S)\(?([A-Za-z])\)[ \t]+")
_LISTED = re.compile(r"^Options:\n((?:- .+\n?){2,})\Z", re.MULTILINE)
# "12 kg" and "x = 5" have many spellings, so as texts they would fail right answers.
_MATHEMATICS = re.compile(
    r"\\[a-zA-Z]|####|^(?![^\W\d_]{2}|[A-Z]\d).*\d|^(?=.*\d).*[=^/]", re.DOTALL
)
_LONGEST_ANSWER = 500
_OPPOSITES = (("Yes", "No"), ("True", "False"))


def read_answer_row(file: CaseFile, line: int, row: JsonObject) -> None:
    file.add(line, answered_case(file, line, row))


def answered_case(
    file: CaseFile, line: int, row: JsonObject
) -> NumberCase | TextChoiceCase | CheckedCase:
    """Its `answer` says which: a list always holds texts, of which any one is right."""
    if row.get("options") is not None:
        return _choice_case(file, line, row)
    answer = row["answer"]
    is_text = isinstance(answer, str) and answer.strip() and not _MATHEMATICS.search(answer.strip())
    if is_filled(row.get("tolerance")) or not (is_text or isinstance(answer, list | bool)):
        return _number_case(file, line, row)
    answers = list(map(option_text, answer if isinstance(answer, list) else [answer]))
    if not answers:
        raise BadInput("`answer` is an empty list: give at least one text")
    if answers[1:] and not any(isinstance(each, str) for each in answer):
        raise BadInput(
            "a list as `answer` accepts any one of its texts: quote each if that is meant, "
            "or give the list as `equals` if the reply is to be all of it"
        )
    prompt = read_text(row, "prompt").rstrip()
    if not isinstance(answer, list):
        from benchproof.loaders.gold_values import is_blank, why_spoilt

        if is_blank(answer) or why_spoilt(answer):
            raise BadInput(f'`answer` is {answer!r:.60}: fill it in, or write ["{answer:.60}"]')
        if choice := _options_in(prompt, answers[0]):
            return _choice_case(file, line, row | choice, is_listed=True)
        if pair := next((p for p in _OPPOSITES if fold(answers[0]) in map(fold, p)), None):
            return _choice_case(file, line, row | {"options": list(pair)})
    if len(longest := max(answers, key=len)) > _LONGEST_ANSWER:
        raise BadInput(
            f"`answer` is over {_LONGEST_ANSWER} characters, which no model would match: "
            f"shorten {longest!r:.40}, or check the reply with `contains`"
        )
    return CheckedCase(
        **file.identity(line, row, "short text"),
        prompt=f"{prompt}\n\n{TEXT_INSTRUCTION}",
        checks={"answer": answers},
        right=_says(answers[0]),
        wrong=(_says(f"not {longest}"),),
    )


def _options_in(prompt: str, answer: str) -> JsonObject | None:
    """The options that the prompt lists itself, if the answer is one of them."""
    for label in (_LABEL_OF_LINE, _LABEL_IN_LINE):
        letters = [letter for letter in label.findall(prompt) if letter.isupper()]
        is_lettered = letters[1:] and ascii_uppercase.startswith("".join(letters))
        if is_lettered and answer.strip("()") in letters:
            return {"options": letters, "answer": answer.strip("()")}
    listed = _LISTED.search(prompt)
    own = [each[2:] for each in listed[1].splitlines()] if listed else []
    return {"options": own} if fold(answer) in map(fold, own) else None


def _number_case(file: CaseFile, line: int, row: JsonObject) -> NumberCase:
    from benchproof.parsing.numerals import as_numeral

    answer = _number(row, "answer")
    is_exact = row.get("tolerance") in (None, "")
    tolerance = Fraction(0) if is_exact else _number(row, "tolerance")
    if tolerance < 0 or "%" in str(row.get("tolerance")):
        raise BadInput(f"`tolerance` is an absolute amount, 0 or more, not {row['tolerance']}")
    return NumberCase(
        **file.identity(line, row, "number"),
        prompt=f"{read_text(row, 'prompt').rstrip()}\n\n{NUMBER_INSTRUCTION}",
        answer=answer,
        tolerance=tolerance,
        right=_says(as_numeral(answer)),
        wrong=(_says(as_numeral(answer + tolerance + 1)),),
    )


def _choice_case(
    file: CaseFile, line: int, row: JsonObject, is_listed: bool = False
) -> TextChoiceCase:
    given = row["options"]
    if not isinstance(given, list | dict) or not 2 <= len(given) <= MAX_OPTIONS:
        raise BadInput(f"`options` must be a list of 2 to {MAX_OPTIONS} options, not {given!r:.80}")
    options = tuple(map(option_text, given))
    if len({*options}) < len(options):
        raise BadInput(f"the option {max(options, key=options.count)!r:.80} is given twice")
    answer = option_text(row["answer"])
    alike = [answer] if answer in options else [o for o in options if fold(o) == fold(answer)]
    if len(alike) != 1:
        position = " (for a place in the list, give --answer-form)" * (len(answer) < 3)
        raise BadInput(
            f"`answer` is {answer!r}{position}: write it as one of {', '.join(options):.200}"
        )
    prompt = read_text(row, "prompt").rstrip()
    if isinstance(given, dict):
        texts = tuple(map(option_text, given.values()))
        shown = tuple(map(": ".join, zip(options, texts, strict=True)))
    else:
        texts, shown = _texts_in(prompt, options), options
    listed = "\n".join(f"- {option}" for option in shown)
    prompt += "" if is_listed else f"\n\nThe options are:\n{listed}"
    return TextChoiceCase(
        **file.identity(line, row, "text choice"),
        prompt=f"{prompt}\n\n{CHOICE_INSTRUCTION}",
        options=options,
        answer=alike[0],
        texts=texts,
        right=_says(alike[0]),
        wrong=tuple(_says(option) for option in options[:4] if option != alike[0]),
    )


def _texts_in(prompt: str, options: tuple[str, ...]) -> tuple[str, ...]:
    """What the prompt says that each letter stands for, if it says so once and in one line each."""
    letters = [option.strip("()[].") for option in options]
    if any(len(letter) != 1 for letter in letters):
        return ()
    for label in (_LABEL_OF_LINE, _LABEL_IN_LINE):
        _, *parts = label.split(prompt)
        found = [(a, text) for a, text in zip(parts[::2], parts[1::2], strict=True) if a in letters]
        if sorted(letter for letter, _ in found) == sorted(letters):
            # After the last option the prompt may go on. After any other, its text does.
            lines = {letter: text.strip().splitlines() or [""] for letter, text in found}
            if all(len(lines[a]) == 1 for a, _ in found[:-1]) and all(t[0] for t in lines.values()):
                return tuple(lines[letter][0].rstrip(",; ") for letter in letters)
    return ()


def _number(row: JsonObject, key: str) -> Fraction:
    """Stricter than with a reply, since a gold that is misread fails every model."""
    from benchproof.parsing.markup import to_text
    from benchproof.parsing.numerals import MAX_DIGITS, as_numeral, find_numerals

    if type(row[key]) is int and row[key].bit_length() < MAX_DIGITS:
        return Fraction(row[key])
    written = str(row[key]) if type(row[key]) in (int, Decimal, str) else ""
    # GSM8K's answers end in "#### 18".
    text = to_text(written.rpartition("####")[2][: 2 * MAX_DIGITS]).strip().rstrip("%€£ ")
    text = re.sub(r"^(-?)[€£¥₹] ?", r"\1", text)
    is_plain = _PLAIN_NUMBER.fullmatch(text) or not _DOUBTFUL.search(text)
    text = text.removesuffix(".") * bool(is_plain)
    values = [each.value for each in find_numerals(text) if each.end - each.start == len(text)]
    if values and values[0] is not None and len(as_numeral(values[0])) < MAX_DIGITS:
        return values[0]
    hint = ' For a text to match as it is, write a list: ["12 kg"].' if key == "answer" else ""
    raise BadInput(
        f"`{key}` must be one number of under {MAX_DIGITS} digits, with no unit, letter or "
        f'decimal comma, such as 12.5 or "3/8", not {written or row[key]!r:.80}.{hint}'
    )


def option_text(value: Json) -> str:
    if isinstance(value, bool):
        return str(value).lower()
    if not isinstance(value, str | int | Decimal) or not str(value).strip():
        raise BadInput(f"an option or answer must be text or a number, not {value!r:.80}")
    check_plain(str(value))
    return " ".join(str(value).split())


def _says(answer: str) -> Script:
    return (Reply(f"Final answer: {answer}"),)
